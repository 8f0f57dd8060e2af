package web_test

import (
	"net/http"
	"regexp"
	"testing"

	"parley/internal/app"
	"parley/internal/surface/api/apitest"
	"parley/internal/surface/web/webtest"
)

func TestSigningInLeadsBackToThePageThatWasWanted(t *testing.T) {
	s := start(t, apitest.NoEncoder)
	ana := s.User("Ana Ruiz")
	tab := webtest.Open(s, nil).Go("/login?next=/nowhere").Check("sign-in")
	tab.Fill("Email", ana.Email).Fill("Password", "not her password").Press("Sign in").See("The address or the password is wrong.").Check("sign-in-refused")
	if got := tab.Value("Email"); got != ana.Email {
		t.Errorf("the refused form holds %q", got)
	}
	tab.Fill("Password", apitest.Password).Enter().See("Nothing here").See("Ana Ruiz").Check("missing")
	tab.Press("Sign out").See("You are signed out.")
}

var entranceSignInLink = regexp.MustCompile(`/claim/parley_link_\w+`)

// entranceSession returns a client with the session that a reply began.
func entranceSession(s *apitest.Server, page networksPage) *apitest.Client {
	s.T.Helper()
	cookie, err := http.ParseSetCookie(page.leadsTo("/welcome").Header.Get("Set-Cookie"))
	if err != nil {
		s.T.Fatal(err)
	}
	return s.Session(cookie.Value)
}

func TestTheWaysToAnAccount(t *testing.T) {
	t.Parallel()
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		form := func(name, page string) []string {
			return []string{"_page", page, "name", name, "email", name + "@example.org", "password", apitest.Password}
		}
		networksGet(s, s.Nobody, "/login", 303).leadsTo("/signup")
		networksGet(s, s.Nobody, "/signup", 200).has("you become the admin")
		networksPost(s, s.Nobody, "/signup", 400, "_page", "/signup", "name", "Root", "email", "root@example.org", "password", "2short").
			has("A password has 8", "root@example.org").lacks("2short")
		entranceSession(s, networksPost(s, s.Nobody, "/signup", 303, form("root", "/signup")...))
		networksGet(s, s.Nobody, "/signup", 200).has("By invitation").lacks(`name="password"`, "no admin")
		networksPost(s, s.Nobody, "/signup", 403, form("eve", "/signup")...).has("takes an invitation")

		const hostile = `<img src=x onerror="alert(1)">`
		ana := s.User("Ana")
		_, path, link := networksFound(ana, hostile, hostile, "invite_only")
		networksGet(s, s.Nobody, link, 200).has(hostile, "Run by Ana").lacks(hostile, ana.Email)
		networksGet(s, s.Nobody, "/login?next="+link, 200).has("Create an account")
		networksPost(s, s.Nobody, link+"/signup", 409, form("ana", link)...).has("That address is taken", "ana@example.org")
		bo := entranceSession(s, networksPost(s, s.Nobody, link+"/signup", 303, form("bo", link)...))
		networksGet(s, bo, link, 303).leadsTo(path)
		networksPost(s, ana.Browser, path+"/link", 303)
		networksGet(s, s.Nobody, link, 404).has("has been replaced")
		networksPost(s, s.Nobody, link+"/signup", 404, form("eve", link)...)

		invite := func(address string) string {
			return entranceSignInLink.FindString(networksPost(s, ana.Browser, path+"/invite", 200, "email", address).Text)
		}
		claim := invite("cy@example.org")
		networksPost(s, ana.Browser, path+"/invite", 303, "email", "cy@example.org") // which leaves the link as it is
		networksGet(s, ana.Browser, claim, 200).has("You are signed in as Ana")
		networksGet(s, s.Nobody, claim, 200).has("Welcome, cy").lacks(hostile)
		networksPost(s, s.Nobody, claim, 400, "_page", claim, "password", "short").has("A password has 8")
		cy := entranceSession(s, networksPost(s, s.Nobody, claim, 303, "password", apitest.Password, "join", "on"))
		networksGet(s, cy, path+"/members", 200).has("3 members")
		networksGet(s, s.Nobody, claim, 410).has("sign in with it")
		networksPost(s, s.Nobody, claim, 410, "password", "another password")

		di := entranceSession(s, networksPost(s, s.Nobody, invite("di@example.org"), 303, "password", apitest.Password))
		networksGet(s, di, path, 200).has("You are invited", "3 members")
		_, other, _ := networksFound(ana, "Other", "", "invite_only")
		networksPost(s, ana.Browser, other+"/invite", 409, "email", "di@example.org").has("Send the invitation link")

		claim = invite("flo@example.org")
		networksPost(s, ana.Browser, path+"/delete", 303)
		networksGet(s, s.Nobody, claim, 403).has("no longer holds").lacks("flo")
	}, apitest.NoEncoder)
}

func TestWrongLinksAreThrottledAndRightOnesAreNot(t *testing.T) {
	const limit = 2
	s := start(t, apitest.NoEncoder, apitest.Configure(func(c *app.Config) { c.Limits.SignInsPerMinute, c.ClosedSignUp = limit, true }))
	_, _, link := networksFound(s.User("Ana"), "Club", "", "invite_only")
	for wrong, status := range map[string]int{"/l/wrong": 404, "/claim/wrong": 410} {
		for range limit {
			networksGet(s, s.Nobody, wrong, status)
		}
		networksGet(s, s.Nobody, wrong, 429)
	}
	networksGet(s, s.Nobody, link, 200).has("only people who have an account").lacks(`name="password"`)
}

func TestComingInByEachLinkInABrowser(t *testing.T) {
	s := start(t, apitest.NoEncoder)
	arrive := func(tab *webtest.Tab) { tab.Until("the welcome", `() => location.pathname === "/welcome"`) }
	signUp := func(tab *webtest.Tab, name, email string) {
		arrive(tab.Fill("Your name", name).Fill("Email", email).Fill("Password", apitest.Password).Enter())
	}
	first := webtest.Open(s, nil).Go("/login").See("you become the admin").Check("first-run")
	signUp(first, "Root Admin", "root@example.org")

	ana, bo := s.User("Ana Ruiz"), s.User("Bo Lindqvist")
	_, path, link := networksFound(ana, "Lisbon Makers", "People who build things with their hands, and share tools, space and skills.", "invite_only")
	signUp(webtest.Open(s, nil).Go("/signup").Check("by-invitation").Go(link).Check("invitation"), "Chidi Okafor", "chidi@example.org")

	tab := webtest.Open(s, nil).Go(link).Press("Sign in").See("Welcome back").Fill("Email", bo.Email).Fill("Password", apitest.Password).Enter()
	tab.See("What will you share here?").Check("invitation-signed-in").Press("Join network").See("3 members")

	claim := entranceSignInLink.FindString(networksPost(s, ana.Browser, path+"/invite", 200, "email", "marta@example.org").Text)
	tab = webtest.Open(s, nil).Go(claim).See("You are invited to Lisbon Makers").Check("claim")
	arrive(tab.Fill("Password", apitest.Password).Enter())
	tab.Go(path).See("4 members")
}
