// Package entrance is the way in: signing in and up, and the links that invite.
package entrance

import (
	"parley/internal/people/account"
	"parley/internal/surface/web/site"
)

// Mount adds the pages.
func Mount(s *site.Site) {
	s.Handle("GET /login", site.Public, showSignIn)
	s.Handle("POST /login", site.Public, signIn)
	s.Handle("POST /logout", site.Member, signOut)
}

func showSignIn(v *site.Visit) error {
	if v.Who.Kind != "" {
		return v.Go(v.Query("next"), "")
	}
	return v.ShowAlone("Sign in", signInPage(v.Query("next")))
}

func signIn(v *site.Visit) error {
	session, err := v.Site.Accounts.SignIn(v, v.Text("email"), v.Raw("password"))
	if err != nil {
		return err
	}
	v.SignIn(session)
	return v.Go(v.Text("next"), "")
}

func signOut(v *site.Visit) error {
	if err := v.Site.Accounts.RevokeKey(v, v.Who, v.Who.CredentialID); err != nil {
		return err
	}
	v.SignIn(account.Session{})
	return v.Go("/login", "You are signed out.")
}
