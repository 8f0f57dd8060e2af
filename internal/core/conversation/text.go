package conversation

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"parley/internal/core/bus"
	"parley/internal/core/conversation/internal/query"
	"parley/internal/core/store"
)

// Prose returns the text parts of a message.
func (m Message) Prose() string {
	var texts []string
	for _, part := range m.Parts {
		if part.Text != "" {
			texts = append(texts, part.Text)
		}
	}
	return strings.Join(texts, "\n\n")
}

// TextOf is the bus.Source of a message's event.
func TextOf(ctx context.Context, from store.Querier, event bus.Event) (bus.Text, error) {
	ordinal, _ := strconv.ParseInt(event.Detail["ordinal"], 10, 64) // zero finds nothing
	// By id as well, since a conversation that is erased and opened again counts from one again.
	row, err := query.New(from).GetText(ctx, query.GetTextParams{ConversationID: event.Subject, Ordinal: ordinal, ID: event.Detail["message"]})
	if errors.Is(err, sql.ErrNoRows) || err == nil && row.Parts == "[]" {
		return bus.Text{}, nil
	} else if err != nil {
		return bus.Text{}, fmt.Errorf("read a message: %w", err)
	}
	return textOf(row.Salt, row.Parts), nil
}

func textOf(salt, parts string) bus.Text {
	var message Message
	_ = json.Unmarshal([]byte(parts), &message.Parts) // a broken row then fails its digest
	return bus.Text{Salt: salt, Body: message.Prose(), Data: parts}
}

// Written returns, by conversation, what was appended by a person or their agents.
func Written(ctx context.Context, from store.Querier, personID string) (map[string][]Message, error) {
	return byConversation(query.New(from).ListWritten(ctx, personID))
}

// EraseWritten empties those messages. Their places remain.
func EraseWritten(ctx context.Context, tx *store.Tx, personID string) error {
	return query.New(tx).EraseWritten(ctx, personID)
}

// EraseMessages empties some messages, in whichever conversations they lie. No index finds them, so it reads all.
func EraseMessages(ctx context.Context, tx *store.Tx, ids []string) error {
	return query.New(tx).EraseMessages(ctx, store.List(ids))
}
