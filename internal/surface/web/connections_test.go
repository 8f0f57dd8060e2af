package web_test

import (
	"testing"

	"parley/internal/adapter/toolserver/toolservertest"
	"parley/internal/app"
	"parley/internal/surface/api/apitest"
	"parley/internal/surface/web/webtest"
)

func TestAPersonSignsInToAServiceAndChoosesWhatTheirAgentMayDo(t *testing.T) {
	linear := toolservertest.Start(t, toolservertest.Modes{OAuth: true})
	s := start(t, apitest.NoEncoder, apitest.Configure(func(c *app.Config) {
		c.Fetch, c.Connection.LinearURL = toolservertest.Loopback(), linear.URL
	}))
	ana := s.User("Ana")
	tab := webtest.Open(s, ana).Go("/settings/connections").See("Nothing connected yet")
	tab.Press("Another service").See("Address of its MCP server").Check("connections-new")
	tab.Go("/settings/connections").Press("Linear").See("Connect Linear").Press("Connect").See("Sign in to Linear").Check("connections-sign-in")
	tab.Press("Continue to").See("Connected.").See("Create issue").Check("connections-tools")
	tab.Choose("List issues", "Off").Press("Save").See("Saved.")
	ana.Browser.Tool("linear__list_issues", nil).Refused("no")
	ana.Browser.MustTool("linear__create_issue", nil)

	linear.Expire(true)
	tab.Press("Test").See("Needs reconnecting").Check("connections-broken")
	tab.Go("/settings/connections").See("2 tools").Check("connections")
	tab.Press("Linear").See("until you reconnect").Press("Disconnect").See("Nothing connected yet")
}
