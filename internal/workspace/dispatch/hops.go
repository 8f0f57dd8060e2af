package dispatch

import (
	"context"
	"fmt"
	"slices"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/core/task"
	"parley/internal/workspace/dispatch/internal/query"
	"parley/internal/workspace/room"
)

// afterglow is how long an outside agent's new messages still count as replies to the last one that it handled.
const afterglow = time.Minute

// origin is what a new message follows from.
type origin struct {
	hops int64
	// The message that the sender is handling, if any.
	messageID, placeID string
	// countedIn is the chain whose hops it continues.
	countedIn string
	// claim is set if the sender left its cause out.
	claim bus.Cause
}

type handlingKey struct{}

// handling returns a context in which whatever is published follows from a message.
func handling(ctx context.Context, m query.BusMessage) context.Context {
	return context.WithValue(ctx, handlingKey{}, origin{hops: m.Hops + 1, messageID: m.ID, placeID: m.PlaceID, countedIn: m.CountedIn})
}

// origin counts the hops of what who sends now. An outside agent is not taken at its word: if it names
// no task, it continues the longest chain that it holds a task of, or else the one that it has just handled.
func (s *Service) origin(ctx context.Context, tx *store.Tx, who access.Actor) (origin, error) {
	known, is := ctx.Value(handlingKey{}).(origin)
	if who.Decides() {
		return origin{}, nil
	} else if is || who.Kind == access.KindSystem {
		return known, nil
	}
	hand, err := query.New(tx).InHand(ctx, query.InHandParams{ClaimantID: who.ID, Since: tx.Now - afterglow.Milliseconds()})
	if err != nil {
		return origin{}, fmt.Errorf("read an agent's tasks: %w", err)
	}
	cause := bus.CauseOf(ctx)
	holds := func(t query.InHandRow) bool { return task.State(t.State) == task.Working }
	if who.Via == "" { // Parley's own code always says what it follows from
		hand = slices.DeleteFunc(hand, func(t query.InHandRow) bool { return !holds(t) || t.ChainID != cause.ChainID })
	}
	if len(hand) == 0 {
		return origin{hops: 1}, nil
	}
	likelihood := func(t query.InHandRow) []int64 {
		switch {
		case !holds(t):
			return []int64{0, t.UpdatedAt}
		case t.EventID == cause.EventID:
			return []int64{3}
		case t.ChainID == cause.ChainID:
			return []int64{2, t.Hops}
		}
		return []int64{1, t.Hops}
	}
	t := slices.MaxFunc(hand, func(a, b query.InHandRow) int { return slices.Compare(likelihood(a), likelihood(b)) })
	from := origin{countedIn: t.CountedIn}
	for _, other := range hand { // or an agent could keep naming the first task of a chain
		if other.CountedIn == t.CountedIn {
			from.hops = max(from.hops, other.Hops+1)
		}
	}
	if holds(t) {
		from.messageID, from.placeID = t.ID, t.PlaceID
		if t.ChainID != cause.ChainID {
			from.claim = bus.Cause{ChainID: t.ChainID, EventID: t.EventID}
		}
	}
	return from, nil
}

func (o origin) join(ctx context.Context) context.Context {
	if o.claim.ChainID == "" {
		return ctx
	}
	return bus.Because(ctx, o.claim)
}

// staysInside keeps the work on a message on its own side of a sandbox's wall.
func (o origin) staysInside(ctx context.Context, from store.Querier, at place) error {
	if o.placeID == "" || o.placeID == at.id {
		return nil
	}
	r, err := room.Find(ctx, from, o.placeID)
	if err != nil && !fault.Is(err, fault.NotFound) {
		return err
	}
	if r.SandboxID() != at.sandbox() {
		return fault.New(fault.Forbidden, "The message that you are handling lies on the other side of a sandbox's wall, which nothing crosses.")
	}
	return nil
}

// stop ends a message at the hop limit. The room is told once for the chain that led there.
func (s *Service) stop(ctx context.Context, tx *store.Tx, m *query.BusMessage) error {
	first, err := query.New(tx).NoteStop(ctx, query.NoteStopParams{ChainID: m.CountedIn, MessageID: m.ID})
	if err != nil {
		return fmt.Errorf("note a chain's stop: %w", err)
	}
	ctx, err = s.settle(ctx, tx, access.System, m, Dead, s.hopReason())
	if err != nil || first == 0 {
		return err
	}
	return s.tell(ctx, tx, *m, m.Reason+" I have stopped them here. A person can [take it up again]("+s.URL(m.ID)+").")
}

func (s *Service) hopReason() string {
	return fmt.Sprintf("Agents have called on agents %d times without a person, which is the limit.", s.Limits.Hops)
}
