package negotiation

import (
	"context"
	"errors"
	"fmt"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/skill"
	"parley/internal/core/store"
	"parley/internal/discovery/negotiation/internal/query"
	"parley/internal/discovery/opportunity"
)

// How long a turn waits for a person's own agent before the built-in one plays it.
const (
	parkedLife  = 24 * time.Hour
	claimedLife = 6 * time.Hour
)

// Agents knows people's own agents.
type Agents interface {
	// Heartbeat records a pickup.
	Heartbeat(ctx context.Context, who access.Actor) error
	// Polling reports whether an agent is there to take a person's turn in a network.
	Polling(ctx context.Context, from store.Querier, now int64, userID, networkID string) (bool, error)
	// CanAct reports whether an agent is active, permitted and selected, and has a live key.
	CanAct(ctx context.Context, from store.Querier, now int64, agentID string) (bool, error)
}

// outsideTurn is a turn that was parked. It changes only under opportunity.Lock.
type outsideTurn = query.OutsideTurn

// The states of an outsideTurn.
const (
	parked     = "parked"
	claimed    = "claimed"
	answered   = "answered"
	consulting = "consulting"
	consulted  = "consulted"
	// missed means that the built-in agent took it over, or the negotiation ended.
	missed = "missed"
)

func waiting(turn outsideTurn) bool { return turn.State == parked || turn.State == claimed }

func save(ctx context.Context, tx *store.Tx, turn outsideTurn) error {
	return query.New(tx).SaveTurn(ctx, query.SaveTurnParams{
		TaskID: turn.TaskID, State: turn.State, AgentID: turn.AgentID, Generation: turn.Generation, Deadline: turn.Deadline,
		Reasoning: turn.Reasoning, OwnRole: turn.OwnRole, OtherRole: turn.OtherRole, QuestionID: turn.QuestionID,
	})
}

// locked runs a change to turns.
func (s *Service) locked(ctx context.Context, change func(*store.Tx) error) error {
	return s.db.Write(ctx, func(tx *store.Tx) error {
		if err := opportunity.Lock(ctx, tx); err != nil {
			return err
		}
		return change(tx)
	})
}

// park leaves a new turn for the person's own agent, if one is polling.
func (s *Service) park(ctx context.Context, tx *store.Tx, turn outsideTurn) (bool, error) {
	if s.Agents == nil {
		return false, nil
	}
	// Every agent reaches its person's own network, so one read rules out most people.
	if polling, err := s.Agents.Polling(ctx, tx, tx.Now, turn.PersonID, turn.PersonID); err != nil || !polling {
		return false, err
	}
	row, err := query.New(tx).GetNegotiation(ctx, turn.NegotiationID)
	if err != nil {
		return false, fmt.Errorf("read negotiation: %w", err)
	}
	pairs, err := opportunity.ByID(ctx, tx, []string{row.OpportunityID})
	if err != nil || len(pairs) == 0 {
		return false, err
	}
	if polling, err := s.Agents.Polling(ctx, tx, tx.Now, turn.PersonID, pairs[0].Network); err != nil || !polling {
		return false, err
	}
	// A move that waits for approval was chosen before this turn, and must not answer it.
	if err := skill.Lapse(ctx, tx, s.Bus, turn.PersonID, "negotiationId", turn.NegotiationID); err != nil {
		return false, err
	}
	return true, query.New(tx).Park(ctx, query.ParkParams{
		TaskID: turn.TaskID, NegotiationID: turn.NegotiationID, Number: turn.Number, PersonID: turn.PersonID,
		NetworkID: pairs[0].Network, Deadline: tx.Now + parkedLife.Milliseconds(), Now: tx.Now,
	})
}

// abandoned returns those of the waiting turns that no outside agent will play.
func (s *Service) abandoned(ctx context.Context, from store.Querier, now int64, turns []outsideTurn) (due []outsideTurn, err error) {
	for _, turn := range turns {
		attended := false
		switch {
		case turn.Deadline <= now:
		case turn.State == parked:
			attended, err = s.Agents.Polling(ctx, from, now, turn.PersonID, turn.NetworkID)
		default:
			attended, err = s.Agents.CanAct(ctx, from, now, turn.AgentID)
		}
		if err != nil {
			return nil, err
		} else if !attended {
			due = append(due, turn)
		}
	}
	return due, nil
}

// Sweep gives the built-in agent every turn that has been abandoned.
func (s *Service) Sweep(ctx context.Context) error {
	turns, err := query.New(s.db.Read()).ListWaiting(ctx)
	if err != nil {
		return fmt.Errorf("read waiting turns: %w", err)
	}
	due, err := s.abandoned(ctx, s.db.Read(), s.db.Now(), turns)
	seen := map[string]bool{}
	for _, turn := range due {
		if !seen[turn.PersonID] {
			seen[turn.PersonID] = true
			err = errors.Join(err, s.locked(ctx, func(tx *store.Tx) error { return s.fallBack(ctx, tx, turn.PersonID) }))
		}
	}
	return err
}

// OnAgentChanged falls back at once when an agent is paused or loses its key or its rights.
func (s *Service) OnAgentChanged(ctx context.Context, tx *store.Tx, event bus.Event) error {
	personID := event.Detail["user"]
	if turns, err := query.New(tx).ListWaitingFor(ctx, personID); err != nil || len(turns) == 0 {
		return err
	}
	if err := opportunity.Lock(ctx, tx); err != nil {
		return err
	}
	return s.fallBack(ctx, tx, personID)
}

func (s *Service) fallBack(ctx context.Context, tx *store.Tx, personID string) error {
	turns, err := query.New(tx).ListWaitingFor(ctx, personID)
	if err != nil {
		return fmt.Errorf("read waiting turns: %w", err)
	}
	due, err := s.abandoned(ctx, tx, tx.Now, turns)
	if err != nil {
		return err
	}
	for _, turn := range due {
		if _, err := s.tasks.TakeOver(ctx, tx, access.AgentOf(personID), turn.TaskID, lease); err != nil {
			return err
		}
		turn.State = missed
		if err := save(ctx, tx, turn); err != nil {
			return err
		}
		s.turns.Add(tx, dueTurn{Task: turn.TaskID, Person: personID})
	}
	return nil
}

// cancelTurns ends what outside agents still hold in negotiations that are over.
func (s *Service) cancelTurns(ctx context.Context, tx *store.Tx, negotiationIDs []string) error {
	turns, err := query.New(tx).ListTurns(ctx, store.List(negotiationIDs))
	if err != nil {
		return fmt.Errorf("read turns: %w", err)
	}
	for _, turn := range turns {
		if !waiting(turn) {
			continue
		}
		turn.State = missed
		if err := save(ctx, tx, turn); err != nil {
			return err
		}
		if err := s.tasks.Cancel(ctx, tx, turn.TaskID); err != nil {
			return err
		}
	}
	return nil
}
