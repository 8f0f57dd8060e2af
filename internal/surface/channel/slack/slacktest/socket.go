package slacktest

import (
	"net/http"
	"time"

	"github.com/gorilla/websocket"
)

// sockets is the state of Socket Mode, under Slack.mu.
type sockets struct {
	// ticket opens one socket.
	ticket string
	open   *socket
	opened int
}

type socket struct {
	*websocket.Conn
	acknowledged map[string]bool
	closed, mute bool
}

func (s *Slack) serveSocket(w http.ResponseWriter, r *http.Request) {
	var valid bool
	s.locked(func() { valid, s.ticket = s.ticket == r.PathValue("ticket"), "" })
	if !valid {
		http.Error(w, "spent ticket", http.StatusUnauthorized)
		return
	}
	conn, err := new(websocket.Upgrader).Upgrade(w, r, nil)
	if err != nil {
		return
	}
	defer conn.Close() //nolint:errcheck // Drop may have
	current := &socket{Conn: conn, acknowledged: map[string]bool{}}
	s.locked(func() {
		s.open, s.opened = current, s.opened+1
		_ = conn.WriteJSON(M{"type": "hello", "num_connections": 1})
	})
	go s.ping(current)
	for {
		var ack struct {
			ID string `json:"envelope_id"`
		}
		err := conn.ReadJSON(&ack)
		s.locked(func() { current.acknowledged[ack.ID], current.closed = true, err != nil })
		if err != nil {
			return
		}
	}
}

func (s *Slack) ping(current *socket) {
	for over := false; !over; time.Sleep(20 * time.Millisecond) {
		s.locked(func() {
			over = current.mute || current.WriteControl(websocket.PingMessage, nil, time.Now().Add(time.Second)) != nil
		})
	}
}

// Sockets counts those that the app has opened, and says whether one still is.
func (s *Slack) Sockets() (opened int, connected bool) {
	s.locked(func() { opened, connected = s.opened, s.open != nil && !s.open.closed })
	return opened, connected
}

// onSocket waits for a socket, and acts on it under the lock.
func (s *Slack) onSocket(act func(*socket)) {
	s.t.Helper()
	s.Until("a socket", func() (ready bool) {
		s.locked(func() {
			if ready = s.open != nil && !s.open.closed; ready {
				act(s.open)
			}
		})
		return ready
	})
}

// Frame sends any text over the socket.
func (s *Slack) Frame(text string) {
	s.t.Helper()
	s.onSocket(func(open *socket) { _ = open.WriteMessage(websocket.TextMessage, []byte(text)) })
}

// Disconnect asks the app to leave its socket, on which nothing more is sent.
func (s *Slack) Disconnect(reason string) {
	s.t.Helper()
	s.onSocket(func(open *socket) { _, s.open = open.WriteJSON(M{"type": "disconnect", "reason": reason}), nil })
}

// Mute leaves the socket open and sends nothing more on it, as a dead route does.
func (s *Slack) Mute() {
	s.t.Helper()
	s.onSocket(func(open *socket) { open.mute, s.open = true, nil })
}

// Drop cuts the socket without a word, if there is one.
func (s *Slack) Drop() {
	s.locked(func() {
		if s.open != nil {
			_, s.open = s.open.Close(), nil
		}
	})
}

func (s *Slack) push(payload M, retry int) (acknowledged bool) {
	s.t.Helper()
	frame := M{"type": "events_api", "payload": payload, "retry_attempt": retry}
	if payload["type"] == "block_actions" {
		frame["type"] = "interactive"
	}
	var id string
	var sent *socket
	s.onSocket(func(open *socket) {
		id, sent = s.tick(), open
		frame["envelope_id"] = id
		_ = open.WriteJSON(frame) // a failure shows as a closed socket
	})
	s.Until("an acknowledgement", func() (over bool) {
		s.locked(func() { acknowledged = sent.acknowledged[id]; over = acknowledged || sent.closed })
		return over
	})
	return acknowledged
}
