package radar_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"parley/internal/core/access"
	"parley/internal/discovery/roster"
	"parley/internal/people/contact"
	"parley/internal/surface/api/apitest"
)

const day = 24 * time.Hour

var plumber = person("Cy", "", "", "I am a plumber")

func (w *town) claim(name string) *apitest.User {
	if name == w.ana.Name {
		return w.ana
	}
	return w.User(name)
}

// knows puts people in u's address book.
func (w *town) knows(u *apitest.User, names ...string) {
	w.T.Helper()
	var entries []contact.Entry
	for _, name := range names {
		entries = append(entries, contact.Entry{Emails: []string{w.claim(name).Email}})
	}
	if _, err := w.Contacts.Import(w.T.Context(), access.Person(u.ID), entries); err != nil {
		w.T.Fatal(err)
	}
}

func (w *town) pass(d time.Duration) {
	w.Advance(d)
	w.Sweep()
}

func TestTheRadarFillsItsSlotsWithOneCardForEachPerson(t *testing.T) {
	people := append(teachers(), plumber, person("Di", "", "", "I give piano lessons"), person("Ed", "", "", "I give piano lessons"))
	inTown(t, func(t *testing.T, w *town) {
		radarOf(w.ana, "").Is("cards", []any{}).Is("health", 0)
		w.want(w.ana, "I need a plumber")
		w.pass(31 * day)
		w.want(w.ana, lessons)
		all := radarOf(w.ana, "").Is("more", 2).Is("cards.6.name", "Cy")
		same(t, "kinds", column(all, "cards", "kind"), "[connection connection connection connection connection connection expired]")
		// Composition is (3/6 + 0 + 1/2) / 3, the search is fresh, and 6 of 7 are unexpired.
		if health := all.Get("health").(float64); health < 0.68 || health > 0.70 {
			t.Errorf("health is %v, want 0.69", health)
		}
		w.ana.CLI.Do("POST", "/api/never-pairs", M{"person": "Cy"}).Want(http.StatusOK)
		radarOf(w.ana, "").Is("cards.6.kind", "connection")
		radarOf(w.User("Lara"), "").Is("cards", []any{}) // she is asked only after Ana's yes
	}, people...)
}

func TestAPoorRadarIsSearchedAgainUntilItsPersonStaysAway(t *testing.T) {
	inTown(t, func(t *testing.T, w *town) {
		w.want(w.ana, "I need a farrier")
		searched := w.events("intent.searched")
		w.pass(5 * time.Hour)
		same(t, "searches within six hours", w.events("intent.searched"), searched)
		w.pass(7 * time.Hour)
		w.Sweep()
		same(t, "searches after them", w.events("intent.searched"), searched+1)

		w.pass(15 * day)
		events := w.count("events")
		w.pass(day)
		same(t, "events on an idle server", w.count("events"), events)
		same(t, "radars that are due", w.count("radars WHERE due_at > 0"), 0)

		radarOf(w.ana, "")
		w.pass(10 * time.Minute)
		same(t, "searches once she is back", w.events("intent.searched"), searched+2)
	}, plumber)
}

