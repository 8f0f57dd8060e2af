package dispatch

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"parley/internal/core/acl"
	"parley/internal/core/store"
	"parley/internal/workspace/dispatch/internal/query"
)

// A task for the first ready waits in the queue of its address. One for a named party waits in one of these.
const (
	hostedQueue = "hosted"
	namedQueue  = "named"
)

func (p party) queue() string {
	if p.handler != nil {
		return hostedQueue
	}
	return namedQueue
}

// queueTopic returns what to wake when a task is ready in a queue.
func queueTopic(queue, claimantID string) string {
	if queue == namedQueue {
		return topicOf(claimantID)
	}
	return topicOf(queue)
}

// next returns the oldest task that a party may claim, or nil.
func (s *Service) next(ctx context.Context, from store.Querier, now int64, p party) (oldest *query.WaitingRow, err error) {
	queues, err := s.queuesOf(ctx, from, p)
	if err != nil {
		return nil, err
	}
	for _, queue := range queues {
		found, err := (&search{s: s, from: from, now: now, party: p, queue: queue}).run(ctx)
		if err != nil {
			return nil, err
		} else if found != nil && (oldest == nil || found.Task.ReadyAt < oldest.Task.ReadyAt) {
			oldest = found
		}
	}
	return oldest, nil
}

// search is one party's look into one queue.
type search struct {
	s     *Service
	from  store.Querier
	now   int64
	party party
	queue string
	// closed are the places, and the skills in a place, whose tasks do not reach the party. Each is passed over whole, however much waits there.
	closed []string
}

// front is the start of a queue. When claims share a transaction, the second reads it for all that follow.
type front struct {
	looks int
	tasks []query.WaitingRow
}

const frontSize = 48

func (f *search) run(ctx context.Context) (found *query.WaitingRow, err error) {
	type key string
	if tx, is := f.from.(*store.Tx); is {
		known := store.Local[front](tx, key(f.queue))
		if known.looks++; known.looks == 2 {
			known.tasks, err = query.New(tx).Waiting(ctx, query.WaitingParams{Queue: f.queue, Now: f.now, Barred: "-", Closed: "[]", Most: frontSize})
			if err != nil {
				return nil, fmt.Errorf("read waiting tasks: %w", err)
			}
		}
		if found, err = f.first(ctx, known.tasks); found != nil || err != nil || known.looks > 1 && len(known.tasks) < frontSize {
			return found, err
		}
	}
	for found == nil && err == nil {
		var tasks []query.WaitingRow
		if tasks, err = f.read(ctx); err != nil {
			return nil, fmt.Errorf("read waiting tasks: %w", err)
		} else if len(tasks) == 0 {
			break
		}
		found, err = f.first(ctx, tasks)
	}
	return found, err
}

// read returns the oldest task that has not been ruled out, if there is one.
func (f *search) read(ctx context.Context) ([]query.WaitingRow, error) {
	queries, closed := query.New(f.from), store.List(f.closed)
	if f.queue != f.party.queue() {
		return queries.Waiting(ctx, query.WaitingParams{Queue: f.queue, Now: f.now, Barred: "%" + bar("", f.party.ID) + "%", Closed: closed, Most: 1})
	}
	rows, err := queries.WaitingFor(ctx, query.WaitingForParams{ClaimantID: f.party.ID, Now: f.now, Closed: closed})
	if len(rows) == 0 {
		return nil, err
	}
	return []query.WaitingRow{query.WaitingRow(rows[0])}, err
}

func (f *search) first(ctx context.Context, tasks []query.WaitingRow) (*query.WaitingRow, error) {
	for i := range tasks {
		t, m := &tasks[i].Task, &tasks[i].BusMessage
		others := f.queue == f.party.queue() && t.ClaimantID != f.party.ID
		if others || t.State != submitted || strings.Contains(t.Barred, bar("", f.party.ID)) || slices.Contains(f.closed, m.PlaceID) || slices.Contains(f.closed, m.PlaceID+m.Address) {
			continue
		}
		if may, err := f.s.mayClaim(ctx, f.from, f.party.ID, *t, *m); err != nil {
			return nil, err
		} else if !may {
			f.closed = append(f.closed, m.PlaceID)
			continue
		}
		if on, err := f.s.onRoute(ctx, f.from, f.party, *t, *m); err != nil || on {
			return &tasks[i], err
		}
		f.closed = append(f.closed, m.PlaceID+m.Address)
	}
	return nil, nil
}

// mayClaim reports whether a task reaches a party as it stands now.
func (s *Service) mayClaim(ctx context.Context, from store.Querier, partyID string, t query.Task, m query.BusMessage) (bool, error) {
	type key struct{ partyID, placeID, address string }
	asked := key{partyID: partyID, placeID: m.PlaceID}
	if forFirstReady(m) {
		asked.address = t.Queue
	}
	return acl.Remember(ctx, &s.memo, from, asked, func() (bool, error) {
		at, err := s.placeOf(ctx, from, m)
		if err != nil {
			return false, err
		}
		p, err := s.party(ctx, from, partyID)
		if err != nil || p.ID == "" {
			return false, err
		} else if asked.address == "" {
			return s.reachesByName(ctx, from, p, at)
		}
		offers, err := s.offersBy(ctx, from, p)
		if err != nil {
			return false, fmt.Errorf("read offers: %w", err)
		}
		return s.anyReaches(ctx, from, slices.DeleteFunc(offers, func(o query.BusOffer) bool { return o.Address != t.Queue }), at)
	})
}
