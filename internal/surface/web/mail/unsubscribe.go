package mail

import (
	"parley/internal/people/outbox"
	"parley/internal/surface/web/site"
	"parley/internal/surface/web/ui"
)

// mountUnsubscribe adds a page that needs no session. Opening it changes nothing, since mail scanners open every link.
func mountUnsubscribe(s *site.Site) {
	s.Handle("GET /unsubscribe/{token}", site.Public, showUnsubscribe)
	s.Handle("POST /unsubscribe/{token}", site.Public, unsubscribe)
}

var topics = map[outbox.Topic]string{
	outbox.Introductions: "mails about new introductions", outbox.Digest: "weekly digests", outbox.Invitations: "invitations by mail",
}

func showUnsubscribe(v *site.Visit) error {
	_, topic, err := v.Site.Outbox.Subscription(v, v.Path("token"))
	if err != nil {
		return err
	}
	return v.ShowAlone("Unsubscribe", unsubscribePage(topics[topic], v.R.URL.EscapedPath()))
}

// unsubscribe also takes a mail reader's one click (RFC 8058), which must not be redirected.
func unsubscribe(v *site.Visit) error {
	topic, err := v.Site.Outbox.Unsubscribe(v, v.Path("token"), v.On("all"))
	if err != nil {
		return err
	}
	stopped := "You will get no more " + topics[topic] + "."
	if v.On("all") {
		stopped = "You will get only the mails that you ask for."
	}
	return v.ShowAlone("Unsubscribed", ui.Farewell("Unsubscribed", stopped+" You can change that under Settings, Mail."))
}
