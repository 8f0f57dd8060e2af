// Command bus prints the agent bus's rate beside River's, as the table in docs/benchmarks.md.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"net/url"
	"os"
	"runtime/pprof"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"

	"parley/internal/core/store"
)

var (
	postgres = flag.String("postgres", os.Getenv("PARLEY_TEST_POSTGRES"), "also measure on the PostgreSQL server at this `URL`, in databases that it makes and drops")
	agents   = flag.Int("agents", 32, "how many produce, and how many work")
	span     = flag.Duration("for", 2*time.Second, "how long the producers run")
	rounds   = flag.Int("rounds", 3, "how often each is measured; the median is printed")
	profile  = flag.String("profile", "", "write a CPU profile to this `FILE`")
)

func main() {
	flag.Parse()
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Minute)
	err := run(ctx)
	if cancel(); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) (err error) {
	if *profile != "" {
		file, err := os.Create(*profile)
		if err != nil {
			return err
		}
		if err := pprof.StartCPUProfile(file); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	fmt.Println("| Database | Bus, messages/s | River, jobs/s | Ratio | River with bulk inserts, jobs/s | Ratio |\n|---|---|---|---|---|---|")
	if err = row(ctx, "SQLite", ""); err == nil && *postgres != "" {
		err = row(ctx, "PostgreSQL", *postgres)
	}
	return err
}

// row takes turns among the three, so that a busy spell does not fall on one alone.
func row(ctx context.Context, name, server string) error {
	loads := []load{busRate, riverRate(1), riverRate(100)}
	rates := make([][]float64, len(loads))
	for range *rounds {
		for i, measure := range loads {
			rate, err := inNewStore(ctx, server, measure)
			if err != nil {
				return err
			}
			rates[i] = append(rates[i], rate)
		}
	}
	median := func(i int) float64 { return slices.Sorted(slices.Values(rates[i]))[len(rates[i])/2] }
	fmt.Printf("| %s | %.0f | %.0f | %.2f | %.0f | %.2f |\n", name, median(0), median(1), median(0)/median(1), median(2), median(0)/median(2))
	return nil
}

// load returns how many items a second went all the way through a store.
type load func(context.Context, store.Config) (float64, error)

func inNewStore(ctx context.Context, server string, measure load) (rate float64, err error) {
	folder, err := os.MkdirTemp("", "parley-bench")
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	if server == "" {
		return measure(ctx, store.Config{Dir: folder})
	}
	address, err := url.Parse(server)
	if err != nil {
		return 0, err
	}
	admin, err := pgx.Connect(ctx, server)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, admin.Close(ctx)) }()
	address.Path = "parley_bench_" + strings.ReplaceAll(store.NewID(), "-", "")
	if _, err := admin.Exec(ctx, "CREATE DATABASE "+address.Path); err != nil {
		return 0, err
	}
	rate, err = measure(ctx, store.Config{Dir: folder, URL: address.String()})
	_, dropped := admin.Exec(ctx, "DROP DATABASE "+address.Path+" WITH (FORCE)")
	return rate, errors.Join(err, dropped)
}

// drive has each producer add batches for a while, and times that until all that they added is finished.
// Producers pause while much is unfinished, so that a run ends soon after they do.
func drive(ctx context.Context, finished *atomic.Int64, batch int, produce func(producer int) error) (float64, error) {
	const backlog = 1500
	var added atomic.Int64
	var producers sync.WaitGroup
	failures, start := make([]error, *agents), time.Now()
	for i := range *agents {
		producers.Go(func() {
			for time.Since(start) < *span && failures[i] == nil {
				if added.Load()-finished.Load() > backlog {
					time.Sleep(5 * time.Millisecond)
					continue
				}
				added.Add(int64(batch))
				if failures[i] = produce(i); failures[i] != nil {
					added.Add(-int64(batch))
				}
			}
		})
	}
	producers.Wait()
	for finished.Load() < added.Load() && ctx.Err() == nil {
		time.Sleep(time.Millisecond)
	}
	return float64(added.Load()) / time.Since(start).Seconds(), errors.Join(append(failures, context.Cause(ctx))...)
}
