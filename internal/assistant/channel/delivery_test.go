package channel_test

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"parley/internal/assistant/channel"
	"parley/internal/core/store"
	"parley/internal/surface/api/apitest"
	"parley/internal/surface/channel/imessage/photontest"
)

func TestEachMessageGetsExactlyOneReply(t *testing.T) {
	each(t, true, parrot, func(t *testing.T, w world) {
		ana := w.User("Ana")
		w.linkPhone(ana, anaPhone)

		hello := w.photon.Text(anaPhone, "hello\x00 there")
		var deliveries sync.WaitGroup
		for range 3 {
			deliveries.Go(func() { w.photon.Deliver(w.URL, hello) })
		}
		deliveries.Wait()
		w.want(w.phone(anaPhone), "hello there")
		w.Restart()
		w.photon.Deliver(w.URL, append(w.photon.Noise(anaPhone), hello)...)
		w.want(w.phone(anaPhone))

		// Each of these is refused, so the message comes only as a retry.
		late := w.photon.Text(anaPhone, "once more")
		forged, unsigned := w.photon.Webhook(w.URL, late, time.Now()), w.photon.Webhook(w.URL, late, time.Now())
		forged.Header.Set("webhook-id", "another")
		unsigned.Header.Del("webhook-signature")
		for i, request := range []*http.Request{
			forged, unsigned, w.photon.Webhook(w.URL, late, time.Now().Add(-6*time.Minute)), w.photon.Webhook(w.URL, late, time.Now().Add(6*time.Minute)),
		} {
			if status := w.photon.Do(request); status != http.StatusUnauthorized {
				t.Errorf("bad request %d got %d", i, status)
			}
		}
		w.Nobody.Do("POST", "/channels/imessage", strings.Repeat(" ", 1<<20+1)).Want(413)
		w.wantCalls(1)
		w.photon.Deliver(w.URL, late)
		w.want(w.phone(anaPhone), "once more")
		if !w.model.Prompts()[1].Contains("hello there") {
			t.Error("the second message did not continue the thread")
		}

		w.photon.Deliver(w.URL, w.photon.Text(anaPhone, "first"), w.photon.Text(anaPhone, "second"), w.photon.Text(anaPhone, "third"))
		w.want(w.phone(anaPhone), "first", "second", "third")
		w.want(w.text(anaPhone, strings.Repeat("long ", 4000)), "at most 16000 characters")
		w.wantRows("channel_queue", 0)

		w.Advance(channel.Remembered + time.Minute)
		w.Sweep()
		w.wantRows("channel_seen", 0)
		w.photon.Trouble("POST", photontest.Trouble{Status: 429, RetryAfter: "600"})
		w.want(w.text(anaPhone, "held up"))
		w.wantRows("channel_queue", 1)
		ana.Browser.Do("POST", "/settings/delete", url.Values{"password": {apitest.Password}}).Want(303)
		for _, table := range []string{"channel_seen", "channel_queue", "channel_links"} {
			w.wantRows(table, 0)
		}
	})
}

func TestRepliesOutlastTroubleAndKeepTheirOrder(t *testing.T) {
	each(t, true, parrot, func(t *testing.T, w world) {
		w.linkPhone(w.User("Ana"), anaPhone)
		w.linkPhone(w.User("Bo"), boPhone)
		later := func(d time.Duration) { w.Drain(); w.Advance(d); w.Sweep() }

		before := len(w.photon.Keys())
		w.photon.Trouble("POST", photontest.Trouble{Status: 429, Code: "RATE_LIMITED", RetryAfter: "600"})
		w.want(w.text(anaPhone, "first"))
		w.want(w.text(anaPhone, "second"))
		w.want(w.text(boPhone, "and me"))
		w.Restart()
		later(8 * time.Minute)
		if tried := len(w.photon.Keys()) - before; tried != 1 {
			t.Fatalf("%d attempts during the pause, want 1", tried)
		}
		later(2 * time.Minute)
		w.want(w.phone(anaPhone), "first", "second")
		w.want(w.phone(boPhone), "and me")

		before = len(w.photon.Keys())
		w.photon.Trouble("POST", photontest.Trouble{Lost: true}, photontest.Trouble{Status: 503}, photontest.Trouble{Status: 402, Code: "ENTITLEMENT_REQUIRED"})
		w.photon.Deliver(w.URL, w.photon.Text(anaPhone, "through"))
		for range 3 {
			later(time.Minute)
		}
		w.want(w.phone(anaPhone), "through")
		if keys := w.photon.Keys()[before:]; len(keys) != 4 || len(slices.Compact(keys)) != 1 {
			t.Errorf("the attempts had the keys %q", keys)
		}

		w.photon.Trouble("POST", photontest.Trouble{Status: 400, Code: "INVALID_REQUEST"})
		w.want(w.text(anaPhone, "refused for good"))
		parts := w.text(anaPhone, strings.Repeat("one ", 400)+"\n\n"+strings.Repeat("two ", 400))
		w.want(parts, "one one", "two two")

		// No sweep comes, so the service wakes by itself.
		w.photon.Trouble("POST", photontest.Trouble{Status: 429, RetryAfter: "1"})
		w.photon.Deliver(w.URL, w.photon.Text(anaPhone, "soon"))
		w.photon.AwaitText(anaPhone)
		w.want(w.phone(anaPhone), "soon")
	})
}

func TestPollingMissesNothingAndRepeatsNothing(t *testing.T) {
	each(t, false, parrot, func(t *testing.T, w world) {
		aged := func(text string, age time.Duration) photontest.Message {
			m := w.photon.Text(anaPhone, text)
			m["createdAt"] = time.Now().Add(-age)
			return m
		}
		poll := func(messages ...photontest.Message) []string {
			w.photon.List(messages...)
			w.photon.AwaitPoll()
			return w.phone(anaPhone)
		}
		if status := w.photon.Do(w.photon.Webhook(w.URL, aged("hello", 0), time.Now())); status != http.StatusNotFound {
			t.Errorf("without a secret, the webhook got %d", status)
		}
		w.want(poll(aged("history", time.Hour), aged("link "+code(w.User("Ana")), 0)), "Linked")
		w.want(poll(append(w.photon.Noise(anaPhone), aged("on a later page", 0))...), "on a later page")
		w.photon.Trouble("GET", photontest.Trouble{Status: 429, RetryAfter: "1"})
		w.want(poll(aged("listed late", time.Minute)), "listed late")

		// As if the server had been down for half an hour.
		w.Channels.Stop()
		w.wantRows("channel_states WHERE poll_cursor <> ''", 1)
		w.Write(func(tx *store.Tx) error {
			_, err := tx.ExecContext(t.Context(), "UPDATE channel_states SET poll_cursor = $1", time.Now().Add(-30*time.Minute).Format(time.RFC3339))
			return err
		})
		w.photon.List(aged("while down", 20*time.Minute))
		w.Restart()
		w.want(poll(), "while down")
		w.wantCalls(3)
	})
}
