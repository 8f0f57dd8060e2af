package web_test

import (
	"fmt"
	"html"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"parley/internal/core/access"
	"parley/internal/core/store"
	"parley/internal/discovery/enrolment"
	"parley/internal/discovery/intent"
	"parley/internal/discovery/roster"
	"parley/internal/surface/api/apitest"
	"parley/internal/surface/web/webtest"
)

// networksPage is a reply whose text can be checked as a reader sees it.
type networksPage struct {
	*apitest.Reply
	t *testing.T
}

func networksGet(s *apitest.Server, c *apitest.Client, path string, status int) networksPage {
	s.T.Helper()
	return networksPage{c.Do("GET", path, nil).Want(status), s.T}
}

// networksPost sends a form whose fields are given as name, value, name, value.
func networksPost(s *apitest.Server, c *apitest.Client, path string, status int, fields ...string) networksPage {
	s.T.Helper()
	form := url.Values{}
	for i := 0; i < len(fields); i += 2 {
		form.Set(fields[i], fields[i+1])
	}
	return networksPage{c.Do("POST", path, form).Want(status), s.T}
}

func (p networksPage) has(texts ...string) networksPage {
	p.t.Helper()
	for _, text := range texts {
		if !strings.Contains(p.Text, html.EscapeString(text)) {
			p.t.Fatalf("no %q in %s", text, p.Text)
		}
	}
	return p
}

func (p networksPage) lacks(texts ...string) networksPage {
	p.t.Helper()
	for _, text := range texts {
		if strings.Contains(p.Text, text) {
			p.t.Fatalf("%q is in %s", text, p.Text)
		}
	}
	return p
}

func (p networksPage) leadsTo(path string) networksPage {
	p.t.Helper()
	if got := p.Header.Get("Location"); got != path {
		p.t.Fatalf("led to %q, want %q", got, path)
	}
	return p
}

// networksFound returns a new network's id, its page and its invitation link.
func networksFound(owner *apitest.User, title, purpose, policy string) (id, path, link string) {
	made := owner.Agent.MustTool("create_network", apitest.M{"title": title, "prompt": purpose, "joinPolicy": policy})
	return made.Str("networkId"), "/networks/" + made.Str("networkId"), "/l/" + made.Str("linkCode")
}

// networksJoinBy returns the action of the form on an invitation link's page.
func networksJoinBy(link string) string { return "/join" + link[strings.LastIndex(link, "/"):] }

func networksUpload(s *apitest.Server, owner *apitest.User, id string, people ...roster.Person) enrolment.Outcome {
	s.T.Helper()
	outcome, err := s.Enrolment.Upload(s.T.Context(), access.Person(owner.ID), id, people, enrolment.KeepAbsent)
	if err != nil {
		s.T.Fatal(err)
	}
	return outcome
}

func networksWish(u *apitest.User, text string, incognito bool) {
	u.Agent.MustTool("create_intent", apitest.M{"description": text, "incognito": incognito, "autoApprove": true})
}

