package negotiation

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/core/task"
	"parley/internal/discovery/intent"
	"parley/internal/discovery/negotiation/internal/query"
	"parley/internal/discovery/opportunity"
)

// heldTurn is a claimed task. Its position is nil if the negotiation ended meanwhile.
type heldTurn struct {
	agent    access.Actor
	claim    task.Claim
	position *Position
	move     Move
	stop     bool
	// failed means that the agent kept returning errors.
	failed bool
}

// play leaves what it cannot do to one next job, with the turns that it opens. So a
// roster takes one worker of its lane, and asks a model no more at once than one job does.
func (s *Service) play(ctx context.Context, due []dueTurn) error {
	due, later := s.divide(due)
	held, err := s.claim(ctx, due)
	if err != nil {
		return err
	}
	if err := s.setOut(ctx, held); err != nil {
		return err
	}
	if err := s.decide(ctx, held); err != nil {
		return err
	}
	return s.locked(ctx, func(tx *store.Tx) error {
		unfinished, err := unfinished(ctx, tx, held)
		if err != nil {
			return err
		}
		if err := withhold(ctx, tx, held...); err != nil {
			return err
		}
		for _, turn := range later {
			s.turns.Add(tx, turn)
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

// divide returns the turns that one job can play, and the rest. It parts a seeker's only if they are too many.
func (s *Service) divide(due []dueTurn) (now, later []dueTurn) {
	if s.AtATime == 0 || len(due) <= s.AtATime {
		return due, nil
	}
	slices.SortStableFunc(due, func(a, b dueTurn) int { return cmp.Compare(a.Seeker, b.Seeker) })
	end := cmp.Or(slices.IndexFunc(due, func(turn dueTurn) bool { return turn.Seeker == due[s.AtATime].Seeker }), s.AtATime)
	return due[:end], due[end:]
}

func (s *Service) claim(ctx context.Context, due []dueTurn) (held []*heldTurn, err error) {
	err = s.db.Write(ctx, func(tx *store.Tx) error {
		for _, turn := range due {
			agent := access.AgentOf(turn.Person)
			claim, err := s.tasks.Claim(ctx, tx, agent, turn.Task, lease)
			if lost(err) {
				continue
			} else if err != nil {
				return err
			}
			held = append(held, &heldTurn{agent: agent, claim: claim, stop: turn.Stop})
		}
		return nil
	})
	return held, err
}

// lost reports that another run of this job has played a task, or that it was
// deleted with one of the two people.
func lost(err error) bool { return fault.Is(err, fault.Conflict) || fault.Is(err, fault.NotFound) }

// answer completes the built-in agent's task, and records its move.
func (s *Service) answer(ctx context.Context, tx *store.Tx, turn *heldTurn) error {
	position, move := turn.position, turn.move
	if position == nil || !position.allows(move) {
		why := "An agent could not make a valid move."
		if turn.failed {
			why = "The built-in agent kept failing."
		} else if move.Action == "" {
			why = cmp.Or(move.Reason, why)
		}
		move = Move{Reason: why, Reasoning: why}
	}
	receipt, err := s.tasks.Answer(ctx, tx, turn.agent, turn.claim, string(move.Action))
	if lost(err) {
		return nil
	} else if err != nil || receipt.Replayed || position == nil {
		return err
	}
	ctx = bus.Because(ctx, receipt.Cause)
	if move.Action == AskUser {
		return s.askUser(ctx, tx, turn)
	}
	// It reads only some of an outside agent's terms, so it must not seem to agree to them all.
	unread := position.Seat == Initiator && move.Action == Counter && position.Turns[len(position.Turns)-1].Outside
	if unread || position.discreet() {
		move.Message = plainly[move.Action]
	}
	if move.Modelled {
		err := query.New(tx).InsertModelTurn(ctx, query.InsertModelTurnParams{
			NegotiationID: turn.claim.Subject, Number: int64(len(position.Turns)), PersonID: turn.agent.Person,
			Reasoning: move.Reasoning, OwnRole: move.Roles.OwnUser, OtherRole: move.Roles.OtherUser,
		})
		if err != nil {
			return fmt.Errorf("record who played a turn: %w", err)
		}
	}
	return s.record(ctx, tx, turn.agent, turn.claim.Subject, *position, move)
}

// unfinished maps those of the turns' negotiations that still run to their opportunities.
func unfinished(ctx context.Context, from store.Querier, held []*heldTurn) (map[string]string, error) {
	ids := make([]string, len(held))
	for i, turn := range held {
		ids[i] = turn.claim.Subject
	}
	rows, err := query.New(from).ListUnfinished(ctx, store.List(ids))
	if err != nil {
		return nil, fmt.Errorf("read negotiations: %w", err)
	}
	running := make(map[string]string, len(rows))
	for _, row := range rows {
		running[row.ID] = row.OpportunityID
	}
	return running, nil
}

// setOut gives a position to each turn whose negotiation still runs.
func (s *Service) setOut(ctx context.Context, held []*heldTurn) error {
	running, err := unfinished(ctx, s.db.Read(), held)
	if err != nil {
		return err
	}
	messages, err := s.conversations.Messages(ctx, access.System, slices.Collect(maps.Keys(running))...)
	if err != nil {
		return err
	}
	found, err := opportunity.ByID(ctx, s.db.Read(), slices.Collect(maps.Values(running)))
	if err != nil {
		return err
	}
	pairs, people := map[string]opportunity.Opportunity{}, map[string][]string{}
	for _, pair := range found {
		pairs[pair.ID] = pair
		people[pair.Network] = append(people[pair.Network], pair.Seeker, pair.Provider)
	}
	parties := map[string]map[string]*intent.Party{}
	for networkID, ids := range people {
		if parties[networkID], err = intent.PartiesWithPaused(ctx, s.db.Read(), networkID, ids); err != nil {
			return err
		}
	}
	for _, turn := range held {
		pair := pairs[running[turn.claim.Subject]]
		position := Position{
			Seat: Counterparty, Opportunity: pair, Turns: turnsOf(messages[turn.claim.Subject]),
			Seeker: parties[pair.Network][pair.Seeker], Provider: parties[pair.Network][pair.Provider],
		}
		if turn.agent.Person == pair.Seeker {
			position.Seat = Initiator
		}
		if position.Seeker != nil && position.Provider != nil {
			turn.position = &position
		}
	}
	return s.brief(ctx, held)
}
