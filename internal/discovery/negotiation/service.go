package negotiation

import (
	"context"
	"fmt"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/conversation"
	"parley/internal/core/fault"
	"parley/internal/core/jobs"
	"parley/internal/core/store"
	"parley/internal/core/task"
	"parley/internal/discovery/negotiation/internal/query"
	"parley/internal/discovery/opportunity"
)

const (
	kind  = "negotiation"
	lease = 10 * time.Minute
	// tries is how often the agent is asked for a legal move.
	tries = 2
)

// Service runs negotiations. Each is a conversation, and each turn a task.
type Service struct {
	db            *store.DB
	tasks         *task.Service
	conversations *conversation.Service
	opportunities *opportunity.Service
	agent         Negotiator
	turns         *jobs.Kind[dueTurn]
}

// dueTurn is a task that waits for the built-in agent.
type dueTurn struct {
	Task   string `json:"task"`
	Person string `json:"person"`
}

func New(db *store.DB, queue *jobs.Queue, tasks *task.Service, conversations *conversation.Service, opportunities *opportunity.Service, agent Negotiator) *Service {
	s := &Service{db: db, tasks: tasks, conversations: conversations, opportunities: opportunities, agent: agent}
	s.turns = jobs.Register(queue, jobs.Spec{Name: "negotiate", Lane: "discovery", Priority: 1, Batch: 2048}, s.play)
	return s
}

// OnBegun opens the negotiation of an opportunity, and its first turn.
func (s *Service) OnBegun(ctx context.Context, tx *store.Tx, event bus.Event) error {
	seeker, provider := event.Detail["seeker"], event.Detail["provider"]
	id, err := s.conversations.Open(ctx, tx, access.System, kind, access.AgentOf(seeker), access.AgentOf(provider))
	if err != nil {
		return err
	}
	err = query.New(tx).InsertNegotiation(ctx, query.InsertNegotiationParams{ID: id, OpportunityID: event.Subject, CreatedAt: tx.Now})
	if err != nil {
		return fmt.Errorf("open negotiation: %w", err)
	}
	return s.openTurn(ctx, tx, id, seeker)
}

// OnExpired ends the negotiation of an opportunity that has expired.
func (s *Service) OnExpired(ctx context.Context, tx *store.Tx, event bus.Event) error {
	return query.New(tx).Abandon(ctx, event.Subject)
}

func (s *Service) openTurn(ctx context.Context, tx *store.Tx, negotiationID, personID string) error {
	id, err := s.tasks.Open(ctx, tx, access.System, kind, negotiationID, personID)
	s.turns.Add(tx, dueTurn{id, personID})
	return err
}

// heldTurn is a claimed task. Its position is nil if the negotiation ended meanwhile.
type heldTurn struct {
	agent    access.Actor
	claim    task.Claim
	position *Position
	move     Move
}

func (s *Service) play(ctx context.Context, due []dueTurn) error {
	held, err := s.claim(ctx, due)
	if err != nil {
		return err
	}
	if err := s.setOut(ctx, held); err != nil {
		return err
	}
	for range tries {
		if err := s.think(ctx, held); err != nil {
			return err
		}
	}
	return s.db.Write(ctx, func(tx *store.Tx) error {
		if err := opportunity.Lock(ctx, tx); err != nil {
			return err
		}
		unfinished, err := unfinished(ctx, tx, held)
		if err != nil {
			return err
		}
		for _, turn := range held {
			if unfinished[turn.claim.Subject] == "" {
				turn.position = nil
			}
			if err := s.answer(ctx, tx, turn); err != nil {
				return err
			}
		}
		return nil
	})
}

// think asks the agent about each position that has no legal move yet.
func (s *Service) think(ctx context.Context, held []*heldTurn) error {
	var (
		open      []*heldTurn
		positions []Position
	)
	for _, turn := range held {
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
		turn.move = moves[i]
	}
	return nil
}

func (s *Service) claim(ctx context.Context, due []dueTurn) (held []*heldTurn, err error) {
	err = s.db.Write(ctx, func(tx *store.Tx) error {
		for _, turn := range due {
			agent := access.AgentOf(turn.Person)
			claim, err := s.tasks.Claim(ctx, tx, agent, turn.Task, lease)
			if fault.Is(err, fault.Conflict) {
				continue // played already, by an earlier run of this job
			} else if err != nil {
				return err
			}
			held = append(held, &heldTurn{agent: agent, claim: claim})
		}
		return nil
	})
	return held, err
}

// answer records a turn, then opens the next or settles the opportunity.
func (s *Service) answer(ctx context.Context, tx *store.Tx, turn *heldTurn) error {
	position, move := turn.position, turn.move
	if position == nil || !position.allows(move) {
		move = Move{}
	}
	receipt, err := s.tasks.Answer(ctx, tx, turn.agent, turn.claim, string(move.Action))
	if fault.Is(err, fault.Conflict) {
		return nil // another run of this job got there first
	} else if err != nil || receipt.Replayed || position == nil {
		return err
	}
	ctx = bus.Because(ctx, receipt.Cause)
	id, pair := turn.claim.Subject, position.Opportunity
	finish := func(outcome string, ending opportunity.Move, reason string) error {
		if err := query.New(tx).Finish(ctx, query.FinishParams{ID: id, Outcome: outcome}); err != nil {
			return fmt.Errorf("finish negotiation: %w", err)
		}
		return s.opportunities.Apply(ctx, tx, turn.agent, pair, ending, reason)
	}

	// In these two cases nothing is sent.
	if move.Action == "" {
		return finish(string(opportunity.Stall), opportunity.Stall, "An agent could not make a valid move.")
	}
	if move.Action == Withdraw && len(position.Turns) == 0 {
		return finish("screened_out", opportunity.Decline, move.Reason)
	}
	if err := s.conversations.Post(ctx, tx, turn.agent, id, Turn{position.Seat, move.Action, move.Message}.parts()...); err != nil {
		return err
	}
	switch ending, over := endings[move.Action]; {
	case over:
		return finish(string(ending), ending, move.Reason)
	case len(position.Turns)+1 >= MaxTurns:
		return finish(string(opportunity.Stall), opportunity.Stall, fmt.Sprintf("The agents did not agree in %d turns.", MaxTurns))
	case position.Seat == Initiator:
		return s.openTurn(ctx, tx, id, pair.Provider)
	}
	return s.openTurn(ctx, tx, id, pair.Seeker)
}
