package cli

import (
	"context"
	"io"
	"sync"
	"time"

	"parley/internal/core/jobs"
)

var stages = map[string]string{
	"index":     "reading what people wrote",
	"prepare":   "asking the model",
	"card":      "writing the cards",
	"search":    "searching",
	"introduce": "spreading the introductions",
	"negotiate": "negotiating",
}

// showProgress says every few seconds what a long run is doing, until stop is called.
func showProgress(ctx context.Context, to io.Writer, queue *jobs.Queue) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var reporter sync.WaitGroup
	reporter.Go(func() {
		began := time.Now()
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(5 * time.Second):
			}
			if kind, left, err := queue.Working(ctx); err == nil && kind != "" {
				say(to, "  %3.0f s  %s (batches left: %d)", time.Since(began).Seconds(), stages[kind], left)
			}
		}
	})
	return func() {
		cancel()
		reporter.Wait()
	}
}
