package opportunity

import (
	"context"
	"errors"
	"fmt"

	"parley/internal/core/bus"
	"parley/internal/core/store"
	"parley/internal/discovery/opportunity/internal/query"
)

// The functions below check no permission: they are for services, which do.

// ByID returns those of the opportunities that exist.
func ByID(ctx context.Context, from store.Querier, ids []string) ([]Opportunity, error) {
	return decode(query.New(from).ListByID(ctx, store.List(ids)))
}

// Seeking returns the unexpired opportunities in which any of the people is the seeker.
func Seeking(ctx context.Context, from store.Querier, userIDs []string) ([]Opportunity, error) {
	return decode(query.New(from).ListSeeking(ctx, store.List(userIDs)))
}

// Providing returns the unexpired opportunities in which any of the people is the provider.
func Providing(ctx context.Context, from store.Querier, userIDs []string) ([]Opportunity, error) {
	return decode(query.New(from).ListProviding(ctx, store.List(userIDs)))
}

// Involving returns the unexpired opportunities in which a person is either of the two.
func Involving(ctx context.Context, from store.Querier, userID string) ([]Opportunity, error) {
	seeking, seekingErr := Seeking(ctx, from, []string{userID})
	providing, providingErr := Providing(ctx, from, []string{userID})
	return append(seeking, providing...), errors.Join(seekingErr, providingErr)
}

// Negotiated returns a network's unexpired opportunities that went to negotiation.
func Negotiated(ctx context.Context, from store.Querier, networkID string) ([]Opportunity, error) {
	return decode(query.New(from).ListInNetwork(ctx, networkID))
}

// PassedOver returns the latent opportunities of some members of a network.
func PassedOver(ctx context.Context, from store.Querier, networkID string, userIDs []string) ([]Opportunity, error) {
	return decode(query.New(from).ListLatentFor(ctx, query.ListLatentForParams{NetworkID: networkID, UserIds: store.List(userIDs)}))
}

func decode(rows []query.Opportunity, err error) ([]Opportunity, error) {
	if err != nil {
		return nil, fmt.Errorf("read opportunities: %w", err)
	}
	found := make([]Opportunity, len(rows))
	for i, row := range rows {
		found[i] = Opportunity{
			ID: row.ID, Network: row.NetworkID,
			Seeker: row.SeekerID, SeekerIntent: row.SeekerIntentID,
			Provider: row.ProviderID, ProviderIntent: row.ProviderIntentID,
			Relation: Relation(row.Relation), Score: row.Score, Draw: row.Draw,
			Status: Status(row.Status), Reason: row.Reason,
			Cause:    bus.Cause{ChainID: row.ChainID, EventID: row.EventID},
			AgreedAt: row.AgreedAt, SeekerConsent: row.SeekerConsentAt, ProviderConsent: row.ProviderConsentAt,
			CreatedAt: row.CreatedAt, UpdatedAt: row.UpdatedAt,
			Tier: row.Tier, Introducer: row.IntroducerID, Note: row.Note, ApprovedAt: row.ApprovedAt,
			queuedAt: row.QueuedAt, released: row.Released,
		}
	}
	return found, nil
}
