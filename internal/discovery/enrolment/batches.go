package enrolment

import (
	"context"
	"errors"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/store"
	"parley/internal/discovery/roster"
	"parley/internal/people/network"
)

// batchRows is how many rows one transaction of an upload takes. Every other write waits for it.
const batchRows = 250

// Upload is Enrol for a network that who owns, on a server that others use. So it stores
// a batch of rows at a time, and if it fails, the same roster again does the rest.
func (s *Service) Upload(ctx context.Context, who access.Actor, networkID string, people []roster.Person, absent Absent) (Outcome, error) {
	return s.upload(ctx, who, networkID, people, absent, func(*store.Tx, Outcome) error { return nil })
}

// upload calls done in its last transaction. With an error, it returns what it had stored by then.
func (s *Service) upload(ctx context.Context, who access.Actor, networkID string, people []roster.Person, absent Absent,
	done func(*store.Tx, Outcome) error) (stored Outcome, err error) {
	rows, err := s.read(ctx, people)
	if err != nil {
		return stored, err
	}
	gone, err := identify(ctx, s.DB.Read(), networkID, rows)
	if err != nil {
		return stored, err
	} else if absent == KeepAbsent {
		gone = nil
	}
	var upload *network.Upload
	for at, last := 0, false; !last; {
		batch := rows[at:min(at+batchRows, len(rows))]
		leaving := gone[:min(batchRows-len(batch), len(gone))]
		last = at+len(batch) == len(rows) && len(leaving) == len(gone)
		outcome := stored
		err := s.DB.Write(ctx, func(tx *store.Tx) (err error) {
			if upload == nil {
				ctx, upload, err = s.Networks.BeginUpload(ctx, tx, who, networkID)
			} else {
				err = upload.Continue(ctx, tx)
			}
			if err == nil {
				err = refresh(ctx, tx, networkID, batch)
			}
			if err == nil {
				err = s.put(context.WithValue(ctx, midwayKey{}, !last), tx, upload, batch, &outcome)
			}
			if err == nil {
				err = s.remove(ctx, tx, networkID, leaving, &outcome)
			}
			if err != nil || !last {
				return err
			}
			if err := s.index(ctx, tx, networkID, rows); err != nil {
				return err
			}
			return done(tx, outcome)
		})
		if err != nil {
			// Those who are in must not stay unmatched, even if time ran out. After a shutdown the job runs again.
			if at > 0 && !errors.Is(ctx.Err(), context.Canceled) {
				ctx := context.WithoutCancel(ctx)
				err = errors.Join(err, s.DB.Write(ctx, func(tx *store.Tx) error { return s.index(ctx, tx, networkID, rows[:at]) }))
			}
			return stored, err
		}
		stored, at, gone = outcome, at+len(batch), gone[len(leaving):]
	}
	return stored, nil
}

type midwayKey struct{}

// Index is the subscriber that has a changed member matched. It waits for an upload's
// last batch, or those at the top of a sheet would meet only each other.
func (s *Service) Index(ctx context.Context, tx *store.Tx, event bus.Event) error {
	if midway, _ := ctx.Value(midwayKey{}).(bool); midway {
		return nil
	}
	return s.OnMemberChanged(ctx, tx, event)
}

// index takes unchanged rows too, since a run that was cut short may have stored them.
func (s *Service) index(ctx context.Context, tx *store.Tx, networkID string, rows []row) error {
	for _, r := range rows {
		if !r.written {
			continue
		}
		if err := s.OnMemberChanged(bus.Because(ctx, r.cause), tx, bus.Event{Subject: r.ID, Detail: bus.Detail{"network": networkID}}); err != nil {
			return err
		}
	}
	return nil
}
