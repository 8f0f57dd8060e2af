package web_test

import (
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"parley/internal/surface/api/apitest"
	"parley/internal/surface/web"
	"parley/internal/surface/web/ui"
)

// A new route that is meant to need no session must be added here.
var publicPaths = []string{"/download", "/.well-known/apple-app-site-association", "/login", "/signup", "/l/{code}", "/claim/{token}", "/invited/{token}", "/forgot", "/reset/{token}", "/unsubscribe/{token}"}

var wildcard = regexp.MustCompile(`([\w-]*)/\{[\w.$]+\}`)

func TestEveryRouteIsGuarded(t *testing.T) {
	t.Parallel()
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		owner, member, stranger := s.User("owner"), s.User("member"), s.User("stranger")
		own := owner.Browser
		network := own.MustTool("create_network", apitest.M{"title": "Zanzibar"}).Str("networkId")
		own.MustTool("create_network_membership", apitest.M{"networkId": network, "userId": member.ID})
		member.Browser.MustTool("create_network_membership", apitest.M{"networkId": network})
		intent := own.MustTool("create_intent", apitest.M{"description": "I need a vet for my quokka", "networkId": network, "incognito": true}).Str("intents.0.id")
		agent := own.MustTool("register_agent", apitest.M{"name": "Jeeves"}).Str("agent.id")
		s.Drain()
		ids := map[string]string{"networks": network, "intents": intent, "agents": agent}
		fields := url.Values{"title": {"Taken"}, "name": {"Taken"}, "text": {"Looking for a roofer"}, "role": {"member"}, ui.PageField: {"/settings"}}
		owned := func() string {
			return own.Do("GET", "/api/networks/"+network, nil).Text + own.Do("GET", "/api/intents/"+intent, nil).Text + own.Do("GET", "/api/agents/"+agent, nil).Text
		}
		before := owned()

		for _, route := range web.New(s.App).Routes() {
			method, pattern, _ := strings.Cut(route.Pattern, " ")
			if public := route.Guard.Needs.Public; public != slices.ContainsFunc(publicPaths, func(p string) bool { return strings.HasPrefix(pattern, p) }) {
				t.Errorf("%s: public is %t", route.Pattern, public)
			}
			path := wildcard.ReplaceAllStringFunc(strings.TrimSuffix(pattern, "{$}"), func(part string) string {
				kind, _, _ := strings.Cut(part, "/")
				if id, known := ids[kind]; known {
					return kind + "/" + id
				}
				return kind + "/" + owner.ID
			})
			if method == "POST" {
				own.With("Sec-Fetch-Site", "cross-site").Do(method, path, fields).Want(http.StatusForbidden)
			}
			for _, outsider := range []*apitest.Client{s.Nobody, owner.Agent, s.Session(owner.Agent.Secret), s.Session(owner.CLI.Secret)} {
				reply := outsider.Do(method, path, fields)
				if !route.Guard.Needs.Public && !strings.HasPrefix(reply.Header.Get("Location"), "/login") || reply.Status >= 500 {
					t.Errorf("%s with no session: %d", route.Pattern, reply.Status)
				}
			}
			if pattern == "/live" || pattern == "/logout" || strings.HasSuffix(pattern, "/leave") {
				continue
			}
			for user, secrets := range map[*apitest.User][]string{stranger: {"Zanzibar", "quokka", "Jeeves", owner.Email}, member: {"quokka", "Jeeves", owner.Email}} {
				reply := user.Browser.Do(method, path, fields)
				if reply.Status >= 500 || slices.ContainsFunc(secrets, func(word string) bool { return strings.Contains(reply.Text, word) }) {
					t.Errorf("%s as %s: %d %s", route.Pattern, user.Name, reply.Status, reply.Text)
				}
			}
		}
		if after := owned(); after != before {
			t.Errorf("others changed\n%s\nto\n%s", before, after)
		}
	}, apitest.NoEncoder)
}

