package connection_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"parley/internal/adapter/toolserver/toolservertest"
	"parley/internal/assistant/connection"
	"parley/internal/core/store"
	"parley/internal/surface/api/apitest"
)

func TestToolsBelongToOnePersonAndAskBeforeTheyWrite(t *testing.T) {
	each(t, func(t *testing.T, s *apitest.Server) {
		const list, create = "tracker__list_issues", "tracker__create_issue"
		bo := join(s, "bo")
		for _, sessions := range []bool{false, true} {
			ana, remote := join(s, fmt.Sprint("ana", sessions)), toolservertest.Start(t, Modes{Sessions: sessions, Token: token})
			id := ana.connect("Tracker", remote.URL, token)

			before := remote.Count("request")
			if schema, _ := json.Marshal(ana.remoteTools()[list].Input); string(schema) != `{"properties":{"title":{"type":["string","null"]}},"type":"object"}` {
				t.Errorf("the schema became %s", schema)
			}
			wantCount(t, remote, "request", before)
			if got := ana.mustCall(list); got != "list_issues {}" {
				t.Errorf("the result is %q", got)
			}
			ana.Browser.MustTool(list, M{"title": "x"}).Is("text", `list_issues {"title":"x"}`)
			for _, stranger := range []*apitest.Client{ana.Agent, bo.Browser} {
				stranger.Tool(list, nil).Refused("no")
				if strings.Contains(stranger.Do("GET", "/api/tools", nil).Want(200).Text, list) {
					t.Error("the tool is listed to someone else")
				}
			}
			bo.refused(list, "no such tool")
			bo.Browser.Do("GET", connection.Path+"/"+id, nil).Want(404)
			for _, action := range []string{"test", "tools", "reconnect", "disconnect"} {
				bo.post(id, action, nil).Want(404)
			}
			wantCount(t, remote, "list_issues", 2)

			// Arguments that share a name with Parley's own are shown like any other.
			approval := ana.ask(create, M{"title": "Fix the door", "taskId": "T-1", "userId": "u7"})
			ana.Browser.MustTool("list_approvals", nil).Is("approvals.0.sentence", "Use “create_issue” in Tracker (task: “T-1”; title: “Fix the door”; user: “u7”).")
			wantCount(t, remote, "create_issue", 0)
			var approvers sync.WaitGroup
			for range 6 {
				approvers.Go(func() { ana.approve(approval) })
			}
			approvers.Wait()
			wantCount(t, remote, "create_issue", 1)

			ana.choose(id, "create_issue", "allow")
			ana.mustCall(create)
			ana.choose(id, "list_issues", "ask")
			approval = ana.ask(list, nil)
			ana.choose(id, "list_issues", "off")
			ana.approve(approval).Want(409)
			ana.refused(list, "no such tool")

			// A new definition is noticed before the call, and an old page cannot allow it.
			seen := ana.get(id).Tools[0].Digest
			remote.Tool("create_issue", "Now it also mails everyone.", true, nil)
			remote.Tool("read_more", "It came later.", true, nil)
			remote.MCP.RemoveTools("list_issues")
			ana.refused(create, "has changed")
			wantCount(t, remote, "create_issue", 2)
			says(t, ana.post(id, "tools", url.Values{"mode-" + seen: {"allow"}}), "has changed")
			ana.ask("tracker__read_more", nil)
			approval = ana.ask(create, nil)
			remote.Tool("create_issue", "Changed again.", false, nil)
			remote.Tool("list_issues", "Back again.", true, nil)
			ana.post(id, "test", nil).Want(303)
			ana.approve(approval).Want(409)
			ana.refused(list, "no such tool")

			approval = ana.ask(create, nil)
			notice(t, ana.post(id, "disconnect", nil), "Revoke it in that service")
			ana.refused(create, "no such tool")
			ana.connect("Tracker", remote.URL, token)
			ana.approve(approval).Want(409)

			ana.Browser.MustTool("set_access_rule", M{"subjectId": "agent:" + ana.ID, "object": "skill:use_connections", "operation": "use", "effect": "deny"})
			if ana.refused(list, "access rule"); len(ana.remoteTools()) != 0 {
				t.Error("denied tools are listed")
			}
		}
	})
}

