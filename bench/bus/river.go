package main

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/riverqueue/river"

	"parley/internal/core/store"
)

type empty struct{}

func (empty) Kind() string { return "empty" }

// riverRate is River on Parley's own store, set to fetch as eagerly as it can. A job counts once its completion is stored.
func riverRate(batch int) load {
	return func(ctx context.Context, config store.Config) (rate float64, err error) {
		db, err := store.Open(ctx, config)
		if err != nil {
			return 0, err
		}
		defer func() { err = errors.Join(err, db.Close()) }()
		workers := river.NewWorkers()
		river.AddWorker(workers, river.WorkFunc(func(context.Context, *river.Job[empty]) error { return nil }))
		client, err := river.NewClient(db.JobDriver(), &river.Config{
			Workers: workers, Queues: map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: *agents}},
			FetchCooldown: river.FetchCooldownMin, FetchPollInterval: 5 * time.Millisecond, Logger: slog.New(slog.DiscardHandler),
		})
		if err != nil {
			return 0, err
		}
		var finished atomic.Int64
		completed, unsubscribe := client.SubscribeConfig(&river.SubscribeConfig{ChanSize: 1 << 16, Kinds: []river.EventKind{river.EventKindJobCompleted}})
		defer unsubscribe()
		go func() {
			for range completed {
				finished.Add(1)
			}
		}()
		if err := client.Start(ctx); err != nil {
			return 0, err
		}
		jobs := make([]river.InsertManyParams, batch)
		for i := range jobs {
			jobs[i].Args = empty{}
		}
		rate, err = drive(ctx, &finished, batch, func(int) error {
			_, err := client.InsertMany(ctx, jobs)
			return err
		})
		return rate, errors.Join(err, client.Stop(ctx))
	}
}
