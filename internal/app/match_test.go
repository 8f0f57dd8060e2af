package app_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/discovery/intent"
	"parley/internal/discovery/match"
	"parley/internal/discovery/opportunity"
	"parley/internal/discovery/roster"
	"parley/internal/discovery/roster/rostertest"
	"parley/internal/people/account"
)

func TestRosterBecomesNegotiatedIntroductions(t *testing.T) {
	eachParley(t, func(t *testing.T, p *parley) {
		community := p.club(ana, bo, cy, di, ed)
		result := p.want(community, "Ana>Bo", "Cy>Di")
		for _, pair := range result.Introductions {
			if pair.Reason == "" || pair.Turns[0].Action != "outreach" || pair.Turns[len(pair.Turns)-1].Action != "accept" {
				t.Errorf("this was not negotiated: %+v", pair)
			}
		}
		if len(result.Unmatched) != 1 {
			t.Errorf("unmatched: %+v, want Ed alone", result.Unmatched)
		}

		var ranked []string
		err := p.Matching.Rank(t.Context(), access.System, community.ID, 1, func(seeker, candidate account.Person, _ float64) error {
			ranked = append(ranked, seeker.Name+">"+candidate.Name)
			return nil
		})
		if err != nil || !slices.Equal(ranked, []string{"Ana>Bo", "Cy>Di"}) {
			t.Errorf("the best candidates are %v: %v", ranked, err)
		}
	})
}

func TestOneChainRunsFromCreationToAgreementWithoutPeoplesText(t *testing.T) {
	eachParley(t, func(t *testing.T, p *parley) {
		result := p.want(p.club(ana, bo), "Ana>Bo")
		log, byID := p.log(), map[string]bus.Event{}
		var event bus.Event
		for _, logged := range log {
			if byID[logged.ID] = logged; logged.Type == opportunity.Agree.Event() {
				event = logged
			}
		}
		chain, ancestors := event.ChainID, []bus.Type{}
		for event.ParentID != "" && event.ChainID == chain {
			ancestors, event = append(ancestors, event.Type), byID[event.ParentID]
		}
		if event.Type != account.Created || event.ChainID != chain || event.Subject != result.Introductions[0].Seeker {
			t.Errorf("the agreement goes back through %v to %+v, want Ana's creation", ancestors, event)
		}
		for _, step := range []bus.Type{match.Searched, opportunity.Begin.Event()} {
			if !slices.Contains(ancestors, step) {
				t.Errorf("%s is not among %v", step, ancestors)
			}
		}
		for _, text := range []string{"Ana", "example.org", "Lisbon", "plumb", "club"} {
			if strings.Contains(fmt.Sprint(log), text) {
				t.Errorf("the log holds %q", text)
			}
		}
	})
}

func TestEnrollingAgainChangesNothing(t *testing.T) {
	eachParley(t, func(t *testing.T, p *parley) {
		people := []roster.Person{ana, bo, cy, di, ed}
		for i := 2; i < len(people); i++ { // namesakes, whom only their answers tell apart
			people[i].Name, people[i].Email = "Sam", ""
		}
		before, events := p.want(p.club(people...), "Ana>Bo", "Sam>Sam"), len(p.log())
		for range 2 {
			after := p.settled(p.club(people...))
			if added := p.log()[events:]; len(added) > 0 || !reflect.DeepEqual(before, after) {
				t.Fatalf("%d events changed\n%+v\nto\n%+v", len(added), before, after)
			}
			slices.Reverse(people)
		}
	})
}

func TestAddedPeopleMeetThoseWhoCameBefore(t *testing.T) {
	eachParley(t, func(_ *testing.T, p *parley) {
		p.want(p.club(ana, di))
		p.want(p.club(ana, di, bo), "Ana>Bo")
		p.want(p.club(ana, di, bo, cy), "Ana>Bo", "Cy>Di")
	})
}

func TestChangedAnswerMovesTheIntroduction(t *testing.T) {
	eachParley(t, func(_ *testing.T, p *parley) {
		p.want(p.club(ana, bo, di), "Ana>Bo")
		pupil := seeker("Ana", "Looking for piano lessons")
		p.want(p.club(pupil, bo, di), "Ana>Di")
		p.want(p.club(pupil, provider("Bo", "I give piano lessons"), provider("Di", "Wedding photography")), "Ana>Bo")
	})
}

func TestMovingAwayEndsALocalIntroductionAndComingBackRenewsIt(t *testing.T) {
	eachParley(t, func(_ *testing.T, p *parley) {
		here, away := seeker("Ana", "I need a plumber in Lisbon"), bo
		away.Location = "Tokyo"
		p.want(p.club(here, bo), "Ana>Bo")
		p.want(p.club(here, away))
		p.want(p.club(here, bo), "Ana>Bo")
	})
}

func TestRemovedPersonMakesRoomForTheNext(t *testing.T) {
	eachParley(t, func(t *testing.T, p *parley) {
		flo := provider("Flo", "I am a plumber")
		p.want(p.enrol("club", 1, ana, bo), "Ana>Bo")
		p.want(p.enrol("club", 1, ana, bo, flo), "Ana>Bo")
		if result := p.want(p.enrol("club", 1, ana, flo), "Ana>Flo"); strings.Contains(fmt.Sprint(result), bo.Email) {
			t.Errorf("Bo is still in %+v", result)
		}
	})
}

