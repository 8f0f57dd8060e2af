package account_test

import (
	"context"
	"fmt"
	"maps"
	"strings"
	"sync"
	"testing"
	"time"

	"parley/internal/app"
	"parley/internal/core/access"
	"parley/internal/core/acl"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/discovery/roster"
	"parley/internal/people/account"
	"parley/internal/people/credential"
	"parley/internal/surface/api/apitest"
)

type M = apitest.M

func each(t *testing.T, test func(*testing.T, *apitest.Server), options ...apitest.Option) {
	t.Parallel()
	apitest.Each(t, test, append(options, apitest.NoEncoder)...)
}

var openSignUp = apitest.Configure(func(c *app.Config) { c.OpenSignUp = true })

func signUp(s *apitest.Server, name, code string) *apitest.Reply {
	s.T.Helper()
	return s.Nobody.Do("POST", "/api/auth/sign-up", M{"email": name + "@example.org", "name": name, "password": apitest.Password, "inviteCode": code})
}

func signIn(s *apitest.Server, email, password string) *apitest.Reply {
	s.T.Helper()
	return s.Nobody.Do("POST", "/api/auth/sign-in", M{"email": email, "password": password})
}

func me(c *apitest.Client) *apitest.Reply { return c.Do("GET", "/api/auth/me", nil) }

// race sends n requests at once, and checks how many got each status.
func race(t *testing.T, n int, want map[int]int, send func(i int) *apitest.Reply) {
	t.Helper()
	var senders sync.WaitGroup
	statuses, got := make([]int, n), map[int]int{}
	for i := range n {
		senders.Go(func() { statuses[i] = send(i).Status })
	}
	senders.Wait()
	for _, status := range statuses {
		got[status]++
	}
	if !maps.Equal(got, want) {
		t.Fatalf("got statuses %v, want %v", got, want)
	}
}

// listed puts someone on a roster, and returns their id.
func listed(s *apitest.Server, name string) string {
	s.T.Helper()
	_, err := s.Enrolment.Enrol(s.T.Context(), access.System, name+"'s club", 3, []roster.Person{{Name: name, Email: name + "@example.org"}})
	if err != nil {
		s.T.Fatal(err)
	}
	id, err := account.IDByEmail(s.T.Context(), s.DB().Read(), name+"@example.org")
	if err != nil {
		s.T.Fatal(err)
	}
	return id
}

func TestOnlyTheFirstToSignUpNeedsNoInvitationAndIsAdmin(t *testing.T) {
	each(t, func(t *testing.T, s *apitest.Server) {
		wantDoor(s, account.Door{FirstRun: true, Open: true})
		race(t, 6, map[int]int{201: 1, 403: 5}, func(i int) *apitest.Reply { return signUp(s, fmt.Sprint("person", i), "") })
		if admins, err := acl.Admins(t.Context(), s.DB().Read()); err != nil || len(admins) != 1 {
			t.Errorf("the admins are %v: %v", admins, err)
		}
		wantDoor(s, account.Door{})
	})
}

func wantDoor(s *apitest.Server, want account.Door) {
	s.T.Helper()
	if got, err := s.Accounts.Door(s.T.Context()); err != nil || got != want {
		s.T.Errorf("the door is %+v, want %+v: %v", got, want, err)
	}
}

func TestNobodySignsUpAsAdminOfARostersStore(t *testing.T) {
	each(t, func(t *testing.T, s *apitest.Server) {
		listed(s, "ana")
		wantDoor(s, account.Door{NeedsAdmin: true})
		if refusal := signUp(s, "mal", "").Want(403).Text; !strings.Contains(refusal, "create-user --admin") {
			t.Errorf("no advice in %s", refusal)
		}
		s.Accounts.OpenSignUp = true
		s.Session(signUp(s, "mal", "").Want(201).Str("token")).Do("GET", "/api/networks", nil).Is("networks.1", nil)
		wantDoor(s, account.Door{Open: true, NeedsAdmin: true})
		s.Admin("root")
		wantDoor(s, account.Door{Open: true})
	})
}

