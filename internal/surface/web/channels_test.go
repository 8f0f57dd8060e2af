package web_test

import (
	"net/url"
	"strings"
	"testing"

	"parley/internal/app"
	"parley/internal/assistant/channel"
	"parley/internal/surface/api/apitest"
	"parley/internal/surface/channel/imessage/photontest"
	"parley/internal/surface/web/webtest"
)

func TestAServerWithoutChannelsSaysSo(t *testing.T) {
	s := start(t, apitest.NoEncoder)
	own := s.User("Ana").Browser
	if page := own.Do("GET", "/settings/channels", nil).Want(200).Text; !strings.Contains(page, "No channels on this server") || strings.Contains(page, "Make a code") {
		t.Errorf("the page is %s", page)
	}
	own.Do("POST", "/settings/channels/code", url.Values{}).Want(409)
	s.Nobody.With("Authorization", "Bearer ").Do("GET", "/api/internal/profile?userId=x", nil).Want(404)
	s.Nobody.Do("POST", "/channels/imessage", "{}").Want(404)
}

func TestLinkingAPhoneInABrowser(t *testing.T) {
	photon := photontest.Start(t)
	s := start(t, apitest.NoEncoder, apitest.Configure(func(c *app.Config) { c.Messaging.Channels = []channel.Channel{photon.Channel(true)} }))
	tab := webtest.Open(s, s.User("Ana Ruiz")).Go("/settings").Press("Channels").See("Nothing linked yet").Check("channels-empty")
	tab.Press("Make a code").See("+1 555 010 0199").Check("channels-code")
	photon.Deliver(s.URL, photon.Text("+15550100001", tab.Eval(`() => document.querySelector("#link-code pre").textContent`)))
	tab.See("+15550100001").Miss("Send this message").Check("channels-linked")
	tab.Press("Turn notices off").See("Only replies come here").Press("Turn notices on").See("summaries come here")
	tab.Press("Unlink").See("Nothing linked yet")
}
