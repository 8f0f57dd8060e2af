package mailtest

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	netmail "net/mail"
	"sync"
	"sync/atomic"
	"testing"

	"parley/internal/adapter/mail"
)

// Resend has the routes that send a mail and list the domains.
type Resend struct {
	Inbox
	Config mail.Config
	// LoseAnswer has it keep the next mail, and answer 500.
	LoseAnswer atomic.Bool
	// Requests counts those to send.
	Requests atomic.Int64

	bodies sync.Map // by idempotency key
}

// NewResend runs a server until the test ends.
func NewResend(t *testing.T) *Resend {
	const key = "re_test"
	s := &Resend{Inbox: Inbox{t: t}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		status, answer := http.StatusNotFound, any(refusal("not_found"))
		switch {
		case r.Header.Get("Authorization") != "Bearer "+key || r.UserAgent() == "":
			status, answer = http.StatusForbidden, refusal("invalid_api_key")
		case r.Method == http.MethodGet && r.URL.Path == "/domains":
			status, answer = http.StatusOK, map[string]any{"data": []map[string]string{{"name": "example.org", "status": "verified"}}}
		case r.Method == http.MethodPost && r.URL.Path == "/emails":
			status, answer = s.send(r)
		}
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(answer) // the client has gone
	}))
	t.Cleanup(server.Close)
	s.Config = mail.Config{From: From, ResendKey: key, ResendURL: server.URL}
	return s
}

func refusal(name string) map[string]string { return map[string]string{"name": name, "message": name} }

func (s *Resend) send(r *http.Request) (status int, answer any) {
	s.Requests.Add(1)
	var in struct {
		From, Subject, Text, HTML string
		To                        []string
		Headers                   map[string]string
	}
	body, err := io.ReadAll(r.Body)
	if err != nil || json.Unmarshal(body, &in) != nil || in.From == "" || in.Subject == "" || len(in.To) != 1 {
		return http.StatusUnprocessableEntity, refusal("missing_required_field")
	}
	key := r.Header.Get("Idempotency-Key")
	if earlier, seen := s.bodies.LoadOrStore(key, string(body)); !seen || key == "" {
		header := netmail.Header{}
		for name, value := range in.Headers {
			header[name] = []string{value}
		}
		s.add(Mail{in.To[0], in.Subject, in.Text, in.HTML, header})
	} else if earlier != string(body) {
		return http.StatusConflict, refusal("invalid_idempotent_request")
	}
	if s.LoseAnswer.Swap(false) {
		return http.StatusInternalServerError, refusal("internal_server_error")
	}
	return http.StatusOK, map[string]string{"id": key}
}
