package jobs

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/rivertype"
)

// succeededTopic is woken on the node where a job has succeeded.
const succeededTopic = "jobs:succeeded"

// Drain waits until no job is left. It fails if one has run out of attempts, or meets a full disk.
func (q *Queue) Drain(ctx context.Context) error {
	select {
	case <-q.full: // from before
	default:
	}
	succeeded := q.db.Listen(succeededTopic)
	defer succeeded.Close()
	failed, unsubscribe := q.client.Subscribe(river.EventKindJobFailed)
	defer unsubscribe()
	for {
		left, err := column[int64](ctx, q.db, `SELECT id FROM river_job WHERE state IN ('available', 'running', 'retryable', 'scheduled') LIMIT 100`)
		if err != nil {
			return err
		}
		if len(left) == 0 {
			return q.failure(ctx)
		}
		if !slices.ContainsFunc(left, func(id int64) bool { _, done := q.unrecorded.Load(id); return !done }) {
			if err := q.record(ctx, left); err != nil {
				return err
			}
			continue
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case err := <-q.full:
			return err
		case <-succeeded.C:
		case <-failed:
		case <-time.After(time.Second / 4): // another node may have run it
		}
	}
}

// record stores that some jobs have succeeded, which River takes up to a quarter of a second to do.
func (q *Queue) record(ctx context.Context, ids []int64) error {
	n := len(ids)
	_, err := q.driver.GetExecutor().JobSetStateIfRunningMany(ctx, &riverdriver.JobSetStateIfRunningManyParams{
		ID: ids, State: slices.Repeat([]rivertype.JobState{rivertype.JobStateCompleted}, n), FinalizedAt: slices.Repeat([]*time.Time{new(time.Now().UTC())}, n),
		Attempt: make([]*int, n), ErrData: make([][]byte, n), MetadataDoMerge: make([]bool, n), MetadataUpdates: make([][]byte, n), ScheduledAt: make([]*time.Time, n),
	})
	return err
}

func (q *Queue) failure(ctx context.Context) error {
	failed, err := q.failed(ctx)
	if err != nil || len(failed) == 0 {
		return err
	}
	job := failed[0]
	return fmt.Errorf("job %s failed: %s", job.Kind, job.Errors[len(job.Errors)-1].Error)
}
