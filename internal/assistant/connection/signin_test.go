package connection_test

import (
	"net/http"
	"net/url"
	"path"
	"strings"
	"sync"
	"testing"
	"time"

	"parley/internal/adapter/toolserver/toolservertest"
	"parley/internal/app"
	"parley/internal/assistant/connection"
	"parley/internal/core/access"
	"parley/internal/core/store"
	"parley/internal/surface/api/apitest"
)

func TestASignInIsForOnePersonOneProviderAndOneUse(t *testing.T) {
	each(t, func(t *testing.T, s *apitest.Server) {
		ana, bo, remote := join(s, "ana"), join(s, "bo"), toolservertest.Start(t, Modes{OAuth: true})
		id := ana.connect("Tracker", remote.URL, "")
		again := func() url.Values {
			ana.post(id, "reconnect", nil).Want(303)
			return ana.consent(id)
		}
		for _, wrong := range [][3]string{{"iss", "https://other.test", "did not come from"}, {"iss", "", "did not come from"}, {"error", "access_denied", "cancelled"}} {
			answer := again()
			answer.Set(wrong[0], wrong[1])
			notice(t, ana.comeBack(answer), wrong[2])
		}
		replaced, old := again(), again()
		ana.comeBack(replaced).Want(404)
		s.Advance(15 * time.Minute)
		ana.comeBack(old).Want(404)
		answer := again()
		bo.comeBack(answer).Want(404)
		wantCount(t, remote, "authorization_code", 0)

		s.Restart()
		notice(t, ana.comeBack(answer), "Connected")
		ana.comeBack(answer).Want(404)
		ana.mustCall("tracker__list_issues")

		notice(t, ana.comeBack(again()), "Connected")
		if live := remote.Live(); len(live) != 2 {
			t.Errorf("%d tokens are good after signing in again, want the new two", len(live))
		}
		notice(t, ana.post(id, "disconnect", nil), "Disconnected.")
		if live := remote.Live(); len(live) != 0 {
			t.Errorf("%d tokens outlive the connection", len(live))
		}
	})
}

func TestDeletingAnAccountRevokesItsTokens(t *testing.T) {
	each(t, func(t *testing.T, s *apitest.Server) {
		ana, remote := join(s, "ana"), toolservertest.Start(t, Modes{OAuth: true})
		ana.signIn("Tracker", remote)
		tokens := remote.Live()
		ana.Browser.Do("POST", "/settings/delete", url.Values{"password": {apitest.Password}}).Want(303)
		s.Drain()
		if live := remote.Live(); len(live) != 0 {
			t.Errorf("%d tokens outlive the account", len(live))
		}
		var record string
		must(t, s.DB().Read().QueryRowContext(t.Context(), "SELECT CAST(args AS TEXT) FROM river_job WHERE kind = 'revoke_connection'").Scan(&record))
		for _, private := range append(tokens, ana.ID, remote.Issuer) {
			if strings.Contains(record, private) {
				t.Errorf("the job's record holds %s", private)
			}
		}
	})
}

