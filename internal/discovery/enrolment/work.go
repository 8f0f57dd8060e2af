package enrolment

import (
	"context"
	"errors"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/core/jobs"
	"parley/internal/core/store"
	"parley/internal/discovery/enrolment/internal/query"
)

// enrol stores a confirmed sheet's people and erases the sheet, in one transaction.
func (u *Uploads) enrol(ctx context.Context, id string) error {
	row, upload, err := u.load(ctx, id, Enrolling)
	if errors.Is(err, errNoUpload) || err == nil && !row.NetworkID.Valid {
		return nil
	} else if err != nil {
		return err
	}
	end := func(tx *store.Tx, stage Stage, result Upload) error {
		result.File, result.People = upload.File, upload.People
		if err := query.New(tx).EraseSheet(ctx, id); err != nil {
			return err
		}
		return move(ctx, tx, row, stage, result)
	}
	people, err := u.read(ctx, &upload, row.Content)
	if err == nil && upload.Problem != "" { // the limits have changed since
		err = fault.New(fault.Invalid, "%s", upload.Problem)
	}
	if err == nil {
		_, err = u.Enrolment.apply(ctx, access.Person(row.UserID), people, upload.Absent,
			func(*store.Tx) (string, error) { return row.NetworkID.String, nil },
			func(tx *store.Tx, outcome Outcome) error {
				u.watching.Add(tx, id)
				return end(tx, Matching, Upload{Outcome: outcome})
			})
	}
	problem := "The server could not store it. Try again, or tell whoever runs it."
	if refusal, ok := errors.AsType[*fault.Error](err); ok {
		problem, err = refusal.Message, nil
	} else if err == nil || !jobs.LastAttempt(ctx) || errors.Is(ctx.Err(), context.Canceled) {
		return err
	}
	ctx, row.People = context.WithoutCancel(ctx), 0
	if failing := u.db.Write(ctx, func(tx *store.Tx) error { return end(tx, Failed, Upload{Problem: problem}) }); !errors.Is(failing, errNoUpload) {
		err = errors.Join(err, failing)
	}
	return err
}

// watch ends an upload once the pipeline has nothing left to do.
func (u *Uploads) watch(ctx context.Context, id string) error {
	const interval, looks = 200 * time.Millisecond, 300
	for range looks {
		if idle, err := u.queue.Idle(ctx, "discovery"); err != nil {
			return err
		} else if idle {
			return u.db.Write(ctx, func(tx *store.Tx) error { return query.New(tx).FinishUpload(ctx, id) })
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(interval):
		}
	}
	// A large roster takes longer than one job may.
	return u.db.Write(ctx, func(tx *store.Tx) error { u.watching.Add(tx, id); return nil })
}
