package web_test

import (
	"regexp"
	"testing"

	"parley/internal/surface/web/webtest"
)

// The two share no telling word, so only the encoder can match them.
func TestTwoPeopleGoFromSignUpToExchangingMessages(t *testing.T) {
	s := start(t)
	ana, bo := webtest.OpenAt(t, s.URL), webtest.OpenAt(t, s.URL)
	signUp := func(tab *webtest.Tab, name, email string) *webtest.Tab {
		return tab.Fill("Your name", name).Fill("Email", email).Fill("Password", "a long enough secret").Enter().See("A few words").Press("Continue")
	}

	signUp(ana.Go("/signup"), "Ana Ruiz", "ana@example.org").See("Find your people").Press("Start a network").See("New network")
	ana.Fill("Name", "Alfama Neighbours").Press("Create network").See("Invite people")
	invitation := regexp.MustCompile(`/l/\w+`).FindString(ana.Text())
	ana.Go("/").Fill("What do you seek", "I need someone to fix a leaking tap").Enter().See("Is this right?").Press("Confirm").See("Just now")

	signUp(bo.Go(invitation).See("organisers see your email"), "Bo Lindqvist", "bo@example.org").See("What are you looking for?")
	bo.Fill("What do you seek", "I offer plumbing repairs").Enter().See("Is this right?").Press("Confirm").See("Just now")

	ana.See("They offer: “I offer plumbing repairs”").Press("Bo Lindqvist").See("has not been shown this").Press("Accept").See("Waiting for Bo")
	bo.See("They said yes").Press("Ana Ruiz").See("would like to meet you").Press("Accept").See("both said yes").Press("Open your conversation").See("Say hello")
	ana.See("both said yes").Press("Open your conversation").See("Say hello").Fill("Message", "Could you come on Friday?").Enter()
	bo.See("Could you come on Friday?").Fill("Message", "Ten o’clock suits me.").Enter()
	ana.See("Ten o’clock suits me.")
}
