package match

import (
	"context"
	"slices"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/store"
	"parley/internal/discovery/intent"
	"parley/internal/discovery/opportunity"
)

// drop expires an opportunity that no longer passes. It reads it anew, since agents and people go on during a search.
func (s *Service) drop(ctx context.Context, tx *store.Tx, id string) error {
	found, err := opportunity.ByID(ctx, tx, []string{id})
	if err != nil || len(found) == 0 || !found[0].Status.Open() {
		return err
	}
	if paused, err := restsOnPaused(ctx, tx, found[0]); err != nil || paused {
		return err
	}
	return s.opportunities.Apply(ctx, tx, access.System, found[0], opportunity.Expire, "")
}

// restsOnPaused reports whether an opportunity was admitted on an intent that
// its provider has since paused. A search no longer sees that, but it may finish.
func restsOnPaused(ctx context.Context, from store.Querier, found opportunity.Opportunity) (bool, error) {
	if found.Status == opportunity.Latent {
		return false, nil
	}
	parties, err := intent.PartiesWithPaused(ctx, from, found.Network, []string{found.Provider})
	if err != nil || parties[found.Provider] == nil {
		return false, err
	}
	return slices.ContainsFunc(parties[found.Provider].Intents, func(held intent.Intent) bool {
		// A row does not record which of a peer's wishes it rests on.
		return held.Paused && (held.ID == found.ProviderIntent || found.Relation == opportunity.Peers && held.Side.Wants())
	}), nil
}

// OnRetracted expires the open opportunities whose card or turns may quote words
// that their person has taken back. The next search finds them again, without the quote.
func (s *Service) OnRetracted(ctx context.Context, tx *store.Tx, event bus.Event) error {
	return s.opportunities.Unquote(ctx, tx, event.Detail["user"], func(found opportunity.Opportunity) bool {
		// The cards of peers and of mutual help quote intents that the row does not name.
		quoted := found.SeekerIntent == event.Subject || found.ProviderIntent == event.Subject || found.Relation != opportunity.Helps
		return quoted && found.Network == event.Detail["network"]
	})
}