func TestOpenSignUp(t *testing.T) {
	each(t, func(t *testing.T, s *apitest.Server) {
		s.Admin("root")
		race(t, 4, map[int]int{201: 1, 409: 3}, func(int) *apitest.Reply { return signUp(s, "Ana", "") })
		ana := s.Session(signIn(s, " ANA@example.org", apitest.Password).Want(200).Str("token"))
		me(ana).Is("user.email", "ana@example.org").Is("user.isGhost", false).Is("user.socials", []any{}).Is("user.onboarding.profileConfirmedAt", nil)
		ana.Tool("set_access_rule", M{"subjectId": "*", "object": "workspace", "operation": "use", "effect": "deny"}).Refused("manage_acl")

		ana.Do("POST", "/api/auth/onboarding/confirm-profile", nil).Want(200).Is("user.onboarding.completedAt", nil).Str("user.onboarding.profileConfirmedAt")
		done := ana.MustTool("complete_onboarding", M{"intentId": "first"}).Is("intentId", "first").Str("completedAt")
		me(ana).Is("user.onboarding.completedAt", done)

		for field, value := range map[string]any{"email": "Bo <bo@example.org>", "name": " ", "password": "short", "inviteCode": 7} {
			body := M{"email": "bo@example.org", "name": "Bo", "password": apitest.Password}
			body[field] = value
			s.Nobody.Do("POST", "/api/auth/sign-up", body).Want(400)
		}
	}, openSignUp)
}

func TestInvitedSignUp(t *testing.T) {
	each(t, func(_ *testing.T, s *apitest.Server) {
		s.Admin("root")
		s.Accounts.Invited = nil
		signUp(s, "ana", "good").Want(403)
		s.Accounts.Invited = func(_ context.Context, _ *store.Tx, code, _ string) error {
			if code != "good" {
				return fault.New(fault.NotFound, "There is no such invitation.")
			}
			return nil
		}
		// Without a good code, a taken address looks like a free one.
		for _, name := range []string{"ana", "root"} {
			signUp(s, name, "").Want(403)
			signUp(s, name, "bad").Want(404)
		}
		signIn(s, "ana@example.org", apitest.Password).Want(401)
		signUp(s, "root", "good").Want(409)
		signUp(s, "ana", "good").Want(201)
	})
}

func TestSessionIsACookieAndABearerTokenUntilItEnds(t *testing.T) {
	each(t, func(t *testing.T, s *apitest.Server) {
		ana := s.User("ana")
		reply := signIn(s, ana.Email, apitest.Password).Want(200)
		token, cookie := reply.Str("token"), reply.Header.Get("Set-Cookie")
		for _, part := range []string{"parley_session=" + token, "HttpOnly", "SameSite=Lax", "Secure", "Path=/"} {
			if !strings.Contains(cookie, part) {
				t.Errorf("the cookie %q lacks %s", cookie, part)
			}
		}
		me(s.Nobody.With("Authorization", "Bearer "+token)).Want(200).Is("user.id", ana.ID)
		if cookie := s.Session(token).Do("POST", "/api/auth/sign-out", nil).Want(200).Header.Get("Set-Cookie"); !strings.Contains(cookie, "Max-Age=0") {
			t.Errorf("signing out leaves the cookie %q", cookie)
		}
		me(s.Session(token)).Want(401)

		me(ana.Browser).Want(200)
		s.Advance(30 * credential.Day)
		me(ana.Browser).Want(401)
		s.Sweep()
		me(ana.CLI).Want(200)
		ana.Browser.Do("POST", "/api/auth/sign-in", M{"email": ana.Email, "password": apitest.Password}).Want(200)
	}, apitest.Configure(func(c *app.Config) { c.Origin = "https://parley.example.org" }))
}

