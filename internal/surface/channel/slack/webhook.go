package slack

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"

	slackapi "github.com/slack-go/slack"

	"parley/internal/assistant/channel"
)

// Webhook serves the Events API and button presses at one URL.
func (c *Channel) Webhook(inbox channel.Inbox) http.Handler {
	if c.config.SigningSecret == "" {
		return nil
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			http.Error(w, "The request was cut short.", http.StatusBadRequest)
			return
		}
		if err := c.verify(r.Header, body); errors.Is(err, slackapi.ErrExpiredTimestamp) {
			http.Error(w, "The timestamp is more than five minutes from this server's clock.", http.StatusUnauthorized)
			return
		} else if err != nil {
			http.Error(w, "The signature does not match the signing secret.", http.StatusUnauthorized)
			return
		}
		if strings.HasPrefix(r.Header.Get("Content-Type"), "application/x-www-form-urlencoded") {
			form, _ := url.ParseQuery(string(body)) // a bad one has no payload, and is refused below
			if form.Has("ssl_check") {
				return
			}
			body = []byte(form.Get("payload"))
		}
		var greeting struct{ Type, Challenge string }
		if json.Unmarshal(body, &greeting) == nil && greeting.Type == "url_verification" {
			w.Header().Set("Content-Type", "text/plain; charset=utf-8")
			_, _ = io.WriteString(w, greeting.Challenge)
			return
		}
		// A retry is heard like any other delivery, since the first may never have been stored.
		if err := c.hear(r.Context(), inbox, body); errors.Is(err, errUnreadable) {
			w.Header().Set("X-Slack-No-Retry", "1")
			http.Error(w, "The payload is not one of Slack's.", http.StatusBadRequest)
		} else if err != nil {
			http.Error(w, "The event was not stored. Send it again.", http.StatusServiceUnavailable)
		}
	})
}

func (c *Channel) verify(header http.Header, body []byte) error {
	verifier, err := slackapi.NewSecretsVerifier(header, c.config.SigningSecret)
	if err != nil {
		return err
	}
	if _, err := verifier.Write(body); err != nil {
		return err
	}
	return verifier.Ensure()
}
