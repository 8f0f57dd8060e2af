package imessage

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"parley/internal/assistant/channel"
)

// Webhook is nil without a secret, since anyone could then speak as anyone.
func (c *Channel) Webhook(inbox channel.Inbox) http.Handler {
	if len(c.signingKey) == 0 {
		return nil
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			http.Error(w, "The request did not arrive whole.", http.StatusRequestTimeout)
			return
		}
		if !c.signed(r.Header, body) {
			http.Error(w, "The signature is wrong, or more than 5 minutes old.", http.StatusUnauthorized)
			return
		}
		var event struct {
			Type string `json:"type"`
			Data struct {
				Object json.RawMessage `json:"object"`
			} `json:"data"`
		}
		var m message
		if err = json.Unmarshal(body, &event); err == nil && event.Type == "message.received" {
			err = json.Unmarshal(event.Data.Object, &m)
		}
		switch {
		case err != nil:
			http.Error(w, "The body is not one of Photon's events.", http.StatusBadRequest)
		case receive(r.Context(), inbox, m) != nil:
			http.Error(w, "The message could not be stored. Send it again.", http.StatusServiceUnavailable)
		default:
			w.WriteHeader(http.StatusNoContent)
		}
	})
}

// signed checks a Standard Webhooks signature. There are several while a secret is being changed.
func (c *Channel) signed(header http.Header, body []byte) bool {
	const tolerance = 5 * time.Minute
	stamp := header.Get("webhook-timestamp")
	seconds, err := strconv.ParseInt(stamp, 10, 64)
	if err != nil || time.Since(time.Unix(seconds, 0)).Abs() > tolerance {
		return false
	}
	mac := hmac.New(sha256.New, c.signingKey)
	mac.Write([]byte(header.Get("webhook-id") + "." + stamp + "."))
	mac.Write(body)
	want := []byte("v1," + base64.StdEncoding.EncodeToString(mac.Sum(nil)))
	for signature := range strings.FieldsSeq(header.Get("webhook-signature")) {
		if hmac.Equal([]byte(signature), want) {
			return true
		}
	}
	return false
}
