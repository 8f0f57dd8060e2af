package web_test

import (
	"encoding/json"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/store"
	"parley/internal/discovery/question"
	"parley/internal/surface/api/apitest"
	"parley/internal/surface/web/webtest"
)

const agentsHostile = `<img src=x onerror=alert(1)>`

// agentsPage wants a reply to hold each text, or with a leading ! not to.
func agentsPage(t *testing.T, reply *apitest.Reply, texts ...string) {
	t.Helper()
	for _, text := range append(texts, "!<img src=x") {
		if absent, no := strings.CutPrefix(text, "!"); strings.Contains(reply.Text, absent) == no {
			t.Errorf("want %q in:\n%s", text, reply.Text)
		}
	}
}

func agentsAsk(s *apitest.Server, user *apitest.User, prompt string) (id string) {
	s.Write(func(tx *store.Tx) (err error) {
		id, err = s.Questions.Ask(s.T.Context(), tx, access.System, question.Question{
			Person: user.ID, Kind: question.Clarify, Title: "Where", Prompt: prompt,
			Options: []question.Option{{Label: "In Lisbon", Description: "Only people nearby."}, {Label: "Anywhere", Description: "Calls are fine too."}},
		})
		return err
	})
	return id
}

var agentsKey = regexp.MustCompile(`parley_(agent|cli)_[\w-]+`)

func TestAnAgentIsMadeNarrowedPausedAndDeleted(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		ana, bo := s.User("Ana"), s.User("Bo")
		own := ana.Browser
		club := own.MustTool("create_network", apitest.M{"title": "Club"}).Str("networkId")
		elsewhere := bo.Browser.MustTool("create_network", apitest.M{"title": "Elsewhere"}).Str("networkId")
		form := url.Values{"_page": {"/agents/new"}, "name": {agentsHostile}, "may": {"manage:intents"}, "network": {elsewhere}, "autonomy": {"AutoWithinPolicy"}}
		agentsPage(t, own.Do("POST", "/agents", form).Want(404), "You are in no such network.", html.EscapeString(agentsHostile))
		own.MustTool("list_agents", nil).Is("count", 3)

		form.Set("network", club)
		made := own.Do("POST", "/agents", form).Want(200)
		key := agentsKey.FindString(made.Text)
		agentsPage(t, made, "INDEX_MCP_URL="+s.URL+"/mcp", "INDEX_API_URL="+s.URL+"/api", "INDEX_API_KEY="+key, "x-api-key: "+key)
		settings := &apitest.Reply{}
		if err := json.Unmarshal([]byte(html.UnescapeString(regexp.MustCompile(`(?s)\{\n.*\n\}`).FindString(made.Text))), &settings.JSON); err != nil {
			t.Fatal("the MCP settings are no JSON:", err)
		}
		agentsPage(t, own.Do("GET", "/agents", nil), "Not connected yet", "Parley Matchmaker", "!In use", "!"+key)
		client := s.Client(settings.Get("mcpServers.parley.headers.x-api-key").(string))
		id := client.MustTool("read_own_agent", nil).Is("agent.permissions.0.scopeId", club).Is("agent.permissions.0.actions", "[manage:intents]").Str("agent.id")
		path := "/agents/" + id
		agentsPage(t, own.Do("GET", path, nil).Want(200), "In use", "Last used", "!"+key)
		s.Advance(time.Hour)
		agentsPage(t, own.Do("GET", path, nil), "Idle")

		// Neither losing its network nor its last permission sets it loose.
		own.MustTool("delete_network", apitest.M{"networkId": club})
		agentsPage(t, own.Do("GET", path, nil), `value="`+club+`" selected`)
		form.Del("may")
		own.Do("POST", path, form).Want(303)
		client.MustTool("read_own_agent", nil).Is("agent.permissions.0.scopeId", club).Is("agent.permissions.0.actions", "[]")
		form = url.Values{"name": {"Jeeves"}, "may": {"manage:negotiations"}, "autonomy": {"SuggestOnly"}}
		own.Do("POST", path, form).Want(303)
		own.Do("POST", path+"/relay", url.Values{}).Want(303)
		client.MustTool("read_own_agent", nil).Is("agent.permissions.0.scope", "global").Is("agent.permissions.1", nil).
			Is("agent.autonomy", "SuggestOnly").Is("agent.relaysDecisions", true)
		client.Do("POST", "/api/agents/"+id+"/negotiations/pickup", nil)
		agentsPage(t, own.Do("GET", path, nil), "Online", "Last heartbeat", "Stop relaying")

		revoke := "/keys/" + own.Do("GET", "/api/agents/"+id+"/tokens", nil).Str("tokens.0.id") + "/revoke"
		bo.Browser.Do("GET", path, nil).Want(404)
		for _, action := range []string{"", "/pause", "/resume", "/relay", "/stop-relaying", "/keys", revoke, "/delete"} {
			bo.Browser.Do("POST", path+action, form).Want(404)
			own.Do("POST", "/agents/00000000-0000-0000-0000-000000000001"+action, form).Want(403)
		}
		agentsPage(t, own.Do("GET", "/agents/00000000-0000-0000-0000-000000000001", nil).Want(200), "Built in", "!Pause")
		for _, step := range []struct {
			action string
			status int
		}{{"/pause", 401}, {"/resume", 200}, {revoke, 401}} {
			own.Do("POST", path+step.action, url.Values{}).Want(303)
			client.Do("GET", "/api/agents/me", nil).Want(step.status)
		}
		agentsPage(t, own.Do("GET", path, nil), "Needs a key")
		client = s.Client(agentsKey.FindString(own.Do("POST", path+"/keys", url.Values{}).Text))
		client.Do("GET", "/api/agents/me", nil).Want(200)
		own.Do("POST", path+"/delete", url.Values{}).Want(303)
		client.Do("GET", "/api/agents/me", nil).Want(401)
	}, apitest.NoEncoder)
}

