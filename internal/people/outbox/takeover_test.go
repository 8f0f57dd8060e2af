package outbox_test

import (
	"net/url"
	"testing"

	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/people/agent"
	"parley/internal/surface/api/apitest"
)

// theirs is a mailbox that the admin or the organiser reads.
const theirs = "theirs@example.org"

// getsNoLink asks for a reset, whose mail is that address's nth.
func getsNoLink(c club, email string, nth int) {
	c.T.Helper()
	forget(c.Server, email)
	says(c.T, c.Post.Last(email, nth), "/reset/", false)
}

func TestAnAddressThatAnAdminChoseOpensNoAccount(t *testing.T) {
	t.Parallel()
	inClub(t, func(t *testing.T, c club) {
		root, member := c.Admin("Root"), c.User("Ana")
		release := func(from, to string) {
			root.CLI.Do("POST", "/api/admin/addresses/release", M{"email": from, "newEmail": to}).Want(200)
		}
		release(ana, theirs)
		root.CLI.Do("POST", "/api/admin/addresses/vouch", M{"email": theirs}).Want(200)
		c.invite(theirs)
		getsNoLink(c, theirs, 1)
		c.Nobody.Do("POST", "/api/auth/sign-in", M{"email": theirs, "password": apitest.Password}).Is("user.emailStatus", "imposed")

		member.Browser.Do("POST", "/settings/mail/confirmation", url.Values{}).Want(303)
		c.Drain()
		link := c.Post.Last(theirs, 2).Path("/settings/mail/confirm/")
		root.Browser.Do("POST", link, url.Values{}).Want(410)
		member.Browser.Do("POST", link, url.Values{}).Want(303)
		forget(c.Server, theirs)
		follow(c.Server, c.Post.Last(theirs, 3).Path("/reset/")).Do("GET", "/api/auth/me", nil).Is("user.id", member.ID)

		// Nor does it claim an account that an organiser has listed.
		master := c.Client(c.owner.Browser.Do("POST", c.path+"/master-key", nil).Str("masterKey"))
		master.Do("POST", c.path+"/signup", M{"email": bo, "mail": true}).Want(201)
		c.Drain()
		release(bo, cy)
		c.do("POST", "/members/"+c.invite(cy).Str("user.id")+"/resend-invite", nil)
		getsNoLink(c, cy, 1)
	})
}

func TestWhoeverGaveASignInLinkCannotTakeTheAccountBack(t *testing.T) {
	t.Parallel()
	inClub(t, func(t *testing.T, c club) {
		c.owner = c.Admin("Root") // whose link also vouches
		c.id = c.owner.Browser.MustTool("create_network", M{"title": "Official"}).Str("networkId")
		c.path = "/api/networks/" + c.id
		id := c.invite(theirs).Str("user.id")
		forget(c.Server, theirs)
		key, early := c.Post.To(theirs)[0].Key(), c.Post.Last(theirs, 2).Path("/reset/")
		token := c.do("POST", "/members/"+id+"/sign-in-link", nil).Str("token")
		holder := c.Session(c.Nobody.Do("POST", "/api/auth/claim", M{"token": token, "password": apitest.Password}).Want(200).Str("token"))

		c.Client(key).Do("GET", "/api/auth/me", nil).Want(401)
		gone(c.Server, early)
		getsNoLink(c, theirs, 3)
		holder.Do("GET", "/api/auth/me", nil).Want(200)

		// The operator's word opens the way, and the reset leaves the earlier holder nothing.
		made := holder.MustTool("register_agent", M{"name": "Left behind", "permissions": []string{"manage:identity"}}).Str("agent.id")
		left := c.Client(holder.Do("POST", "/api/agents/"+made+"/tokens", M{}).Str("token.key"))
		if _, err := c.Accounts.Vouch(t.Context(), access.System, theirs); err != nil {
			t.Fatal(err)
		}
		c.Nobody.Do("POST", "/api/auth/sign-in", M{"email": theirs, "password": apitest.Password}).Is("user.emailStatus", "stated")
		forget(c.Server, theirs)
		follow(c.Server, c.Post.Last(theirs, 4).Path("/reset/"))
		left.Do("GET", "/api/auth/me", nil).Want(401)
	})
}

func TestARequestFromBeforeAResetLeavesNoWayIn(t *testing.T) {
	t.Parallel()
	inClub(t, func(t *testing.T, c club) {
		ctx := t.Context()
		late, err := c.Authenticate(ctx, c.Nobody.Do("POST", "/api/auth/sign-in", M{"email": c.owner.Email, "password": apitest.Password}).Str("token"))
		if err != nil {
			t.Fatal(err)
		}
		forget(c.Server, c.owner.Email)
		follow(c.Server, c.Post.Last(c.owner.Email, 1).Path("/reset/"))
		_, cli := c.Accounts.NewCLIKey(ctx, late)
		_, master := c.Invitations.NewMasterKey(ctx, late, c.id)
		registered := c.DB().Write(ctx, func(tx *store.Tx) error {
			_, err := c.Agents.Register(ctx, tx, late, agent.Registration{Name: "Late"})
			return err
		})
		for what, err := range map[string]error{"a CLI key": cli, "a master key": master, "an agent": registered} {
			if !fault.Is(err, fault.Unauthorized) {
				t.Errorf("making %s gives %v", what, err)
			}
		}
	})
}
