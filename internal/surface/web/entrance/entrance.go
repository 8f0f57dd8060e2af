// Package entrance is the way in: signing in and up, the links that invite, and a forgotten password.
package entrance

import (
	"net/url"
	"strings"

	"parley/internal/core/fault"
	"parley/internal/people/account"
	"parley/internal/surface/web/site"
	"parley/internal/surface/wire"
)

// Mount adds the pages.
func Mount(s *site.Site) {
	s.Handle("GET /login", site.Public, showSignIn)
	s.Handle("POST /login", site.Public, signIn)
	s.Handle("POST /logout", site.Member, signOut)
	s.Handle("GET /signup", site.Public, showSignUp)
	s.Handle("POST /signup", site.Public, signUp)
	s.Handle("GET /l/{code}", site.Public, showInvitation)
	s.Handle("POST /l/{code}/signup", site.Public, signUp)
	s.Handle("POST /join/{code}", s.As("create_network_membership"), join)
	s.Handle("GET /claim/{token}", site.Public, showClaim)
	s.Handle("POST /claim/{token}", site.Public, claim)
	mountMailed(s)
}

func showSignIn(v *site.Visit) error {
	if v.Who.Kind != "" {
		return v.Go(v.Query("next"), "")
	}
	door, err := v.Site.Accounts.Door(v)
	if err != nil {
		return err
	}
	next := v.Query("next")
	if door.FirstRun {
		return v.Go(leading("/signup", next), "")
	}
	var signUpAt string
	if door.Open {
		signUpAt = leading("/signup", next)
	}
	if strings.HasPrefix(next, "/l/") { // whoever signs up there has no need to come back
		signUpAt = next
	} else if next != "" {
		v.Want(next)
	}
	return v.ShowAlone("Sign in", signInPage(next, signUpAt, v.Site.Outbox.On()))
}

// leading returns the address of a way in that then leads to next.
func leading(path, next string) string {
	if next == "" {
		return path
	}
	return path + "?next=" + url.QueryEscape(next)
}

func showSignUp(v *site.Visit) error {
	if v.Who.Kind != "" {
		return v.Go(v.Query("next"), "")
	}
	door, err := v.Site.Accounts.Door(v)
	if err != nil {
		return err
	}
	return v.ShowAlone("Sign up", signUpPage(door, v.Query("next")))
}

func signUp(v *site.Visit) error {
	applicant := account.Applicant{Email: v.Text("email"), Name: v.Text("name"), Password: v.Raw("password"), InviteCode: v.Path("code")}
	if applicant.Name == "" {
		return fault.New(fault.Invalid, "Give your name, so that people know who you are.")
	}
	if err := site.Valid(applicant); err != nil {
		return err
	}
	session, err := v.Site.Accounts.SignUp(v, wire.Peer(v.R), applicant)
	if err != nil {
		return err
	}
	v.SignIn(session)
	return v.Resume("/welcome", "")
}

func signIn(v *site.Visit) error {
	session, err := v.Site.Accounts.SignIn(v, v.Text("email"), v.Raw("password"))
	if err != nil {
		return err
	}
	v.SignIn(session)
	return v.Resume("/", "")
}

func signOut(v *site.Visit) error {
	if err := v.Site.Accounts.RevokeKey(v, v.Who, v.Who.CredentialID); err != nil {
		return err
	}
	v.SignIn(account.Session{})
	return v.Go("/login", "You are signed out.")
}
