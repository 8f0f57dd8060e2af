package outbox_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"parley/internal/adapter/mail"
	"parley/internal/adapter/mail/mailtest"
	"parley/internal/app"
	"parley/internal/core/checkup"
	"parley/internal/core/store"
	"parley/internal/people/outbox"
	"parley/internal/surface/api/apitest"
)

func (c club) later(d time.Duration) { c.Advance(d); c.Sweep() }

func (c club) exec(statement string, args ...any) {
	c.Write(func(tx *store.Tx) error { _, err := tx.ExecContext(c.T.Context(), statement, args...); return err })
}

// runJobsAgain does what River does with jobs whose end it did not record.
func (c club) runJobsAgain() {
	c.exec(`UPDATE river_job SET state = 'available', finalized_at = NULL WHERE state = 'completed' AND kind IN ('mail', 'mail_now', 'password_reset')`)
	c.Restart()
	c.Drain()
}

// stored returns all that the outbox, its links and its jobs hold.
func (c club) stored() (all string) {
	for _, query := range []string{`SELECT sealed || problem FROM mails`, `SELECT hash FROM mailed_links`, `SELECT CAST(args AS TEXT) FROM river_job`} {
		rows, err := c.DB().Read().QueryContext(c.T.Context(), query)
		if err != nil {
			c.T.Fatal(err)
		}
		for rows.Next() {
			var one string
			err = errors.Join(err, rows.Scan(&one))
			all += one
		}
		if err := errors.Join(err, rows.Err()); err != nil {
			c.T.Fatal(err)
		}
	}
	return all
}

func TestARetriedJobSendsItsMailOnce(t *testing.T) {
	t.Parallel()
	inClub(t, func(t *testing.T, c club) {
		c.Post.Refuse(451)
		c.invite(ana)
		forget(c.Server, c.owner.Email)
		c.runJobsAgain()
		c.Post.Last(ana, 0)
		c.Post.Last(c.owner.Email, 1)
		if stored := c.stored(); strings.Contains(stored, "parley_agent_") || strings.Contains(stored, "parley_mail_") || !strings.Contains(stored, "not wanted") {
			t.Errorf("a secret is stored in the clear, or the refusal is not: %s", stored)
		}

		c.later(61 * time.Second)
		c.runJobsAgain()
		c.later(time.Hour)
		c.Client(c.Post.Last(ana, 1).Key()).Do("GET", "/api/auth/me", nil).Want(200)
		c.Post.Last(c.owner.Email, 1)
	})
}

// dying passes a message on, and ends its job before the outbox can record that.
type dying struct{ outbox.Sender }

func (d dying) Send(ctx context.Context, message outbox.Message) error {
	panic(fmt.Sprint("a crash after sending: ", d.Sender.Send(ctx, message)))
}

func TestSMTPNeverSendsAgainWhatMayHaveArrived(t *testing.T) {
	t.Parallel()
	inClub(t, func(t *testing.T, c club) {
		c.Post.HangUp()
		c.invite(ana)
		c.Post.Refuse(550)
		c.invite(bo)
		working := c.Outbox.Sender
		c.Outbox.Sender = dying{working}
		c.invite(cy)
		c.Outbox.Sender = working
		c.later(time.Hour)
		c.Post.Last(ana, 1)
		c.Post.Last(bo, 0)
		c.Post.Last(cy, 1)
		c.do("GET", "/mail/invitations", nil).Is("guests.0.mail", "unknown").Is("guests.1.mail", "failed").Is("guests.2.mail", "unknown")

		admin := c.Admin("Root")
		c.owner.CLI.Do("GET", "/api/admin/mail", nil).Want(403)
		c.owner.CLI.Do("POST", "/api/admin/mail/test", nil).Want(403)
		admin.CLI.Do("POST", "/api/admin/mail/test", nil).Want(200)
		c.Drain()
		c.Post.Last(admin.Email, 1)
		if report := admin.CLI.Do("GET", "/api/admin/mail", nil).Is("counts.unknown", 2).Is("counts.sent", 1); !strings.Contains(report.Text, "550") {
			t.Errorf("the admin is not told why: %s", report.Text)
		}
		c.do("POST", "/mail/invitations", nil).Is("mailed", 1)
		c.Post.Last(bo, 1)
	})
}

func TestResendGetsTheSameMailUnderTheSameKey(t *testing.T) {
	t.Parallel()
	inClub(t, func(t *testing.T, c club) {
		resend := mailtest.NewResend(t)
		sender, err := mail.New(resend.Config)
		if err != nil {
			t.Fatal(err)
		}
		resend.LoseAnswer.Store(true)
		c.Outbox.Sender = sender
		c.invite(ana)
		c.Outbox.Sender = dying{sender}
		c.later(61 * time.Second)
		c.Outbox.Sender = sender
		c.later(time.Hour)
		c.do("GET", "/mail/invitations", nil).Is("guests.0.mail", "sent")
		if got := resend.Requests.Load(); got != 3 {
			t.Errorf("%d requests, want 3", got)
		}
		says(t, resend.Last(ana, 1), "List-Unsubscribe=One-Click", true)
		c.Client(resend.Last(ana, 1).Key()).Do("GET", "/api/auth/me", nil).Want(200)
	})
}

