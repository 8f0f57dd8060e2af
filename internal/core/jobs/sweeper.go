package jobs

import (
	"context"
	"errors"
	"fmt"
	"path"
	"reflect"
	"runtime"
	"sync"
	"time"

	"parley/internal/core/fault"
)

// SweepInterval is a third of an agent's heartbeat, so that a dead agent's turn does not wait long.
const SweepInterval = 30 * time.Second

// Sweeper holds the sweeps, which do what falls due with time. Each is harmless to repeat.
type Sweeper struct {
	sweeps  []sweep
	running sync.WaitGroup
}

type sweep struct {
	do   func(context.Context) error
	busy chan struct{}
}

var errSlow = errors.New("it has not ended, and the other sweeps go on without it")

// Add adds sweeps, while wiring.
func (s *Sweeper) Add(sweeps ...func(context.Context) error) {
	for _, do := range sweeps {
		s.sweeps = append(s.sweeps, sweep{do, make(chan struct{}, 1)})
	}
}

// Run runs each sweep in turn. One that outlasts SweepInterval counts as failed, but has
// as long as a job to end, since one that was cut short each time might never get done.
func (s *Sweeper) Run(ctx context.Context) (all error) {
	for _, one := range s.sweeps {
		if err := s.run(ctx, one); err != nil {
			name := path.Base(runtime.FuncForPC(reflect.ValueOf(one.do).Pointer()).Name())
			all = errors.Join(all, fmt.Errorf("%s: %w", name, err))
		}
	}
	return all
}

func (s *Sweeper) run(ctx context.Context, one sweep) error {
	overdue, ended := time.After(SweepInterval), make(chan error, 1)
	select {
	case one.busy <- struct{}{}:
	case <-overdue:
		return errSlow
	}
	s.running.Go(func() {
		ctx, cancel := context.WithTimeout(ctx, timeout)
		defer func() {
			if cause := recover(); cause != nil {
				ended <- fault.Panic(cause)
			}
			cancel()
			<-one.busy
		}()
		ended <- one.do(ctx)
	})
	select {
	case err := <-ended:
		return err
	case <-overdue:
		return errSlow
	}
}

// Wait waits for the sweeps that Run has left running. End its context first.
func (s *Sweeper) Wait() { s.running.Wait() }