func TestAnIntroducerIsShownOnlyWhatContactsShareOpenly(t *testing.T) {
	inTown(t, func(t *testing.T, w *town) {
		w.places = 1 // so that one plumber and one lawyer are left over
		w.enrol()
		left := map[string]string{"Cy": "Ana and Ed", "Ed": "Ana and Cy"}[order(w.ana, w.want(w.ana, "I need a plumber"))[0]]
		w.ana.Agent.MustTool("create_intent", M{"description": "I need a divorce lawyer", "networkId": w.network, "incognito": true, "autoApprove": true})
		w.Drain()
		w.bo.Browser.Tool("discover_opportunities", M{"introTargetUserId": w.ana.ID}).Refused("not among your contacts")
		w.knows(w.bo, "Ana", "Cy", "Di", "Ed", "Flo")
		w.pass(10 * time.Minute)
		suggested := radarOf(w.bo, "").Is("cards.0.kind", "introduction")
		same(t, "suggestions", column(suggested, "cards", "name"), []string{left})
		w.bo.Browser.MustTool("discover_opportunities", M{"introTargetUserId": w.ana.ID}).Is("count", 1).Is("opportunities.0.name", left)
		elsewhere(w.bo).MustTool("read_radar", nil).Is("cards", []any{})

		w.bo.Browser.MustTool("decide_suggestion", M{"suggestionId": suggested.Str("cards.0.opportunityId"), "approved": false})
		w.pass(7 * time.Hour)
		radarOf(w.bo, "").Is("cards", []any{})
	}, plumber, person("Di", "", "", "I am a divorce lawyer"), person("Ed", "", "", "I am a plumber"), person("Flo", "", "", "I am a divorce lawyer"))
}

func TestASearchFindsPeopleAndPublishesNothing(t *testing.T) {
	inTown(t, func(t *testing.T, w *town) {
		w.Radar.Patience = time.Minute
		agent := w.ana.Agent
		agent.Tool("discover_opportunities", nil).Refused("no active request")
		found := agent.MustTool("create_opportunities", M{"searchQuery": "a plumber"}).Is("status", "succeeded").Is("count", 1).Is("opportunities.0.name", "Cy")
		if read := w.bo.Browser.MustTool("read_intents", M{"networkId": w.network}); strings.Contains(read.Text, "Looking for") {
			t.Errorf("Bo reads the search: %s", read.Text)
		}
		agent.MustTool("discover_opportunities", M{"searchQuery": "plumbers"}).Is("intents.0.outcome", "reused").Is("count", 1)
		agent.MustTool("discover_opportunities", M{"targetUserId": w.bo.ID}).Is("count", 0)
		agent.MustTool("discover_opportunities", M{"targetUserId": w.User("Cy").ID}).Is("count", 1)

		run := M{"discoveryRunId": found.Str("discoveryRunId")}
		agent.MustTool("get_discovery_run", run).Is("status", "succeeded").Is("result.count", 1)
		agent.MustTool("discover_opportunities", M{"continueFrom": run["discoveryRunId"]}).Is("count", 1)
		agent.MustTool("cancel_discovery_run", run).Is("cancelled", false)
		for _, other := range []*apitest.Client{w.bo.Browser, elsewhere(w.ana)} {
			other.Tool("get_discovery_run", run).Refused("no such search")
			other.Tool("cancel_discovery_run", run).Refused("no such search")
		}
		agent.Tool("discover_opportunities", M{"networkId": "unknown"}).Refused("no such network")
		agent.Tool("discover_opportunities", M{"targetUserId": w.User("Stranger").ID}).Refused("no such person")
		w.ana.NewAgent(apitest.AgentSpec{Actions: access.Opportunities}).Tool("discover_opportunities", M{"searchQuery": "a roofer"}).Refused("manage:intents")

		if said := agent.MustTool("discover_opportunities", M{"searchQuery": "I no longer need a plumber"}).Str("summary"); !strings.Contains(said, "Closed") {
			t.Errorf("a search closed an intent, and said %q", said)
		}
		w.ana.Browser.Do("GET", "/api/auth/export", nil).Is("radar.searches.0.discoveryRunId", run["discoveryRunId"])
		w.ana.Browser.Do("DELETE", "/api/auth/account", M{"password": apitest.Password}).Want(http.StatusOK)
		same(t, "runs after her erasure", w.count("discovery_runs"), 0)
	}, plumber)
}

