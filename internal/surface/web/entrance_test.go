package web_test

import (
	"testing"

	"parley/internal/surface/api/apitest"
	"parley/internal/surface/web/webtest"
)

func TestSigningInLeadsBackToThePageThatWasWanted(t *testing.T) {
	s := start(t, apitest.NoEncoder)
	ana := s.User("Ana Ruiz")
	tab := webtest.Open(s, nil).Go("/login?next=/nowhere").Check("sign-in")
	tab.Fill("Email", ana.Email).Fill("Password", "not her password").Press("Sign in").See("The address or the password is wrong.").Check("sign-in-refused")
	if got := tab.Value("Email"); got != ana.Email {
		t.Errorf("the refused form holds %q", got)
	}
	tab.Fill("Password", apitest.Password).Enter().See("Nothing here").See("Ana Ruiz").Check("missing")
	tab.Press("Sign out").See("You are signed out.")
}
