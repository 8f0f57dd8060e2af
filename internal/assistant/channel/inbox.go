package channel

import (
	"context"
	"fmt"
	"strings"

	"parley/internal/assistant/channel/internal/query"
	"parley/internal/core/store"
)

// inbox is the Inbox of one channel.
type inbox struct {
	*Service
	channel string
}

func (b inbox) Receive(ctx context.Context, message Incoming) error {
	for _, field := range []*string{&message.From, &message.Name, &message.Place, &message.Text, &message.Pressed} {
		*field = strings.TrimSpace(store.Storable(*field))
	}
	if message.Key == "" || message.From == "" {
		return nil
	}
	key := digest(b.channel, message.Key)
	// A poller repeats most of what it finds, which should not cost a write.
	if seen, err := query.New(b.DB.Read()).HasSeen(ctx, key); seen || err != nil {
		return err
	}
	err := b.DB.Write(ctx, func(tx *store.Tx) error {
		p, err := sender(ctx, tx, b.channel, message)
		if err != nil {
			return err
		}
		added, err := query.New(tx).See(ctx, query.SeeParams{Digest: key, UserID: store.Null(p.UserID), CreatedAt: tx.Now})
		if err != nil || added == 0 {
			return err
		}
		return b.pushWork(ctx, tx, p, item{Heard: &message})
	})
	if err != nil && ctx.Err() == nil {
		b.Log.ErrorContext(ctx, "a channel's message could not be stored", "channel", b.channel, "error", err)
	}
	return err
}

func sender(ctx context.Context, from store.Querier, channel string, message Incoming) (party, error) {
	p, err := optional(query.New(from).FindLink(ctx, query.FindLinkParams{Channel: channel, Address: message.From}))
	if err != nil {
		return p, fmt.Errorf("read a link: %w", err)
	}
	if p.ID == "" {
		p = party{Channel: channel, Address: message.From, Name: message.Name}
	}
	return p, nil
}

func (b inbox) Cursor(ctx context.Context) (string, error) {
	state, err := optional(query.New(b.DB.Read()).GetState(ctx, b.channel))
	return state.PollCursor, err
}

func (b inbox) SetCursor(ctx context.Context, cursor string) error {
	return b.DB.Write(ctx, func(tx *store.Tx) error {
		return query.New(tx).SetCursor(ctx, query.SetCursorParams{Channel: b.channel, PollCursor: cursor})
	})
}
