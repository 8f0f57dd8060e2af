package conversation

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"parley/internal/core/conversation/internal/query"
	"parley/internal/core/fault"
	"parley/internal/core/store"
)

// The functions below check no permission: they are for services, which do.

// Page returns, oldest first, the last messages before the one with the id
// before, or the last of all if that is empty.
func Page(ctx context.Context, from store.Querier, id, before string, limit int32) ([]Message, error) {
	end := int64(math.MaxInt64)
	if before != "" {
		row, err := find(ctx, from, id, before)
		if err != nil {
			return nil, err
		}
		end = row.Ordinal
	}
	messages, err := messagesOf(query.New(from).ListBefore(ctx, query.ListBeforeParams{ConversationID: id, Ordinal: end, Limit: limit}))
	slices.Reverse(messages)
	return messages, err
}

// Since returns the messages from the one with the id first on, or all if that is empty.
func Since(ctx context.Context, from store.Querier, id, first string) ([]Message, error) {
	return messagesOf(query.New(from).ListSince(ctx, query.ListSinceParams{ConversationID: id, FirstID: first}))
}

// Between returns the messages whose ordinals lie from first to last.
func Between(ctx context.Context, from store.Querier, id string, first, last int64) ([]Message, error) {
	return messagesOf(query.New(from).ListBetween(ctx, query.ListBetweenParams{ConversationID: id, First: first, Last: last}))
}

func messagesOf(rows []query.Message, err error) ([]Message, error) {
	if err != nil {
		return nil, fmt.Errorf("read messages: %w", err)
	}
	messages := make([]Message, len(rows))
	for i, row := range rows {
		if messages[i], err = messageOf(row); err != nil {
			return nil, err
		}
	}
	return messages, nil
}

// One returns one message of a conversation.
func One(ctx context.Context, from store.Querier, id, messageID string) (Message, error) {
	row, err := find(ctx, from, id, messageID)
	if err != nil {
		return Message{}, err
	}
	return messageOf(row)
}

// MarkRead moves a member's read mark on to a message, never back, and reports whether it moved.
func MarkRead(ctx context.Context, tx *store.Tx, id, memberID, messageID string) (bool, error) {
	row, err := find(ctx, tx, id, messageID)
	if err != nil {
		return false, err
	}
	moved, err := query.New(tx).MarkRead(ctx, query.MarkReadParams{ID: id, ActorID: memberID, Ordinal: row.Ordinal})
	return moved > 0, err
}

// Erase deletes a conversation, with all that was said in it.
func Erase(ctx context.Context, tx *store.Tx, id string) error {
	return query.New(tx).EraseConversation(ctx, id)
}

func find(ctx context.Context, from store.Querier, id, messageID string) (query.Message, error) {
	row, err := query.New(from).GetMessage(ctx, query.GetMessageParams{ConversationID: id, ID: messageID})
	if errors.Is(err, sql.ErrNoRows) {
		return row, fault.New(fault.NotFound, "There is no such message in this conversation.")
	}
	return row, err
}

func messageOf(row query.Message) (Message, error) {
	message := Message{ID: row.ID, SenderID: row.SenderID, At: row.CreatedAt, Ordinal: row.Ordinal}
	if err := json.Unmarshal([]byte(row.Parts), &message.Parts); err != nil {
		return message, fmt.Errorf("read message %s: %w", row.ID, err)
	}
	return message, nil
}
