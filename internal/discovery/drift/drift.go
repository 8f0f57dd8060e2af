// Package drift measures, once a day, how what each network talks about is moving. It changes nothing else.
package drift

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"parley/internal/core/jobs"
	"parley/internal/core/store"
	"parley/internal/discovery/drift/internal/query"
)

// The privacy threshold, in distinct people.
const DefaultPeople, LeastPeople, MostPeople = 5, 2, 100

// grace is how long after its end a day is observed.
const grace = 15 * time.Minute

// Encoder turns texts into unit vectors.
type Encoder interface {
	Name() string
	Embed(ctx context.Context, texts []string) ([][]float32, error)
}

// Service observes days, and reports on them.
type Service struct {
	// On says whether Sweep is run.
	On bool

	db        *store.DB
	encoder   Encoder
	threshold int
	observing *jobs.Kind[string]
	// queued is the end of the last day that this node has seen to.
	queued atomic.Int64
}

// New returns a Service that stores nothing about fewer people than the threshold. With a nil encoder there are no centroids.
func New(db *store.DB, queue *jobs.Queue, encoder Encoder, threshold int) *Service {
	s := &Service{db: db, encoder: encoder, threshold: threshold}
	s.observing = jobs.Register(queue, jobs.Spec{Name: "observe_drift", Lane: jobs.Outside, Workers: jobs.OutsideWorkers, Priority: 4, Batch: 1},
		func(ctx context.Context, days []string) error { return s.observe(ctx, days[0]) })
	return s
}

// Sweep has the last closed day observed.
func (s *Service) Sweep(ctx context.Context) error {
	end := store.Time(s.db.Now()).Add(-grace).Truncate(24 * time.Hour)
	if s.queued.Load() == end.Unix() {
		return nil
	}
	return s.db.Write(ctx, func(tx *store.Tx) error {
		s.observing.Add(tx, end.AddDate(0, 0, -1).Format(time.DateOnly))
		tx.AfterCommit(func() { s.queued.Store(end.Unix()) })
		return nil
	})
}

// observe measures outside the transaction, since embedding is slow. Of several runs, the first to claim the day writes.
func (s *Service) observe(ctx context.Context, day string) error {
	if last, err := query.New(s.db.Read()).LastDay(ctx); err != nil || last >= day {
		return err
	}
	networks, err := query.New(s.db.Read()).OldestNetworks(ctx)
	if err != nil {
		return fmt.Errorf("read networks: %w", err)
	}
	yields, err := s.yields(ctx, day, networks)
	if err != nil {
		return err
	}
	centroids, err := s.centroids(ctx, day, networks)
	if err != nil {
		return err
	}
	return s.db.Write(ctx, func(tx *store.Tx) error {
		queries := query.New(tx)
		if claimed, err := queries.ClaimDay(ctx, query.ClaimDayParams{Day: day, CreatedAt: tx.Now}); err != nil || claimed == 0 {
			return err
		}
		for _, row := range centroids {
			if err := queries.InsertCentroid(ctx, row); err != nil {
				return fmt.Errorf("store centroid: %w", err)
			}
		}
		for _, row := range yields {
			if err := queries.InsertYield(ctx, row); err != nil {
				return fmt.Errorf("store yield: %w", err)
			}
		}
		return nil
	})
}
