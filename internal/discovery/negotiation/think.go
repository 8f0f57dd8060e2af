package negotiation

import (
	"context"
	"fmt"
	"time"

	"parley/internal/core/jobs"
)

// decide gives each turn a move. While the agent fails, so does the job. On the
// job's last attempt, a turn that still fails is left with no move, and stalls.
func (s *Service) decide(ctx context.Context, held []*heldTurn) error {
	err := s.thinkTwice(ctx, held)
	if err == nil || !jobs.LastAttempt(ctx) {
		return err
	}
	// One at a time, so that one bad position does not stall its whole batch.
	briefly, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	for i := range held {
		held[i].failed = s.thinkTwice(briefly, held[i:i+1]) != nil
	}
	return ctx.Err() // a shutdown is no failure of the agent's
}

func (s *Service) thinkTwice(ctx context.Context, held []*heldTurn) error {
	if err := s.think(ctx, held); err != nil {
		return err
	}
	return s.think(ctx, held)
}

// think asks the agent about each position that has no legal move yet.
func (s *Service) think(ctx context.Context, held []*heldTurn) error {
	var (
		open      []*heldTurn
		positions []Position
	)
	for _, turn := range held {
		if turn.position != nil && turn.stop {
			refusal := turn.position.refusal()
			turn.move = Move{Action: refusal, Message: plainly[refusal], Reason: saidNo}
		}
		if turn.position != nil && !turn.position.allows(turn.move) {
			open, positions = append(open, turn), append(positions, *turn.position)
		}
	}
	if len(open) == 0 {
		return nil
	}
	moves, err := s.agent.Play(ctx, positions)
	if err != nil {
		return err
	}
	if len(moves) != len(positions) {
		return fmt.Errorf("the agent made %d moves in %d negotiations", len(moves), len(positions))
	}
	for i, turn := range open {
		if turn.move, err = s.withoutOwnerWord(ctx, positions[i], moves[i]); err != nil {
			return err
		}
	}
	return nil
}

const saidNo = "One of the two was asked, and it could not go on."

// withoutOwnerWord lets only the action leave a side whose agent has read its person's answer.
func (s *Service) withoutOwnerWord(ctx context.Context, at Position, move Move) (Move, error) {
	if at.OwnerWord == "" {
		return move, nil
	}
	move.Message, move.Reason = plainly[move.Action], saidNo
	if move.Action == Accept {
		at.OwnerWord = ""
		cards, err := s.Cards.Cards(ctx, []Position{at})
		if err != nil {
			return Move{}, err
		}
		move.Reason = cards[0]
	}
	return move, nil
}
