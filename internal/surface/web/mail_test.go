package web_test

import (
	"testing"

	"parley/internal/surface/api/apitest"
	"parley/internal/surface/web/webtest"
)

func TestMailFromAnInvitationToAForgottenPassword(t *testing.T) {
	const ana = "ana@example.org"
	s := start(t, apitest.NoEncoder, apitest.Mail)
	olga := s.Admin("Olga")
	page := "/networks/" + olga.Browser.MustTool("create_network", apitest.M{"title": "Potters"}).Str("networkId") + "/mail"

	tab := webtest.Open(s, olga).Go(page).Fill("Addresses", "Ana Reis <"+ana+">\nnonsense").Tick("Mail them now").Press("Invite").
		See("1 invited, 0 mailed, 1 skipped").Check("mail-invited").Press("Done").See("Not mailed").Check("mail-network").
		Press("Mail 1 invitation").See("Send again").Press("Start mailing").See("now mailed")
	s.Drain()
	s.Post.Refuse(550)
	tab.Go("/admin").Press("Send a test").See("No trouble").Press("Send me a test").See("Failed").See("550").Check("mail-admin")

	invitation := s.Post.Last(ana, 1)
	guest := webtest.Open(s, nil).Go(invitation.Path("/invited/")).See("Welcome, Ana Reis").Check("mail-welcome").Fill("Password", "first password").Press("Continue").Miss("Choose a password")
	guest.Go("/networks").See("2 members").Go(invitation.Path("/unsubscribe/")).Press("Unsubscribe").See("no more invitations").
		Go("/settings/mail").Check("mail-settings").Tick("Weekly digest").Press("Save").See("Saved.")

	guest = webtest.Open(s, nil).Go("/login").Press("Forgot your password?").See("Give your address").Fill("Email", ana).Press("Mail me a link").See("Check your mail")
	s.Drain()
	guest.Go(s.Post.Last(ana, 2).Path("/reset/")).Fill("Password", "second password").Press("Continue").See("Your password is set")
}
