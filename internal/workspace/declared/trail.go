package declared

import (
	"context"
	"strings"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/store"
	"parley/internal/workspace/dispatch"
	"parley/internal/workspace/room"
)

// Sent records a call at its skill's audit level.
func (s *Service) Sent(ctx context.Context, tx *store.Tx, who access.Actor, message dispatch.Message) error {
	return s.record(ctx, tx, who.ID, message, bus.Event{Type: Requested, Subject: message.ID, Detail: bus.Detail{}})
}

// OnCompleted records a result likewise.
func (s *Service) OnCompleted(ctx context.Context, tx *store.Tx, event bus.Event) error {
	if event.Detail["skill"] == "" {
		return nil
	}
	message, err := dispatch.Find(ctx, tx, event.Subject)
	if err != nil {
		return err
	}
	return s.record(ctx, tx, event.ActorID, message, bus.Event{Type: Answered, Subject: message.ID, Detail: bus.Detail{"task": event.Detail["task"]}})
}

func (s *Service) record(ctx context.Context, tx *store.Tx, actorID string, message dispatch.Message, event bus.Event) error {
	d, err := Find(ctx, tx, message.RoomID, message.Skill)
	if err != nil || d.ID == "" || d.Audit == AuditMinimal {
		return err
	}
	event.Detail["skill"], event.Detail["declaration"] = d.Name, d.ID
	if message.RoomID != "" {
		r, err := room.Find(ctx, tx, message.RoomID)
		if err != nil {
			return err
		}
		event.Detail[bus.Object] = string(r.Object())
	}
	if d.Audit == AuditFull {
		text, err := TextOf(ctx, tx, event)
		if err != nil {
			return err
		}
		event.Detail[bus.Digest] = text.Digest()
	}
	_, err = s.Bus.Emit(ctx, tx, access.Actor{ID: actorID}, event.Type, event.Subject, event.Detail)
	return err
}

// TextOf is the bus.Source of Requested and Answered. It shows the data that the bus holds, and so is erased with that.
func TextOf(ctx context.Context, from store.Querier, event bus.Event) (bus.Text, error) {
	if event.Type == Answered {
		event.Type = dispatch.Completed
	}
	text, err := dispatch.TextOf(ctx, from, event)
	return bus.Text{Salt: text.Salt, Body: strings.TrimSpace(text.Data + "\n\n" + text.Body)}, err
}
