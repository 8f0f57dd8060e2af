package web_test

import (
	"fmt"
	"html"
	"net/url"
	"strings"
	"testing"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/store"
	"parley/internal/discovery/intent"
	"parley/internal/surface/api/apitest"
	"parley/internal/surface/web/webtest"
)

func intentsNetwork(title string, users ...*apitest.User) string {
	id := users[0].Browser.MustTool("create_network", apitest.M{"title": title, "prompt": "People who make things in Leeds", "joinPolicy": "anyone"}).Str("networkId")
	for _, u := range users[1:] {
		u.Browser.MustTool("create_network_membership", apitest.M{"networkId": id})
	}
	return id
}

func intentsSay(u *apitest.User, text string) string {
	return u.Browser.MustTool("create_intent", apitest.M{"description": text}).Str("intents.0.id")
}

// intentsNewcomer returns someone who has not been through the welcome.
func intentsNewcomer(s *apitest.Server, name string) *apitest.User {
	u := s.User(name)
	s.Write(func(tx *store.Tx) error {
		_, err := tx.ExecContext(s.T.Context(), "UPDATE users SET onboarded_at = 0 WHERE id = $1", u.ID)
		return err
	})
	return u
}

func intentsShows(t *testing.T, page *apitest.Reply, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(page.Text, html.EscapeString(text)) {
			t.Errorf("%q is not in %s", text, page.Text)
		}
	}
}

func TestANewcomerReachesAnIntroduction(t *testing.T) {
	s := start(t, apitest.NoEncoder)
	bo, ana := s.User("Bo Lindqvist"), intentsNewcomer(s, "Ana Ruiz")
	intentsNetwork("Leeds Makers", bo)
	intentsSay(bo, "I offer piano lessons for adults in Leeds")

	tab := webtest.Open(s, ana).Go("/").See("Welcome, Ana").Check("welcome")
	tab.Fill("Where you are", "Leeds").Fill("A few lines", "Product designer").Press("Continue").See("Find your people").Check("welcome-network")
	tab.Press("Join Leeds Makers").See("What are you looking for?")
	tab.Fill("What do you seek", "I need some help").Enter().See("What exactly do you seek or offer?").Check("welcome-intent")
	if got := tab.Value("What do you seek"); got != "I need some help" {
		t.Errorf("the box holds %q", got)
	}
	tab.Fill("What do you seek", "I need piano lessons in Leeds on Saturdays, budget £30 an hour. Maybe I need a beekeeper.").Enter().See("Is this right?").Check("review")
	tab.Press("Confirm").See("Just now").See("Bo Lindqvist").See("Nobody fits yet").Check("home")
	tab.Press("I need piano lessons").See("How many people I have room for").See("Bo Lindqvist").Check("intent")
	tab.Choose("Room for", "1 person").Press("Set room").See("no room left")
	tab.Press("Pause").See("Paused.").Press("Resume").See("Resumed.")
	tab.Press("Intents").See("What you seek and offer.").Check("intents")

	tab.Go("/").See("Waiting for you").See("Nobody fits yet")
	cy := s.User("Cy Okafor")
	cy.Browser.MustTool("create_network_membership", apitest.M{"networkId": bo.Browser.MustTool("read_intents", apitest.M{}).Str("intents.0.networkIds.0")})
	intentsSay(cy, "I am a beekeeper")
	tab.See("Cy Okafor").Miss("Nobody fits yet")
	tab.Go("/welcome/intent").See("Your agent has a head start").Check("welcome-answers")
}