func TestNetworkPagesShowEachPersonOnlyTheirPart(t *testing.T) {
	t.Parallel()
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		const hostile = `<script>alert("x")</script>`
		ana, bo, cy := s.User("Ana"), s.User("Bo"), s.User("Cy")
		networksPost(s, ana.Browser, "/networks", 400, "_page", "/networks/new", "title", " ", "prompt", "Kept").has("Give the network a name.", "Kept")
		networksPost(s, ana.Browser, "/networks", 400, "title", "Club", "policy", "secret")
		id, path, link := networksFound(ana, hostile, "", "invite_only")
		for _, page := range []string{"", "/members", "/settings"} {
			networksGet(s, cy.Browser, path+page, 404).lacks("alert(")
			networksGet(s, ana.Browser, path+page, 200).has(hostile).lacks(hostile)
			networksGet(s, ana.Browser, "/networks/"+ana.ID+page, 404)
		}

		networksWish(bo, "I need a plumber", false)
		networksWish(bo, "I need a divorce lawyer", true)
		networksWish(cy, "I need a piano teacher", false)
		networksPost(s, bo.Browser, networksJoinBy(link), 303, "share", "all").leadsTo(path)
		networksUpload(s, ana, id, roster.Person{Name: "Di", LookingFor: []roster.Answer{{Text: "Looking for a designer"}}})
		s.Write(func(tx *store.Tx) error {
			return s.Intents.Replace(t.Context(), tx, access.System, ana.ID, id, []intent.Statement{{Text: "No recruiters", Side: intent.Limit}})
		})
		s.Drain()
		for _, member := range []*apitest.User{ana, bo} {
			networksGet(s, member.Browser, path, 200).has("3 members", "I need a plumber", "Looking for a designer").lacks("divorce", "recruiters")
		}
		networksGet(s, bo.Browser, path+"/members", 200).has("Ana").lacks(ana.Email, link, "Manage", "Not signed in")
		networksGet(s, bo.Browser, path+"/members?q=example.org", 200).has("Nobody matches")
		networksGet(s, ana.Browser, path+"/members?q=BO@example", 200).has(bo.Email, link).lacks(ana.Email)
		for _, page := range []string{"/settings", "/members?show=invited", "/members?show=suspended"} {
			networksGet(s, bo.Browser, path+page, 403)
		}
		them := "/members/" + ana.ID
		for _, action := range []string{"/invite", "/link", "/settings", "/delete", them + "/role", them + "/remove", them + "/suspend", them + "/reinstate", them + "/sign-in-link"} {
			form := []string{"email", "eve@example.org", "title", "Mine", "cap", "3", "role", "member"}
			networksPost(s, bo.Browser, path+action, 403, form...)
			networksPost(s, cy.Browser, path+action, 404, form...)
		}

		networksPost(s, ana.Browser, path+"/invite", 303, "email", cy.Email)
		networksGet(s, cy.Browser, "/networks", 200).has("From Ana")
		networksGet(s, cy.Browser, path, 200).has("You are invited").lacks("plumber")
		networksGet(s, cy.Browser, path+"/members", 403)
		networksPost(s, cy.Browser, path+"/join", 303, "share", "new")
		networksPost(s, cy.Browser, path+"/sharing", 303, "auto", "on", "prompt", "")
		s.Drain()
		networksGet(s, ana.Browser, path, 200).has("4 members").lacks("piano")
		networksPost(s, cy.Browser, path+"/sharing", 303, "auto", "on", "existing", "on")
		s.Drain()
		networksGet(s, ana.Browser, path, 200).has("piano")
		networksPost(s, cy.Browser, path+"/leave", 303)
		networksGet(s, ana.Browser, path, 200).has("3 members").lacks("piano")

		networksPost(s, ana.Browser, path+"/leave", 400, "_page", path).has("last owner")
		networksPost(s, ana.Browser, path+"/settings", 400, "_page", path+"/settings", "title", "Renamed", "cap", "0").has("from 1 to 1000", "Renamed")
		networksPost(s, ana.Browser, path+"/settings", 303, "title", "Renamed", "cap", "5", "policy", "anyone")
		networksGet(s, cy.Browser, "/networks?q=NAMED", 200).has("Renamed")
		networksGet(s, cy.Browser, "/networks?q=%25", 200).has("No open network matches")
		networksPost(s, ana.Browser, path+"/delete", 303)
		networksGet(s, bo.Browser, path, 404)
	}, apitest.NoEncoder)
}

