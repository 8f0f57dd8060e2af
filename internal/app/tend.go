package app

import (
	"context"
	"time"

	"parley/internal/core/jobs"
)

// Sweep does all that has fallen due, such as expiring and falling back.
func (a *App) Sweep(ctx context.Context) error {
	began := time.Now()
	err := a.sweeps.Run(ctx)
	a.Meter.Sweep(outcomeOf(ctx, err), time.Since(began))
	return err
}

// Tend does a server's chores until Close. While this node leads, it brings the index up to the encoder, and sweeps.
func (a *App) Tend(ctx context.Context) error {
	node := a.Jobs.Node
	_, indexed := node.Present()
	if indexed { // it leads from the start, so a failure can still stop it
		if _, err := a.Matching.Reindex(ctx); err != nil {
			return err
		}
	}
	ctx, a.stopTending = context.WithCancel(ctx)
	a.tending.Go(func() {
		node.Lead(ctx, func(ctx context.Context) {
			if !indexed { // the last leader may have died before it could
				_, err := a.Matching.Reindex(ctx)
				if indexed = err == nil; !indexed && ctx.Err() == nil {
					a.Log.Error("the index could not be checked against the encoder", "error", err)
				}
			}
			a.sweepUntil(ctx)
		})
	})
	return nil
}

// sweepUntil sweeps now, after each interval and when a node has gone, until ctx ends.
func (a *App) sweepUntil(ctx context.Context) {
	for ticks := time.Tick(jobs.SweepInterval); ctx.Err() == nil; {
		if err := a.Sweep(ctx); err != nil && ctx.Err() == nil {
			a.Log.Error("a sweep failed", "error", err)
		}
		select {
		case <-ctx.Done():
		case <-ticks:
		case <-a.Jobs.Node.Lost():
		}
	}
}
