// Package mail holds the pages about mail: a person's choices, a network's
// invitations, the admin's outbox, and unsubscribing.
package mail

import (
	"parley/internal/core/fault"
	"parley/internal/core/skill"
	"parley/internal/people/mailbox"
	"parley/internal/people/outbox"
	"parley/internal/surface/web/site"
)

const settingsPath, adminPath = "/settings/mail", "/admin/mail"

// Mount adds the pages.
func Mount(s *site.Site) {
	s.Handle("GET "+settingsPath, s.As("read_mail_preferences"), showSettings)
	s.Handle("POST "+settingsPath, s.As("set_mail_preferences"), func(v *site.Visit) error {
		choice := map[string]any{"introductions": v.On("introductions"), "digest": v.On("digest"), "invitations": v.On("invitations")}
		return v.Back("Saved.", v.Call("set_mail_preferences", choice, nil))
	})
	s.Handle("POST "+settingsPath+"/confirmation", s.As("request_address_confirmation"), does("request_address_confirmation"))
	s.Handle("GET "+settingsPath+"/confirm/{token}", s.As("confirm_address"), func(v *site.Visit) error {
		return v.ShowAlone("Confirm your address", confirmPage(v.Me.Email, v.R.URL.EscapedPath()))
	})
	s.Handle("POST "+settingsPath+"/confirm/{token}", s.As("confirm_address"), confirm)
	s.Handle("GET "+adminPath, s.As("read_outbox"), showOutbox)
	s.Handle("POST "+adminPath+"/test", s.As("send_test_mail"), does("send_test_mail"))
	mountNetwork(s)
	mountUnsubscribe(s)
}

// does runs a skill that takes nothing, and shows its message.
func does(name string) func(*site.Visit) error {
	return func(v *site.Visit) error {
		done, err := site.Invoke[skill.Done](v, name, struct{}{})
		return v.Back(done.Message, err)
	}
}

func showSettings(v *site.Visit) error {
	preferences, err := v.Site.Outbox.Preferences(v, v.Who)
	if err != nil {
		return err
	}
	return v.Show("Mail", settingsPage(v.Me, preferences, v.Site.Outbox.On()))
}

func confirm(v *site.Visit) error {
	done, err := site.Invoke[skill.Done](v, "confirm_address", mailbox.Token{Token: v.Path("token")})
	if err != nil {
		return err
	}
	return v.Go(settingsPath, done.Message)
}

func showOutbox(v *site.Visit) error {
	report, err := v.Site.Outbox.Report(v, v.Who)
	if fault.Is(err, fault.Forbidden) {
		return site.ErrNoPage
	} else if err != nil {
		return err
	}
	return v.Show("Mail", outboxPage(report, v.Me.Email))
}

// states are the words and tones of a mail's badge.
var states = map[outbox.State]struct{ label, tone string }{
	"":             {"Not mailed", ""},
	outbox.Waiting: {"Waiting", "warm"},
	outbox.Sending: {"Sending", "warm"},
	outbox.Sent:    {"Sent", "cool"},
	outbox.Skipped: {"Not sent", ""},
	outbox.Failed:  {"Failed", "bad"},
	outbox.Unknown: {"May have arrived", "bad"},
}

// underWay reports whether a first attempt has yet to end.
func underWay(entry outbox.Entry) bool {
	return entry.State == outbox.Sending || entry.State == outbox.Waiting && entry.Attempts == 0
}
