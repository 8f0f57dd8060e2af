package dispatch

import (
	"cmp"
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
	// chainID is the chain whose hops it continues.
	chainID string
	// claim is set if the sender left its cause out.
	claim bus.Cause
}

type handlingKey struct{}

// handling returns a context in which whatever is published follows from a message.
func handling(ctx context.Context, m query.BusMessage) context.Context {
	return context.WithValue(ctx, handlingKey{}, origin{hops: m.Hops + 1, messageID: m.ID, placeID: m.PlaceID, chainID: m.ChainID})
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
	held := slices.DeleteFunc(slices.Clone(hand), func(t query.InHandRow) bool { return task.State(t.State) != task.Working })
	cause := bus.CauseOf(ctx)
	inChain := slices.DeleteFunc(slices.Clone(held), func(t query.InHandRow) bool { return t.ChainID != cause.ChainID })
	longest := func(tasks []query.InHandRow) query.InHandRow {
		return slices.MaxFunc(tasks, func(a, b query.InHandRow) int { return cmp.Compare(a.Hops, b.Hops) })
	}
	switch {
	case len(inChain) > 0:
		t := longest(inChain)
		from := origin{hops: t.Hops + 1, messageID: t.ID, placeID: t.PlaceID, chainID: t.ChainID}
		for _, other := range hand {
			if other.EventID == cause.EventID {
				from.messageID, from.placeID = other.ID, other.PlaceID
			}
			if other.ChainID == t.ChainID && who.Via != "" {
				from.hops = max(from.hops, other.Hops+1)
			}
		}
		return from, nil
	case who.Via == "" || len(hand) == 0:
		return origin{hops: 1}, nil
	case len(held) > 0:
		t := longest(held)
		return origin{longest(hand).Hops + 1, t.ID, t.PlaceID, t.ChainID, bus.Cause{ChainID: t.ChainID, EventID: t.EventID}}, nil
	}
	return origin{hops: hand[0].Hops + 1, chainID: hand[0].ChainID}, nil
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
func (s *Service) stop(ctx context.Context, tx *store.Tx, m *query.BusMessage, chainID string) error {
	first, err := query.New(tx).NoteStop(ctx, cmp.Or(chainID, m.ChainID))
	if err != nil {
		return fmt.Errorf("note a chain's stop: %w", err)
	}
	ctx, err = s.settle(ctx, tx, access.System, m, Dead, s.hopReason())
	if err != nil || first == 0 {
		return err
	}
	return s.tell(ctx, tx, *m, m.Reason+" I have stopped them here. A person can take it up again.")
}

func (s *Service) hopReason() string {
	return fmt.Sprintf("Agents have called on agents %d times without a person, which is the limit.", s.Limits.Hops)
}
