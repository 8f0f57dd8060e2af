package dispatch

import (
	"context"
	"math"
	"sync"
	"time"
)

// bell wakes those on this node who wait for a queue or a message. It is rung after a commit.
type bell struct {
	mutex     sync.Mutex
	listeners map[string]map[chan struct{}]bool
}

// everything is listened to by all.
const everything = ""

func (b *bell) listen(rung chan struct{}, names ...string) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.listeners == nil {
		b.listeners = map[string]map[chan struct{}]bool{}
	}
	for _, name := range names {
		if b.listeners[name] == nil {
			b.listeners[name] = map[chan struct{}]bool{}
		}
		b.listeners[name][rung] = true
	}
}

func (b *bell) leave(rung chan struct{}, names ...string) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	for _, name := range names {
		if delete(b.listeners[name], rung); len(b.listeners[name]) == 0 {
			delete(b.listeners, name)
		}
	}
}

func (b *bell) ring(names ...string) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	for _, name := range names {
		for rung := range b.listeners[name] {
			nudge(rung)
		}
	}
}

func (b *bell) ringAll() { b.ring(everything) }

func nudge(channel chan struct{}) {
	select {
	case channel <- struct{}{}:
	default: // it has yet to hear the last one
	}
}

// otherNodes fires when it is time to look for what another node has committed. SQLite has one node.
func (s *Service) otherNodes() <-chan time.Time {
	if !s.db.Postgres() {
		return nil
	}
	return time.After(3 * time.Second)
}

// until tries again whenever something that try listens to is rung, until it succeeds, the wait is over or the bus stops.
// As try listens before it looks, no commit falls between the two.
func (s *Service) until(ctx context.Context, wait time.Duration, try func(listen func(names ...string)) (bool, error)) error {
	rung, over := make(chan struct{}, 1), time.NewTimer(wait)
	defer over.Stop()
	for {
		names := []string{everything}
		s.bell.listen(rung, everything)
		done, err := try(func(more ...string) {
			names = append(names, more...)
			s.bell.listen(rung, more...)
		})
		if !done && err == nil {
			select {
			case <-rung:
			case <-s.otherNodes():
			case <-over.C:
				done = true
			case <-s.life.Done():
				done = true
			case <-ctx.Done():
				err = ctx.Err()
			}
		}
		if s.bell.leave(rung, names...); done || err != nil {
			return err
		}
	}
}

// alarm holds the earliest time at which a lease or a deadline may fall due.
type alarm struct {
	mutex sync.Mutex
	at    int64
	moved chan struct{}
}

func (a *alarm) set(at int64) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if at < a.at {
		a.at = at
		nudge(a.moved)
	}
}

func (a *alarm) clear() {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.at = math.MaxInt64
}

// after returns how long it is from now until the alarm, up to a day.
func (a *alarm) after(now int64) time.Duration {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	return time.Duration(min(a.at-now, (24*time.Hour).Milliseconds())) * time.Millisecond
}
