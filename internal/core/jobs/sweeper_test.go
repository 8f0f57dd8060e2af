package jobs_test

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"parley/internal/core/jobs"
)

func TestASweepThatHangsOrPanicsHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		var (
			sweeper     jobs.Sweeper
			hung, swept atomic.Int32
		)
		sweeper.Add(
			func(ctx context.Context) error { hung.Add(1); <-ctx.Done(); return ctx.Err() },
			func(context.Context) error { panic("broken") },
			func(context.Context) error { swept.Add(1); return nil },
		)
		const rounds = 30 // a quarter of an hour, in which a job's time runs out once
		for range rounds {
			if err := sweeper.Run(t.Context()); err == nil || !strings.Contains(err.Error(), "HoldsUpNoOther") || !strings.Contains(err.Error(), "panic") {
				t.Fatalf("got %v, want the names of the sweeps that failed", err)
			}
		}
		if sweeper.Wait(); hung.Load() != 2 || swept.Load() != rounds {
			t.Errorf("the one that hangs began %d times, and the sound one ran %d", hung.Load(), swept.Load())
		}
	})
}
