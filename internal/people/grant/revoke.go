package grant

import (
	"context"
	"errors"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/jobs"
	"parley/internal/core/store"
	"parley/internal/people/grant/internal/query"
)

// Register adds the job that revokes a grant whose row is gone. It carries the token, still sealed.
func (s *Service) Register(queue *jobs.Queue) {
	s.revocations = jobs.Register(queue, jobs.Spec{Name: "revoke_google_grant", Lane: jobs.Outside, Workers: jobs.OutsideWorkers, Priority: 3, Batch: 1},
		func(ctx context.Context, rows []query.GoogleGrant) error {
			if err := s.revoke(ctx, rows[0]); !errors.Is(err, errIrrevocable) {
				return err
			}
			return nil
		})
}

var errIrrevocable = errors.New("this server has lost the OAuth client or the secret key that the grant was made with")

func (s *Service) revoke(ctx context.Context, row query.GoogleGrant) error {
	var refresh Token
	if !s.Available() || !s.opens(rowOf(row.UserID, row.Purpose), row.Sealed, &refresh) {
		return errIrrevocable
	}
	return s.Provider.Revoke(ctx, refresh)
}

// Disconnect erases all of who's grants, since Google ends them all with any one.
// It reports whether Google could not be told.
func (s *Service) Disconnect(ctx context.Context, who access.Actor) (lingers bool, err error) {
	if err := access.Human.Check(who); err != nil {
		return false, err
	}
	rows, err := store.Returning(ctx, s.DB, func(tx *store.Tx) ([]query.GoogleGrant, error) {
		rows, err := query.New(tx).DeleteAll(ctx, who.Person)
		if err == nil && len(rows) > 0 {
			_, err = s.Bus.Emit(ctx, tx, who, Withdrawn, who.Person, nil)
		}
		return rows, err
	})
	if err != nil {
		return false, err
	}
	for _, row := range rows {
		if s.revoke(context.WithoutCancel(ctx), row) != nil {
			lingers = true
		}
	}
	return lingers, nil
}

// OnHolderGone erases and revokes the grants of an account that is deleted, or whose
// new holder could otherwise read the earlier one's Google account.
func (s *Service) OnHolderGone(ctx context.Context, tx *store.Tx, event bus.Event) error {
	rows, err := query.New(tx).DeleteAll(ctx, event.Subject)
	for _, row := range rows {
		s.revocations.Add(tx, row)
	}
	return err
}