func TestPagesAreNotKeptAndAssetsAre(t *testing.T) {
	s := start(t, apitest.NoEncoder)
	s.User("ana")
	page := s.Nobody.Do("GET", "/login", nil).Want(http.StatusOK)
	if policy := page.Header.Get("Content-Security-Policy"); page.Header.Get("Cache-Control") != "no-store" ||
		!strings.Contains(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") || strings.Contains(policy, "http") {
		t.Errorf("a page's headers are %v", page.Header)
	}
	manifest := s.Nobody.Do("GET", "/manifest.webmanifest", nil).Want(http.StatusOK).Is("display", "standalone")
	assets := regexp.MustCompile(`/assets/[\w-]+\.[0-9a-f]{12}\.\w+`).FindAllString(page.Text+manifest.Text, -1)
	if len(assets) < 5 {
		t.Fatalf("only %v are linked", assets)
	}
	for _, path := range assets {
		if reply := s.Nobody.Do("GET", path, nil).Want(http.StatusOK); !strings.Contains(reply.Header.Get("Cache-Control"), "immutable") {
			t.Errorf("%s: %v", path, reply.Header)
		}
	}
	missing := s.Nobody.Do("GET", "/assets/app.000000000000.js", nil).Want(http.StatusNotFound)
	if !strings.HasPrefix(missing.Header.Get("Content-Type"), "text/plain") || missing.Header.Get("Cache-Control") != "no-store" {
		t.Errorf("a missing asset: %v", missing.Header)
	}
}

func TestAFormNeverLeadsOffTheSiteOrStoresBrokenText(t *testing.T) {
	s := start(t, apitest.NoEncoder)
	ana := s.User("ana")
	for next, want := range map[string]string{
		"/intents?page=2": "/intents?page=2", "//evil.example": "/", `/\evil.example`: "/", "/\t/evil.example": "/", "https://evil.example": "/", "": "/",
	} {
		reply := s.Nobody.Do("POST", "/login", url.Values{"email": {ana.Email}, "password": {apitest.Password}, "next": {next}})
		if got := reply.Want(http.StatusSeeOther).Header.Get("Location"); got != want {
			t.Errorf("next=%q leads to %q", next, got)
		}
	}
	for typed, want := range map[string]string{"a\x00b": "cannot be stored", "a\xffb": "cannot be stored", strings.Repeat("a", 2<<20): "at most 1 MB", `"><b>`: `value="&#34;&gt;&lt;b&gt;"`} {
		reply := s.Nobody.Do("POST", "/login", url.Values{"email": {typed}, ui.PageField: {"/login"}}).Want(http.StatusBadRequest)
		if !strings.Contains(reply.Text, want) {
			t.Errorf("no %q in %s", want, reply.Text)
		}
	}
	s.Nobody.Do("GET", "/l/%00", nil).Want(http.StatusNotFound)
}

func TestAnAccessRuleHoldsOnEveryPageThatDoesItsJob(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		admin, sam := s.Admin("Dee"), s.User("Sam")
		d := organiserOf(s, s.User("Noor"), "Makers")
		d.admit(admin)
		d.admit(sam)
		report := admin.Browser.MustTool("report_person", apitest.M{"userId": sam.ID, "text": "Rude"}).Str("reportId")
		for name, routes := range map[string][]string{
			"issue_sign_in_link":        {"POST " + d.path + "/roster/links", "POST " + d.path + "/roster/links.csv"},
			"read_network_figures":      {"GET " + d.path + "/dashboard", "GET " + d.path + "/export/members.csv"},
			"delete_network_membership": {"POST " + d.path + "/reports/" + report + "/suspend"},
			"upload_avatar":             {"POST /settings/avatar"},
		} {
			admin.Browser.MustTool("set_access_rule", apitest.M{"subjectId": d.ID, "object": "skill:" + name, "operation": "use", "effect": "deny"})
			for _, route := range routes {
				method, path, _ := strings.Cut(route, " ")
				organiserHolds(t, d.Browser.Do(method, path, url.Values{"member": {sam.ID}}).Want(http.StatusForbidden).Text, "denies you "+name)
			}
		}
	}, apitest.NoEncoder)
}
