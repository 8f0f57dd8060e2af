package connection

import (
	"context"
	"errors"
	"fmt"
	"time"

	"parley/internal/assistant/connection/internal/query"
	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/core/store"
)

// visit is an open session, with the tools that the server offers just now.
type visit struct {
	Session
	found catalogue
	row   query.Connection
	held  credential
}

func (s *Service) dial(ctx context.Context, row query.Connection, held credential) (Session, catalogue, error) {
	session, err := s.Remote.Dial(ctx, row.Url, held.Tokens.Access)
	if err != nil {
		return nil, catalogue{}, err
	}
	offers, err := session.Tools(ctx)
	if err != nil {
		session.Close()
		return nil, catalogue{}, err
	}
	return session, catalogueOf(offers, held.hider()), nil
}

// open visits a server with the stored credential, which it refreshes once if that is old or refused.
func (s *Service) open(ctx context.Context, row query.Connection) (v visit, err error) {
	for renewed := false; ; renewed = true {
		v.row = row
		if v.held, err = s.credentialOf(row); err != nil {
			return v, err
		}
		if due := v.held.RefreshAt != 0 && v.held.RefreshAt <= s.DB.Now(); renewed || !due {
			v.Session, v.found, err = s.dial(ctx, row, v.held)
			switch {
			case err == nil:
				return v, nil
			case !errors.Is(err, ErrRefused):
				return v, v.held.explain(row, err)
			case renewed:
				return v, s.breakOff(ctx, row)
			}
		}
		if row, err = s.renew(ctx, row, v.held); err != nil {
			return v, err
		}
	}
}

// renew returns the row with a newer credential. Of all who ask at once, on any
// node, one wins a lease and refreshes, outside any transaction. The rest wait for it.
func (s *Service) renew(ctx context.Context, stale query.Connection, held credential) (query.Connection, error) {
	const lease, pause = briefly + 10*time.Second, 40 * time.Millisecond
	if held.Tokens.Refresh == "" {
		return stale, s.breakOff(ctx, stale)
	}
	for waited := false; ; {
		row, err := find(ctx, s.DB.Read(), stale.PersonID, stale.ID)
		switch {
		case err != nil:
			return row, err
		case row.Generation != stale.Generation && row.State == Broken:
			return row, s.refused(row)
		case row.Generation != stale.Generation:
			return row, nil
		case row.RefreshingUntil == 0 && waited:
			return row, fault.New(fault.Conflict, "The sign-in to %s could not be renewed just now. Try again.", row.Name)
		case row.RefreshingUntil > s.DB.Now():
			select {
			case <-ctx.Done():
				return row, held.explain(row, ctx.Err())
			case <-time.After(pause):
			}
		default:
			var won int64
			err := s.DB.Write(ctx, func(tx *store.Tx) (err error) {
				won, err = query.New(tx).Lease(ctx, query.LeaseParams{ID: row.ID, Generation: row.Generation, Now: tx.Now, Until: tx.Now + lease.Milliseconds()})
				return err
			})
			if err == nil && won == 1 {
				// A refresh token may be good only once, so a stopped chat must not lose the next.
				err = s.refresh(context.WithoutCancel(ctx), row, held)
			}
			if err != nil {
				return row, err
			}
		}
		waited = true
	}
}

func (s *Service) refresh(ctx context.Context, row query.Connection, held credential) error {
	brief, cancel := context.WithTimeout(ctx, briefly)
	defer cancel()
	tokens, err := s.Remote.Refresh(brief, held.Client, held.Tokens.Refresh)
	if errors.Is(err, ErrRefused) {
		return s.breakOff(ctx, row)
	} else if err != nil {
		return errors.Join(held.explain(row, err), s.DB.Write(ctx, func(tx *store.Tx) error {
			return query.New(tx).Release(ctx, query.ReleaseParams{ID: row.ID, Generation: row.Generation})
		}))
	}
	held = held.with(tokens, s.DB.Now())
	sealed, err := s.seal(row, forCredential, held)
	if err != nil {
		return err
	}
	err = s.DB.Write(ctx, func(tx *store.Tx) error {
		if moved, err := advance(ctx, tx, row, sealed, Ready); err != nil || moved {
			return err
		}
		_, err := find(ctx, tx, row.PersonID, row.ID)
		return err
	})
	if errors.Is(err, errMissing) { // disconnected meanwhile
		s.revoke(ctx, held)
	}
	return err
}

// advance changes a connection, unless someone else has since row was read.
func advance(ctx context.Context, tx *store.Tx, row query.Connection, sealed, state string) (bool, error) {
	changed, err := query.New(tx).Advance(ctx, query.AdvanceParams{ID: row.ID, Generation: row.Generation, Sealed: sealed, State: state})
	if err != nil {
		return false, fmt.Errorf("update connection: %w", err)
	}
	return changed == 1, nil
}

// breakOff marks a connection as needing its person, and returns the refusal that says so.
func (s *Service) breakOff(ctx context.Context, row query.Connection) error {
	err := s.DB.Write(ctx, func(tx *store.Tx) error {
		if moved, err := advance(ctx, tx, row, row.Sealed, Broken); err != nil || !moved || row.State == Broken {
			return err
		}
		return s.emit(ctx, tx, access.System, Broke, row)
	})
	if err != nil {
		return err
	}
	return s.refused(row)
}

func (s *Service) refused(row query.Connection) error {
	return s.reconnect(row, "It no longer lets Parley in")
}
