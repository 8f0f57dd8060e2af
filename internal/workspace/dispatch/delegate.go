package dispatch

import (
	"context"

	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/workspace/dispatch/internal/query"
)

// Write is a transaction that takes its turn with the bus's own. The change may be run more than once.
func (s *Service) Write(ctx context.Context, change func(context.Context, *store.Tx) error) error {
	return s.writes.Write(ctx, change)
}

// Delegating returns a context in which whatever is published is part of the work on a message, and a hop further.
func Delegating(ctx context.Context, m Message) context.Context {
	return handling(ctx, query.BusMessage{ID: m.ID, PlaceID: m.RoomID, CountedIn: m.countedIn, Hops: m.Hops})
}

// Cause is a message that led to another. Its AuthorID is the person who sent it, or whose agent did, if any.
type Cause struct{ MessageID, AuthorID string }

// Causes returns a message and those that led to it, nearest first, as far as they are still there. It checks no permission.
func Causes(ctx context.Context, from store.Querier, id string) (causes []Cause, err error) {
	for id != "" {
		m, err := one(query.New(from).GetMessage(ctx, id))
		if fault.Is(err, fault.NotFound) {
			break
		} else if err != nil {
			return nil, err
		}
		causes, id = append(causes, Cause{m.ID, m.AuthorID}), m.CauseID
	}
	return causes, nil
}
