package web_test

import (
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"parley/internal/core/access"
	"parley/internal/discovery/roster"
	"parley/internal/surface/api/apitest"
	"parley/internal/surface/web/webtest"
)

// introductionsScene is a network in which Ana needs what Bo offers, and their agents have agreed.
type introductionsScene struct {
	*apitest.Server
	ana, bo, cy *apitest.User
	page        string
}

func introductionsEnrol(s *apitest.Server, bio string) *introductionsScene {
	s.T.Helper()
	_, err := s.Enrolment.Enrol(s.T.Context(), access.System, "Alfama Neighbours", 3, []roster.Person{
		{Name: "Ana Ruiz", Email: "ana.ruiz@example.org", Location: "Lisbon", LookingFor: []roster.Answer{{Text: "I need a plumber"}}},
		{Name: "Bo Lindqvist", Email: "bo.lindqvist@example.org", Location: "Lisbon", Bio: []string{bio}, Offering: []roster.Answer{{Text: "I am a plumber"}}},
		{Name: "Cy Okafor", Email: "cy.okafor@example.org"},
	})
	if err != nil {
		s.T.Fatal(err)
	}
	s.Drain()
	c := &introductionsScene{Server: s, ana: s.User("Ana Ruiz"), cy: s.User("Cy Okafor")}
	s.Drain()
	c.page = "/o/" + c.ana.CLI.Do("GET", "/api/opportunities", nil).Str("opportunities.0.id")
	return c
}

func (c *introductionsScene) get(u *apitest.User, path string, wanted ...string) string {
	c.T.Helper()
	page := u.Browser.Do("GET", path, nil).Want(200).Text
	for _, text := range wanted {
		if absent, unwanted := strings.CutPrefix(text, "not "); strings.Contains(page, absent) == unwanted {
			c.T.Fatalf("%s, for %s: want %q in\n%s", path, u.Name, text, page)
		}
	}
	return page
}

func (c *introductionsScene) post(u *apitest.User, path string, fields ...string) *apitest.Reply {
	form := url.Values{}
	for i := 0; i < len(fields); i += 2 {
		form.Set(fields[i], fields[i+1])
	}
	return u.Browser.Do("POST", path, form)
}

// counts ends the test unless the navigation shows that number beside an icon.
func (c *introductionsScene) counts(u *apitest.User, icon, want string) {
	c.T.Helper()
	if got := regexp.MustCompile(`id="count-` + icon + `"[^>]*>(\d*)`).FindStringSubmatch(c.get(u, "/settings/blocked"))[1]; got != want {
		c.T.Fatalf("%s has %q beside %s, want %q", u.Name, got, icon, want)
	}
}

func (c *introductionsScene) conversation() string {
	return c.ana.CLI.Do("GET", "/api/conversations", nil).Str("conversations.0.id")
}

func (c *introductionsScene) say(client *apitest.Client, id, text string) {
	client.Do("POST", "/api/conversations/"+id+"/messages", apitest.M{"parts": []apitest.M{{"text": text}}}).Want(201)
}

