package local_test

import (
	"slices"
	"strings"
	"testing"

	"parley/internal/discovery/local"
	"parley/internal/discovery/negotiation"
	"parley/internal/discovery/opportunity"
)

func TestAgentsHoldToTheirPersonsLimits(t *testing.T) {
	t.Parallel()
	j := withEncoder(t)
	const accept, decline, withdraw = negotiation.Accept, negotiation.Decline, negotiation.Withdraw
	for _, c := range []struct {
		wish, bio, offer string
		want             negotiation.Action
		quoted           string // in the reason
	}{
		{"Guitar lessons on Saturday mornings", "Guitarist", "Guitar lessons, weekday evenings only", decline, "weekday evenings"},
		{"Guitar lessons on Saturday mornings", "Guitarist", "Guitar lessons at weekends", accept, ""},
		{"A cleaner on Mondays", "Cleaner", "Cleaning, not available on Mondays", decline, "Mondays"},
		{"A cleaner on Fridays", "Cleaner", "Cleaning, not available on Mondays", accept, ""},
		{"A wedding photographer", "Photographer", "Portraits and events, but no weddings", decline, "no weddings"},
		{"A wedding photographer", "Photographer", "All photography except weddings", decline, "except weddings"},
		{"A wedding photographer", "Photographer", "Event photography\nno weddings", decline, "no weddings"},
		{"A portrait photographer", "Photographer", "Portraits and events, but no weddings", accept, ""},
		{"A wedding photographer", "Wedding photographer", "Wedding photography, fully booked this year", decline, "fully booked"},
		{"A wedding photographer", "Wedding photographer", "Sorry, I'm not available", decline, "not available"},
		{"A wedding photographer", "Wedding photographer", "Not looking for work at the moment", decline, "Not looking"},
		{"A cleaner", "Cleaner", "Cleaning. No new clients, sorry", decline, "No new clients"},
		{"A cleaner", "Cleaner", "Cleaning. No job too small", accept, ""},
		{"A mentor in backend engineering", "Backend engineer, not looking for a job", "Mentoring for backend developers", accept, ""},
		{"A web designer, no agencies", "Web design agency", "Web design", withdraw, "no agencies"},
		{"A web designer, no agencies", "Freelance web designer", "Web design", accept, ""},
	} {
		moves := j.negotiate(j.party("Ada", person{seeks: c.wish}), j.party("Ben", person{bio: c.bio, offers: c.offer}))
		if last := moves[len(moves)-1]; last.Action != c.want || !strings.Contains(last.Reason, c.quoted) {
			t.Errorf("%q and %q: got %+v, want %s quoting %q", c.wish, c.offer, last, c.want, c.quoted)
		}
		for _, move := range moves {
			if strings.Contains(move.Message, "Ada") || strings.Contains(move.Message, "Ben") {
				t.Errorf("a message names a person: %s", move.Message)
			}
		}
	}
}

func TestAPriceIsPutToTheSeekerBeforeAgreeing(t *testing.T) {
	j := byKeywords(t)
	moves := j.negotiate(j.party("Ada", person{seeks: "Cello lessons"}), j.party("Ben", person{offers: "Cello lessons, £40 an hour"}))
	if len(moves) != 4 || !strings.Contains(moves[1].Message, "£40") || moves[3].Action != negotiation.Accept {
		t.Errorf("got %+v", moves)
	}
}

func TestCardsQuoteBothPeopleAndReadBack(t *testing.T) {
	t.Parallel()
	j := withEncoder(t)
	by := func(seeker bool) func(local.PointKind, string) local.Point {
		return func(kind local.PointKind, words string) local.Point {
			return local.Point{BySeeker: seeker, Kind: kind, Words: "“" + words + "”"}
		}
	}
	ada, ben := by(true), by(false)
	for _, c := range []struct {
		ada, ben person
		relation opportunity.Relation
		points   []local.Point
	}{
		{person{seeks: "Someone to do our payroll"}, person{offers: "Payroll and VAT returns"},
			opportunity.Helps, []local.Point{ada(local.Asks, "Someone to do our payroll"), ben(local.Offers, "Payroll and VAT returns")}},
		{person{seeks: "A locksmith"}, person{bio: "Locksmith since 1998"},
			opportunity.Helps, []local.Point{ada(local.Asks, "A locksmith"), ben(local.Bio, "Locksmith since 1998")}},
		{person{seeks: "A squash partner"}, person{seeks: "Anyone up for squash?"},
			opportunity.Peers, []local.Point{ada(local.WantsCompany, "A squash partner"), ben(local.WantsCompany, "Anyone up for squash?")}},
		{person{"Photographer", "Ghent", "A new website", "Headshots"}, person{"Web developer", "Ghent", "Professional headshots", "Websites"},
			opportunity.Mutual, []local.Point{ada(local.Asks, "A new website"), ada(local.Offers, "Headshots"), ben(local.Asks, "Professional headshots"), ben(local.Offers, "Websites")}},
	} {
		if got := j.verdict(c.ada, c.ben); got.Relation != c.relation {
			t.Errorf("%q: got %+v, want %s", c.ada.seeks, got, c.relation)
		}
		moves := j.negotiate(j.party("Ada", c.ada), j.party("Ben", c.ben))
		card := moves[len(moves)-1].Reason
		for _, point := range c.points {
			if !slices.Contains(local.ReadCard(card), point) {
				t.Errorf("the card does not read as %+v: %s", point, card)
			}
		}
	}
}

func TestAgentWithdrawsWhenTheWishIsGone(t *testing.T) {
	j := byKeywords(t)
	moves := j.negotiate(j.party("Ada", person{}), j.party("Ben", person{offers: "Cello lessons"}))
	if len(moves) != 1 || moves[0].Action != negotiation.Withdraw {
		t.Errorf("got %+v", moves)
	}
}
