package dispatch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/core/task"
	"parley/internal/workspace/dispatch/internal/query"
)

const usualLease = time.Minute

// Claim names a task that the caller holds.
type Claim struct {
	TaskID     string `json:"taskId" maxLength:"100"`
	Generation int64  `json:"generation,omitempty" minimum:"0" doc:"From the poll. It tells your claim from a later one with the same key."`
}

// Delivery is a message in the hands of whoever claimed it.
type Delivery struct {
	Claim
	LeaseUntil time.Time `json:"leaseUntil"`
	Message    Message   `json:"message"`
	Judging    *Message  `json:"judging,omitempty" doc:"For bus.evaluate: the message whose tasks hold the results to choose from"`

	row   query.BusMessage
	cause bus.Cause
}

func (s *Service) lease(asked time.Duration) (time.Duration, error) {
	if asked < 0 || asked > s.Limits.longest() {
		return 0, fault.New(fault.Invalid, "A lease can last at most %d days.", s.Limits.Days)
	}
	return cmp.Or(asked, usualLease), nil
}

// Poll claims the oldest message that waits for who, waiting for one if need be. It returns nil if none came.
// A lease of zero is a minute.
func (s *Service) Poll(ctx context.Context, who access.Actor, wait, lease time.Duration) (delivery *Delivery, err error) {
	if lease, err = s.lease(lease); err != nil {
		return nil, err
	}
	err = s.until(ctx, wait, func(listen func(...string)) (bool, error) {
		p, queues, err := s.poller(ctx, s.db.Read(), who)
		if err != nil {
			return false, err
		}
		listen(queues...)
		delivery, err = s.claim(ctx, p, lease)
		return delivery != nil, err
	})
	return delivery, err
}

// poller returns who as they stand now, and their queues. What is for a hosted agent is not theirs to poll for.
func (s *Service) poller(ctx context.Context, from store.Querier, who access.Actor) (party, []string, error) {
	p, err := s.party(ctx, from, who.ID)
	if err != nil || p.ID == "" || p.handler != nil {
		return party{}, nil, err
	}
	queues, _, err := s.queuesOf(ctx, from, p)
	return p, queues, err
}

func (s *Service) queuesOf(ctx context.Context, from store.Querier, p party) (queues []string, offers []query.BusOffer, err error) {
	if p.role != "" {
		offers = slices.DeleteFunc(s.host.staffOffers(), func(o query.BusOffer) bool { return o.AgentID != p.ID })
	} else if offers, err = query.New(from).OffersOf(ctx, p.ID); err != nil {
		return nil, nil, fmt.Errorf("read offers: %w", err)
	}
	queues = []string{p.queue()}
	for _, o := range offers {
		if !slices.Contains(queues, o.Address) {
			queues = append(queues, o.Address)
		}
	}
	return queues, offers, nil
}

// claim looks before it opens a transaction, so that an empty poll writes nothing.
func (s *Service) claim(ctx context.Context, p party, lease time.Duration) (*Delivery, error) {
	for {
		if found, err := s.next(ctx, s.db.Read(), s.db.Now(), p); err != nil || found == nil {
			return nil, err
		}
		delivery, err := write(ctx, s, func(ctx context.Context, tx *store.Tx) (*Delivery, error) { return s.takeNext(ctx, tx, p, lease) })
		if !errors.Is(err, task.ErrOvertaken) {
			return delivery, err
		}
	}
}

// next returns the oldest task that a party may claim, or nil.
func (s *Service) next(ctx context.Context, from store.Querier, now int64, p party) (oldest *query.WaitingRow, err error) {
	if p.ID == "" {
		return nil, nil
	}
	queues, offers, err := s.queuesOf(ctx, from, p)
	if err != nil {
		return nil, err
	}
	for _, queue := range queues {
		var closed []string
		for {
			rows, err := query.New(from).Waiting(ctx, query.WaitingParams{
				Queue: queue, Now: now, ClaimantID: p.ID, Barred: "%" + bar("", p.ID) + "%", Closed: store.List(closed), Most: 1,
			})
			if err != nil {
				return nil, fmt.Errorf("read waiting tasks: %w", err)
			} else if len(rows) == 0 || oldest != nil && oldest.Task.ReadyAt <= rows[0].Task.ReadyAt {
				break
			}
			if may, err := s.mayClaim(ctx, from, p, offers, rows[0]); err != nil {
				return nil, err
			} else if may {
				oldest = &rows[0]
				break
			}
			if m := rows[0].BusMessage; named(m.Address, skillPrefix) != "" { // its route may be all that stands in the way
				closed = append(closed, m.PlaceID+m.Address)
			} else {
				closed = append(closed, m.PlaceID)
			}
		}
	}
	return oldest, nil
}

func (s *Service) mayClaim(ctx context.Context, from store.Querier, p party, offers []query.BusOffer, row query.WaitingRow) (bool, error) {
	at, err := s.placeOf(ctx, from, row.BusMessage)
	if err != nil {
		return false, err
	}
	if on, err := s.onRoute(ctx, from, p, row, at); err != nil || !on {
		return false, err
	}
	if !forFirstReady(row.BusMessage) {
		return s.reachesByName(ctx, from, p, at)
	}
	return s.anyReaches(ctx, from, slices.DeleteFunc(slices.Clone(offers), func(o query.BusOffer) bool { return o.Address != row.Task.Queue }), at)
}

func (s *Service) takeNext(ctx context.Context, tx *store.Tx, p party, lease time.Duration) (*Delivery, error) {
	found, err := s.next(ctx, tx, tx.Now, p)
	if err != nil || found == nil {
		return nil, err
	}
	return s.take(ctx, tx, p.in(found.BusMessage), found.BusMessage, found.Task, lease)
}

func (s *Service) take(ctx context.Context, tx *store.Tx, who access.Actor, m query.BusMessage, t query.Task, lease time.Duration) (*Delivery, error) {
	detail := bus.Detail{"task": t.ID, "attempt": strconv.FormatInt(t.Generation+1, 10)}
	if m.Salt != "" {
		detail[bus.Digest] = textOf(m).Digest()
	}
	ctx, err := s.emit(bus.Because(ctx, causeOf(m)), tx, who, Claimed, m, detail)
	if err != nil {
		return nil, err
	}
	until := tx.Now + lease.Milliseconds()
	if err := seen(t).Take(ctx, tx, who, until, bus.CauseOf(ctx).EventID); err != nil {
		return nil, err
	}
	tx.AfterCommit(func() { s.alarm.set(until) })
	delivery := &Delivery{Claim: Claim{t.ID, t.Generation + 1}, LeaseUntil: store.Time(until), Message: messageOf(m), row: m, cause: bus.CauseOf(ctx)}
	if m.Type == Evaluate {
		judged, err := Find(ctx, tx, m.CauseID)
		judged.Tasks, delivery.Judging = judged.Candidates(), &judged
		return delivery, err
	}
	return delivery, nil
}