func TestNetworkListsPageWithoutLossOrRepeat(t *testing.T) {
	t.Parallel()
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		ana, bo := s.User("Ana"), s.User("Bo")
		id, path, _ := networksFound(ana, "Club", "", "invite_only")
		people := []roster.Person{{Name: "Élodie Ørsted"}}
		for i := range 26 {
			people = append(people, roster.Person{Name: fmt.Sprint("Guest-", i), Offering: []roster.Answer{{Text: fmt.Sprint("I repair model-", i, " pianos")}}})
		}
		networksUpload(s, ana, id, people...)
		for i := range 13 {
			networksFound(ana, fmt.Sprint("Circle-", i), "", "anyone")
		}
		for _, list := range []struct {
			as         *apitest.User
			path, item string
			want       int
		}{{ana, path + "/members", `<strong>Guest-\d+`, 26}, {ana, path, `model-\d+`, 26}, {bo, "/networks", `Circle-\d+`, 13}} {
			seen, listed, pages := map[string]bool{}, 0, 0
			for more := true; more; {
				pages++
				page := networksGet(s, list.as.Browser, fmt.Sprint(list.path, "?page=", pages), 200)
				for _, item := range regexp.MustCompile(list.item).FindAllString(page.Text, -1) {
					seen[item], listed = true, listed+1
				}
				more = strings.Contains(page.Text, `rel="next"`)
			}
			if len(seen) != list.want || listed != list.want || pages < 2 {
				t.Errorf("%s: %d items, %d distinct, on %d pages; want %d", list.path, listed, len(seen), pages, list.want)
			}
		}
		for _, text := range []string{"élodie", "ÉLODIE ør", "ørsted"} {
			networksGet(s, ana.Browser, path+"/members?q="+url.QueryEscape(text), 200).has("Élodie Ørsted", "28 members").lacks("Guest-")
		}
		networksGet(s, ana.Browser, path+"/members?q=Guest_", 200).has("Nobody matches")
	}, apitest.NoEncoder)
}

func TestSuspensionShutsEveryWayInUntilReinstated(t *testing.T) {
	t.Parallel()
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		ana, bo, cy, stranger := s.User("Ana"), s.User("Bo"), s.User("Cy"), s.User("Eve")
		id, path, link := networksFound(ana, "Town", "", "anyone")
		act := func(action, userID string, status int) networksPage {
			t.Helper()
			return networksPost(s, ana.Browser, path+"/members/"+userID+"/"+action, status)
		}
		introduced := func(want int) {
			t.Helper()
			s.Drain()
			if got := cy.CLI.Do("GET", "/api/opportunities?status=pending", nil).Want(200).Len("opportunities"); got != want {
				t.Fatalf("%d introductions are pending, want %d", got, want)
			}
		}
		networksWish(bo, "I am a plumber", false)
		networksWish(cy, "I need a plumber", false)
		networksPost(s, bo.Browser, path+"/join", 303, "share", "all")
		networksPost(s, cy.Browser, path+"/join", 303, "share", "all")
		introduced(1)

		act("suspend", ana.ID, 400).has("last owner")
		act("suspend", stranger.ID, 404)
		act("suspend", bo.ID, 303)
		act("suspend", bo.ID, 303)
		networksWish(bo, "I am a plumber, and I fix boilers", false)
		introduced(0)
		networksGet(s, cy.Browser, path, 200).has("2 members").lacks("I am a plumber")
		networksGet(s, bo.Browser, "/networks", 200).has("You are suspended from", "Town").lacks(path)
		for _, page := range []string{path, path + "/members", link} {
			networksGet(s, bo.Browser, page, 403).has("You are suspended").lacks("plumber")
		}
		networksPost(s, bo.Browser, path+"/join", 403)
		networksPost(s, bo.Browser, networksJoinBy(link), 403)
		bo.Agent.Tool("create_network_membership", apitest.M{"networkId": id}).Refused("suspended")
		bo.Agent.Tool("read_intents", apitest.M{"networkId": id}).Refused("no such network")
		networksPost(s, ana.Browser, path+"/invite", 409, "email", bo.Email).has("Reinstate them first")
		networksPost(s, cy.Browser, path+"/invite", 409, "email", bo.Email).lacks("suspended")
		networksGet(s, ana.Browser, path+"/members?show=suspended", 200).has(bo.Email)
		bo.Browser.Do("GET", "/api/auth/export", nil).Want(200).Is("networks.suspensions.0.title", "Town")

		sheet := []roster.Person{{Name: "Di"}, {Name: "Flo", Email: "flo@example.org"}}
		networksUpload(s, ana, id, sheet...)
		listed := ana.CLI.Do("GET", "/api"+path+"/members", nil)
		unclaimed := []string{listed.Str("members.2.userId"), listed.Str("members.3.userId")}
		for _, userID := range unclaimed {
			act("suspend", userID, 303)
			act("sign-in-link", userID, 404)
		}
		for _, address := range []string{"", "di@example.org"} {
			sheet[0].Email = address
			if got := networksUpload(s, ana, id, append(sheet, roster.Person{Name: "Bo", Email: bo.Email})...); len(got.HeldBack) != 3 {
				t.Fatalf("the roster did %+v, want three rows held back", got)
			}
		}
		act("reinstate", unclaimed[0], 303)
		networksGet(s, ana.Browser, path+"/members", 200).has("3 members", "Di").lacks("Flo")

		networksPost(s, cy.Browser, path+"/leave", 303)
		act("suspend", cy.ID, 303)
		networksPost(s, cy.Browser, path+"/join", 403)
		for _, back := range []*apitest.User{bo, cy} {
			act("reinstate", back.ID, 303)
			networksGet(s, back.Browser, "/networks", 200).has("From Ana").lacks("suspended")
			networksPost(s, back.Browser, path+"/join", 303, "share", "all")
		}
		introduced(1)
	}, apitest.NoEncoder)
}

