package outbox_test

import (
	"net/url"
	"strings"
	"testing"
	"time"

	"parley/internal/core/store"
	"parley/internal/surface/api/apitest"
)

func TestNobodyIsMailedUntilTheOrganiserSaysSo(t *testing.T) {
	t.Parallel()
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		c := town(s)
		c.Sweep()
		other := newClub(s, "Otto", "Zanzibar")
		other.invite(ana)
		c.do("PUT", "/mail", M{"introductions": true})
		c.Sweep()
		if all := c.Post.All(); len(all) != 1 {
			t.Fatalf("want only another network's invitation: %s", all)
		}
		c.do("PUT", "/mail", M{"introductions": false})
		c.do("POST", "/mail/invitations", nil).Is("mailed", 3)
		c.do("POST", "/mail/invitations", nil).Is("mailed", 0)
		seeker := follow(s, c.Post.Last(ana, 2).Path("/invited/"))
		id := seeker.Do("GET", "/api/opportunities", nil).Str("opportunities.0.id")
		seeker.Do("PATCH", "/api/opportunities/"+id+"/status", M{"status": "accepted"}).Want(200)
		c.Sweep()
		c.Post.Last(bo, 1)

		// Bo has yet to sign in, so his digest leads in.
		c.do("PUT", "/mail", M{"introductions": true})
		c.Sweep()
		c.Sweep()
		digest := c.Post.Last(bo, 2)
		says(t, digest, "Ana would like to meet you", true)
		c.Post.Last(ana, 2)
		c.Post.Last(cy, 1)
		provider := follow(s, digest.Path("/invited/"))
		provider.Do("PATCH", "/api/mail/preferences", M{"digest": false}).Is("introductions", true)
		provider.Do("GET", "/api/auth/me", nil).Is("user.notificationPreferences.weeklyNewsletter", false)
		c.later(7 * 24 * time.Hour)
		c.Post.Last(bo, 2)
		provider.Do("GET", "/api/auth/export", nil).Is("mail.mails.1.kind", "digest")
		provider.Do("DELETE", "/api/auth/account", M{"password": "a new password"}).Want(200)
	}, apitest.NoEncoder, apitest.Mail)
}

func TestAnIntroductionIsMailedAsItsReaderMaySeeIt(t *testing.T) {
	t.Parallel()
	inClub(t, func(t *testing.T, c club) {
		c.do("PUT", "/mail", M{"introductions": true})
		c.Sweep()
		plumber := c.User("Bo Quill")
		c.do("POST", "/members", M{"userId": plumber.ID})
		plumber.CLI.Do("POST", c.path+"/join", M{}).Want(200)
		plumber.Browser.MustTool("create_intent", M{"description": "I am a plumber"})
		c.owner.Browser.MustTool("create_intent", M{"description": "I need a plumber for my quokka", "incognito": true})
		c.Drain()
		first := c.Post.Last(c.owner.Email, 1)
		says(t, first, "Meet Bo Quill", true)
		c.Post.Last(plumber.Email, 0)

		status := "/api/opportunities/" + strings.TrimPrefix(first.Path("/o/"), "/o/") + "/status"
		c.owner.CLI.Do("PATCH", status, M{"status": "accepted"}).Want(200)
		c.Drain()
		second := c.Post.Last(plumber.Email, 1)
		says(t, second, "Olga would like to meet you", true)
		says(t, second, "quokka", false)
		says(t, second, c.owner.Email, false)
		plumber.CLI.Do("PATCH", status, M{"status": "accepted"}).Want(200)
		c.Drain()
		c.owner.Browser.Do("GET", c.Post.Last(c.owner.Email, 2).Path("/chat/"), nil).Want(200)
		c.Post.Last(plumber.Email, 1)

		// An address that was only typed in may be a stranger's.
		signUp(c, cy).MustTool("create_intent", M{"description": "I need a plumber"})
		c.Drain()
		says(t, c.Post.Last(cy, 1), "Quill", false)

		link := strings.TrimPrefix(strings.Trim(first.Header.Get("List-Unsubscribe"), "<>"), c.URL)
		c.Nobody.Do("GET", link, nil).Want(200)
		c.Nobody.Do("POST", link[:len(link)-2], nil).Want(410)
		c.owner.CLI.Do("GET", "/api/mail/preferences", nil).Is("introductions", true)
		c.Nobody.Do("POST", link, url.Values{"List-Unsubscribe": {"One-Click"}}).Want(200)
		c.owner.CLI.Do("GET", "/api/mail/preferences", nil).Is("introductions", false).Is("digest", true)
		plumber.CLI.Do("GET", "/api/mail/preferences", nil).Is("introductions", true)

		c.invite(ana)
		c.Nobody.Do("POST", c.Post.Last(ana, 1).Path("/unsubscribe/"), nil).Want(200)
		c.do("POST", "/members/"+c.invite(ana).Str("user.id")+"/resend-invite", nil)
		c.Post.Last(ana, 1)
	})
}

func TestAnIntroductionThatLapsedIsMailedWhenItIsMadeAgain(t *testing.T) {
	t.Parallel()
	inClub(t, func(t *testing.T, c club) {
		c.do("PUT", "/mail", M{"introductions": true})
		c.owner.CLI.Do("PATCH", "/api/mail/preferences", M{"digest": false}).Want(200)
		plumber := c.User("Bo Quill")
		c.do("POST", "/members", M{"userId": plumber.ID})
		plumber.CLI.Do("POST", c.path+"/join", M{}).Want(200)
		plumber.Agent.MustTool("create_intent", M{"description": "I am a plumber"})
		c.owner.Agent.MustTool("create_intent", M{"description": "I need a plumber"})
		c.Drain()
		first := c.Post.Last(c.owner.Email, 1).Path("/o/")
		c.later(31 * 24 * time.Hour)
		c.later(31 * 24 * time.Hour)
		c.owner.Agent.MustTool("discover_opportunities", nil)
		c.Drain()
		if again := c.Post.Last(c.owner.Email, 2).Path("/o/"); again != first {
			t.Errorf("the second mail leads to %s, and the first to %s", again, first)
		}
	})
}

func TestAnAddressThatMayBeAStrangersHearsOfFewIntroductions(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, store.Config{Dir: t.TempDir()}, apitest.NoEncoder, apitest.Mail)
	c := newClub(s, "Olga", "Potters")
	c.do("PUT", "/mail", M{"introductions": true})
	c.Sweep()
	typed := signUp(c, cy)
	for i, trade := range []string{"plumber", "welder", "florist", "locksmith"} {
		signUp(c, trade+"@example.org").MustTool("create_intent", M{"description": "I am a " + trade})
		typed.MustTool("create_intent", M{"description": "I need a " + trade})
		c.Drain()
		c.Post.Last(cy, min(3, i+1))
		id := typed.Do("GET", "/api/opportunities?status=pending", nil).Str("opportunities.0.id")
		typed.Do("PATCH", "/api/opportunities/"+id+"/status", M{"status": "rejected"}).Want(200)
	}
}
