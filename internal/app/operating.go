package app

import (
	"context"
	"database/sql"
	"sync/atomic"
	"time"

	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/model"
	"parley/internal/workspace/retention"
)

// KeepConfig says how long what is over is kept. Zero is a day for Jobs, and for ever for History.
type KeepConfig struct{ Jobs, History time.Duration }

// Meter hears what a node does. Every word that it is given comes from a fixed list.
type Meter interface {
	Request(route string, status int, took time.Duration)
	// Stream hears of one that opens, as 1, and that ends, as -1.
	Stream(route string, change int)
	Job(kind, outcome string, took time.Duration)
	ModelCall(kind, outcome string, took time.Duration)
	Sweep(outcome string, took time.Duration)
	Event(bus.Type)
}

type noMeter struct{}

func (noMeter) Request(string, int, time.Duration)      {}
func (noMeter) Stream(string, int)                      {}
func (noMeter) Job(string, string, time.Duration)       {}
func (noMeter) ModelCall(string, string, time.Duration) {}
func (noMeter) Sweep(string, time.Duration)             {}
func (noMeter) Event(bus.Type)                          {}

func outcomeOf(ctx context.Context, err error) string {
	switch {
	case err == nil:
		return "done"
	case ctx.Err() == context.Canceled:
		return "interrupted"
	}
	return "failed"
}

type meteredBackend struct {
	model.Backend
	meter Meter
}

func (b meteredBackend) Complete(ctx context.Context, request model.Request) (model.Reply, error) {
	began := time.Now()
	reply, err := b.Backend.Complete(ctx, request)
	b.meter.ModelCall("completion", outcomeOf(ctx, err), time.Since(began))
	return reply, err
}

// operating is the part of an App that its operator watches.
type operating struct{ stopping atomic.Bool }

func (a *App) wireOperating() {
	if a.Meter == nil {
		a.Meter = noMeter{}
	} else {
		a.Bus.Counted = a.Meter.Event
	}
	a.Jobs.Ran, a.Jobs.Keep = a.Meter.Job, a.Keep.Jobs
	if a.Keep.History > 0 {
		old := &retention.Service{DB: a.db, Bus: a.Bus, Jobs: a.Jobs, Log: a.Log, Keep: a.Keep.History}
		a.sweeps.Add(old.Sweep)
	}
}

// Ready returns why this node should be sent no requests, or nil.
func (a *App) Ready(ctx context.Context) error {
	if a.stopping.Load() {
		return fault.New(fault.Unavailable, "This node is stopping.")
	}
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	if a.db.Ping(ctx) != nil {
		return fault.New(fault.Unavailable, "The database does not answer.")
	}
	return nil
}

// Withdraw makes the node unready for good. It goes on serving.
func (a *App) Withdraw() { a.stopping.Store(true) }

// EndStreams ends every stream and long poll, and any that opens later, so that their clients go to another node.
func (a *App) EndStreams() {
	a.Live.Close()
	a.Chat.Close()
	a.Dispatch.Stop()
}

// Pools returns the state of each pool of connections to the database.
func (a *App) Pools() map[string]sql.DBStats { return a.db.Pools() }
