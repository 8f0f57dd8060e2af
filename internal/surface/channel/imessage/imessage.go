// Package imessage is the iMessage channel, by way of Photon 2.0.
package imessage

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"parley/internal/assistant/channel"
	"parley/internal/core/fault"
)

const (
	// Name is the channel's.
	Name = "imessage"
	// DefaultURL is Photon's own.
	DefaultURL = "https://api.photon.codes"
	// DefaultPoll is the time between two polls.
	DefaultPoll = 3 * time.Second

	version = "2026-07-01"
)

// Config names a Photon project.
type Config struct {
	URL, Project, Key string
	// With a WebhookSecret Photon calls Parley. Without one Parley polls.
	WebhookSecret string
	Poll          time.Duration
	// Number is the one that people text, if all have the same.
	Number string
}

// String keeps the secrets out of anything printed.
func (c Config) String() string { return "Photon project " + c.Project }

// Channel is a channel.Channel.
type Channel struct {
	config     Config
	messages   string
	signingKey []byte
	client     *http.Client
}

// New checks a Config, and calls nobody.
func New(config Config) (*Channel, error) {
	config.URL, config.Poll = strings.TrimSuffix(cmp.Or(config.URL, DefaultURL), "/"), cmp.Or(config.Poll, DefaultPoll)
	if base, err := url.Parse(config.URL); err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, fault.New(fault.Invalid, "--photon-url must be like %s", DefaultURL)
	}
	if config.Project == "" || config.Key == "" {
		return nil, fault.New(fault.Invalid, "iMessage needs both --photon-project and --photon-key")
	}
	if config.Poll < 0 {
		return nil, fault.New(fault.Invalid, "--photon-poll must be more than zero")
	}
	encoded, prefixed := strings.CutPrefix(config.WebhookSecret, "whsec_")
	key, err := base64.StdEncoding.DecodeString(encoded)
	if config.WebhookSecret != "" && (!prefixed || err != nil || len(key) == 0) {
		return nil, fault.New(fault.Invalid, "--photon-webhook-secret must be as Photon shows it: whsec_ and then Base64")
	}
	return &Channel{
		config: config, signingKey: key, messages: config.URL + "/v1/projects/" + url.PathEscape(config.Project) + "/messages",
		client: &http.Client{Timeout: 30 * time.Second, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }},
	}, nil
}

func (c *Channel) Traits() channel.Traits {
	// Photon states no longest text. This is about two screens of a phone.
	return channel.Traits{Name: Name, Title: "iMessage", Reach: cmp.Or(c.config.Number, "the number that your organiser gave you") + ", by iMessage", TextFirst: true, Longest: 2000}
}

// message is one of Photon's.
type message struct {
	ID       string `json:"id"`
	Platform string `json:"platform"`
	Status   string `json:"status"`
	Content  struct {
		Type string `json:"type"`
		// Other types of content may give this key another shape.
		Text any `json:"text"`
	} `json:"content"`
	Space      struct{ ID, Kind string }     `json:"space"`
	SentBy     struct{ Kind, Handle string } `json:"sentBy"`
	ReceivedBy struct{ ID string }           `json:"receivedBy"`
}

// receive passes on a text that a person sent to Parley alone, and ignores all else.
func receive(ctx context.Context, inbox channel.Inbox, m message) error {
	text, _ := m.Content.Text.(string)
	if m.Platform != "imessage" || m.Status != "received" || m.SentBy.Kind != "human" || m.Space.Kind != "direct" || m.Content.Type != "text" {
		return nil
	}
	return inbox.Receive(ctx, channel.Incoming{
		Key: m.ID, From: Address(m.SentBy.Handle), Text: text,
		Place: url.Values{"space": {m.Space.ID}, "sender": {m.ReceivedBy.ID}}.Encode(),
	})
}

// Address returns the one spelling of a phone number or an email address.
func Address(handle string) string {
	if strings.Contains(handle, "@") {
		return strings.ToLower(strings.TrimSpace(handle))
	}
	number := strings.NewReplacer("+", "", " ", "", "-", "", "(", "", ")", "", ".", "").Replace(handle)
	if number == "" || strings.Trim(number, "0123456789") != "" {
		return handle
	}
	return "+" + number
}

func (c *Channel) Send(ctx context.Context, out channel.Outgoing) error {
	place, _ := url.ParseQuery(out.Place) // receive wrote it
	if place.Get("space") == "" {
		return channel.Refused{Reason: "a person must text first"}
	}
	body, err := json.Marshal(map[string]any{
		"spaceId": place.Get("space"), "senderId": place.Get("sender"),
		"content": map[string]string{"type": "text", "format": "plain", "text": out.Text},
	})
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.messages, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Idempotency-Key", out.Key)
	_, err = c.do(request, nil)
	if failed, ok := errors.AsType[problem](err); ok && failed.aboutMessage() {
		return channel.Refused{Reason: failed.Error()}
	}
	return err
}

// Check reads one message of the project.
func (c *Channel) Check(ctx context.Context) error {
	_, _, err := c.list(ctx, url.Values{"direction": {"received"}, "pageSize": {"1"}})
	return err
}

// problem is Photon's refusal. Its detail is left out, since it may quote a message.
type problem struct {
	status    int
	Code      string `json:"code"`
	RequestID string `json:"requestId"`
}

func (p problem) Error() string {
	advice := map[int]string{
		http.StatusUnauthorized:    ": check --photon-key",
		http.StatusPaymentRequired: ": the project's plan does not cover this",
		http.StatusForbidden:       ": the key needs project:read and project:write",
		http.StatusNotFound:        ": check --photon-project",
	}
	return fmt.Sprintf("Photon answered %d %.60s (request %.60q)%s", p.status, p.Code, p.RequestID, advice[p.status])
}

// aboutMessage is false for what time or the operator can mend, so that such messages wait.
func (p problem) aboutMessage() bool {
	switch p.status {
	case http.StatusBadRequest, http.StatusNotFound, http.StatusGone, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity:
		return true
	}
	return false
}

// do makes a call, reads its reply into out, and returns the time by Photon's clock.
func (c *Channel) do(request *http.Request, out any) (now time.Time, err error) {
	const mostBytes = 32 << 20
	request.Header.Set("Authorization", "Bearer "+c.config.Key)
	request.Header.Set("Photon-Version", version)
	response, err := c.client.Do(request)
	if err != nil {
		return now, err
	}
	defer response.Body.Close() //nolint:errcheck // it was only read
	if now, err = http.ParseTime(response.Header.Get("Date")); err != nil {
		now = time.Now()
	}
	body := json.NewDecoder(io.LimitReader(response.Body, mostBytes))
	if response.StatusCode/100 == 2 {
		if out == nil {
			return now, nil
		}
		return now, body.Decode(out)
	}
	failed := problem{status: response.StatusCode}
	_ = body.Decode(&failed) // a proxy's page has no code
	after := response.Header.Get("Retry-After")
	if seconds, err := strconv.ParseInt(after, 10, 32); err == nil {
		return now, channel.Wait{For: time.Duration(seconds) * time.Second}
	} else if at, err := http.ParseTime(after); err == nil {
		return now, channel.Wait{For: at.Sub(now)}
	}
	return now, failed
}
