package intent

import (
	"context"
	"fmt"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/discovery/intent/internal/query"
)

// Replace makes statements all that a roster says of a person in a network. An
// intent that it gave before is kept, with its introductions. Those that the
// person made or edited themselves are left alone.
func (s *Service) Replace(ctx context.Context, tx *store.Tx, who access.Actor, userID, networkID string, statements []Statement) error {
	if !who.ActsFor(userID) {
		return fault.New(fault.NotFound, "There is no such person.")
	}
	if err := Lock(ctx, tx, userID); err != nil {
		return err
	}
	queries := query.New(tx)
	active, err := queries.ListActive(ctx, userID)
	if err != nil {
		return fmt.Errorf("read intents: %w", err)
	}
	ids, ordinal := map[string]string{}, int64(0)
	for _, row := range active {
		if row.ByRoster {
			ids[row.Fingerprint] = row.ID
		}
		ordinal = max(ordinal, row.Ordinal)
	}
	detail, kept := bus.Detail{"user": userID, "network": networkID}, map[string]bool{}
	for _, statement := range statements {
		if err := store.CheckText("An intent", statement.Text); err != nil {
			return err
		}
		fingerprint := statement.Fingerprint()
		if ids[fingerprint] == "" {
			ids[fingerprint] = store.NewID()
			ordinal++
			err := queries.InsertIntent(ctx, query.InsertIntentParams{
				ID: ids[fingerprint], UserID: userID, Ordinal: ordinal, Now: tx.Now,
				Text: statement.Text, Side: string(statement.Side), Fingerprint: fingerprint, Pinned: true, ByRoster: true,
			})
			if err != nil {
				return fmt.Errorf("create intent: %w", err)
			}
		}
		kept[fingerprint] = true
		if err := s.share(ctx, tx, who, ids[fingerprint], detail, chosen); err != nil {
			return err
		}
	}
	for _, row := range active {
		if !row.ByRoster || kept[row.Fingerprint] {
			continue
		}
		removed, err := s.withdraw(ctx, tx, who, row.ID, detail)
		if removed && err == nil {
			err = s.expireIfUnassigned(ctx, tx, userID, row.ID)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) expireIfUnassigned(ctx context.Context, tx *store.Tx, userID, id string) error {
	expired, err := query.New(tx).ExpireIfUnassigned(ctx, query.ExpireIfUnassignedParams{ID: id, Now: tx.Now})
	if err != nil || expired == 0 || s.Questions == nil {
		return err
	}
	return s.Questions.LapseAbout(ctx, tx, userID, id)
}
