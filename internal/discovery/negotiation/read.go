package negotiation

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"parley/internal/core/access"
	"parley/internal/core/store"
	"parley/internal/discovery/intent"
	"parley/internal/discovery/negotiation/internal/query"
	"parley/internal/discovery/opportunity"
)

// Transcripts returns, by opportunity, the turns of its latest negotiation. It
// leaves out those in which who has no seat.
func (s *Service) Transcripts(ctx context.Context, who access.Actor, opportunityIDs []string) (map[string][]Turn, error) {
	rows, err := query.New(s.db.Read()).ListByOpportunity(ctx, store.List(opportunityIDs))
	if err != nil {
		return nil, fmt.Errorf("read negotiations: %w", err)
	}
	latest := make(map[string]string, len(rows))
	for _, row := range rows {
		latest[row.OpportunityID] = row.ID
	}
	messages, err := s.conversations.Messages(ctx, who, slices.Collect(maps.Values(latest))...)
	if err != nil {
		return nil, err
	}
	transcripts := make(map[string][]Turn, len(latest))
	for opportunityID, id := range latest {
		if len(messages[id]) > 0 {
			transcripts[opportunityID] = turnsOf(messages[id])
		}
	}
	return transcripts, nil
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
