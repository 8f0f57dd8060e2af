package outbox_test

import (
	"net/url"
	"testing"
	"time"

	"parley/internal/app"
	"parley/internal/core/access"
	"parley/internal/surface/api/apitest"
)

func TestPasswordReset(t *testing.T) {
	t.Parallel()
	inClub(t, func(t *testing.T, c club) {
		olga := c.owner
		c.do("POST", "/members/import", M{"members": []M{{"email": ana}}})
		if known := forget(c.Server, olga.Email).Text; known != forget(c.Server, "nobody@example.org").Text || known != forget(c.Server, ana).Text {
			t.Error("the answer tells who has an account")
		}
		if all := c.Post.All(); len(all) != 1 { // Ana's organiser has not said that she may be mailed
			t.Fatalf("want one mail: %s", all)
		}
		old := c.Post.Last(olga.Email, 1).Path("/reset/")
		c.Advance(61 * time.Minute)
		gone(c.Server, old)

		for range 4 {
			forget(c.Server, olga.Email)
		}
		link := c.Post.Last(olga.Email, 4).Path("/reset/")

		c.Nobody.Do("GET", link, nil).Want(200)
		follow(c.Server, link).Do("GET", "/api/auth/me", nil).Want(200)
		gone(c.Server, link)
		gone(c.Server, c.Post.To(olga.Email)[2].Path("/reset/"))
		olga.Browser.Do("GET", "/api/auth/me", nil).Want(401)
		olga.CLI.Do("GET", "/api/auth/me", nil).Want(401)
		olga.Agent.Do("GET", "/api/auth/me", nil).Want(200)
		c.Nobody.Do("POST", "/api/auth/sign-in", M{"email": olga.Email, "password": apitest.Password}).Want(401)
		c.Nobody.Do("POST", "/api/auth/sign-in", M{"email": olga.Email, "password": "a new password"}).Want(200)

		for i := 0; c.Nobody.Do("POST", "/api/auth/forgot-password", M{"email": "nobody@example.org"}).Status != 429; i++ {
			if i == 100 {
				t.Fatal("asking is not limited")
			}
		}
	}, apitest.Configure(func(config *app.Config) { config.Limits.SignInsPerMinute = 8 }))
}

func signUp(c club, email string) *apitest.Client {
	code := c.do("GET", "", nil).Str("network.permissions.invitationLink.code")
	return c.Session(c.Nobody.Do("POST", "/api/auth/sign-up", M{"email": email, "name": email[:2], "password": apitest.Password, "inviteCode": code}).Want(201).Str("token"))
}

func TestAnAddressBelongsToWhoeverReadsIt(t *testing.T) {
	t.Parallel()
	inClub(t, func(t *testing.T, c club) {
		honest := signUp(c, ana)
		honest.Do("POST", "/settings/mail/confirmation", url.Values{}).Want(303)
		c.Drain()
		token := M{"token": c.Post.Last(ana, 1).Path("/settings/mail/confirm/")[len("/settings/mail/confirm/"):], "password": "a new password"}
		c.owner.Browser.Do("POST", "/api/mail/confirm", token).Want(410)
		c.Nobody.Do("POST", "/api/auth/reset-password", token).Want(410)
		link := c.Post.Last(ana, 1).Path("/settings/mail/confirm/")
		honest.Do("GET", link, nil).Want(200)
		honest.Do("GET", "/api/auth/me", nil).Is("user.emailVouched", false)
		honest.Do("POST", link, url.Values{}).Want(303)
		honest.Do("GET", "/api/auth/me", nil).Is("user.emailVouched", true)

		earlier := signUp(c, bo)
		agent := earlier.MustTool("register_agent", M{"name": "Left behind", "permissions": []string{"manage:identity"}}).Str("agent.id")
		key := c.Client(earlier.Do("POST", "/api/agents/"+agent+"/tokens", M{}).Str("token.key"))
		key.Do("GET", "/api/auth/me", nil).Want(200)
		id := key.Do("GET", "/api/auth/me", nil).Str("user.id")
		c.exec(`INSERT INTO channel_codes VALUES ($1, 'hash', $2)`, id, c.Now().Add(time.Hour).UnixMilli())
		c.exec(`INSERT INTO google_grants VALUES ($1, 'contacts', 'sealed', 1)`, id)
		c.exec(`INSERT INTO connections (id, person_id, name, prefix, url, method, state, created_at)
			VALUES ('c', $1, 'Notes', 'notes', 'https://notes.invalid', 'oauth', 'waiting', 1)`, id)
		earlier.Do("GET", "/api/auth/export", nil).Is("google.0.purpose", "contacts").Is("connections.0.name", "Notes")
		forget(c.Server, bo)
		follow(c.Server, c.Post.Last(bo, 1).Path("/reset/")).Do("GET", "/api/auth/export", nil).Is("google", []any{}).Is("connections", []any{})
		key.Do("GET", "/api/auth/me", nil).Want(401)
		if left, err := c.Channels.HasCode(t.Context(), access.Person(id)); left || err != nil {
			t.Errorf("the earlier holder can still link a channel: %v", err)
		}

		// A link does not follow its account to another address.
		forget(c.Server, ana)
		c.Admin("Root").CLI.Do("POST", "/api/admin/addresses/release", M{"email": ana}).Want(200)
		gone(c.Server, c.Post.Last(ana, 2).Path("/reset/"))
	})
}
