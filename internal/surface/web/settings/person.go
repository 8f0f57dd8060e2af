package settings

import (
	"net/url"
	"strings"

	"parley/internal/core/fault"
	"parley/internal/discovery/intent"
	"parley/internal/people/profile"
	"parley/internal/surface/web/site"
)

// person is a profile as the visitor may see it.
type person struct {
	profile.Card
	own            bool
	intents        []intent.View
	conversationID string
}

var sides = map[intent.Side]struct{ label, tone string }{
	intent.Seeks: {"Seeks", "warm"}, intent.Offers: {"Offers", "cool"}, intent.Peer: {"Seeks company", ""},
}

func showPerson(v *site.Visit) error {
	card, err := v.Site.Profiles.Card(v, v.Who, v.Path("id"))
	if err != nil {
		return err
	}
	p := person{Card: card, own: card.ID == v.Me.ID}
	if err = v.Permits(v.Site.As("read_intents")); err == nil {
		p.intents, err = v.Site.Intents.ShownBy(v, v.Who, card.ID)
	}
	if err != nil && !fault.Is(err, fault.Forbidden) {
		return err
	}
	conversation, err := v.Site.Direct.ViewWith(v, v.Who, card.ID)
	if err != nil && !fault.Is(err, fault.NotFound) {
		return err
	}
	p.conversationID = conversation.ID
	return v.Show(card.Name, personPage(p, v.Paging("intents", 10), v.Paging("facts", 20)))
}

var errNoLink = fault.New(fault.Invalid, "Give the link's address, or a handle.")

// target returns where a link leads, or "" for a handle and for any address that is not plainly on the web.
func target(value string) string {
	host, _, hasPath := strings.Cut(value, "/")
	if strings.HasPrefix(host, "www.") || hasPath && strings.Contains(host, ".") {
		value = "https://" + value
	}
	address, err := url.Parse(value)
	if err != nil || address.Scheme != "https" && address.Scheme != "http" || address.Host == "" || address.User != nil {
		return ""
	}
	return address.String()
}
