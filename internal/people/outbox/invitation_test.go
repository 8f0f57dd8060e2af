package outbox_test

import (
	"net/url"
	"strings"
	"testing"

	"parley/internal/core/access"
	"parley/internal/core/store"
	"parley/internal/core/store/storetest"
	"parley/internal/people/invitation"
	"parley/internal/surface/api/apitest"
)

func TestAMailedKeyJoinsOneNetworkAndClaimsTheAccount(t *testing.T) {
	t.Parallel()
	inClub(t, func(t *testing.T, c club) {
		other := newClub(c.Server, "Otto", "Zanzibar")
		reply := c.invite(ana).Want(201).Is("agentProvisioned", true)
		if strings.Contains(reply.Text, "parley_") {
			t.Errorf("the organiser gets a secret: %s", reply.Text)
		}
		member, first := "/members/"+reply.Str("user.id"), c.Post.Last(ana, 1)
		c.invite(ana).Is("mailed", false)
		c.do("POST", member+"/resend-invite", nil).Is("rotated", true)
		second := c.Post.Last(ana, 2)
		other.invite(ana)
		c.Client(first.Key()).Do("GET", "/api/auth/me", nil).Want(401)
		c.do("GET", "", nil).Is("network.memberCount", 1)

		agent := c.Client(second.Key())
		agent.MustTool("create_intent", M{"description": "I need a plumber"})
		c.do("GET", "", nil).Is("network.memberCount", 2)
		agent.Do("GET", other.path, nil).Want(404)
		c.owner.CLI.Do("POST", c.path+member+"/sign-in-link", nil).Want(409)

		link := second.Path("/invited/")
		c.Nobody.Do("GET", link, nil).Want(200)
		follow(c.Server, link).Do("GET", "/api/auth/me", nil).Is("user.emailVouched", true)
		gone(c.Server, link)
		gone(c.Server, first.Path("/invited/"))
		agent.Do("GET", "/api/auth/me", nil).Want(200)

		// Someone with an account gets no secret, and a withdrawn invitation's are dead.
		c.invite(other.owner.Email).Is("agentProvisioned", false)
		says(t, c.Post.Last(other.owner.Email, 1), "parley_", false)
		c.do("DELETE", "/members/"+c.invite(bo).Str("user.id"), nil)
		c.Client(c.Post.Last(bo, 1).Key()).Do("GET", "/api/auth/me", nil).Want(401)
		forget(c.Server, bo)
		gone(c.Server, c.Post.Last(bo, 1).Path("/invited/"))

		// Whoever has lost their mail can ask for a way in.
		c.invite("di@example.org")
		forget(c.Server, "di@example.org")
		follow(c.Server, c.Post.Last("di@example.org", 2).Path("/reset/")).Do("GET", "/api/auth/me", nil).Is("user.isGhost", false)

		// An organiser who takes the account with a link of their own does not get its person's agent with it.
		token := c.do("POST", "/members/"+c.invite(cy).Str("user.id")+"/sign-in-link", nil).Str("token")
		c.Nobody.Do("POST", "/api/auth/claim", M{"token": token, "password": "the organiser's"}).Want(200)
		c.Client(c.Post.Last(cy, 1).Key()).Do("GET", "/api/auth/me", nil).Want(401)
	})
}

