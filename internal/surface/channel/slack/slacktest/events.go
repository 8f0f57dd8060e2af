package slacktest

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// Event wraps an inner event as Slack does. It has a new ts, unless it brings its own.
func (s *Slack) Event(fields M) M {
	var ts string
	s.locked(func() { ts = s.tick() })
	event := M{"ts": ts}
	maps.Copy(event, fields)
	return M{"type": "event_callback", "team_id": Team, "event_id": "Ev" + ts, "event": event,
		"authorizations": []M{{"team_id": Team, "user_id": Bot, "is_bot": true}}}
}

// With returns a new event, about the same message, with some fields changed.
func (s *Slack) With(payload, fields M) M {
	event := maps.Clone(payload["event"].(M))
	maps.Copy(event, fields)
	return s.Event(event)
}

// TS names the message of an event.
func TS(payload M) string { return payload["event"].(M)["ts"].(string) }

// DM is a direct message to the app. Its text is as on the wire.
func (s *Slack) DM(user, text string) M {
	return s.Event(M{"type": "message", "channel_type": "im", "channel": Direct(user), "user": user, "text": text})
}

// Mention is a message in a channel that starts by naming the app.
func (s *Slack) Mention(user, channel, text string) M {
	return s.Event(M{"type": "app_mention", "channel": channel, "user": user, "text": "<@" + Bot + "> " + text})
}

// Echo is the event that the app's own direct message raises.
func (s *Slack) Echo(message Message) M {
	return s.With(s.DM(Bot, message.Text), M{"channel": message.Channel, "ts": message.TS, "bot_id": "B0PARLEY"})
}

// Press is a user's click on a message's button, counted from 0.
func (s *Slack) Press(user string, message Message, button int) M {
	var ts string
	s.locked(func() { ts = s.tick() })
	return M{"type": "block_actions", "team": M{"id": Team}, "user": M{"id": user, "team_id": Team},
		"container": M{"type": "message", "channel_id": message.Channel, "message_ts": message.TS, "thread_ts": message.Thread},
		"actions":   []M{{"type": "button", "value": message.Buttons[button].Value, "action_ts": ts}}}
}

// Deliver sends each payload once, and ends the test unless it is acknowledged.
func (s *Slack) Deliver(payloads ...M) {
	s.t.Helper()
	for _, payload := range payloads {
		if !s.Try(payload, 0) {
			s.t.Fatalf("not acknowledged: %v", payload)
		}
	}
}

// Try sends a payload, as a retry if that is above 0, and reports whether it was acknowledged.
func (s *Slack) Try(payload M, retry int) bool {
	s.t.Helper()
	if s.Webhook == "" {
		return s.push(payload, retry)
	}
	// Indented, so that a signature fits only the bytes as they were sent.
	encoded, _ := json.MarshalIndent(payload, "", " ")
	body, kind := string(encoded), "application/json"
	if payload["type"] == "block_actions" {
		body, kind = url.Values{"payload": {body}}.Encode(), "application/x-www-form-urlencoded"
	}
	header := Sign(SigningSecret, time.Now(), body)
	header.Set("Content-Type", kind)
	if retry > 0 {
		header.Set("X-Slack-Retry-Num", strconv.Itoa(retry))
		header.Set("X-Slack-Retry-Reason", "http_timeout")
	}
	status, _ := s.Post(header, body)
	return status/100 == 2
}

// Sign returns the headers that vouch for a body.
func Sign(secret string, at time.Time, body string) http.Header {
	stamp, mac := strconv.FormatInt(at.Unix(), 10), hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte("v0:" + stamp + ":" + body))
	return http.Header{"X-Slack-Request-Timestamp": {stamp}, "X-Slack-Signature": {"v0=" + hex.EncodeToString(mac.Sum(nil))}}
}

// Post sends any request to the Webhook.
func (s *Slack) Post(header http.Header, body string) (status int, reply string) {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), http.MethodPost, s.Webhook, strings.NewReader(body))
	if err != nil {
		s.t.Fatal(err)
	}
	request.Header, request.Close = header, true
	response, err := s.web.Client().Do(request)
	if err != nil {
		s.t.Fatal(err)
	}
	defer response.Body.Close() //nolint:errcheck // it has been read
	text, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(text)
}
