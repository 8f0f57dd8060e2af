package room

import (
	"context"
	"errors"
	"fmt"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/conversation"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/workspace/room/internal/query"
)

// OnAccountDeleting erases what a person and their agents said and named, and takes them out of every room.
func (s *Service) OnAccountDeleting(ctx context.Context, tx *store.Tx, event bus.Event) error {
	if err := s.vacate(ctx, tx, access.Person(event.Subject), event.Subject); err != nil {
		return err
	}
	return errors.Join(conversation.EraseWritten(ctx, tx, event.Subject), query.New(tx).EraseAuthored(ctx, event.Subject), query.New(tx).ErasePurposes(ctx, event.Subject))
}

// OnAgentChanged takes a deleted agent out of every room.
func (s *Service) OnAgentChanged(ctx context.Context, tx *store.Tx, event bus.Event) error {
	if event.Detail["change"] != "deleted" {
		return nil
	}
	return s.vacate(ctx, tx, access.System, event.Subject)
}

// OnBlocking withdraws the invitations between two people, whose titles would otherwise still carry words.
func (s *Service) OnBlocking(ctx context.Context, tx *store.Tx, event bus.Event) error {
	for guest, host := range map[string]string{event.Subject: event.Detail["other"], event.Detail["other"]: event.Subject} {
		seats, err := query.New(tx).ListSeats(ctx, guest)
		if err != nil {
			return fmt.Errorf("read invitations: %w", err)
		}
		for _, held := range seats {
			if held.Joined || held.AddedBy != host {
				continue
			}
			r, err := findLocked(ctx, tx, held.RoomID)
			if err == nil {
				held, err = seatOf(ctx, tx, r.ID, guest) // they may have joined meanwhile
			}
			if err == nil && !held.Joined { // in a chain of its own, so that it reads as any other that is declined or withdrawn
				err = s.unseat(bus.Because(ctx, bus.Cause{}), tx, access.Person(event.Subject), r, guest)
			}
			if err != nil && !fault.Is(err, fault.NotFound) {
				return err
			}
		}
	}
	return nil
}

// Export returns the rooms that a person is in or has named, and all that they and their agents said in any.
func (s *Service) Export(ctx context.Context, who access.Actor) (any, error) {
	type export struct {
		Joined   []View               `json:"joined"`
		Named    []Room               `json:"named"`
		Messages map[string][]Message `json:"messages"`
	}
	views, err := s.List(ctx, who)
	if err != nil {
		return nil, err
	}
	out := export{Joined: []View{}, Messages: map[string][]Message{}}
	for _, view := range views {
		if view.Joined {
			out.Joined = append(out.Joined, view)
		}
	}
	if out.Named, err = many(query.New(s.DB.Read()).ListAuthored(ctx, who.Person)); err != nil {
		return nil, err
	}
	written, err := conversation.Written(ctx, s.DB.Read(), who.Person)
	for roomID, stored := range written {
		if out.Messages[roomID], err = s.named(ctx, s.DB.Read(), roomID, stored...); err != nil {
			return nil, err
		}
	}
	return out, err
}
