// Package conversation holds members and their messages, for every kind of
// exchange in Parley.
package conversation

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/conversation/internal/query"
	"parley/internal/core/fault"
	"parley/internal/core/store"
)

const (
	Opened        bus.Type = "conversation.opened"
	MessagePosted bus.Type = "message.posted"
)

// Part is a piece of a message: prose, or data for programs.
type Part struct {
	Text string            `json:"text,omitempty"`
	Data map[string]string `json:"data,omitempty"`
}

// Message is what one member said.
type Message struct {
	ID       string
	SenderID string
	// Parts is empty once the message is erased.
	Parts   []Part
	At      int64
	Ordinal int64
}

// Service opens conversations and carries their messages.
type Service struct {
	db  *store.DB
	bus *bus.Bus
}

func New(db *store.DB, events *bus.Bus) *Service {
	events.Keeps(TextOf, MessagePosted)
	return &Service{db, events}
}

// Open starts a conversation among members.
func (s *Service) Open(ctx context.Context, tx *store.Tx, who access.Actor, kind string, members ...access.Actor) (string, error) {
	return s.OpenAs(ctx, tx, who, store.NewID(), kind, members...)
}

// OpenAs is Open with an id that the caller has made.
func (s *Service) OpenAs(ctx context.Context, tx *store.Tx, who access.Actor, id, kind string, members ...access.Actor) (string, error) {
	queries := query.New(tx)
	if err := queries.InsertConversation(ctx, query.InsertConversationParams{ID: id, Kind: kind, CreatedAt: tx.Now}); err != nil {
		return "", fmt.Errorf("open conversation: %w", err)
	}
	for _, member := range members {
		if err := queries.InsertMember(ctx, query.InsertMemberParams{ConversationID: id, ActorID: member.ID}); err != nil {
			return "", fmt.Errorf("add conversation member: %w", err)
		}
	}
	_, err := s.bus.Emit(ctx, tx, who, Opened, id, bus.Detail{"kind": kind})
	return id, err
}

// Post adds a message. Anyone but a member gets NotFound.
func (s *Service) Post(ctx context.Context, tx *store.Tx, who access.Actor, id string, parts ...Part) error {
	_, err := s.post(ctx, tx, who, who.ID, who.ID, id, parts)
	return err
}

// PostForPerson adds a message where who's person is a member. Any agent of
// theirs signs as access.AgentOf does.
func (s *Service) PostForPerson(ctx context.Context, tx *store.Tx, who access.Actor, id string, parts ...Part) (Message, error) {
	sender := who.Person
	if who.Kind == access.KindAgent {
		sender = access.AgentOf(who.Person).ID
	}
	return s.post(ctx, tx, who, who.Person, sender, id, parts)
}

func (s *Service) post(ctx context.Context, tx *store.Tx, who access.Actor, member, sender, id string, parts []Part) (none Message, err error) {
	if len(parts) == 0 {
		return none, fault.New(fault.Invalid, "A message needs at least one part.")
	}
	ordinal, err := query.New(tx).NextOrdinal(ctx, query.NextOrdinalParams{ID: id, ActorID: member})
	if errors.Is(err, sql.ErrNoRows) {
		return none, fault.New(fault.NotFound, "There is no such conversation.")
	} else if err != nil {
		return none, fmt.Errorf("number message: %w", err)
	}
	message, detail, err := insert(ctx, tx, id, ordinal, sender, "", parts)
	if err == nil {
		_, err = s.bus.Emit(ctx, tx, who, MessagePosted, id, detail)
	}
	return message, err
}

// Append adds a message for a service that keeps the members itself. That service then
// emits an event of its own, with the conversation as its subject and at least this detail.
func Append(ctx context.Context, tx *store.Tx, who access.Actor, id string, parts ...Part) (Message, bus.Detail, error) {
	ordinal, err := query.New(tx).NextOrdinal(ctx, query.NextOrdinalParams{ID: id, Anyone: true})
	if err != nil {
		return Message{}, nil, fmt.Errorf("number message: %w", err)
	}
	return insert(ctx, tx, id, ordinal, who.ID, who.Person, parts)
}

func insert(ctx context.Context, tx *store.Tx, id string, ordinal int64, sender, author string, parts []Part) (Message, bus.Detail, error) {
	encoded, err := json.Marshal(parts)
	if err != nil {
		return Message{}, nil, err
	}
	message, text := Message{store.NewID(), sender, parts, tx.Now, ordinal}, textOf(bus.NewSalt(), string(encoded))
	err = query.New(tx).InsertMessage(ctx, query.InsertMessageParams{
		ConversationID: id, Ordinal: ordinal, ID: message.ID, SenderID: sender, AuthorID: author,
		Parts: text.Data, Salt: text.Salt, CreatedAt: tx.Now,
	})
	if err != nil {
		return Message{}, nil, fmt.Errorf("post message: %w", err)
	}
	return message, bus.Detail{"message": message.ID, "ordinal": strconv.FormatInt(ordinal, 10), bus.Digest: text.Digest()}, nil
}

// Messages returns each conversation's messages, oldest first. It leaves out
// conversations of which who is no member.
func (s *Service) Messages(ctx context.Context, who access.Actor, ids ...string) (map[string][]Message, error) {
	return byConversation(query.New(s.db.Read()).ListMessages(ctx, query.ListMessagesParams{
		Ids: store.List(ids), Everything: who == access.System, ActorID: who.ID,
	}))
}

func byConversation(rows []query.Message, err error) (map[string][]Message, error) {
	if err != nil {
		return nil, fmt.Errorf("read messages: %w", err)
	}
	messages := map[string][]Message{}
	for _, row := range rows {
		message, err := messageOf(row)
		if err != nil {
			return nil, err
		}
		messages[row.ConversationID] = append(messages[row.ConversationID], message)
	}
	return messages, nil
}
