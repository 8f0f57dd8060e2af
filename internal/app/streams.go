package app

import (
	"cmp"
	"context"
	"time"

	"parley/internal/core/bus"
	"parley/internal/core/store"
	"parley/internal/people/account"
	"parley/internal/people/agent"
)

// StreamLimits bound what a client can hold open. Zero means the default.
type StreamLimits struct {
	// PerCaller counts streams, long polls and blocking calls on one node.
	PerCaller int
	// WriteTimeout is how long a client may take nothing of a response.
	WriteTimeout time.Duration
}

// DefaultStreamLimits are those of a server that sets none.
var DefaultStreamLimits = StreamLimits{PerCaller: 32, WriteTimeout: 30 * time.Second}

func (a *App) wireStreams() {
	a.StreamLimits = StreamLimits{
		cmp.Or(a.StreamLimits.PerCaller, DefaultStreamLimits.PerCaller), cmp.Or(a.StreamLimits.WriteTimeout, DefaultStreamLimits.WriteTimeout),
	}
	a.Live = bus.NewLive(a.StreamLimits.PerCaller)
	a.sweeps.Add(a.Bus.SweepTopics)
	// These take keys away without credential.Revoke, which wakes their streams itself.
	a.Bus.Subscribe(func(_ context.Context, tx *store.Tx, event bus.Event) error {
		tx.Wake(bus.RightsOf(cmp.Or(event.Detail["user"], event.Subject)))
		return nil
	}, agent.Changed, account.Deleting)
}

// redraw returns a subscriber that has the pages of one person drawn again: the one whom the
// event's detail names under key or, with no key, its subject.
func redraw(key string) bus.Subscriber {
	return func(_ context.Context, tx *store.Tx, event bus.Event) error {
		if key == "" {
			tx.Wake(event.Subject)
		} else {
			tx.Wake(event.Detail[key])
		}
		return nil
	}
}

// notifyUser sends an event to the streams of the person whom its detail names.
func notifyUser(_ context.Context, tx *store.Tx, event bus.Event) error {
	bus.Address(tx, event.Type, event.Subject, event.Detail["user"])
	return nil
}
