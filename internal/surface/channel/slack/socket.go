package slack

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/gorilla/websocket"
	"golang.org/x/time/rate"

	"parley/internal/assistant/channel"
)

// Listen holds a Socket Mode connection, and opens another when Slack asks. A drop
// is an error, so that the Service pauses before the next. The library's socketmode
// package is not used because it redials after a drop with no pause.
func (c *Channel) Listen(ctx context.Context, inbox channel.Inbox) error {
	if c.config.AppToken == "" {
		return nil
	}
	for refreshes := rate.NewLimiter(rate.Every(time.Minute), 5); refreshes.Allow(); {
		if err := c.hold(ctx, inbox); ctx.Err() != nil {
			return nil
		} else if err != nil {
			return err
		}
	}
	return errors.New("each new socket to Slack is asked to close")
}

func (c *Channel) socketURL(ctx context.Context) (string, error) {
	_, url, err := c.api.StartSocketModeContext(ctx)
	if wait, ok := errors.AsType[channel.Wait](classify(err)); ok {
		return "", wait
	} else if err != nil {
		return "", explain("app token", err)
	} else if url == "" {
		return "", errNotSlack
	}
	return url, nil
}

type envelope struct {
	Type, Reason string
	ID           string `json:"envelope_id"`
	Payload      json.RawMessage
}

// hold serves one socket. It returns nil when Slack asks for a new one.
func (c *Channel) hold(ctx context.Context, inbox channel.Inbox) error {
	const patience = 10 * time.Second
	url, err := c.socketURL(ctx)
	if err != nil {
		return err
	}
	socket, _, err := websocket.DefaultDialer.DialContext(ctx, url, nil) //nolint:bodyclose // the dialer's doc says that it need not be closed
	if err != nil {
		return fmt.Errorf("cannot open a socket to Slack: %w", err)
	}
	hangUp := func() {
		_ = socket.WriteControl(websocket.CloseMessage, websocket.FormatCloseMessage(websocket.CloseNormalClosure, ""), time.Now().Add(time.Second))
		_ = socket.Close()
	}
	defer hangUp()
	defer context.AfterFunc(ctx, hangUp)()

	alive := func() error { return socket.SetReadDeadline(time.Now().Add(c.config.Silence)) }
	pong := socket.PingHandler()
	socket.SetPingHandler(func(data string) error { return errors.Join(alive(), pong(data)) })
	socket.SetReadLimit(4 << 20)
	for {
		if err := alive(); err != nil {
			return err
		}
		_, data, err := socket.ReadMessage()
		if err != nil {
			return fmt.Errorf("the socket to Slack dropped: %w", err)
		}
		var frame envelope
		switch unreadable := json.Unmarshal(data, &frame) != nil; {
		case frame.Type == "disconnect" && frame.Reason == "link_disabled":
			return errors.New("the Slack app has Socket Mode turned off")
		case frame.Type == "disconnect":
			return nil
		case unreadable || frame.ID == "":
			continue
		}
		if err := c.hear(ctx, inbox, frame.Payload); err != nil && !errors.Is(err, errUnreadable) {
			return fmt.Errorf("an event was left for Slack to send again: %w", err)
		}
		if err := errors.Join(socket.SetWriteDeadline(time.Now().Add(patience)), socket.WriteJSON(map[string]string{"envelope_id": frame.ID})); err != nil {
			return fmt.Errorf("the socket to Slack dropped: %w", err)
		}
	}
}
