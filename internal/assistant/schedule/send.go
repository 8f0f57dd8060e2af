package schedule

import (
	"context"
	"errors"

	"parley/internal/assistant/schedule/internal/query"
	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/jobs"
	"parley/internal/core/store"
)

// order is a summary that was found due at a time.
type order struct {
	UserID string `json:"user"`
	At     int64  `json:"at"`
}

// Register adds the job that sends a summary.
func (s *Service) Register(queue *jobs.Queue) {
	// A few at once, so that eight o'clock leaves the model room for chats.
	s.orders = jobs.Register(queue, jobs.Spec{Name: "daily_summary", Lane: "daily_summary", Workers: 4, Priority: 1, Batch: 1},
		func(ctx context.Context, orders []order) error { return unlessGone(s.send(ctx, orders[0])) })
}

// Sweep orders the summaries that are due: one for each person, however long the server was down.
func (s *Service) Sweep(ctx context.Context) error {
	due, err := query.New(s.DB.Read()).ListDue(ctx, s.DB.Now())
	for _, userID := range due {
		err = errors.Join(err, unlessGone(s.DB.Write(ctx, func(tx *store.Tx) error {
			p, err := lock(ctx, tx, userID)
			if err != nil || !p.on() || p.DueAt > tx.Now { // another node was first
				return err
			}
			s.orders.Add(tx, order{userID, tx.Now})
			p.advance(tx.Now, tx.Now)
			return p.save(ctx, tx)
		})))
	}
	return err
}

// owes is false for a job that runs twice, and for a second on one day.
func (p *plan) owes(o order, now int64) bool {
	return p.on() && p.SentAt < o.At && day(store.Time(p.SentAt), p.zone) != day(store.Time(now), p.zone)
}

func (s *Service) send(ctx context.Context, o order) error {
	p, err := load(ctx, s.DB.Read(), o.UserID)
	if err != nil || !p.owes(o, s.DB.Now()) {
		return err
	}
	text, writer, err := s.write(ctx, o.UserID, store.Time(s.DB.Now()).In(p.zone))
	if err != nil {
		return err
	}
	ctx = bus.Chained(ctx)
	return s.DB.Write(ctx, func(tx *store.Tx) error {
		p, err := lock(ctx, tx, o.UserID)
		if err != nil || !p.owes(o, tx.Now) {
			return err
		}
		p.SentAt = max(tx.Now, o.At) // nodes' clocks differ
		p.advance(tx.Now, p.SentAt)
		if err := p.save(ctx, tx); err != nil {
			return err
		}
		if _, err := s.Bus.Emit(ctx, tx, access.AgentOf(o.UserID), Sent, o.UserID, bus.Detail{"tier": writer}); err != nil {
			return err
		}
		return s.Deliver(ctx, tx, o.UserID, text)
	})
}
