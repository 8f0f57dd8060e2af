package entrance

import (
	"parley/internal/people/mailbox"
	"parley/internal/surface/web/site"
	"parley/internal/surface/web/ui"
	"parley/internal/surface/wire"
)

// mountMailed adds the ways in that go through mail. Opening a link changes nothing, since mail scanners open them all.
func mountMailed(s *site.Site) {
	s.Handle("GET /forgot", site.Public, func(v *site.Visit) error {
		return v.ShowAlone("Forgot your password?", forgotPage(s.Outbox.On()))
	})
	s.Handle("POST /forgot", site.Public, func(v *site.Visit) error {
		if err := s.Mailbox.Forgot(v, wire.Peer(v.R), v.Text("email")); err != nil {
			return err
		}
		return v.ShowAlone("Check your mail", ui.Farewell("Check your mail", mailbox.Asked))
	})
	for _, path := range []string{"/reset/{token}", "/invited/{token}"} {
		s.Handle("GET "+path, site.Public, showPassword)
		s.Handle("POST "+path, site.Public, setPassword)
	}
}

func showPassword(v *site.Visit) error {
	arrival, err := v.Site.Mailbox.Greet(v, wire.Peer(v.R), v.Path("token"))
	if err != nil {
		return err
	}
	visitor := v.Me.Name
	if v.Me.ID == arrival.User.ID {
		visitor = ""
	}
	return v.ShowAlone("Choose a password", passwordPage(arrival, v.R.URL.EscapedPath(), visitor))
}

func setPassword(v *site.Visit) error {
	session, err := v.Site.Mailbox.SetPassword(v, wire.Peer(v.R), v.Path("token"), v.Raw("password"), v.On("join"))
	if err != nil {
		return err
	}
	v.SignIn(session)
	if v.On("first") {
		return v.Resume("/welcome", "")
	}
	return v.Resume("/", "Your password is set, and you are signed out everywhere else.")
}