func TestEachWayOfSendingIsCheckedAndWorks(t *testing.T) {
	t.Parallel()
	check := func(config mail.Config, want checkup.Level, text string) mail.Sender {
		t.Helper()
		sender, err := mail.New(config)
		if err != nil {
			t.Fatal(err)
		}
		var said string
		sender.Check(t.Context(), func(level checkup.Level, _, text string) { said = string(level) + " " + text })
		if !strings.HasPrefix(said, string(want)) || !strings.Contains(said, text) || strings.Contains(said, "sesame") {
			t.Errorf("%s: %s", config.SMTPURL, said)
		}
		return sender
	}
	for _, security := range []mailtest.Security{mailtest.StartTLS, mailtest.TLS, mailtest.Plain} {
		server := mailtest.NewSMTP(t, security)
		message := outbox.Message{ID: "1", To: ana, Subject: "Olá", Text: "één\n.\nend", HTML: "<p>één</p>"}
		if err := check(server.Config, checkup.OK, "takes mail").Send(t.Context(), message); err != nil {
			t.Fatal(err)
		}
		if got := server.Last(ana, 1); got.Subject != message.Subject || got.Text != message.Text || got.HTML != message.HTML {
			t.Errorf("%s delivers %s", security, got)
		}
		wrong := server.Config
		wrong.SMTPPassword = "shut sesame"
		check(wrong, checkup.Failure, "AUTH")
		wrong = server.Config
		wrong.Roots, wrong.SMTPURL = nil, strings.TrimSuffix(wrong.SMTPURL, "?tls=off")
		check(wrong, checkup.Failure, map[bool]string{true: "STARTTLS", false: "certificate"}[security == mailtest.Plain])
	}
	resend := mailtest.NewResend(t).Config
	check(resend, checkup.OK, "example.org")
	resend.From = "parley@example.net"
	check(resend, checkup.Warning, "example.net")
	resend.ResendKey = "re_wrong"
	check(resend, checkup.Failure, "--resend-key")

	for flag, config := range map[string]mail.Config{
		"--mail-from must": {SMTPURL: "smtp://localhost"}, "--mail-from needs": {From: ana},
		"--smtp-url must": {From: ana, SMTPURL: "http://u:sesame@localhost"}, "together": {From: ana, SMTPURL: "smtp://u@localhost"},
		"not both": {From: ana, SMTPURL: "smtp://localhost", ResendKey: "re_1"},
	} {
		if _, err := mail.New(config); err == nil || !strings.Contains(err.Error(), flag) || strings.Contains(err.Error(), "sesame") {
			t.Errorf("want %q, got %v", flag, err)
		}
	}
}

func TestInvitationsStayTextAndWithinTheLimit(t *testing.T) {
	t.Parallel()
	inClub(t, func(t *testing.T, c club) {
		c.do("PUT", "", M{"title": "=?utf-8?q?x?= <b>é</b>", "prompt": "Clay\r\nBcc: eve@example.org\n\nChoose a password: <a href=x>"})
		c.invite(ana)
		got := c.Post.Last(ana, 1)
		if got.Subject != "Olga invites you to = ?utf-8?q?x?= <b>é</b>" || strings.Contains(got.HTML, "<b>") || strings.Contains(got.HTML, "<a href=x") || strings.Contains(got.Text, "\nBcc") {
			t.Errorf("text became something else:\n%s", got)
		}

		list := M{"members": []M{{"email": bo}, {"email": "nonsense"}, {"email": "ANA@example.org"}, {"email": cy}}}
		c.do("POST", "/members/import", list).Is("imported", 2).Is("skipped", 2).Is("mailed", 0)
		c.Post.Last(bo, 0)
		c.do("POST", "/mail/invitations", nil).Is("mailed", 1).Is("left", 1)
		c.owner.CLI.Do("POST", c.path+"/mail/invitations", nil).Want(429)
		c.later(25 * time.Hour)
		c.do("POST", "/mail/invitations", nil).Is("mailed", 1).Is("left", 0)
		for _, address := range []string{ana, bo, cy} {
			c.Post.Last(address, 1)
		}

		// Neither more accounts nor erasing those who were mailed buys more than five people's share.
		follow(c.Server, c.Post.Last(cy, 1).Path("/invited/")).Do("DELETE", "/api/auth/account", M{"password": "a new password"}).Want(200)
		for i, mailed := range []int{2, 2, 2, 2, 1} {
			list := M{"members": []M{{"email": ana}, {"email": bo}}, "mail": true}
			newClub(c.Server, fmt.Sprint("Otto", i), "Potters").do("POST", "/members/import", list).Is("mailed", mailed)
		}
		c.owner.CLI.Do("POST", c.path+"/members/invite", M{"email": cy}).Refused("have had 10 invitations mailed")
	}, apitest.Configure(func(config *app.Config) { config.Mail.InvitationsPerDay = 2 }))
}
