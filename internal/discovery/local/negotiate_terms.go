package local

import (
	"reflect"
	"regexp"
	"slices"

	"parley/internal/discovery/intent"
	"parley/internal/discovery/negotiation"
	"parley/internal/discovery/terms"
)

// withOwnerWord returns the position with the answer of a consulted person as
// one more thing that they have stated, so that what it rules out counts.
func withOwnerWord(at negotiation.Position) negotiation.Position {
	if at.OwnerWord == "" {
		return at
	}
	own, side := &at.Provider, intent.Limit
	if at.Seat == negotiation.Initiator {
		own, side = &at.Seeker, intent.Seeks
	}
	party := **own
	party.Intents = append(slices.Clone(party.Intents), intent.Intent{ID: "answer", Statement: intent.Statement{Text: at.OwnerWord, Side: side}})
	*own = &party
	return at
}

var sentenceStart = regexp.MustCompile(`^|[.!?]\s+|\n`)

// heard returns the terms that the other side's own agent has written. Its latest word holds.
func (t table) heard() (heard terms.Terms) {
	for _, turn := range t.Turns {
		if turn.Outside && turn.Seat != t.Seat {
			said, _ := terms.Read(turn.Message)
			// An agent speaks in the third person, which the grammar may pass over as
			// a report. That is right for a sum or a town, but a time here is a term.
			asOwn, _ := terms.Read(sentenceStart.ReplaceAllString(turn.Message, "${0}For me, "))
			heard = said.Or(terms.Terms{Time: asOwn.Time}).Or(heard)
		}
	}
	if t.by == nil {
		return heard
	}
	own := t.theirs()
	if t.Seat == negotiation.Initiator {
		own = t.wish
	}
	if told, _ := terms.Read(t.OwnerWord); !heard.InPerson && !own.needsPresence() && !demandsPlace(told) {
		heard.Places = nil // it only says where they are, and neither needs to meet
	}
	return heard
}

// sameTerms compares what is meant, however it was worded.
func sameTerms(a, b terms.Terms) bool {
	a.Money.Quote, a.Time.Quote = b.Money.Quote, b.Time.Quote
	return reflect.DeepEqual(a, b)
}

// amended returns the table with what was said in the negotiation in place of
// what was stated before it, and any objection to a price or a place said there.
func (t table) amended() (table, *objection) {
	told, _ := terms.Read(t.OwnerWord)
	asked, offered := t.heard(), told
	wish, theirs := *t.wish, *t.theirs() // dossiers are shared
	if t.Seat == negotiation.Initiator {
		asked, offered = offered, asked
		wish.terms = wish.terms.Or(terms.Terms{Places: t.seeker.general.Places, InPerson: t.seeker.general.InPerson})
	}
	said := asked.Or(offered)
	placed := len(asked.Places)+len(offered.Places) > 0 || said.InPerson
	if !placed {
		wish.terms = t.wish.terms
	}
	wish.terms, theirs.terms = asked.Or(wish.terms), offered.Or(theirs.terms)
	if t.wish = &wish; t.offer != nil {
		t.offer = &theirs
	} else {
		t.by = &theirs
	}
	switch {
	case placed && t.tooFar():
		return t, &objection{message: "That is too far for my person.", reason: "is too far from the place named."}
	case t.Seat == negotiation.Counterparty && said.Money != (terms.Money{}) && t.by.side != intent.Peer && terms.Unaffordable(wish.terms.Money, theirs.terms.Money):
		return t, &objection{"That is below my person's price.",
			"asks " + t.provider.quote(theirs.terms.Money.Quote) + ", and the budget is " + t.seeker.quote(wish.terms.Money.Quote) + ".",
			"asks " + t.provider.quote(theirs.terms.Money.Quote) + ", and the budget is lower."}
	}
	return t, nil
}