func TestIntroductionsAndMessagesShowEachPersonTheirOwnSide(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		const hostile = `<script>alert(1)</script>`
		c := introductionsEnrol(s, hostile)
		c.get(c.ana, "/introductions", "Bo Lindqvist", c.page)
		c.get(c.ana, c.page, "has not been shown this", "I need a plumber", "Alfama Neighbours", "Your agent", "&lt;script&gt;alert", "not "+hostile)
		if page := c.get(c.ana, c.page, "You ask", "They offer", "not Ana Ruiz asks"); strings.Count(page, "I need a plumber") != 2 {
			t.Error("her intent should stand once in the reason, and once in her agent's words")
		}
		c.counts(c.ana, "meet", "1")
		c.post(c.ana, c.page+"/accept").Want(303)
		c.get(c.ana, c.page, "has not signed in yet")
		c.get(c.ana, "/introductions", "Nothing waits for you")
		c.get(c.ana, "/introductions?show=waiting", c.page)
		c.counts(c.ana, "meet", "")

		c.bo = s.User("Bo Lindqvist")
		c.get(c.ana, c.page, "Their move", "not has not signed in yet")
		c.get(c.bo, c.page, "Ana Ruiz would like to meet you", "They ask", "You offer", "not You ask")
		c.post(c.bo, c.page+"/accept").Want(303)
		id := c.conversation()
		chat := "/chat/" + id
		c.get(c.ana, c.page, chat)
		c.get(c.bo, "/introductions?show=connected", c.page)
		c.post(c.ana, c.page+"/pass").Want(409)
		for _, path := range []string{c.page, chat} {
			c.cy.Browser.Do("GET", path, nil).Want(404)
		}
		for _, path := range []string{c.page + "/accept", c.page + "/pass", chat + "/messages"} {
			c.post(c.cy, path, "text", "Hello").Want(404)
		}

		c.post(c.ana, chat+"/messages", "text", " \n").Want(400)
		long := strings.Repeat("é", 10_001)
		if refused := c.post(c.ana, chat+"/messages", "text", long, "_page", chat).Want(400).Text; !strings.Contains(refused, "at most 10,000") || !strings.Contains(refused, long) {
			t.Error("a message that is too long is not refused by its limit, or is lost")
		}
		c.post(c.ana, chat+"/messages", "text", "**Hello** "+hostile).Want(303)
		c.say(c.ana.Agent, id, "Ana is free on Friday.")
		c.counts(c.ana, "message", "")
		c.counts(c.bo, "message", "2")
		c.bo.CLI.Do("GET", "/api/conversations", nil).Is("conversations.0.unreadCount", 2)
		c.get(c.bo, "/messages", "Ana Ruiz’s agent: Ana is free on Friday.", "unread")

		// Reading tells the reader's other pages once, and the sender never.
		s.Drain() // the jobs that the second yes began tell both
		bosPages := s.DB().Listen(c.bo.ID)
		defer bosPages.Close()
		anasPages := s.DB().Listen(c.ana.ID)
		defer anasPages.Close()
		c.get(c.bo, chat, "<strong>Hello</strong>", "not "+hostile, "Ana Ruiz’s agent")
		first := bosPages.Woken()
		c.get(c.bo, chat)
		if second, sender := bosPages.Woken(), anasPages.Woken(); !first || second || sender {
			t.Errorf("reading twice told the reader %t and %t, and the sender %t", first, second, sender)
		}
		c.counts(c.bo, "message", "")

		for i := range 50 {
			c.say(c.ana.CLI, id, fmt.Sprint("Note ", i))
		}
		earlier := regexp.MustCompile(`/chat/[\w-]+\?before=[\w-]+`).FindString(c.get(c.ana, chat, "Note 0<", "Note 49<", "not Friday"))
		c.get(c.bo, earlier, "Friday", "Back to the newest", "not Note 0<", "not Earlier messages")
		c.counts(c.bo, "message", "50")
		c.bo.Browser.Do("GET", chat+"?before=nothing", nil).Want(404)

		if err := s.Accounts.Delete(t.Context(), access.Person(c.ana.ID), apitest.Password); err != nil {
			t.Fatal(err)
		}
		c.counts(c.bo, "message", "")
		c.get(c.bo, "/messages", "Former member")
		c.get(c.bo, chat, "Former member", "has deleted their account", "not Note 49", "not Ana Ruiz", "not <textarea")
	}, apitest.NoEncoder)
}

func TestIntroductionsWakeOnlyThoseWhoMaySeeThem(t *testing.T) {
	for name, each := range map[string]struct {
		act func(*introductionsScene)
		// bo is whether Bo is told. Ana, who sees it from the start, always is.
		bo bool
	}{
		"a pass before the provider is asked": {func(c *introductionsScene) { c.post(c.ana, c.page+"/pass").Want(303) }, false},
		"a yes and a pass": {func(c *introductionsScene) {
			c.post(c.ana, c.page+"/accept").Want(303)
			c.post(c.bo, c.page+"/pass").Want(303)
		}, true},
		"thirty idle days": {func(c *introductionsScene) {
			c.Advance(31 * 24 * time.Hour)
			if err := c.Opportunities.ExpireIdle(c.T.Context()); err != nil {
				c.T.Fatal(err)
			}
			c.Advance(-31 * 24 * time.Hour) // or Ana's session would be over too
		}, false},
		"a block by the provider": {func(c *introductionsScene) { c.post(c.bo, "/people/"+c.ana.ID+"/block").Want(303) }, true},
	} {
		t.Run(name, func(t *testing.T) {
			c := introductionsEnrol(start(t, apitest.NoEncoder), "")
			c.bo = c.User("Bo Lindqvist")
			c.bo.Browser.Do("GET", c.page, nil).Want(404)
			ana := c.DB().Listen(c.ana.ID)
			defer ana.Close()
			bo := c.DB().Listen(c.bo.ID)
			defer bo.Close()
			each.act(c)
			if ana, bo := ana.Woken(), bo.Woken(); !ana || bo != each.bo {
				t.Errorf("Ana was told: %t, and Bo: %t, want true and %t", ana, bo, each.bo)
			}
			c.get(c.ana, "/introductions?show=past", c.page)
			c.get(c.ana, c.page, "has ended", "not Accept", "not blocked")
		})
	}
}

