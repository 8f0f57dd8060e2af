// Package photontest is a Photon 2.0 project on loopback, as its documentation describes one.
package photontest

import (
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"parley/internal/surface/channel/imessage"
)

const (
	project, key = "proj_test", "pho_sk_test"
	line         = "usr_line"
	// mostInPage is small, so that every poll of a test has to page.
	mostInPage = 3
)

var signingKey = []byte("the key of a test's webhook")

// Message is one of Photon's, as JSON.
type Message map[string]any

// Sent is a text that reached a phone.
type Sent struct{ To, Text, Key string }

// Trouble is how the fake treats one call.
type Trouble struct {
	Status           int
	Code, RetryAfter string
	// Lost takes the message, and then drops the connection.
	Lost bool
}

// Photon is the fake.
type Photon struct {
	t   *testing.T
	url string

	mutex    sync.Mutex
	changed  chan struct{}
	listed   []Message
	texted   map[string]bool
	sent     []Sent
	read     map[string]int
	keys     []string
	troubles map[string][]Trouble
	polls    int
}

// Start runs a fake until the test ends.
func Start(t *testing.T) *Photon {
	p := &Photon{t: t, changed: make(chan struct{}), texted: map[string]bool{}, read: map[string]int{}, troubles: map[string][]Trouble{}}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /v1/projects/"+project+"/messages", p.guard(p.list))
	mux.HandleFunc("POST /v1/projects/"+project+"/messages", p.guard(p.send))
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	p.url = server.URL
	return p
}

// Config is for a channel that polls the fake, or that takes its webhooks.
func (p *Photon) Config(webhook bool) imessage.Config {
	config := imessage.Config{URL: p.url, Project: project, Key: key, Poll: 20 * time.Millisecond, Number: "+1 555 010 0199"}
	if webhook {
		config.WebhookSecret = "whsec_" + base64.StdEncoding.EncodeToString(signingKey)
	}
	return config
}

// Channel returns the channel of Config.
func (p *Photon) Channel(webhook bool) *imessage.Channel {
	p.t.Helper()
	c, err := imessage.New(p.Config(webhook))
	if err != nil {
		p.t.Fatal(err)
	}
	return c
}

func refuse(w http.ResponseWriter, status int, code string) {
	w.Header().Set("Content-Type", "application/problem+json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(Message{"code": code, "status": status, "detail": "The fake refuses.", "requestId": "req_1"})
}

func (p *Photon) guard(handle http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		p.mutex.Lock()
		defer p.mutex.Unlock()
		defer func() { close(p.changed); p.changed = make(chan struct{}) }()
		if r.Method == http.MethodPost {
			p.keys = append(p.keys, r.Header.Get("Idempotency-Key"))
		}
		var trouble Trouble
		if waiting := p.troubles[r.Method]; len(waiting) > 0 {
			trouble, p.troubles[r.Method] = waiting[0], waiting[1:]
		}
		switch {
		case r.Header.Get("Authorization") != "Bearer "+key:
			refuse(w, http.StatusUnauthorized, "UNAUTHENTICATED")
		case r.Header.Get("Photon-Version") != "2026-07-01":
			refuse(w, http.StatusBadRequest, "VERSION_REQUIRED")
		case trouble.Lost:
			handle(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		case trouble.Status != 0:
			if trouble.RetryAfter != "" {
				w.Header().Set("Retry-After", trouble.RetryAfter)
			}
			refuse(w, trouble.Status, trouble.Code)
		default:
			handle(w, r)
		}
	}
}

var visible = regexp.MustCompile(`^[!-~]{1,255}$`)

func (p *Photon) send(w http.ResponseWriter, r *http.Request) {
	var body struct {
		SpaceID, SenderID string
		Content           struct{ Type, Format, Text string }
	}
	err := json.NewDecoder(r.Body).Decode(&body)
	sent := Sent{strings.TrimPrefix(body.SpaceID, "spc_"), body.Content.Text, r.Header.Get("Idempotency-Key")}
	earlier := slices.IndexFunc(p.sent, func(s Sent) bool { return s.Key == sent.Key })
	switch {
	case !visible.MatchString(sent.Key):
		refuse(w, http.StatusBadRequest, "IDEMPOTENCY_KEY_REQUIRED")
	case err != nil || body.SenderID != line || body.Content.Type != "text" || body.Content.Format != "plain" || sent.Text == "":
		refuse(w, http.StatusBadRequest, "INVALID_REQUEST")
	case !p.texted[sent.To]: // on a shared line, a person must text first
		refuse(w, http.StatusNotFound, "NOT_FOUND")
	case earlier >= 0 && p.sent[earlier] != sent:
		p.t.Errorf("the key %s came with two messages", sent.Key)
	default:
		if earlier < 0 {
			p.sent = append(p.sent, sent)
		}
		w.WriteHeader(http.StatusAccepted)
		_ = json.NewEncoder(w).Encode(Message{"id": "msg_" + sent.Key, "status": "queued"})
	}
}

func (p *Photon) list(w http.ResponseWriter, r *http.Request) {
	asked := r.URL.Query()
	since, _ := time.Parse(time.RFC3339, asked.Get("createdSince"))
	from, _ := strconv.Atoi(asked.Get("pageToken"))
	size, _ := strconv.Atoi(asked.Get("pageSize"))
	if size < 1 || size > 200 || asked.Get("direction") != "received" {
		refuse(w, http.StatusBadRequest, "INVALID_REQUEST")
		return
	}
	created := func(m Message) time.Time { return m["createdAt"].(time.Time) }
	found := slices.DeleteFunc(slices.Clone(p.listed), func(m Message) bool { return created(m).Before(since) })
	slices.SortStableFunc(found, func(a, b Message) int { return created(a).Compare(created(b)) })
	to := min(from+min(size, mostInPage), len(found))
	page := Message{"items": found[min(from, to):to], "nextPageToken": nil}
	if to < len(found) {
		page["nextPageToken"] = strconv.Itoa(to)
	} else {
		p.polls++
	}
	_ = json.NewEncoder(w).Encode(page)
}

// Trouble has the next calls of one method go wrong, one each.
func (p *Photon) Trouble(method string, troubles ...Trouble) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.troubles[method] = append(p.troubles[method], troubles...)
}

