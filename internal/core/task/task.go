// Package task is work that waits for a person or their agent: claimed by
// compare-and-set, leased, fenced by a generation, and answered once.
package task

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/core/task/internal/query"
)

const (
	Opened    bus.Type = "task.opened"
	Claimed   bus.Type = "task.claimed"
	Completed bus.Type = "task.completed"
	Canceled  bus.Type = "task.canceled"
)

var (
	errMissing = fault.New(fault.NotFound, "There is no such task.")
	// ErrOvertaken means that a task is no longer as its caller saw it.
	ErrOvertaken = fault.New(fault.Conflict, "This task is claimed by someone else, or is over.")
)

// Service opens tasks and takes their answers.
type Service struct{ bus *bus.Bus }

func New(events *bus.Bus) *Service { return &Service{events} }

// Open creates a task of some kind about a subject, for a person or any of their agents.
func (s *Service) Open(ctx context.Context, tx *store.Tx, who access.Actor, kind, subject, personID string) (string, error) {
	id := store.NewID()
	cause, err := s.bus.Emit(ctx, tx, who, Opened, id, bus.Detail{"kind": kind, "subject": subject})
	if err != nil {
		return "", err
	}
	return id, query.New(tx).InsertTask(ctx, query.InsertTaskParams{
		ID: id, Kind: kind, SubjectID: subject, PersonID: personID,
		ChainID: cause.ChainID, EventID: cause.EventID, Now: tx.Now,
	})
}

// Claim is the right to answer a task, until someone claims it anew.
type Claim struct {
	TaskID     string
	Subject    string
	Generation int64
	Cause      bus.Cause
}

// Claim takes a task that is free or whose lease has run out. Its holder gets
// the same claim again; anyone else who may see it gets a Conflict.
func (s *Service) Claim(ctx context.Context, tx *store.Tx, who access.Actor, id string, lease time.Duration) (Claim, error) {
	won, err := query.New(tx).ClaimTask(ctx, query.ClaimTaskParams{
		ID: id, PersonID: who.Person, ClaimantID: who.ID, LeaseUntil: tx.Now + lease.Milliseconds(), Now: tx.Now,
	})
	if err == nil {
		claim := Claim{id, won.SubjectID, won.Generation, bus.Cause{ChainID: won.ChainID, EventID: won.EventID}}
		_, err = s.bus.Emit(bus.Because(ctx, claim.Cause), tx, who, Claimed, id, nil)
		return claim, err
	}
	if !errors.Is(err, sql.ErrNoRows) {
		return Claim{}, fmt.Errorf("claim task %s: %w", id, err)
	}
	held, err := taskFor(ctx, tx, who, id)
	if err != nil {
		return Claim{}, err
	}
	if State(held.State) != Working || held.ClaimantID != who.ID {
		return Claim{}, ErrOvertaken
	}
	return Claim{id, held.SubjectID, held.Generation, bus.Cause{ChainID: held.ChainID, EventID: held.EventID}}, nil
}

// TakeOver is Claim for a task that someone else may still hold. Their claim is
// then of an old generation, and can answer nothing.
func (s *Service) TakeOver(ctx context.Context, tx *store.Tx, who access.Actor, id string, lease time.Duration) (Claim, error) {
	if err := query.New(tx).EndLease(ctx, query.EndLeaseParams{ID: id, PersonID: who.Person}); err != nil {
		return Claim{}, fmt.Errorf("take over task %s: %w", id, err)
	}
	return s.Claim(ctx, tx, who, id, lease)
}

// Cancel ends a task that needs no answer any more.
func (s *Service) Cancel(ctx context.Context, tx *store.Tx, id string) error {
	changed, err := query.New(tx).CancelTask(ctx, query.CancelTaskParams{ID: id, Now: tx.Now})
	if err == nil && changed > 0 {
		_, err = s.bus.Emit(ctx, tx, access.System, Canceled, id, nil)
	}
	return err
}

// Receipt proves that an answer was taken.
type Receipt struct {
	ID string
	// Replayed means that this answer was taken before, and must have no new effect.
	Replayed bool
	// Cause is the answer's event, unless Replayed.
	Cause bus.Cause
}

// Answer completes a task with an artifact. The same answer again gets the same
// receipt; another answer, or a claim that was overtaken, gets a Conflict.
func (s *Service) Answer(ctx context.Context, tx *store.Tx, who access.Actor, claim Claim, artifact string) (Receipt, error) {
	if err := store.CheckText("The answer", artifact); err != nil {
		return Receipt{}, err
	}
	receipt := Receipt{ID: store.NewID()}
	changed, err := query.New(tx).CompleteTask(ctx, query.CompleteTaskParams{
		ID: claim.TaskID, ClaimantID: who.ID, Generation: claim.Generation,
		Artifact: artifact, ReceiptID: receipt.ID, Now: tx.Now,
	})
	if err != nil {
		return Receipt{}, fmt.Errorf("answer task %s: %w", claim.TaskID, err)
	}
	if changed == 1 {
		receipt.Cause, err = s.bus.Emit(bus.Because(ctx, claim.Cause), tx, who, Completed, claim.TaskID, nil)
		return receipt, err
	}
	done, err := taskFor(ctx, tx, who, claim.TaskID)
	if err != nil {
		return Receipt{}, err
	}
	if State(done.State) != Done || done.ClaimantID != who.ID || done.Generation != claim.Generation || done.Artifact != artifact {
		return Receipt{}, ErrOvertaken
	}
	return Receipt{ID: done.ReceiptID, Replayed: true}, nil
}

// CauseOf returns the event that opened a task.
func CauseOf(ctx context.Context, from store.Querier, id string) (bus.Cause, error) {
	row, err := query.New(from).GetTask(ctx, id)
	if errors.Is(err, sql.ErrNoRows) {
		err = errMissing
	}
	return bus.Cause{ChainID: row.ChainID, EventID: row.EventID}, err
}

func taskFor(ctx context.Context, tx *store.Tx, who access.Actor, id string) (query.Task, error) {
	row, err := query.New(tx).GetTask(ctx, id)
	if errors.Is(err, sql.ErrNoRows) || (err == nil && !who.ActsFor(row.PersonID)) {
		return query.Task{}, errMissing
	}
	return row, err
}