func TestIntroductionsLeadToALiveConversationInTheBrowser(t *testing.T) {
	s := start(t, apitest.NoEncoder)
	c := introductionsEnrol(s, "Fifteen years of old pipes in old houses. I like a puzzle, and I clean up after myself.")
	c.bo = s.User("Bo Lindqvist")
	ana, bo := webtest.Open(s, c.ana), webtest.Open(s, c.bo)
	bo.Go("/introductions").See("Nothing waits for you")
	ana.Go("/introductions").Check("introductions").Press("Bo Lindqvist").See("has not been shown this").Check("introduction")
	ana.Press("Accept").See("Waiting for Bo Lindqvist")
	bo.Press("Ana Ruiz").See("would like to meet you").Press("Accept").See("both said yes")
	ana.See("both said yes").Check("introduction-connected").Press("Open your conversation").See("Say hello")

	bo.Go("/messages")
	ana.Fill("Message", "Hi Bo! The kitchen tap has dripped since **Monday**. Could you come by?").Enter().See("since Monday")
	bo.See("Could you come by?").See("1 unread").Check("messages")
	second := webtest.Open(s, c.bo).Go("/messages").See("1 unread")
	bo.Press("Ana Ruiz").Fill("Message", "Of course. Does Friday at ten suit you?").Enter()
	second.See("You: Of course").Miss("unread")
	id := c.conversation()
	c.say(c.bo.Agent, id, "Bo’s rates are at https://example.org/rates")
	ana.Fill("Message", "Half a thought").See("Friday at ten").See("Bo Lindqvist’s agent").Check("chat")

	s.Cut()
	c.say(c.bo.CLI, id, "Sent while the line was down")
	ana.See("Sent while the line was down")
	s.Restart()
	c.say(c.bo.CLI, id, "Sent after a restart")
	ana.See("Sent after a restart")
	if got := ana.Value("Message"); got != "Half a thought" {
		t.Errorf("after the redraws, the draft is %q", got)
	}

	bo.Go("/settings/blocked").See("You have blocked nobody")
	for i := range 50 {
		c.say(c.bo.CLI, id, fmt.Sprint("Part ", i, "."))
	}
	const (
		atEnd = `() => { const e = document.querySelector(".chat-scroll"); return e.scrollTop > 0 && e.scrollHeight - e.scrollTop - e.clientHeight < 2 }`
		first = `() => { const e = document.querySelector(".said"); return e.innerText + " at " + e.getBoundingClientRect().top }`
	)
	ana.See("Part 49.").Until("the newest message", atEnd)
	ana.Eval(`() => new Promise((done) => { const e = document.querySelector(".chat-scroll"); e.addEventListener("scroll", () => e.scrollTop || done()); e.scrollTop = 0 })`)
	reading := ana.Eval(first)
	c.say(c.bo.CLI, id, "One more thing")
	if now := ana.See("One more thing").See("New messages").Eval(first); now != reading {
		t.Errorf("a new message moved the reader from %q to %q", reading, now)
	}
	ana.Press("New messages").Until("the newest message", atEnd).Press("Earlier messages").See("since Monday").Press("Back to the newest").See("One more thing")

	admin := s.Admin("Dee Marsh")
	ana.Press("Block or report").See("is not told").Check("safety")
	ana.Fill("What happened?", "He sent fifty messages in a minute.").Press("Send report").See("Your report is sent")
	ana.Press("Block Bo").See("You have blocked Bo")
	bo.Go("/chat/"+id).Fill("Message", "Are you there?").Enter().See("Messages cannot be sent")
	if got := bo.Value("Message"); got != "Are you there?" {
		t.Errorf("after a refusal, the draft is %q", got)
	}
	ana.Go("/settings/blocked").Check("blocked").Press("Unblock Bo").See("You have blocked nobody")
	webtest.Open(s, admin).Go("/messages").Press("Reports").See("fifty messages").Check("admin-reports").Press("Resolve").See("Nothing to look into")
}
