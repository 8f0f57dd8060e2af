package plain_test

import (
	"strings"
	"testing"

	"parley/internal/core/access"
	"parley/internal/discovery/roster"
	"parley/internal/people/contact"
	"parley/internal/surface/api/apitest"
)

func TestTheRadarIsReadAnsweredAndSearchedAgain(t *testing.T) {
	t.Parallel()
	s := start(t, apitest.NoEncoder)
	people := []roster.Person{{Name: "Ana", Email: "ana@example.org"}, {Name: "Bo", Email: "bo@example.org"}}
	entries := []contact.Entry{{Emails: []string{"ana@example.org"}}}
	for i, name := range []string{"lara", "paco", "leon", "pia", "lila", "piet"} {
		people = append(people, roster.Person{
			Name: name + " Silva", Email: name + "@example.org", Location: []string{"Lisbon", "Porto"}[i%2], Offering: []roster.Answer{{Text: "I give piano lessons"}},
		})
		entries = append(entries, contact.Entry{Emails: []string{name + "@example.org"}})
	}
	c := &talk{Server: s}
	_, err := s.Enrolment.Enrol(t.Context(), access.System, "Alfama", 6, people)
	c.must(err)
	ana := s.User("Ana")
	c.who = access.Person(ana.ID)

	c.say("show my radar", "Nothing is on your radar")
	c.say("cancel the search", "asked for no search")
	c.say("search again", "no active request")
	c.say("Looking for piano lessons", "Posted")
	c.say("what's on my radar?", "5. **", "“answer In Porto”")
	c.say("answer in Madrid", "Where would suit you best?")
	c.say("answer Porto", "Thanks")
	c.say("search again for the piano one", "wait for your answer: 5", "1. **p", "2. **p")
	c.say("how is the search going?", "wait for your answer: 5")
	c.say("cancel the search", "ended already")
	c.say("accept 1", "introduction to **p")

	bo := s.User("Bo")
	c = &talk{Server: s, who: access.Person(bo.ID)}
	c.say("introduce Ana to Silva", "Several people")
	c.say("introduce Ana to Zed", "Nobody in your networks")
	c.say("introduce Lara to Pia", "approval")
	c.settle("lara Silva", true, "under way")
	for _, p := range people[2:] { // only someone who has signed in counts as a contact
		s.User(strings.TrimSuffix(p.Name, " Silva"))
	}
	_, err = s.Contacts.Import(t.Context(), c.who, entries)
	c.must(err)
	bo.Browser.MustTool("discover_opportunities", apitest.M{"introTargetUserId": ana.ID})
	s.Drain()
	c.say("who could I introduce?", "1. **Ana and ")
	c.say("drop suggestion 1", "approval")
	c.settle("Drop the suggestion", true, "You chose not to introduce Ana")
}
