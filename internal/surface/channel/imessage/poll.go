package imessage

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"time"

	"parley/internal/assistant/channel"
)

const (
	// overlap is how far each poll looks behind the last, since Photon's list is eventually consistent.
	overlap = 2 * time.Minute
	// furthest keeps a poll after a long outage among the messages that would be known as repeats.
	furthest = channel.Remembered - 24*time.Hour
)

// Listen polls, unless there is a webhook. The cursor is a time up to which all has been read.
func (c *Channel) Listen(ctx context.Context, inbox channel.Inbox) error {
	if len(c.signingKey) > 0 {
		return nil
	}
	stored, err := inbox.Cursor(ctx)
	if err != nil {
		return err
	}
	cursor, err := time.Parse(time.RFC3339, stored)
	if err != nil { // the first start, which leaves the project's history alone
		cursor = time.Now()
	}
	for saved := (time.Time{}); ; {
		if oldest := time.Now().Add(-furthest); cursor.Before(oldest) {
			cursor = oldest
		}
		if cursor, err = c.poll(ctx, inbox, cursor.Add(-overlap)); err != nil {
			return err
		}
		// An older cursor costs only a longer first poll, so an idle server seldom writes.
		if cursor.Sub(saved) > time.Minute {
			if err := inbox.SetCursor(ctx, cursor.UTC().Format(time.RFC3339)); err != nil {
				return err
			}
			saved = cursor
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(c.config.Poll):
		}
	}
}

// poll stores every message since a time, and returns when it began by Photon's clock.
func (c *Channel) poll(ctx context.Context, inbox channel.Inbox, since time.Time) (began time.Time, err error) {
	asked := url.Values{"direction": {"received"}, "order": {"asc"}, "createdSince": {since.UTC().Format(time.RFC3339)}, "pageSize": {"200"}}
	for {
		found, now, err := c.list(ctx, asked)
		if err != nil {
			return began, err
		}
		if began.IsZero() {
			began = now
		}
		for _, item := range found.Items {
			var m message
			if json.Unmarshal(item, &m) != nil { // one of an unknown shape must not hold up the rest
				continue
			}
			if err := receive(ctx, inbox, m); err != nil {
				return began, err
			}
		}
		switch found.Next {
		case "":
			return began, nil
		case asked.Get("pageToken"):
			return began, errors.New("the same page of messages came twice")
		}
		asked.Set("pageToken", found.Next)
	}
}

type page struct {
	Items []json.RawMessage `json:"items"`
	Next  string            `json:"nextPageToken"`
}

func (c *Channel) list(ctx context.Context, asked url.Values) (found page, now time.Time, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.messages+"?"+asked.Encode(), nil)
	if err == nil {
		now, err = c.do(request, &found)
	}
	return found, now, err
}
