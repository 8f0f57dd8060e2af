// Package jobstest runs a real queue for a test.
package jobstest

import (
	"context"
	"log/slog"
	"testing"

	"parley/internal/core/jobs"
	"parley/internal/core/store"
)

// New returns a queue that logs nothing.
func New(db *store.DB) *jobs.Queue { return jobs.New(db, slog.New(slog.DiscardHandler)) }

// Connect ends the queue's registration.
func Connect(t *testing.T, queue *jobs.Queue) {
	t.Helper()
	if err := queue.Connect(); err != nil {
		t.Fatal(err)
	}
}

// Start runs a connected queue until the test ends.
func Start(t *testing.T, queue *jobs.Queue) {
	t.Helper()
	if err := queue.Start(t.Context()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { Stop(t, queue) })
}

// Stop interrupts the queue's jobs.
func Stop(t *testing.T, queue *jobs.Queue) {
	t.Helper()
	if err := queue.Stop(context.Background()); err != nil {
		t.Error(err)
	}
}

// Drain waits for every job, all of which must succeed.
func Drain(t *testing.T, queue *jobs.Queue) {
	t.Helper()
	if err := queue.Drain(t.Context()); err != nil {
		t.Fatal(err)
	}
}