func TestRunningANetworkInABrowser(t *testing.T) {
	s := start(t, apitest.NoEncoder)
	ana, bo := s.User("Ana Ruiz"), s.User("Bo Lindqvist")
	id, _, _ := networksFound(bo, "Lisbon Makers", "People who build things with their hands, and share tools, space and skills.", "anyone")
	networksUpload(s, bo, id,
		roster.Person{Name: "Chidi Okafor", LookingFor: []roster.Answer{{Text: "Looking for a ceramics kiln to share on weekends"}}},
		roster.Person{Name: "Marta Silva", Offering: []roster.Answer{{Text: "I teach furniture restoration to beginners"}}})
	networksFound(bo, "Sunday Runners", "An easy ten kilometres along the river.", "anyone")
	_, founders, _ := networksFound(bo, "Climate Founders", "", "invite_only")

	tab := webtest.Open(s, ana).Go("/networks").See("You are in no network yet")
	networksPost(s, bo.Browser, founders+"/invite", 303, "email", ana.Email)
	tab.See("From Bo Lindqvist").Check("networks")
	tab.Fill("Search open networks", "makers").Enter().Miss("Sunday Runners").Press("Lisbon Makers").See("Join to meet").Check("network-join")
	tab.Tick("Only what I add").Press("Join network").See("ceramics kiln").Check("network")

	tab.Go("/networks").Press("New network").See("Who can join?").Check("network-new")
	tab.Fill("Name", "Harbour Studio").Press("Create network").See("Your network is ready")
	tab.Fill("Or invite one person", "dora@example.org").Enter().See(s.URL + "/claim/").Check("network-sign-in-link").Press("Done").See("Invite people")
	networksPost(s, bo.Browser, networksJoinBy(tab.Eval(`() => document.querySelector(".copyable pre").textContent`)), 303)
	tab.Press("Replace link").See("The old one no longer works").See("Bo Lindqvist").Check("network-members")
	tab.Press("Manage Ana Ruiz").Press("Make member").See("last owner")
	tab.Press("Manage Bo Lindqvist").See("kept out").Check("network-manage").Press("Suspend").See("They stay out")
	tab.Press("Suspended").See(bo.Email).Press("Reinstate").See("Nobody is suspended")
	tab.Press("Invited").See("dora@example.org").Press("Manage dora").Press("Get sign-in link").See("Send this link to dora@example.org")
	tab.Press("Settings").See("Delete this network").Check("network-settings").Press("Delete network").See("The network is deleted.")
}