func TestTheInboxCountsAndSettlesWhatWaits(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		ana, bo := s.User("Ana"), s.User("Bo")
		own, asker := ana.Browser, ana.NewAgent(apitest.AgentSpec{Autonomy: access.ApproveBeforeExecution})
		approval := func(text string) string {
			asker.Tool("create_premise", apitest.M{"text": text}).Refused("Only the owner")
			return "/inbox/approvals/" + own.Do("GET", "/api/approvals", nil).Str("approvals.0.id")
		}
		count := func(want string) {
			t.Helper()
			if got := regexp.MustCompile(`id="count-inbox"[^>]*>\s*(\d*)`).FindStringSubmatch(own.Do("GET", "/agents", nil).Text)[1]; got != want {
				t.Errorf("the count is %q, want %q", got, want)
			}
		}
		first := approval("I sail " + agentsHostile)
		chosen, written, dismissed := agentsAsk(s, ana, agentsHostile), agentsAsk(s, ana, "When?"), agentsAsk(s, ana, "Why?")
		club := bo.Browser.MustTool("create_network", apitest.M{"title": agentsHostile}).Str("networkId")
		bo.Browser.MustTool("create_network_membership", apitest.M{"networkId": club, "userId": ana.ID})
		count("5")
		agentsPage(t, own.Do("GET", "/inbox", nil).Want(200), "Another agent", "I sail", "In Lisbon", "Bo invites you")
		agentsPage(t, bo.Browser.Do("GET", "/inbox", nil), "Your inbox is empty")
		const asked = "/inbox/questions/"
		for _, path := range []string{first + "/approve", first + "/deny", asked + chosen + "/answer", asked + chosen + "/dismiss"} {
			bo.Browser.Do("POST", path, url.Values{"text": {"Mine"}}).Want(404)
			if asker.Do("POST", path, url.Values{"text": {"Mine"}}).Header.Get("Location") != "/login" {
				t.Error("an agent's key is taken at", path)
			}
		}

		own.Do("POST", first+"/approve", url.Values{}).Want(303)
		agentsPage(t, own.Do("POST", first+"/approve", url.Values{"_page": {"/inbox"}}).Want(http.StatusConflict), "has been used")
		own.Do("POST", approval("I row")+"/deny", url.Values{}).Want(303)
		own.MustTool("read_premises", nil).Is("count", 1)
		own.Do("POST", asked+chosen+"/choose", url.Values{"option": {"Anywhere"}}).Want(303)
		agentsPage(t, own.Do("POST", asked+written+"/answer", url.Values{"_page": {"/inbox"}, "text": {" "}}).Want(400), "Write an answer first.")
		own.Do("POST", asked+written+"/answer", url.Values{"text": {"In May"}}).Want(303)
		own.Do("POST", asked+dismissed+"/dismiss", url.Values{}).Want(303)
		if answers := own.Do("GET", "/api/questions?status=answered", nil); answers.Len("questions") != 2 ||
			!strings.Contains(answers.Text, `["Anywhere"]`) || !strings.Contains(answers.Text, "In May") {
			t.Error("the answers are", answers.Text)
		}
		count("1")

		approval("I swim")
		agentsAsk(s, ana, "Still there?")
		own.MustTool("create_network_membership", apitest.M{"networkId": club})
		s.Advance(8 * 24 * time.Hour)
		count("")
	}, apitest.NoEncoder)
}

