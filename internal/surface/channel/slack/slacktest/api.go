// Package slacktest is a Slack workspace on loopback, with the traps of the real one as modes.
package slacktest

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf8"

	"parley/internal/surface/channel/slack"
)

// The workspace, and the app that is installed in it.
const (
	Team          = "T0HOME"
	Bot           = "U0PARLEY"
	BotToken      = "xoxb-for-tests"
	AppToken      = "xapp-for-tests"
	SigningSecret = "signing-secret-for-tests"
)

// M is a JSON object.
type M = map[string]any

// Slack is the fake. It is safe for concurrent use.
type Slack struct {
	// Webhook is where events go. While it is empty, they go over a socket.
	Webhook string

	t   *testing.T
	web *httptest.Server

	mu       sync.Mutex
	clock    int
	messages []*Message
	scopes   []string
	names    map[string]string
	faults   map[string][]Fault
	calls    map[string]int
	down     bool
	sockets
}

// Message is one that the app posted.
type Message struct {
	Channel, Thread, TS, Text string
	// Only is the user who sees an ephemeral message.
	Only    string
	Buttons []Button
	Edits   int
	// Pings means that it would notify a whole channel, and Unfurls that Slack would fetch a link in it.
	Pings, Unfurls bool

	blocks json.RawMessage
}

// Button is one in a Message.
type Button struct{ Label, Value string }

// Fault is how one call fails.
type Fault struct {
	// Code is an error under HTTP 200.
	Code       string
	Status     int
	RetryAfter string
	// Done means that the call takes effect first. With nothing else set, the connection is then cut.
	Done bool
}

// Start runs a Slack until the test ends. The app has the scopes of its manifest.
func Start(t *testing.T) *Slack {
	s := &Slack{t: t, names: map[string]string{}, faults: map[string][]Fault{}, calls: map[string]int{}}
	s.scopes = slices.Clone(slack.Manifest("")["oauth_config"].(M)["scopes"].(M)["bot"].([]string))
	routes := http.NewServeMux()
	routes.HandleFunc("/api/{method}", s.serveAPI)
	routes.HandleFunc("/socket/{ticket}", s.serveSocket)
	s.web = httptest.NewServer(routes)
	t.Cleanup(func() { s.Drop(); s.web.Close() })
	return s
}

// Config is that of the app, for Socket Mode or the Events API.
func (s *Slack) Config(socketMode bool) slack.Config {
	if socketMode {
		return slack.Config{URL: s.web.URL + "/api", BotToken: BotToken, AppToken: AppToken}
	}
	return slack.Config{URL: s.web.URL + "/api", BotToken: BotToken, SigningSecret: SigningSecret}
}

func (s *Slack) locked(do func()) { s.mu.Lock(); defer s.mu.Unlock(); do() }

// Fail spoils the next calls of a method, one for each fault.
func (s *Slack) Fail(method string, faults ...Fault) {
	s.locked(func() { s.faults[method] = append(s.faults[method], faults...) })
}

// Down makes every call a 503, or ends that.
func (s *Slack) Down(down bool) { s.locked(func() { s.down = down }) }

// Scopes replaces those of the app.
func (s *Slack) Scopes(scopes ...string) { s.locked(func() { s.scopes = scopes }) }

// Name sets a user's display name.
func (s *Slack) Name(user, name string) { s.locked(func() { s.names[user] = name }) }

// Calls counts those of a method, failed or not.
func (s *Slack) Calls(method string) (n int) {
	s.locked(func() { n = s.calls[method] })
	return n
}

// Messages returns what the app has posted in a channel, oldest first.
func (s *Slack) Messages(channel string) (messages []Message) {
	s.locked(func() {
		for _, message := range s.messages {
			if message.Channel == channel {
				messages = append(messages, *message)
			}
		}
	})
	return messages
}