func TestProvidersOfEachKindSignIn(t *testing.T) {
	t.Parallel()
	const wellKnown = "/.well-known/oauth-protected-resource"
	github := toolservertest.Start(t, Modes{OAuth: true, Secret: "the-operators-secret", Metadata: M{"registration_endpoint": ""}})
	s := apitest.Start(t, store.Config{Dir: t.TempDir()}, append(options(key), apitest.Configure(func(c *app.Config) {
		c.Connection.GitHubURL, c.Connection.GitHubApp = github.URL, connection.App{ID: "app", Secret: "the-operators-secret"}
	}))...)
	ana := join(s, "ana")
	for name, modes := range map[string]Modes{
		"path":         {OAuth: true, ResourceAt: wellKnown + "/mcp", Sessions: true},
		"root":         {OAuth: true, ResourceAt: wellKnown, OpenID: true},
		"confidential": {OAuth: true, Secret: "a-registered-secret"},
	} {
		remote := toolservertest.Start(t, modes)
		if name == "root" {
			remote.Set(func(m *Modes) { m.Resource = M{"resource": strings.TrimSuffix(remote.URL, "/mcp")} })
		}
		id := ana.signIn(name, remote)
		remote.Expire(false)
		ana.mustCall(name + "__list_issues")
		if ana.post(id, "disconnect", nil); len(remote.Live()) != 0 {
			t.Errorf("%s: tokens outlive the connection", name)
		}
	}

	id := path.Base(ana.Browser.Do("POST", connection.Path, url.Values{"preset": {"GitHub"}}).Want(303).Header.Get("Location"))
	notice(t, ana.comeBack(ana.consent(id)), "Connected")
	ana.mustCall("github__list_issues")
	impostor := toolservertest.Start(t, Modes{OAuth: true, Resource: M{"authorization_servers": []string{github.Issuer}}})
	says(t, ana.try("Not GitHub", impostor.URL, ""), "does not register")
}

func TestTwentyCallsOnAnExpiredTokenCauseOneRefresh(t *testing.T) {
	each(t, func(t *testing.T, s *apitest.Server) {
		const list = "tracker__list_issues"
		ana, remote, other := join(s, "ana"), toolservertest.Start(t, Modes{OAuth: true}), toolservertest.Start(t, Modes{})
		id := ana.signIn("Tracker", remote)
		second, err := app.Connect(t.Context(), s.Config)
		must(t, err)
		defer func() { must(t, second.Close()) }()
		twenty := func(wantRefreshes int, wantError string) {
			t.Helper()
			var callers sync.WaitGroup
			for i := range 20 {
				callers.Go(func() {
					_, err := []*app.App{s.App, second}[i%2].Gate.Call(t.Context(), access.AgentOf(ana.ID), list, nil)
					if (err != nil) != (wantError != "") || err != nil && !strings.Contains(err.Error(), wantError) {
						t.Errorf("a call gave the error %v, want %q", err, wantError)
					}
				})
			}
			callers.Wait()
			wantCount(t, remote, "refresh_token", wantRefreshes)
		}
		atTokenEndpoint := func(answer func(http.ResponseWriter, *http.Request) bool) {
			remote.Set(func(m *Modes) {
				m.Intercept = func(w http.ResponseWriter, r *http.Request) bool { return r.URL.Path == "/token" && answer(w, r) }
			})
		}

		// The provider writes to Parley before it answers, which it could not if a refresh held the writer.
		atTokenEndpoint(func(http.ResponseWriter, *http.Request) bool {
			s.Write(func(*store.Tx) error { return nil })
			return false
		})
		s.Advance(time.Hour)
		twenty(1, "")
		remote.Set(func(m *Modes) { m.KeepsRefreshToken = true })
		remote.Expire(false) // before its time
		twenty(2, "")

		remote.Expire(false)
		for why, handler := range map[string]http.Handler{
			"redirects to another host": http.RedirectHandler(other.URL, http.StatusTemporaryRedirect),
			"Bad Gateway":               http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) }),
		} {
			atTokenEndpoint(func(w http.ResponseWriter, r *http.Request) bool { handler.ServeHTTP(w, r); return true })
			ana.refused(list, why)
			ana.wantState(id, connection.Ready)
		}
		wantCount(t, other, "request", 0)

		// A node died while it held the lease.
		remote.Set(func(m *Modes) { m.Intercept = nil })
		s.Write(func(tx *store.Tx) error {
			_, err := tx.ExecContext(t.Context(), "UPDATE connections SET refreshing_until = $1", tx.Now+100)
			return err
		})
		twenty(3, "")

		remote.Expire(true)
		twenty(4, "Reconnect Tracker")
		ana.wantState(id, connection.Broken)
		ana.choose(id, "create_issue", "allow")
		ana.post(id, "reconnect", nil).Want(303)
		notice(t, ana.comeBack(ana.consent(id)), "Connected")
		ana.mustCall("tracker__create_issue")
	})
}