func TestConnectingAnAgentAndAnsweringItInABrowser(t *testing.T) {
	s := start(t, apitest.NoEncoder)
	ana, bo := s.User("Ana Ruiz"), s.User("Bo Lindqvist")
	tab := webtest.Open(s, ana).Go("/agents").Press("Connect an agent").See("How far it goes alone").Check("agent-new")
	tab.Fill("Name", "Claude on my laptop").Tick("Asks first").Press("Create its key").See("claude mcp add").Check("agent-key")
	claude := s.Client(agentsKey.FindString(tab.Text()))
	tab.Press("Hermes").See("INDEX_API_KEY").Eval(`() => location.reload()`)
	tab.See("Not connected yet")
	if sent := tab.Eval(`() => {
		const form = document.querySelector("form[action$='/keys']"), button = form.querySelector("button"), sent = []
		form.addEventListener("submit", (event) => { sent.push(step); event.preventDefault() })
		let step = "the end of a double click"
		button.dispatchEvent(new MouseEvent("click", { detail: 2, bubbles: true, cancelable: true }))
		for (step of ["a press", "a second press"]) button.click()
		return sent.join()
	}`); sent != "a press" {
		t.Errorf("the form was sent by %q", sent)
	}
	tab.Press("Let it relay my decisions").See("now counts as yours").Check("agent")

	tab.Press("Inbox").See("Your inbox is empty")
	claude.Tool("create_intent", apitest.M{"description": "Looking for a ceramics studio to share in Lisbon"}).Refused("Only the owner")
	tab.See("a ceramics studio")
	asked := agentsAsk(s, ana, "Should your co-founder live in Lisbon, or can they be anywhere?")
	tab.See("Should your co-founder")
	club := bo.Browser.MustTool("create_network", apitest.M{"title": "Lisbon Makers", "prompt": "People who build things by hand."}).Str("networkId")
	bo.Browser.MustTool("create_network_membership", apitest.M{"networkId": club, "userId": ana.ID})
	tab.See("Bo Lindqvist invites you").Press("Details").See("create_intent").Check("inbox")
	ana.CLI.Do("POST", "/api/questions/"+asked+"/dismiss", nil).Want(200)
	tab.Miss("Should your co-founder")
	ana.Browser.MustTool("create_network_membership", apitest.M{"networkId": club})
	tab.Miss("invites you").Press("Approve").See("Approved, and done.")
	asked = agentsAsk(s, ana, "And your accountant?")
	tab.Fill("Your answer", "Porto").Enter().See("has your answer")
	ana.CLI.Do("GET", "/api/questions?status=answered", nil).Is("questions.0.id", asked).Is("questions.0.answer.selectedOptions", "[]")
	tab.Press("Connected agents").See("In use").Check("agents")
}
