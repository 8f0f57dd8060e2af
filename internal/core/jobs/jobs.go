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
	"sync"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"parley/internal/core/cluster"
	"parley/internal/core/logs"
	"parley/internal/core/store"
)

const (
	attempts = 4
	timeout  = 10 * time.Minute
)

// Queue holds the kinds of job, and runs them once started.
type Queue struct {
	// Node is in the cluster from Start to Stop.
	Node *cluster.Node
	// Keep is how long the record of a finished job lasts. Zero is a day.
	Keep time.Duration
	// Ran, if set, hears of each attempt.
	Ran func(kind, outcome string, took time.Duration)

	db      *store.DB
	log     *slog.Logger
	workers *river.Workers
	lanes   map[string]river.QueueConfig
	driver  driver
	client  *river.Client[*sql.Tx]

	active     sync.Map   // the jobs that this node runs, by id
	unrecorded sync.Map   // the ids of those that succeeded here, until River has stored that
	full       chan error // tells Drain of a full disk
	stopRescue context.CancelFunc
	rescuing   sync.WaitGroup
}

func New(db *store.DB, log *slog.Logger) *Queue {
	return &Queue{
		Node: cluster.New(db, log), db: db, log: log, workers: river.NewWorkers(), lanes: map[string]river.QueueConfig{},
		full: make(chan error, 1), stopRescue: func() {},
	}
}

// Outside is the lane of jobs that wait on another server, and OutsideWorkers its width. An idle server pays for each lane.
const Outside, OutsideWorkers = "outside", 8

// Spec describes a kind of job.
type Spec struct {
	Name string
	// Lane names a line of jobs that the cluster runs one at a time, or each node Workers at a time.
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
			return queue.attempt(ctx, job.JobRow, func(ctx context.Context) error { return work(ctx, job.Args.Items) })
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
	return k.queue.announce(ctx, tx, k.spec.Lane)
}

// Connect ends registration. From here on jobs can be added; Start runs them.
func (q *Queue) Connect() (err error) {
	q.driver = driver{q.db.JobDriver(), q}
	q.client, err = river.NewClient(q.driver, &river.Config{
		ID:                   q.db.Name(),
		Workers:              q.workers,
		Queues:               q.lanes,
		Logger:               logs.Library(q.log),
		MaxAttempts:          attempts,
		RetryPolicy:          backoff{},
		FetchCooldown:        5 * time.Millisecond,
		FetchPollInterval:    2 * time.Second, // only retries wait for it, and each lane pays for it while idle
		JobTimeout:           timeout,
		RescueStuckJobsAfter: timeout + time.Minute,

		CompletedJobRetentionPeriod: q.Keep,
		CancelledJobRetentionPeriod: q.Keep,
		DiscardedJobRetentionPeriod: max(q.Keep, 7*24*time.Hour), // they may yet be tried again
	})
	return err
}

// Start joins the cluster, and runs jobs until Stop. Those that failed get one more attempt at once, as a new start may have mended them.
func (q *Queue) Start(ctx context.Context) (err error) {
	if err := q.Node.Join(ctx); err != nil {
		return err
	}
	defer func() {
		if err != nil {
			q.leave()
		}
	}()
	life := context.WithoutCancel(ctx)
	if q.db.Postgres() {
		var rescuing context.Context
		rescuing, q.stopRescue = context.WithCancel(life)
		q.rescuing.Go(func() { q.rescue(rescuing) })
	} else if err := q.resume(ctx); err != nil {
		return fmt.Errorf("requeue interrupted jobs: %w", err)
	}
	if err := q.retry(ctx, func(*rivertype.JobRow) bool { return true }); err != nil {
		return err
	}
	return q.client.Start(life)
}

// Finish takes no more jobs, and waits for the running ones until ctx ends. Stop must still follow.
func (q *Queue) Finish(ctx context.Context) error { return q.client.Stop(ctx) }

// Stop interrupts the running jobs, which run again on another node or after the next Start.
func (q *Queue) Stop(ctx context.Context) error {
	defer q.leave()
	return q.client.StopAndCancel(ctx)
}

func (q *Queue) leave() {
	q.stopRescue()
	q.rescuing.Wait()
	q.Node.Leave()
}