func TestAnIntentIsReviewedAndManaged(t *testing.T) {
	t.Parallel()
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		ana, bo := s.User("ana"), s.User("bo")
		get := func(path string) *apitest.Reply { return ana.Browser.Do("GET", path, nil).Want(200) }
		post := func(path string, form url.Values) string {
			return ana.Browser.Do("POST", path, form).Want(303).Header.Get("Location")
		}
		named := func(path, key string) []string {
			address, _ := url.Parse(path)
			return address.Query()[key]
		}
		intentsShows(t, get("/"), "nobody can find you")
		here, there, foreign := intentsNetwork("Here", ana), intentsNetwork("There", ana), intentsNetwork("Foreign", bo)

		for text, reason := range map[string]string{
			"I need some help": "What exactly", "": "Write what", "I no longer need a plumber": "archive it", strings.Repeat("long ", 900): "too long",
		} {
			intentsShows(t, ana.Browser.Do("POST", "/intents", url.Values{"text": {text}, "_page": {"/"}}).Want(400), text, reason)
		}
		ana.Agent.MustTool("read_pending_questions", apitest.M{}).Is("questions", "[]")

		const hostile = `Piano lessons <script>alert("x")</script>`
		first := post("/intents", url.Values{"text": {"Piano"}})
		review := post("/intents", url.Values{"text": {hostile}, "p": named(first, "p")})
		intentsShows(t, get(first), "This draft is gone")
		intentsShows(t, get(review), hostile)
		intentsShows(t, get("/"), "1 draft to confirm")
		intentsShows(t, bo.Browser.Do("GET", review, nil), "This draft is gone")

		p := named(review, "p")[0]
		choice := url.Values{"p": {p}, "side-" + p: {"offers"}, "incognito-" + p: {"on"}, "in-" + p: {here, foreign}}
		bo.Browser.Do("POST", "/intents/confirm", choice).Want(404)
		ana.Browser.Do("POST", "/intents/confirm", choice).Want(403)
		choice.Set("in-"+p, here)
		home := post("/intents/confirm", choice)
		if again := post("/intents/confirm", choice); again != home {
			t.Errorf("a second confirmation led to %s, not %s", again, home)
		}
		path := "/intents/" + named(home, "new")[0]
		stored := func() *apitest.Reply { return get("/api" + path) }
		stored().Is("intent.side", "offers").Is("intent.incognito", true).Is("intent.networkIds", []string{here})
		for _, page := range []string{home, "/intents", path} {
			intentsShows(t, get(page), hostile, "On offer.")
		}

		bo.Browser.Do("GET", path, nil).Want(404)
		for _, action := range []string{"edit", "room", "incognito", "pause", "resume", "fulfil", "archive", "share/" + foreign, "unshare/" + here} {
			bo.Browser.Do("POST", path+"/"+action, url.Values{"text": {"I need a roofer"}, "room": {"2"}}).Want(404)
		}
		ana.Browser.Do("POST", path+"/room", url.Values{"room": {"21"}}).Want(400)
		post(path+"/room", url.Values{"room": {"5"}})
		post(path+"/incognito", url.Values{})
		post(path+"/share/"+there, url.Values{})
		post(path+"/unshare/"+here, url.Values{})
		post(path+"/edit", url.Values{"text": {"Piano duets"}, "side": {"peer"}})
		post(path+"/edit", url.Values{"text": {"Piano duets in Leeds"}, "side": {"peer"}})
		stored().Is("intent.side", "peer").Is("intent.incognito", false).Is("intent.networkIds", []string{there})
		s.Drain()
		intentsShows(t, get(path), "Piano duets in Leeds", "Nobody fits yet")
		ana.Agent.MustTool("read_intents", apitest.M{}).Is("intents.0.room", 5)

		post(path+"/pause", url.Values{})
		intentsShows(t, get("/intents"), "No active intents")
		intentsShows(t, get("/intents?show=paused"), "Piano duets")
		post(path+"/fulfil", url.Values{})
		intentsShows(t, get("/intents?show=ended"), "Piano duets", "Fulfilled")
		ana.Browser.Do("POST", path+"/resume", url.Values{}).Want(409)

		for i := range 21 {
			intentsSay(ana, fmt.Sprintf("I need a lift to gate %d", i))
		}
		intentsShows(t, get("/intents?page=2"), "gate 0", "Page 2 of 2")
	}, apitest.NoEncoder)
}

