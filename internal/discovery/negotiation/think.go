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
		if s.thinkTwice(briefly, held[i:i+1]) != nil {
			held[i].failed, held[i].move = true, Move{}
		}
	}
	return ctx.Err() // a shutdown is no failure of the agent's
}

func (s *Service) thinkTwice(ctx context.Context, held []*heldTurn) error {
	for range 2 {
		if err := s.think(ctx, held); err != nil {
			return err
		}
	}
	return s.writeCards(ctx, held)
}

// think asks the agent about each position that has no legal move yet.
func (s *Service) think(ctx context.Context, held []*heldTurn) error {
	var (
		open      []*heldTurn
		positions []Position
	)
	for _, turn := range held {
		if turn.position != nil && turn.stop {
			refusal := turn.position.Refusal()
			turn.move = Move{Action: refusal, Message: plainly[refusal], Reason: saidNo}
		}
		if turn.position != nil && !turn.position.allows(turn.move) {
			open, positions = append(open, turn), append(positions, *turn.position)
		}
	}
	if len(open) == 0 {
		return nil
	}
	moves, err := s.Agent.Play(ctx, positions)
	if err != nil {
		return err
	}
	if len(moves) != len(positions) {
		return fmt.Errorf("the agent made %d moves in %d negotiations", len(moves), len(positions))
	}
	for i, turn := range open {
		turn.move = positions[i].screen(moves[i])
	}
	return nil
}

const (
	saidNo    = "One of the two was asked, and it could not go on."
	keptQuiet = "One of the two agents said no, and a disclosure rule keeps the reason private."
)

// screen lets only the action leave a side whose agent has asked its person, whether or not they answered.
func (p Position) screen(move Move) Move {
	told := p.OwnerWord != "" || p.Consulted != nil
	if told {
		move.Message = plainly[move.Action]
	}
	switch {
	case move.Action == "":
	case move.Action == Accept && p.OwnerWord != "":
		move.Reason = ""
	case move.Action != Accept && p.OwnerWord != "":
		move.Reason = saidNo
	case move.Action != Accept && p.guarded():
		move.Reason = keptQuiet
	}
	return move
}
