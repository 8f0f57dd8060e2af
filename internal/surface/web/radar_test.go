package web_test

import (
	"strings"
	"testing"

	"parley/internal/core/access"
	"parley/internal/core/store"
	"parley/internal/discovery/roster"
	"parley/internal/surface/api/apitest"
	"parley/internal/surface/web/webtest"
)

func TestAMemberSearchesFromTheRadarAndReordersIt(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, store.Config{Dir: t.TempDir()}, apitest.NoEncoder)
	people := []roster.Person{{Name: "Ana", Email: "ana@example.org"}}
	for i, name := range []string{"Lara", "Paco", "Leon", "Pia", "Lila", "Piet"} {
		people = append(people, roster.Person{
			Name: name, Email: strings.ToLower(name) + "@example.org", Location: []string{"Lisbon", "Porto"}[i%2], Offering: []roster.Answer{{Text: "I give piano lessons"}},
		})
	}
	if _, err := s.Enrolment.Enrol(t.Context(), access.System, "Town", 10, people); err != nil {
		t.Fatal(err)
	}
	s.Drain()
	tab := webtest.Open(s, s.User("Ana")).Go("/introductions").Press("Radar").See("Nothing on your radar")
	tab.Fill("Look for someone now", "piano lessons").Enter().See("The search is done").See("Where would suit you best?").Check("radar")
	tab.Press("In Porto").See("you put first: in Porto")
	if names := tab.Eval(`() => [...document.querySelectorAll('.introduction strong')].map(e => e.textContent[0]).join('')`); names != "PPPLLL" {
		t.Errorf("the initials are in the order %s, want Porto's first", names)
	}
}