func TestAnApprovedCallWhoseReplyIsLostIsNotRepeated(t *testing.T) {
	each(t, func(t *testing.T, s *apitest.Server) {
		ana, remote := join(s, "ana"), toolservertest.Start(t, Modes{})
		ana.connect("Tracker", remote.URL, "")
		approval, arrived := ana.ask("tracker__create_issue", nil), make(chan string, 10)
		remote.Set(func(m *Modes) {
			m.Intercept = func(_ http.ResponseWriter, r *http.Request) bool {
				if r.Header.Get("Mcp-Method") == "tools/call" {
					arrived <- ana.Browser.Do("GET", "/api/approvals", nil).Text
					panic(http.ErrAbortHandler)
				}
				return false
			}
		})
		says(t, ana.approve(approval), "may have run")
		s.Restart()
		ana.approve(approval).Want(409)
		if len(arrived) != 1 || strings.Contains(<-arrived, approval) {
			t.Error("the call did not go out exactly once, after its approval was used up")
		}
	})
}

func TestWhatAServerSendsIsBounded(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, store.Config{Dir: t.TempDir()}, options(key)...)
	ana, remote := join(s, "ana"), toolservertest.Start(t, Modes{})
	long := strings.Repeat("a", 100)
	for _, name := range []string{"a.b", "a_b", "a/b", "ä", long + "1", long + "2"} {
		remote.Tool(name, strings.Repeat("wordy\x00 ", 1000), true, nil)
	}
	for name, size := range map[string]int{"big": 20_000, "huge": 5 << 20} {
		remote.Tool(name, "", true, func(*mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return toolservertest.Text(strings.Repeat("é", size)), nil
		})
	}
	remote.MCP.AddTool(&mcp.Tool{Name: "bloated", InputSchema: M{"type": "object", "description": strings.Repeat("x", 20_000)}}, nil)
	remote.MCP.AddTool(&mcp.Tool{
		Name: "by_header", Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true},
		InputSchema: M{"type": "object", "properties": M{"region": M{"type": "string", "x-mcp-header": "Region"}}},
	}, func(_ context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: r.Extra.Header.Get("Mcp-Param-Region")}, &mcp.ImageContent{Data: []byte("png"), MIMEType: "image/png"}}}, nil
	})
	for i := range 120 {
		remote.Tool(fmt.Sprint("z", i), "", true, nil)
	}
	id := ana.connect("My wiki", remote.URL, "")
	ana.connect("my-wiki", remote.URL, "")
	ana.connect("维基 {title}", remote.URL, "")
	if c := ana.get(id); len(c.Tools) != 128 || c.LeftOut != 4 {
		t.Errorf("%d tools are kept and %d left out, want 128 and 4", len(c.Tools), c.LeftOut)
	}
	tools, fit := ana.remoteTools(), regexp.MustCompile(`^[a-z][A-Za-z0-9_-]{0,63}$`)
	for name, tool := range tools {
		if !fit.MatchString(name) || len(tool.Description) > 1100 {
			t.Errorf("%s does not fit, or has a description of %d bytes", name, len(tool.Description))
		}
	}
	if len(tools) != 3*128 {
		t.Errorf("there are %d names, want %d", len(tools), 3*128)
	}
	for _, tool := range ana.get(id).Tools[:5] {
		if got := ana.mustCall(tool.Skill); got != tool.Name+" {}" {
			t.Errorf("%s reached %q", tool.Skill, got)
		}
	}
	if got := ana.mustCall("mywiki2__big"); got != strings.Repeat("é", 16_000)+"… [4000 more characters]" {
		t.Errorf("a long result has %d bytes", len(got))
	}
	ana.refused("mywiki__huge", "limit of 4 MB")
	if got, err := ana.call("mywiki__by_header", M{"region": "eu"}); got != "eu\n[something other than text, left out]" {
		t.Errorf("got %q, %v", got, err)
	}
	ana.ask("title__create_issue", M{"title": "x"})
	ana.Browser.MustTool("list_approvals", nil).Is("approvals.0.sentence", "Use “create_issue” in 维基 (title) (title: “x”).")

	small := toolservertest.Start(t, Modes{})
	for i := range 7 {
		ana.connect(fmt.Sprint(i), small.URL, "")
	}
	says(t, ana.try("One more", small.URL, ""), "at most 10")
}
