package web_test

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/store"
	"parley/internal/discovery/roster"
	"parley/internal/surface/api/apitest"
	"parley/internal/surface/web/webtest"
)

func TestAMemberSearchesFromTheRadarAndReordersIt(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, store.Config{Dir: t.TempDir()}, apitest.NoEncoder)
	people := []roster.Person{{Name: "Ana", Email: "ana@example.org"}, {Name: "Bo", Email: "bo@example.org"}}
	for i, name := range []string{"Lara", "Paco", "Leon", "Pia", "Lila", "Piet"} {
		people = append(people, roster.Person{
			Name: name, Email: strings.ToLower(name) + "@example.org", Location: []string{"Lisbon", "Porto"}[i%2], Offering: []roster.Answer{{Text: "I give piano lessons"}},
		})
	}
	if _, err := s.Enrolment.Enrol(t.Context(), access.System, "Town", 6, people); err != nil {
		t.Fatal(err)
	}
	s.Drain()
	ana := s.User("Ana")
	tab := webtest.Open(s, ana).Go("/introductions").Press("Radar").See("Nothing on your radar")
	tab.Fill("Look for someone now", "piano lessons").Enter().See("The search is done").See("Where would suit you best?").Check("radar")
	tab.Press("In Porto").See("you put first: in Porto")
	if names := tab.Eval(`() => [...document.querySelectorAll('.introduction strong')].map(e => e.textContent[0]).join('')`); !regexp.MustCompile(`^P+L+$`).MatchString(names) {
		t.Errorf("the initials are in the order %s, want Porto's first", names)
	}

	// Her cap leaves one teacher over, whom a friend of both could introduce.
	ana.Browser.MustTool("update_intent", apitest.M{"intentId": ana.Browser.MustTool("read_intents", nil).Str("intents.0.id"), "incognito": false})
	bo := s.User("Bo")
	bo.Browser.MustTool("add_contact", apitest.M{"email": ana.Email})
	for _, p := range people[2:] {
		bo.Browser.MustTool("add_contact", apitest.M{"email": s.User(p.Name).Email})
	}
	s.Drain()
	s.Advance(10 * time.Minute)
	s.Sweep()
	webtest.Open(s, bo).Go("/radar").See("You could introduce").Check("radar-suggestion").Press("Ana and").Press("Introduce them").See("under way")

	// A search that finds nobody says what may hold it back.
	ana.Browser.MustTool("snooze_introductions", apitest.M{"until": time.Now().AddDate(0, 1, 0).Format(time.DateOnly)})
	tab.Go("/radar").Fill("Look for someone now", "A plumber").Enter().See("can make room").See("You have snoozed")
	tab.Go("/intents").See("Looking for a plumber")
}