func TestHigherCapAddsAndLowerTakesNothingBack(t *testing.T) {
	eachParley(t, func(t *testing.T, p *parley) {
		people := []roster.Person{ana, bo, seeker("Flo", "I need a plumber"), seeker("Gus", "I need a plumber")}
		if got := p.settled(p.enrol("club", 1, people...)).Introductions; len(got) != 1 {
			t.Fatalf("under a cap of 1 the one plumber has %d introductions", len(got))
		}
		p.want(p.enrol("club", 3, people...), "Ana>Bo", "Flo>Bo", "Gus>Bo")
		p.want(p.enrol("club", 1, people...), "Ana>Bo", "Flo>Bo", "Gus>Bo")
	})
}

func TestManyWithOneWishAreNotAllSentToTheSameFew(t *testing.T) {
	eachParley(t, func(t *testing.T, p *parley) {
		var people []roster.Person
		for n := range 8 {
			people = append(people, seeker(fmt.Sprint("Ana", n), "I need a plumber"), seeker(fmt.Sprint("Cy", n), "I need a plumber"),
				provider(fmt.Sprint("Bo", n), "I am a plumber"), provider(fmt.Sprint("Di", n), "Plumber and heating engineer"))
		}
		if got := len(p.settled(p.enrol("club", 1, people...)).Introductions); got < 12 {
			t.Fatalf("16 who need a plumber and 16 plumbers have %d introductions", got)
		}
	})
}

func TestNetworksNeverMix(t *testing.T) {
	eachParley(t, func(t *testing.T, p *parley) {
		// Ana is in both, and each holds the person who fits what she asked in the other.
		north := p.enrol("north", 3, ana, di)
		south := p.enrol("south", 3, seeker("Ana", "Looking for piano lessons"), bo)
		p.want(south)
		if got := p.want(north).People[0].Intents; len(got) != 1 || got[0].Side != string(intent.Seeks) || !strings.Contains(got[0].Text, "plumber") {
			t.Errorf("the north knows %+v of Ana", got)
		}

		p.want(p.enrol("north", 3, ana, di, provider("Flo", "I am a plumber")), "Ana>Flo")
		p.want(p.enrol("south", 3, bo))
		p.want(north, "Ana>Flo")
	})
}

func TestSharedWishGetsSomebodyInEachNetworkButAPairMeetsOnce(t *testing.T) {
	eachParley(t, func(_ *testing.T, p *parley) {
		north := p.enrol("north", 1, ana, bo)
		p.want(north, "Ana>Bo")
		p.want(p.enrol("south", 1, ana, provider("Flo", "I am a plumber")), "Ana>Flo")
		p.want(p.enrol("west", 1, seeker("Ana", "Looking for piano lessons"), provider("Bo", "I give piano lessons")))
		p.want(north, "Ana>Bo")
	})
}

func TestRostersThatSharePeopleEnrolAtOnce(t *testing.T) {
	eachParley(t, func(t *testing.T, p *parley) {
		var organisers errgroup.Group
		for n := range 4 {
			organisers.Go(func() error {
				_, err := p.Enrolment.Enrol(t.Context(), access.System, fmt.Sprint(n), 3, []roster.Person{ana, cy, ed})
				return err
			})
		}
		if err := organisers.Wait(); err != nil {
			t.Fatal(err)
		}
		if created := slices.DeleteFunc(p.log(), func(e bus.Event) bool { return e.Type != account.Created }); len(created) != 3 {
			t.Errorf("%d people were created, want 3", len(created))
		}
	})
}

func TestRefusedEnrolmentWritesNothing(t *testing.T) {
	eachParley(t, func(t *testing.T, p *parley) {
		badEmail := bo
		badEmail.Email = "b\x00@example.org"
		for name, c := range map[string]struct {
			who   access.Actor
			limit int
			last  roster.Person
			want  fault.Code
		}{
			"not the operator":    {access.Person("ana"), 3, bo, fault.Forbidden},
			"a cap of zero":       {access.System, 0, bo, fault.Invalid},
			"no name":             {access.System, 3, rostertest.Person(" "), fault.Invalid},
			"a NUL in an answer":  {access.System, 3, provider("Bo", "I am a plum\x00ber"), fault.Invalid},
			"a NUL in an address": {access.System, 3, badEmail, fault.Invalid},
		} {
			_, err := p.Enrolment.Enrol(t.Context(), c.who, "club", c.limit, []roster.Person{ana, c.last})
			if log := p.log(); !fault.Is(err, c.want) || len(log) > 0 {
				t.Fatalf("%s: got %v and %d events, want %s and none", name, err, len(log), c.want)
			}
		}
	})
}

func TestOnlyWhatMightAnswerASearchRepeatsIt(t *testing.T) {
	eachParley(t, func(t *testing.T, p *parley) {
		searches := func(people ...roster.Person) int {
			before := len(p.log())
			p.settled(p.club(people...))
			return len(slices.DeleteFunc(p.log()[before:], func(event bus.Event) bool { return event.Type != match.Searched }))
		}
		more := ed
		searches(ana, more)
		more.LookingFor = cy.LookingFor
		if got := searches(ana, more); got != 1 {
			t.Errorf("Ed's wish led to %d searches, want only its own", got)
		}
		more.LookingFor, more.Offering = slices.Concat(cy.LookingFor, seeker("", "I need a dentist").LookingFor), slices.Concat(ed.Offering, bo.Offering)
		p.want(p.club(ana, more), "Ana>Ed")
	})
}