func TestAMasterKeyNeverOpensSomebodysAccount(t *testing.T) {
	t.Parallel()
	inClub(t, func(t *testing.T, c club) {
		other := newClub(c.Server, "Otto", "Zanzibar")
		masterOf := func(c club) *apitest.Client {
			return c.Client(c.owner.Browser.Do("POST", c.path+"/master-key", nil).Want(200).Str("masterKey"))
		}
		replaced, master, others := masterOf(c), masterOf(c), masterOf(other)
		signUp, applicant := c.path+"/signup", M{"email": "Ana@example.org", "name": "Ana", "bio": "Potter"}
		c.Nobody.Do("POST", signUp, applicant).Want(401)
		for _, wrong := range []*apitest.Client{replaced, others, c.owner.CLI} {
			wrong.Do("POST", signUp, applicant).Want(403)
		}
		master.Do("GET", c.path, nil).Want(401)

		first := c.Client(master.Do("POST", signUp, applicant).Want(201).Is("user.email", ana).Str("apiKey"))
		agent := c.Client(master.Do("POST", signUp, M{"email": ana}).Want(200).Str("mcpServer.headers.x-api-key"))
		first.Do("GET", "/api/auth/me", nil).Want(401)
		agent.Do("GET", "/api/auth/me", nil).Is("user.name", "Ana").Is("user.intro", "Potter")
		agent.MustTool("create_intent", M{"description": "I need a plumber"})
		others.Do("POST", other.path+"/signup", applicant).Want(409)
		master.Do("POST", signUp, M{"email": other.owner.Email}).Want(409)
		master.Do("POST", signUp, M{"email": "nonsense"}).Want(400)
		master.Do("POST", signUp, M{"email": bo, "mail": true}).Want(201).Is("apiKey", nil)
		c.Drain()
		c.Post.Last(ana, 0)
		c.Post.Last(bo, 1)

		c.do("POST", "/mail/invitations", nil).Is("mailed", 1)
		follow(c.Server, c.Post.Last(ana, 1).Path("/invited/"))
		agent.Do("GET", "/api/auth/me", nil).Want(401)
		master.Do("POST", signUp, applicant).Want(409)
		c.Client(c.Post.Last(ana, 1).Key()).Do("GET", "/api/auth/me", nil).Want(200)

		c.do("DELETE", "/master-key", nil)
		master.Do("POST", signUp, M{"email": cy}).Want(403)
	})
}

func TestAMasterKeyGetsNoKeyToAnAccountThatIsClaimedMeanwhile(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, config store.Config) {
		if config.URL == "" {
			t.Skip("SQLite has one writer")
		}
		c := newClub(apitest.Start(t, config, apitest.NoEncoder, apitest.Mail), "Olga", "Potters")
		c.invite(ana)
		forget(c.Server, ana)
		done := make(chan error, 1)
		c.Write(func(tx *store.Tx) error { // holds the sign-up between its checks and its key
			_, err := tx.ExecContext(t.Context(), `LOCK TABLE roster_entries IN SHARE MODE`)
			go func() {
				_, err := c.Invitations.SignUp(t.Context(), access.Person(c.owner.ID), c.id, invitation.Applicant{Email: ana})
				done <- err
			}()
			for held := false; err == nil && !held && len(done) == 0; {
				err = tx.QueryRowContext(t.Context(), `SELECT EXISTS (SELECT 1 FROM pg_locks WHERE NOT granted AND relation = 'roster_entries'::regclass)`).Scan(&held)
			}
			follow(c.Server, c.Post.Last(ana, 2).Path("/reset/"))
			return err
		})
		if err := <-done; err == nil || !strings.Contains(err.Error(), "just claimed") {
			t.Errorf("the sign-up gives %v", err)
		}
	})
}

func TestWithoutMailTheOrganiserGetsLinks(t *testing.T) {
	t.Parallel()
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		c, known := newClub(s, "Olga", "Potters"), s.User("Bo")
		page := c.owner.Browser.Do("POST", "/networks/"+c.id+"/mail/list", url.Values{"addresses": {"Ana <ana@example.org>, " + known.Email + "\nnonsense"}}).Want(200).Text
		if strings.Count(page, "/claim/parley_link_") != 1 || !strings.Contains(page, "2 invited, 0 mailed, 1 skipped") {
			t.Errorf("want a link for Ana alone: %s", page)
		}
		c.invite(cy).Is("mailed", false).Is("agentProvisioned", false)
		c.owner.CLI.Do("POST", c.path+"/mail/invitations", nil).Want(409)
		c.owner.CLI.Do("PUT", c.path+"/mail", M{"introductions": true}).Want(409)
		s.Nobody.Do("POST", "/api/auth/forgot-password", M{"email": known.Email}).Want(409)
	}, apitest.NoEncoder)
}
