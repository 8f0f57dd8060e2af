package jobs

import (
	"context"
	"errors"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"parley/internal/core/cluster"
	"parley/internal/core/store"
)

type jobKey struct{}

// LastAttempt reports whether a job is set aside as failed if it fails now.
func LastAttempt(ctx context.Context) bool {
	job, ok := ctx.Value(jobKey{}).(*rivertype.JobRow)
	return ok && job.Attempt >= job.MaxAttempts
}

// ID returns the id of the job that ctx belongs to, which is the same in each attempt.
func ID(ctx context.Context) int64 { return ctx.Value(jobKey{}).(*rivertype.JobRow).ID }

// attempt runs a job once. A failure that is the database's does not count: the job waits, and runs again.
func (q *Queue) attempt(ctx context.Context, job *rivertype.JobRow, work func(context.Context) error) error {
	q.active.Store(job.ID, job)
	defer q.active.CompareAndDelete(job.ID, job)
	bound, release := q.Node.Bind(context.WithValue(ctx, jobKey{}, job))
	defer release()
	err := q.watch(bound, job, work)
	if err == nil {
		q.unrecorded.Store(job.ID, true)
		q.db.WakeHere(succeededTopic)
		return nil
	}
	outage := store.Outage(err)
	if outage == nil && !errors.Is(context.Cause(bound), cluster.ErrCutOff) {
		return err
	}
	if errors.Is(outage, store.ErrFull) {
		select {
		case q.full <- err:
		default: // nobody drains
		}
	}
	return river.JobSnooze(time.Second)
}

type backoff struct{}

func (backoff) NextRetry(job *rivertype.JobRow) time.Time {
	return time.Now().Add(100 * time.Millisecond << (2 * min(len(job.Errors), attempts)))
}