func TestANamedMemberIsJudgedEvenIfASearchLeavesThemOut(t *testing.T) {
	var plumbers []roster.Person
	for letter := 'a'; letter < 'q'; letter++ { // more than a search keeps
		plumbers = append(plumbers, person("P"+string(letter), "", "", "I am a plumber"))
	}
	inTown(t, func(t *testing.T, w *town) {
		w.Radar.Patience = time.Minute
		w.ana.Agent.MustTool("discover_opportunities", M{"searchQuery": "a plumber"})
		var left string
		err := w.DB().Read().QueryRowContext(t.Context(),
			"SELECT id FROM users WHERE name LIKE 'P%' AND id NOT IN (SELECT provider_id FROM opportunities)").Scan(&left)
		if err != nil {
			t.Fatal(err)
		}
		w.ana.Agent.MustTool("discover_opportunities", M{"searchQuery": "a plumber", "targetUserId": left})
		same(t, "finds with them", w.count("opportunities WHERE provider_id = '"+left+"'"), 1)
	}, plumbers...)
}

func TestCancellingASearchArchivesWhatItPosted(t *testing.T) {
	inTown(t, func(t *testing.T, w *town) {
		w.Radar.Patience = 0
		cy := w.User("Cy") // whose own agent keeps the negotiation waiting
		cy.Agent.Do("POST", "/api/agents/"+cy.AgentID+"/negotiations/pickup", nil)
		queued := w.ana.CLI.Do("POST", "/api/discovery-runs", M{"searchQuery": "a plumber", "share": true}).Want(http.StatusOK).Is("status", "queued")
		w.Drain()
		path := "/api/discovery-runs/" + queued.Str("discoveryRunId")
		w.ana.CLI.Do("GET", path, nil).Is("status", "running")
		for range 2 {
			w.ana.CLI.Do("POST", path+"/cancel", nil).Want(http.StatusOK).Is("cancelled", true)
		}
		w.ana.CLI.Do("GET", path, nil).Is("status", "cancelled")
		w.ana.Browser.MustTool("read_intents", nil).Is("intents", []any{})
	}, plumber)
}

func TestAnAgentIntroducesTwoOnlyWithItsOwnersApproval(t *testing.T) {
	inTown(t, func(t *testing.T, w *town) {
		cy := w.User("Cy")
		w.ana.Agent.Tool("discover_opportunities", M{"partyUserIds": []string{w.bo.ID}}).Refused("exactly two")
		w.ana.Agent.Tool("create_opportunities", M{"entities": []M{{"userId": w.bo.ID, "profile": M{"bio": "Invented"}}, {"userId": cy.ID}}, "hint": "Both sail"}).Refused("approval")
		made := func() *apitest.Reply { return w.ana.Browser.MustTool("list_introductions_made", nil) }
		made().Is("total", 0)
		approvals, err := w.Gate.Approvals(t.Context(), access.Person(w.ana.ID), false)
		if err != nil || len(approvals) != 1 || !strings.Contains(approvals[0].Sentence, "Bo") || !strings.Contains(approvals[0].Sentence, "Cy") {
			t.Fatalf("approvals: %+v, %v", approvals, err)
		}
		w.ana.Browser.MustTool("approve", M{"approvalId": approvals[0].ID})
		made().Is("total", 1).Is("introductions.0.note", "Both sail")
	}, plumber)
}

func TestAConfirmedDeliveryLeavesTheDigest(t *testing.T) {
	inTown(t, func(t *testing.T, w *town) {
		told := M{"opportunityId": radarOf(w.ana, w.want(w.ana, "I need a plumber")).Str("cards.0.opportunityId"), "trigger": "digest"}
		digest := M{"includeDigestMarkers": true}
		w.ana.Agent.MustTool("list_opportunities", digest).Is("count", 1)
		w.User("Cy").Agent.Tool("confirm_opportunity_delivery", told).Refused("no such")
		w.ana.Agent.MustTool("confirm_opportunity_delivery", told).Is("status", "confirmed")
		w.ana.Agent.MustTool("confirm_opportunity_delivery", told).Is("status", "already_delivered")
		w.ana.Agent.MustTool("list_opportunities", digest).Is("count", 0)
		w.ana.Agent.MustTool("list_opportunities", nil).Is("count", 1)
	}, plumber)
}