// Text returns a person's text, for Deliver or List.
func (p *Photon) Text(from, text string) Message {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.texted[from] = true
	return Message{
		"id": "msg_" + rand.Text(), "platform": "imessage", "status": "received", "createdAt": time.Now(),
		"content": Message{"type": "text", "format": "plain", "text": text}, "space": Message{"id": "spc_" + from, "kind": "direct"},
		"sentBy": Message{"id": "usr_" + from, "kind": "human", "handle": from}, "receivedBy": Message{"id": line},
	}
}

// Noise returns all that comes by the same way as a text, and is none: our own echo, a bot, a group, a reaction and an edit.
func (p *Photon) Noise(from string) (all []Message) {
	for _, change := range []Message{
		{"status": "sent"},
		{"sentBy": Message{"id": line, "kind": "agent", "handle": from}},
		{"space": Message{"id": "spc_" + from, "kind": "group"}},
		{"content": Message{"type": "reaction", "text": "Loved “hello”"}},
		{"content": Message{"type": "edit", "text": Message{"new": "hello"}}},
	} {
		m := p.Text(from, "hello")
		for name, value := range change {
			m[name] = value
		}
		all = append(all, m)
	}
	return all
}

// List lets polls find messages.
func (p *Photon) List(messages ...Message) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.listed = append(p.listed, messages...)
}

// Webhook returns the request that delivers a message, signed at a time by an old secret and the present one.
func (p *Photon) Webhook(origin string, m Message, at time.Time) *http.Request {
	id, stamp := "evt_"+rand.Text(), strconv.FormatInt(at.Unix(), 10)
	body, _ := json.Marshal(Message{"id": id, "type": "message.received", "data": Message{"object": m}})
	request, err := http.NewRequestWithContext(p.t.Context(), http.MethodPost, origin+"/channels/imessage", bytes.NewReader(body))
	if err != nil {
		p.t.Fatal(err)
	}
	mac := hmac.New(sha256.New, signingKey)
	mac.Write(fmt.Appendf(nil, "%s.%s.%s", id, stamp, body))
	request.Header.Set("webhook-id", id)
	request.Header.Set("webhook-timestamp", stamp)
	request.Header.Set("webhook-signature", "v1,b2xk v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)))
	return request
}

// Do sends a webhook's request, and returns the status.
func (p *Photon) Do(request *http.Request) int {
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		p.t.Error(err)
		return 0
	}
	_ = response.Body.Close()
	return response.StatusCode
}

// Deliver sends messages to the Parley at origin, which must acknowledge them.
func (p *Photon) Deliver(origin string, messages ...Message) {
	p.t.Helper()
	for _, m := range messages {
		if status := p.Do(p.Webhook(origin, m, time.Now())); status/100 != 2 {
			p.t.Errorf("the webhook got %d", status)
		}
	}
}

func (p *Photon) await(what string, done func() bool) {
	p.t.Helper()
	for deadline := time.After(time.Minute); ; {
		p.mutex.Lock()
		ok, changed := done(), p.changed
		p.mutex.Unlock()
		if ok {
			return
		}
		select {
		case <-changed:
		case <-deadline:
			p.t.Fatalf("Photon never got %s", what)
		}
	}
}

// AwaitPoll waits for a poll that began after this call to have been stored.
func (p *Photon) AwaitPoll() {
	p.t.Helper()
	p.mutex.Lock()
	want := p.polls + 3
	p.mutex.Unlock()
	p.await("a poll", func() bool { return p.polls >= want })
}

// Unread returns the texts that a phone has got since the last call.
func (p *Photon) Unread(to string) (texts []string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for _, sent := range p.sent[p.read[to]:] {
		if sent.To == to {
			texts = append(texts, sent.Text)
		}
	}
	p.read[to] = len(p.sent)
	return texts
}

// AwaitText waits until a phone has an unread text.
func (p *Photon) AwaitText(to string) {
	p.t.Helper()
	p.await("a text for "+to, func() bool {
		return slices.ContainsFunc(p.sent[p.read[to]:], func(sent Sent) bool { return sent.To == to })
	})
}

// Keys returns the idempotency key of every attempt to send.
func (p *Photon) Keys() []string {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return slices.Clone(p.keys)
}