// Await returns the latest message in a channel that holds text, once there is one.
func (s *Slack) Await(channel, text string) (found Message) {
	s.t.Helper()
	s.Until(fmt.Sprintf("a message with %q in %s", text, channel), func() bool {
		for _, message := range s.Messages(channel) {
			if strings.Contains(message.Text, text) {
				found = message
			}
		}
		return found.TS != ""
	})
	return found
}

// Until waits for something to be so, or ends the test.
func (s *Slack) Until(what string, so func() bool) {
	s.t.Helper()
	for deadline := time.Now().Add(45 * time.Second); !so(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.locked(func() {
				for _, message := range s.messages {
					s.t.Logf("%s: %s", message.Channel, message.Text)
				}
			})
			s.t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// Direct is the channel between a user and the app.
func Direct(user string) string { return "D" + user[1:] }

func (s *Slack) tick() string {
	s.clock++
	return fmt.Sprintf("1800000000.%06d", s.clock*10) // as a number, it would lose its last zero
}

func (s *Slack) serveAPI(w http.ResponseWriter, r *http.Request) {
	method := r.PathValue("method")
	_ = r.ParseForm() // what it misses is refused below
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls[method]++
	var fault Fault
	if s.down {
		fault.Status = http.StatusServiceUnavailable
	} else if queue := s.faults[method]; len(queue) > 0 {
		fault, s.faults[method] = queue[0], queue[1:]
	}
	reply, code := M{}, ""
	if fault == (Fault{}) || fault.Done {
		reply, code = s.call(method, strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), r.Form)
	}
	switch {
	case fault.Status != 0:
		if fault.RetryAfter != "" {
			w.Header().Set("Retry-After", fault.RetryAfter)
		}
		w.WriteHeader(fault.Status)
		_, _ = w.Write([]byte("{}"))
		return
	case fault.Code != "":
		code = fault.Code
	case fault.Done:
		panic(http.ErrAbortHandler)
	}
	whole := M{"ok": false, "error": code}
	if code == "" {
		whole = M{"ok": true}
		maps.Copy(whole, reply)
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-OAuth-Scopes", strings.Join(s.scopes, ","))
	_ = json.NewEncoder(w).Encode(whole)
}

func (s *Slack) call(method, bearer string, form url.Values) (reply M, code string) {
	if method == "apps.connections.open" {
		if bearer != AppToken { // it takes no token in the form
			return nil, "invalid_auth"
		}
		s.ticket = s.tick()
		return M{"url": "ws" + strings.TrimPrefix(s.web.URL, "http") + "/socket/" + s.ticket}, ""
	}
	if bearer != BotToken && form.Get("token") != BotToken {
		return nil, "invalid_auth"
	}
	if scope := scopeOf(method, form.Get("channel")); scope != "" && !slices.Contains(s.scopes, scope) {
		return nil, "missing_scope"
	}
	switch method {
	case "auth.test":
		return M{"team_id": Team, "user_id": Bot, "bot_id": "B0PARLEY"}, ""
	case "users.info":
		if name, ok := s.names[form.Get("user")]; ok {
			return M{"user": M{"id": form.Get("user"), "profile": M{"display_name": name}}}, ""
		}
		return nil, "user_not_found"
	case "conversations.open":
		return M{"channel": M{"id": Direct(form.Get("users"))}}, ""
	case "conversations.history", "conversations.replies":
		return s.history(form)
	case "chat.postMessage", "chat.postEphemeral", "chat.update":
		return s.post(method, form)
	}
	return nil, "unknown_method"
}

func scopeOf(method, channel string) string {
	switch family, _, _ := strings.Cut(method, "."); {
	case family == "chat":
		return "chat:write"
	case family == "users":
		return "users:read"
	case method == "conversations.open":
		return "im:write"
	case family == "conversations" && strings.HasPrefix(channel, "D"):
		return "im:history"
	case family == "conversations":
		return "channels:history"
	}
	return ""
}

func (s *Slack) history(form url.Values) (reply M, code string) {
	var listed []M
	for _, message := range s.messages {
		if message.Channel == form.Get("channel") && message.Thread == form.Get("ts") && message.Only == "" {
			listed = append(listed, M{"type": "message", "user": Bot, "bot_id": "B0PARLEY", "ts": message.TS, "text": message.Text, "blocks": message.blocks})
		}
	}
	if !form.Has("ts") {
		slices.Reverse(listed)
	}
	const page = 15 // Slack may give fewer than were asked for
	from, _ := strconv.Atoi(form.Get("cursor"))
	if listed = listed[from:]; len(listed) > page {
		return M{"messages": listed[:page], "has_more": true, "response_metadata": M{"next_cursor": strconv.Itoa(from + page)}}, ""
	}
	return M{"messages": listed}, ""
}

func (s *Slack) post(method string, form url.Values) (reply M, code string) {
	message := Message{Channel: form.Get("channel"), Thread: form.Get("thread_ts"), TS: s.tick(), Only: form.Get("user")}
	if strings.HasPrefix(message.Channel, "U") {
		message.Channel = Direct(message.Channel)
	} else if !strings.HasPrefix(message.Channel, "C") && !strings.HasPrefix(message.Channel, "D") {
		return nil, "channel_not_found"
	}
	if code := message.read(form); code != "" {
		return nil, code
	}
	if method != "chat.update" {
		s.messages = append(s.messages, &message)
		return M{"channel": message.Channel, "ts": message.TS, "message_ts": message.TS}, ""
	}
	if utf8.RuneCountInString(form.Get("text")) > 4000 {
		return nil, "msg_too_long"
	}
	for _, old := range s.messages {
		if old.Channel == message.Channel && old.TS == form.Get("ts") {
			message.TS, message.Thread, message.Edits = old.TS, old.Thread, old.Edits+1
			if !form.Has("blocks") {
				message.Buttons = old.Buttons
			}
			*old = message
			return M{"channel": old.Channel, "ts": old.TS}, ""
		}
	}
	return nil, "message_not_found"
}

var (
	broadcast = regexp.MustCompile(`<!(channel|here|everyone)`)
	guessed   = regexp.MustCompile(`@(channel|here|everyone)`)
)

func (m *Message) read(form url.Values) (code string) {
	type text struct {
		Text     string
		Verbatim bool
	}
	var blocks []struct {
		Type     string
		ID       string `json:"block_id"`
		Text     text
		Elements []struct {
			Text  text
			Value string
			ID    string `json:"action_id"`
		}
	}
	within := func(text string, most int) bool { return text != "" && utf8.RuneCountInString(text) <= most }
	m.Text = form.Get("text")
	m.Pings = broadcast.MatchString(m.Text) || (form.Get("link_names") == "true" || form.Get("parse") == "full") && guessed.MatchString(m.Text)
	if form.Has("blocks") {
		if m.blocks = json.RawMessage(form.Get("blocks")); json.Unmarshal(m.blocks, &blocks) != nil || len(blocks) > 50 {
			return "invalid_blocks"
		}
	}
	for _, block := range blocks {
		if block.Type == "section" {
			if m.Text = block.Text.Text; !within(m.Text, 3000) || len(block.ID) > 255 {
				return "invalid_blocks"
			}
			m.Pings = m.Pings || broadcast.MatchString(m.Text) || !block.Text.Verbatim && guessed.MatchString(m.Text)
		}
		ids := map[string]bool{}
		for _, button := range block.Elements {
			if !within(button.Text.Text, 75) || !within(button.ID, 255) || !within(button.Value, 2000) || ids[button.ID] {
				return "invalid_blocks"
			}
			ids[button.ID], m.Buttons = true, append(m.Buttons, Button{button.Text.Text, button.Value})
		}
	}
	if m.Text == "" {
		return "no_text"
	}
	m.Unfurls = strings.Contains(m.Text, "://") && (form.Get("unfurl_links") != "false" || form.Get("unfurl_media") != "false")
	return ""
}