func TestAnotherSiteCannotUseTheCookie(t *testing.T) {
	each(t, func(_ *testing.T, s *apitest.Server) {
		ana, body := s.User("ana"), M{"name": "Mole"}
		ana.Browser.With("Origin", "https://evil.example").Do("POST", "/api/agents", body).Want(403)
		ana.Browser.With("Sec-Fetch-Site", "same-site").Do("POST", "/api/agents", body).Want(403)
		ana.Browser.With("Origin", "https://evil.example").With("x-api-key", "x").Do("POST", "/api/agents", body).Want(401)
		ana.Browser.With("Origin", "https://evil.example").Tool("register_agent", body).Want(403)
		s.Nobody.With("Origin", "https://evil.example").Do("POST", "/api/auth/sign-in", M{"email": ana.Email, "password": apitest.Password}).Want(403)
		ana.Browser.With("Origin", s.URL).Do("POST", "/api/agents", body).Want(201)
	})
}

func TestWrongSignInsLookAlikeAndAreLimited(t *testing.T) {
	each(t, func(t *testing.T, s *apitest.Server) {
		ana, bo := s.User("ana"), s.User("bo")
		listed(s, "cy")
		want := signIn(s, bo.Email, "wrong").Want(401).Text
		for _, email := range []string{ana.Email, "cy@example.org", "nobody@example.org"} {
			if got := signIn(s, email, "").Want(401).Text; got != want {
				t.Errorf("%s gets %s, want %s", email, got, want)
			}
			race(t, 8, map[int]int{401: 2, 429: 6}, func(int) *apitest.Reply { return signIn(s, email, "wrong") })
		}
		if signIn(s, "ANA@example.org", apitest.Password).Want(429).Header.Get("Retry-After") == "" {
			t.Error("there is no Retry-After")
		}
		signIn(s, bo.Email, apitest.Password).Want(200)
	}, apitest.Configure(func(c *app.Config) { c.Limits.SignInsPerMinute = 3 }))
}

func TestChangingThePasswordEndsOtherSessions(t *testing.T) {
	each(t, func(_ *testing.T, s *apitest.Server) {
		ana := s.User("ana")
		other := s.Session(signIn(s, ana.Email, apitest.Password).Str("token"))
		change := M{"currentPassword": apitest.Password, "newPassword": "caf\u00e9 au lait"}
		ana.CLI.Do("POST", "/api/auth/password", change).Want(403)
		ana.Browser.Do("POST", "/api/auth/password", M{"currentPassword": "wrong", "newPassword": "long enough"}).Want(403)
		ana.Browser.Do("POST", "/api/auth/password", change).Want(200)
		me(other).Want(401)
		me(ana.Browser).Want(200)
		signIn(s, ana.Email, apitest.Password).Want(401)
		signIn(s, ana.Email, "cafe\u0301 au lait").Want(200)
	})
}

func TestOnlyALinkClaimsARostersAddress(t *testing.T) {
	each(t, func(t *testing.T, s *apitest.Server) {
		const club = "club"
		id := listed(s, "ana")
		link := func() (token string) {
			s.Write(func(tx *store.Tx) (err error) {
				token, err = s.Accounts.NewSignInLink(t.Context(), tx, access.System, club, id)
				return err
			})
			return token
		}
		claim := func(token string) *apitest.Reply {
			return s.Nobody.Do("POST", "/api/auth/claim", M{"token": token, "password": apitest.Password})
		}
		signUp(s, "ana", "").Want(409)
		signIn(s, "ana@example.org", apitest.Password).Want(401)

		replaced, old := link(), link()
		claim(replaced).Want(410)
		me(s.Client(old)).Want(401)
		s.Advance(7*credential.Day + time.Second)
		claim(old).Want(410)

		token := link()
		s.Accounts.Redeeming = func(context.Context, *store.Tx, account.Link) error { return fault.New(fault.Forbidden, "No.") }
		claim(token).Want(403)
		s.Accounts.Redeeming = nil
		race(t, 5, map[int]int{200: 1, 410: 4}, func(int) *apitest.Reply { return claim(token) })
		signIn(s, "ana@example.org", apitest.Password).Want(200).Is("user.id", id).Is("user.isGhost", false)

		err := s.DB().Write(t.Context(), func(tx *store.Tx) error {
			_, err := s.Accounts.NewSignInLink(t.Context(), tx, access.System, club, id)
			return err
		})
		if !fault.Is(err, fault.Conflict) {
			t.Errorf("a link for a claimed account: %v", err)
		}
	}, openSignUp)
}
