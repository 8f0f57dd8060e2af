package enrichment

import (
	"context"
	"slices"
	"strings"

	"parley/internal/core/bus"
	"parley/internal/core/outline"
	"parley/internal/core/store"
	"parley/internal/discovery/opportunity"
	"parley/internal/people/profile"
)

// OnPremisesChanged expires the open opportunities that quote a premise which is no longer shared in their network.
func (s *Service) OnPremisesChanged(_ context.Context, tx *store.Tx, event bus.Event) error {
	if event.Type == profile.SharingChanged || event.Detail["changed"] == "premises" {
		store.Gather(tx, s, event.Subject, s.unquote) // once the bio is saved too
	}
	return nil
}

func (s *Service) unquote(ctx context.Context, tx *store.Tx, userIDs []string) error {
	const telling = 60 // characters of a premise, since a long quote is cut
	for _, userID := range slices.Compact(userIDs) {
		withheld, err := profile.Withheld(ctx, tx, userID)
		if err != nil {
			return err
		} else if len(withheld) == 0 {
			continue
		}
		err = s.Opportunities.Unquote(ctx, tx, userID, func(found opportunity.Opportunity) bool {
			return slices.ContainsFunc(withheld[found.Network], func(premise string) bool {
				return strings.Contains(found.Reason, "“"+strings.TrimRight(outline.Clip(premise, telling), "…."))
			})
		})
		if err != nil {
			return err
		}
	}
	return nil
}
