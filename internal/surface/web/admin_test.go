package web_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"parley/internal/app"
	"parley/internal/surface/api/apitest"
	"parley/internal/surface/web/webtest"
)

// adminJobs has two people matched, so that the queue has worked.
func adminJobs(s *apitest.Server, ana, bo *apitest.User) {
	club := settingsNetwork(ana, bo)
	ana.Browser.MustTool("create_intent", apitest.M{"description": "Looking for marimba lessons", "networkId": club})
	bo.Browser.MustTool("create_intent", apitest.M{"description": "I offer marimba lessons", "networkId": club})
	s.Drain()
}

func TestOnlyAdminsSeeTheQueueAndRuleOnAddresses(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		ana, bo := s.Admin("Ana Ruiz"), s.User("Bo Lindqvist")
		adminJobs(s, ana, bo)
		own := ana.Browser
		const api = "/admin/jobs/api"
		for _, route := range []string{
			"GET /admin", "POST /admin/vouch", "POST /admin/release", "GET /admin/jobs/", "GET " + api + "/jobs",
			"POST " + api + "/jobs/retry", "PUT " + api + "/queues/discovery/pause", "PATCH " + api + "/queues/discovery",
		} {
			method, path, _ := strings.Cut(route, " ")
			bo.Browser.Do(method, path, url.Values{"email": {ana.Email}}).Want(404)
			ana.CLI.Do(method, path, nil).Want(303)
		}
		agentsPage(t, bo.Browser.Do("GET", "/settings", nil), `!href="/admin"`)

		policy := own.Do("GET", "/admin/jobs/", nil).Want(200).Header.Get("Content-Security-Policy")
		if !strings.Contains(policy, "script-src 'self';") || strings.Contains(policy, "http") {
			t.Error("River UI's policy is", policy)
		}
		listed := own.Do("GET", api+"/jobs?state=completed&limit=1000", nil).Want(200)
		agentsPage(t, listed, `"index"`, `"search"`, `"negotiate"`, "!marimba", "!Lindqvist", "!example.org")
		id := fmt.Sprint(listed.Get("data.0.id"))
		for _, path := range []string{"/states", "/queues", "/queues/discovery", "/features", "/health-checks/complete", "/autocomplete?facet=job_kind", "/jobs/" + id} {
			own.Do("GET", api+path, nil).Want(200)
		}
		own.With("Sec-Fetch-Site", "cross-site").Do("PUT", api+"/queues/discovery/pause", nil).Want(403)
		own.Do("PUT", api+"/queues/discovery/pause", nil).Want(200)
		own.Do("PUT", api+"/queues/discovery/resume", nil).Want(200)
		own.Do("POST", api+"/jobs/retry", apitest.M{"ids": []string{id}}).Want(200)
		s.Drain()
		own.Do("GET", api+"/jobs/"+id, nil).Is("attempt", 2).Is("state", "completed")
		own.Do("POST", api+"/jobs/cancel", apitest.M{"ids": []string{id}}).Want(200)
		own.Do("POST", api+"/jobs/delete", apitest.M{"ids": []string{id}}).Want(200)

		cy := s.Session(s.Nobody.Do("POST", "/api/auth/sign-up", apitest.M{"email": "cy@example.org", "name": agentsHostile, "password": apitest.Password}).Str("token"))
		cy.Do("GET", "/api/auth/me", nil).Is("user.emailVouched", false)
		agentsPage(t, own.Do("POST", "/admin/vouch", url.Values{"_page": {"/admin"}, "email": {"di@example.org"}}).Want(404), "No account has", `value="di@example.org"`)
		own.Do("POST", "/admin/vouch", url.Values{"email": {"cy@example.org"}}).Want(303)
		cy.Do("GET", "/api/auth/me", nil).Is("user.emailVouched", true)
		released := own.Do("POST", "/admin/release", url.Values{"email": {"cy@example.org"}}).Want(200)
		agentsPage(t, released, "@released.invalid", cy.Do("GET", "/api/auth/me", nil).Str("user.email"))
	}, apitest.NoEncoder, apitest.Configure(func(c *app.Config) { c.OpenSignUp = true }))
}

func TestAnAdminOpensTheQueueInABrowser(t *testing.T) {
	s := start(t, apitest.NoEncoder)
	ana, bo := s.Admin("Ana Ruiz"), s.User("Bo Lindqvist")
	adminJobs(s, ana, bo)
	tab := webtest.Open(s, ana).Go("/settings").Press("Admin").See("Job queue").Check("admin")
	tab.Fill("Address to release", bo.Email).Enter().See("@released.invalid").Check("admin-released")
	tab.Press("Admin").Press("Job queue").Press("Completed").See("introduce")
	tab.Press("negotiate").See("Job Details")
	tab.Press("Retry").See("enqueued for retry")
	if foreign := tab.Eval(`() => performance.getEntriesByType("resource").map((r) => r.name).filter((url) => !url.startsWith(location.origin)).join()`); foreign != "" {
		t.Error("River UI loads", foreign)
	}
}