func TestTheWelcomeShowsWhatIsKnownAndCanBeSkipped(t *testing.T) {
	t.Parallel()
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		ana, bo := intentsNewcomer(s, "ana"), s.User("Bo Lindqvist")
		leads := func(method, path string, form url.Values, to string) {
			t.Helper()
			if got := ana.Browser.Do(method, path, form).Want(303).Header.Get("Location"); got != to {
				t.Errorf("%s led to %s, not %s", path, got, to)
			}
		}
		code := bo.Browser.MustTool("create_network", apitest.M{"title": "Closed"}).Str("linkCode")
		leads("GET", "/", nil, "/welcome")
		leads("POST", "/welcome", url.Values{"name": {"🏺 Ana"}, "intro": {"<b>Potter</b>"}}, "/welcome/network")
		intentsShows(t, ana.Browser.Do("GET", "/welcome/network", nil), "No network is open", "Start a network", "organisers see your email")
		ana.Browser.Do("POST", "/welcome/join", url.Values{"link": {"wrong"}}).Want(404)
		leads("POST", "/welcome/join", url.Values{"link": {s.URL + "/l/" + code}}, "/welcome/intent")

		// Bo's own agent takes its turns, and is slow to.
		bo.Agent.Do("POST", "/api/agents/"+bo.AgentID+"/negotiations/pickup", nil).Want(204)
		intentsSay(ana, "I need piano lessons")
		intentsSay(bo, "I offer piano lessons")
		s.Drain()
		intentsShows(t, ana.Browser.Do("GET", "/intents", nil), "Your agent is talking with 1 other agent")
		s.Advance(10 * time.Minute)
		s.Sweep()
		intentsShows(t, ana.Browser.Do("GET", "/welcome", nil), "Welcome, Ana", "<b>Potter</b>", "1 introduction is waiting")
		intentsShows(t, ana.Browser.Do("GET", "/welcome/intent", nil), "I need piano lessons", "Bo Lindqvist")
		leads("POST", "/welcome/done", url.Values{}, "/")
		ana.Browser.Do("GET", "/", nil).Want(200)
	}, apitest.NoEncoder)
}

func TestQuestionsAboutIntentsTakeOneTap(t *testing.T) {
	s := start(t, apitest.NoEncoder)
	ana, bo := s.User("Ana Ruiz"), s.User("Bo Lindqvist")
	intentsNetwork("Leeds Makers", bo, ana)
	intentsSay(bo, "I am a plumber")
	intentsSay(bo, "I am an auditor")

	tab := webtest.Open(s, ana).Go("/")
	tab.Fill("What do you seek", "I need some help").Enter().See("Someone in your networks offers this").Check("unclear")
	ana.Agent.MustTool("read_pending_questions", apitest.M{}).Is("questions", "[]")
	tab.Press("I need a plumber").See("Is this right?").See("without a language model").Press("Confirm").See("Just now")

	made, err := s.Intents.ProposeFrom(t.Context(), access.Person(ana.ID), []string{"Looking for a mentor"}, intent.Source{Type: intent.FromFile, Title: "<b>plans</b>.pdf"})
	if err != nil {
		t.Fatal(err)
	}
	id := ana.CLI.Do("POST", "/api/intents/confirm", apitest.M{"proposalId": made.Proposals[0].ID}).Str("intentId")
	tab.Go("/inbox").See("In what field?").Check("inbox-refine").Press("See the intent").See("From the file “<b>plans</b>.pdf”").Check("intent-refine")
	tab.Press("such as a startup mentor").See("Looking for a mentor, such as a startup mentor").Miss("In what field?")
	ana.Browser.Do("GET", "/api/intents/"+id, nil).Is("intent.sourceType", "file").Is("intent.pendingQuestionCount", 0)
}
