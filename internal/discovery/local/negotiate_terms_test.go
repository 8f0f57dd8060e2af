package local_test

import (
	"testing"

	"parley/internal/discovery/negotiation"
	"parley/internal/discovery/opportunity"
)

func TestAPlaceInProseCountsOnlyIfSomeoneNeedsToMeet(t *testing.T) {
	j := byKeywords(t)
	for _, c := range []struct {
		wish, prose string
		want        negotiation.Action
	}{
		{"Logo design", "My person is based in Lisbon.", negotiation.Counter},
		{"Logo design", "Only in person in Lisbon.", negotiation.Withdraw},
		{"Logo design, in person", "My person is based in Lisbon.", negotiation.Withdraw},
	} {
		ada, ben := j.party("Ada", person{"", "Berlin", c.wish, ""}), j.party("Ben", person{offers: "Logo design"})
		moves, err := j.Play(t.Context(), []negotiation.Position{{
			Seat: negotiation.Initiator, Seeker: ada, Provider: ben, Opportunity: opportunity.Opportunity{SeekerIntent: j.wishes(ada)[0]},
			Turns: []negotiation.Turn{{Seat: negotiation.Initiator}, {Seat: negotiation.Counterparty, Message: c.prose, Outside: true}},
		}})
		if err != nil || moves[0].Action != c.want {
			t.Errorf("%q against %q: got %+v, want %s: %v", c.prose, c.wish, moves, c.want, err)
		}
	}
}
