package dispatch

import (
	"context"
	"strconv"
	"strings"

	"parley/internal/core/access"
	"parley/internal/core/acl"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/workspace/dispatch/internal/query"
	"parley/internal/workspace/room"
)

// OnPosted sends a Mention to each agent and bureau that a chat message calls on.
func (s *Service) OnPosted(ctx context.Context, tx *store.Tx, event bus.Event) error {
	mentioned := room.Mentions(event.Detail)
	if len(mentioned) == 0 {
		return nil
	}
	said, err := s.rooms.Message(ctx, tx, event.Subject, event.Detail["message"])
	if err != nil {
		return err
	}
	names, err := s.rooms.Names(ctx, tx, mentioned...)
	if err != nil {
		return err
	}
	sender, err := s.party(ctx, tx, event.ActorID)
	if err != nil {
		return err
	}
	who := sender.Actor
	if who.ID == "" {
		who = access.Actor{ID: event.ActorID, Kind: said.Sender.Kind, Person: said.Sender.OwnerID}
	}
	from, err := s.origin(ctx, tx, who)
	if err != nil {
		return err
	}
	inRoom, _ := strconv.ParseInt(event.Detail["hops"], 10, 64) // the room always sets it
	for _, id := range mentioned {
		if names[id].Kind == access.KindPerson {
			continue
		}
		if err := s.mention(ctx, tx, who, said, id, from, inRoom); err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) mention(ctx context.Context, tx *store.Tx, who access.Actor, said room.Message, id string, from origin, inRoom int64) error {
	at, err := s.placeFor(ctx, tx, access.System, said.RoomID, "")
	if err != nil {
		return err
	}
	m, err := s.compose(tx, who, at, Draft{Type: Mention, Data: map[string]any{"chatMessageId": said.ID}, RecipientID: id})
	if err != nil {
		return err
	}
	m.Text = said.Text // the chat has its own limit on length
	m.Hops, m.CountedIn, m.CauseID = max(from.hops, inRoom), from.countedIn, from.messageID
	if ctx, err = s.record(ctx, tx, who, &m); err != nil {
		return err
	}
	switch limit := int64(s.Limits.Hops); {
	case inRoom > limit+1: // the room has been told, and no person has spoken since
		_, err := s.settle(ctx, tx, access.System, &m, Dead, s.hopReason())
		return err
	case m.Hops > limit:
		return s.stop(ctx, tx, &m)
	}
	parties, err := s.audience(ctx, tx, who, at, m)
	if fault.Is(err, fault.NotFound) {
		return s.bury(ctx, tx, m, "It is inactive, or this room is outside its scope.")
	} else if err != nil {
		return err
	}
	return s.deliver(ctx, tx, m, parties, "")
}

// reply posts the answer to a mention.
func (s *Service) reply(ctx context.Context, tx *store.Tx, who access.Actor, m query.BusMessage, text string) error {
	if m.Type != Mention || strings.TrimSpace(text) == "" {
		return nil
	}
	if who.Kind == access.KindBureau { // it may answer in a room that it cannot read
		who.Room = m.PlaceID
		// Its subtasks must be able to end though the chat has been closed. The result stays with the message.
		if may, err := acl.Allowed(ctx, tx, who, acl.Write, acl.Object(m.Object)); err != nil || !may {
			return err
		}
	} else if may, err := acl.Allowed(ctx, tx, who, acl.Use, acl.Skill("post_room_message")); err != nil {
		return err
	} else if !may {
		return fault.New(fault.Forbidden, "An access rule denies you post_room_message, so your answer to a mention can have no text.")
	}
	_, _, err := s.rooms.Post(handling(ctx, m), tx, who, m.PlaceID, text)
	return err
}

// URL is the address of a message's page.
func (s *Service) URL(id string) string { return s.rooms.Origin + "/tasks/" + id }

// tell says something about a message in its room's chat, if it has one.
func (s *Service) tell(ctx context.Context, tx *store.Tx, m query.BusMessage, line string) error {
	if m.Object == "" {
		return nil
	}
	_, _, err := s.rooms.Announce(ctx, tx, access.System, m.PlaceID, line)
	if fault.Is(err, fault.NotFound) {
		return nil
	}
	return err
}
