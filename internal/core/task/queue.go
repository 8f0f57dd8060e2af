package task

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/core/task/internal/query"
)

// A task in a queue is for whoever serves that queue, and may be tried several times. The
// functions here check no permission and emit no event: they are for the service that owns the queue.

// State is where a task stands, in A2A's words.
type State string

const (
	Submitted State = "submitted"
	Working   State = "working"
	Done      State = "completed"
	Failed    State = "failed"
	Dropped   State = "canceled"
)

// Open reports whether the task may yet be answered.
func (s State) Open() bool { return s == Submitted || s == Working }

// Queued is a new task in a queue.
type Queued struct {
	Subject, Queue string
	// Assignee is set if only they may claim it. Barred lists those who may not.
	Assignee access.Actor
	Barred   string
	Attempts int64
	// Until is when it is given up, unless claimed.
	Until int64
	Cause bus.Cause
}

// Enqueue creates a task in a queue.
func Enqueue(ctx context.Context, tx *store.Tx, task Queued) error {
	return query.New(tx).Enqueue(ctx, query.EnqueueParams{
		ID: store.NewID(), SubjectID: task.Subject, PersonID: task.Assignee.Person, ClaimantID: task.Assignee.ID, Queue: task.Queue, Barred: task.Barred,
		Attempts: task.Attempts, LeaseUntil: task.Until, ChainID: task.Cause.ChainID, EventID: task.Cause.EventID, Now: tx.Now,
	})
}

// Seen is a task at one generation. A change to it fails with ErrOvertaken once there is another.
type Seen struct {
	ID         string
	Generation int64
}

func fenced(changed int64, err error) error {
	if err != nil {
		return fmt.Errorf("change a task: %w", err)
	} else if changed == 0 {
		return ErrOvertaken
	}
	return nil
}

// Take claims a waiting task, at the next generation and at the cost of an attempt. Its holder's work follows from the event.
func (t Seen) Take(ctx context.Context, tx *store.Tx, who access.Actor, until int64, eventID string) error {
	return fenced(query.New(tx).Take(ctx, query.TakeParams{
		ID: t.ID, Generation: t.Generation, ClaimantID: who.ID, PersonID: who.Person, LeaseUntil: until, EventID: eventID, Now: tx.Now,
	}))
}

// Renew moves the end of a lease.
func (t Seen) Renew(ctx context.Context, tx *store.Tx, until, attemptsLeft int64) error {
	return fenced(query.New(tx).Renew(ctx, query.RenewParams{ID: t.ID, Generation: t.Generation, LeaseUntil: until, AttemptsLeft: attemptsLeft}))
}

// Return is how a task goes back into its queue.
type Return struct {
	Artifact, Barred             string
	AttemptsLeft, ReadyAt, Until int64
}

// Requeue ends a claim, and lets the task wait again.
func (t Seen) Requeue(ctx context.Context, tx *store.Tx, back Return) error {
	return fenced(query.New(tx).Requeue(ctx, query.RequeueParams{
		ID: t.ID, Generation: t.Generation, Artifact: back.Artifact, Barred: back.Barred,
		AttemptsLeft: back.AttemptsLeft, ReadyAt: back.ReadyAt, LeaseUntil: back.Until, Now: tx.Now,
	}))
}

// End gives a task its last state, and returns the id of its receipt.
func (t Seen) End(ctx context.Context, tx *store.Tx, state State, artifact string) (string, error) {
	receipt := store.NewID()
	return receipt, fenced(query.New(tx).End(ctx, query.EndParams{
		ID: t.ID, Generation: t.Generation, State: string(state), Artifact: artifact, ReceiptID: receipt, Now: tx.Now,
	}))
}

// CancelAbout ends the open tasks about a subject.
func CancelAbout(ctx context.Context, tx *store.Tx, subject string) error {
	return query.New(tx).CancelAbout(ctx, query.CancelAboutParams{SubjectID: subject, Now: tx.Now})
}

// Disown erases the artifacts of the queued tasks of a person who is being deleted. The tasks remain, as others asked for them.
func Disown(ctx context.Context, tx *store.Tx, personID string) error {
	return query.New(tx).DisownQueued(ctx, personID)
}

// EraseArtifacts empties what some tasks were answered with.
func EraseArtifacts(ctx context.Context, tx *store.Tx, ids []string) error {
	return query.New(tx).EraseArtifacts(ctx, store.List(ids))
}

// Holding returns a context whose events follow from who's claim of a task, or a refusal if who does not hold it.
func Holding(ctx context.Context, from store.Querier, who access.Actor, id string) (context.Context, error) {
	row, err := query.New(from).GetTask(ctx, id)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return ctx, fmt.Errorf("read a task: %w", err)
	}
	if row.Queue == "" || State(row.State) != Working || row.ClaimantID != who.ID {
		return ctx, fault.New(fault.Conflict, "You do not hold that task: it is over, or has passed to someone else. Stop working on it.")
	}
	return bus.Because(ctx, bus.Cause{ChainID: row.ChainID, EventID: row.EventID}), nil
}
