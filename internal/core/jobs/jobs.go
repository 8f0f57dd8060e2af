// Package jobs runs background work on River. A job is added in the
// transaction that causes it, and may run twice, so its work must be harmless
// to repeat.
package jobs

import (
	"context"
	"database/sql"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"parley/internal/core/store"
)

const (
	attempts = 4
	// timeout also bounds how long a job of a crashed node waits for rescue.
	timeout = 10 * time.Minute
)

// Queue holds the kinds of job, and runs them once started.
type Queue struct {
	db      *store.DB
	log     *slog.Logger
	workers *river.Workers
	lanes   map[string]river.QueueConfig
	client  *river.Client[*sql.Tx]
}

func New(db *store.DB, log *slog.Logger) *Queue {
	return &Queue{db: db, log: log, workers: river.NewWorkers(), lanes: map[string]river.QueueConfig{}}
}

// Outside is the lane of jobs that wait on another server, and OutsideWorkers its width. An idle server pays for each lane.
const Outside, OutsideWorkers = "outside", 8

// Spec describes a kind of job.
type Spec struct {
	Name string
	// Lane names a line of jobs that a node runs one at a time, or Workers at a time.
	Lane    string
	Workers int
	// Priority orders a lane: 1 runs first and 4 last.
	Priority int
	// Batch is the most items in one job.
	Batch int
}

// Kind adds work of one kind.
type Kind[T any] struct {
	queue *Queue
	spec  Spec
}

type batch[T any] struct {
	name  string
	Items []T `json:"items"`
}

func (b batch[T]) Kind() string { return b.name }

// Register adds a kind of job, before Start. Work gets a batch of items, since
// a roster brings thousands at once and one transaction each would be slow.
func Register[T any](queue *Queue, spec Spec, work func(context.Context, []T) error) *Kind[T] {
	queue.lanes[spec.Lane] = river.QueueConfig{MaxWorkers: max(1, spec.Workers, queue.lanes[spec.Lane].MaxWorkers)}
	river.AddWorkerArgs(queue.workers, batch[T]{name: spec.Name},
		river.WorkFunc(func(ctx context.Context, job *river.Job[batch[T]]) error {
			return work(context.WithValue(ctx, lastKey{}, job.Attempt >= job.MaxAttempts), job.Args.Items)
		}))
	return &Kind[T]{queue, spec}
}

// Add queues an item if tx commits. The items of one transaction share jobs.
func (k *Kind[T]) Add(tx *store.Tx, item T) { store.Gather(tx, k, item, k.insert) }

func (k *Kind[T]) insert(ctx context.Context, tx *store.Tx, items []T) error {
	options := &river.InsertOpts{Queue: k.spec.Lane, Priority: k.spec.Priority}
	var all []river.InsertManyParams
	for part := range slices.Chunk(items, k.spec.Batch) {
		all = append(all, river.InsertManyParams{Args: batch[T]{k.spec.Name, part}, InsertOpts: options})
	}
	if _, err := k.queue.client.InsertManyTx(ctx, tx.SQL(), all); err != nil {
		return fmt.Errorf("queue %s: %w", k.spec.Name, err)
	}
	return nil
}

// Connect ends registration. From here on jobs can be added; Start runs them.
func (q *Queue) Connect() (err error) {
	q.client, err = river.NewClient(q.db.JobDriver(), &river.Config{
		Workers:              q.workers,
		Queues:               q.lanes,
		Logger:               q.log,
		MaxAttempts:          attempts,
		RetryPolicy:          backoff{},
		FetchCooldown:        5 * time.Millisecond,
		FetchPollInterval:    2 * time.Second, // only retries wait for it, and each lane pays for it while idle
		JobTimeout:           timeout,
		RescueStuckJobsAfter: timeout + time.Minute,
	})
	return err
}

type backoff struct{}

func (backoff) NextRetry(job *rivertype.JobRow) time.Time {
	return time.Now().Add(100 * time.Millisecond << (2 * len(job.Errors)))
}

// Start runs jobs until Stop. Those that failed for good get one more attempt,
// since nothing else would ever do their work.
func (q *Queue) Start(ctx context.Context) error {
	if !q.db.Postgres() {
		// SQLite has one node, so a running job is left over from a crash.
		err := q.db.Write(ctx, func(tx *store.Tx) error {
			_, err := tx.ExecContext(ctx, `UPDATE river_job SET state = 'available' WHERE state = 'running'`)
			return err
		})
		if err != nil {
			return fmt.Errorf("requeue interrupted jobs: %w", err)
		}
	}
	failed, err := q.failed(ctx)
	if err != nil {
		return err
	}
	for _, job := range failed {
		if _, err := q.client.JobRetry(ctx, job.ID); err != nil {
			return fmt.Errorf("requeue failed job %d: %w", job.ID, err)
		}
	}
	return q.client.Start(context.WithoutCancel(ctx))
}

// Stop interrupts the running jobs, which run again after the next Start.
func (q *Queue) Stop(ctx context.Context) error { return q.client.StopAndCancel(ctx) }

// Working returns the kind of a job that is running, if any, and how many of that kind are unfinished.
func (q *Queue) Working(ctx context.Context) (kind string, left int, err error) {
	err = q.db.Read().QueryRowContext(ctx, `
		SELECT coalesce(max(kind), ''), count(*) FROM river_job WHERE state IN ('available', 'running')
		AND kind = (SELECT max(kind) FROM river_job WHERE state = 'running')`).Scan(&kind, &left)
	return kind, left, err
}

// Drain waits until no job is left. It fails if one has run out of attempts.
func (q *Queue) Drain(ctx context.Context) error {
	unfinished := river.NewJobListParams().First(1).States(rivertype.JobStateAvailable,
		rivertype.JobStateRunning, rivertype.JobStateRetryable, rivertype.JobStateScheduled)
	ended, unsubscribe := q.client.Subscribe(river.EventKindJobCompleted, river.EventKindJobFailed)
	defer unsubscribe()
	for {
		left, err := q.client.JobList(ctx, unfinished)
		if err != nil {
			return err
		}
		if len(left.Jobs) == 0 {
			return q.failure(ctx)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-ended:
		case <-time.After(time.Second): // another node may have run it
		}
	}
}

// failed returns the jobs that have run out of attempts, oldest first.
func (q *Queue) failed(ctx context.Context) ([]*rivertype.JobRow, error) {
	const most = 10_000 // that River lists at once
	listed, err := q.client.JobList(ctx, river.NewJobListParams().First(most).States(rivertype.JobStateDiscarded))
	if err != nil {
		return nil, fmt.Errorf("list failed jobs: %w", err)
	}
	return listed.Jobs, nil
}

func (q *Queue) failure(ctx context.Context) error {
	failed, err := q.failed(ctx)
	if err != nil || len(failed) == 0 {
		return err
	}
	job := failed[0]
	return fmt.Errorf("job %s failed: %s", job.Kind, job.Errors[len(job.Errors)-1].Error)
}
