package radar

import (
	"context"
	"errors"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/store"
	"parley/internal/discovery/radar/internal/query"
)

// Delivered is an agent having told its person of an opportunity, which is its subject.
const Delivered bus.Type = "opportunity.delivered"

type (
	delivery struct {
		ID      string `json:"opportunityId" minLength:"1" maxLength:"100"`
		Trigger string `json:"trigger" enum:"ambient,digest,accepted" doc:"How they were told: in passing, in a digest, or of the second yes"`
	}
	receipt struct {
		Status string `json:"status" enum:"confirmed,already_delivered"`
	}
)

// confirm records a delivery once for each status, and anew for a pair who are found again.
func (s *Service) confirm(ctx context.Context, who access.Actor, in delivery) (receipt, error) {
	v, err := s.Opportunities.Get(ctx, who, in.ID)
	if err != nil {
		return receipt{}, err
	}
	return store.Returning(ctx, s.DB, func(tx *store.Tx) (receipt, error) {
		added, err := query.New(tx).InsertDelivery(ctx, query.InsertDeliveryParams{ID: v.ID, UserID: who.Person, Occasion: in.Trigger, Now: tx.Now})
		if err != nil || added == 0 {
			return receipt{"already_delivered"}, err
		}
		_, err = s.Bus.Emit(ctx, tx, who, Delivered, v.ID, bus.Detail{"user": who.Person, "trigger": in.Trigger})
		return receipt{"confirmed"}, err
	})
}

// Deliveries returns the opportunities that who has been told of, as they now stand.
func (s *Service) Deliveries(ctx context.Context, who access.Actor) (map[string]bool, error) {
	ids, err := query.New(s.DB.Read()).ListDelivered(ctx, who.Person)
	delivered := make(map[string]bool, len(ids))
	for _, id := range ids {
		delivered[id] = true
	}
	return delivered, err
}

// Export returns a person's preferences, searches and deliveries.
func (s *Service) Export(ctx context.Context, who access.Actor) (any, error) {
	type told struct {
		delivery
		At time.Time `json:"deliveredAt"`
	}
	preferences, preferencesErr := s.Pools.Preferences(ctx, who)
	runs, runsErr := query.New(s.DB.Read()).ListRuns(ctx, who.Person)
	confirmed, confirmedErr := query.New(s.DB.Read()).ListDeliveries(ctx, who.Person)
	row, rowErr := s.state(ctx, who.Person)
	searches, deliveries := []Run{}, []told{}
	for _, r := range runs {
		searches = append(searches, Run{ID: r.ID, Status: r.State, CreatedAt: store.Time(r.CreatedAt)})
	}
	for _, d := range confirmed {
		deliveries = append(deliveries, told{delivery{d.OpportunityID, d.Occasion}, store.Time(d.DeliveredAt)})
	}
	return map[string]any{
		"preferences": preferences, "searches": searches, "deliveries": deliveries,
		"seenAt": store.OptionalTime(row.SeenAt), "searchedAt": store.OptionalTime(row.SearchedAt),
	}, errors.Join(preferencesErr, runsErr, confirmedErr, rowErr)
}
