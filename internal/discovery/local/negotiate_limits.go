package local

import (
	"cmp"
	"slices"

	"parley/internal/discovery/intent"
	"parley/internal/discovery/negotiation"
	"parley/internal/discovery/notebook"
	"parley/internal/discovery/place"
	"parley/internal/discovery/terms"
	"parley/internal/discovery/wording"
)

// limit is one thing that a seat's person has told their agent to hold to.
type limit struct {
	// asParty has the text as its one intent, so that each limit is read by itself.
	asParty *intent.Party
	*dossier
	// rule marks a disclosure rule. A sum or a town in one is a secret, and not a condition.
	rule bool
	// stated marks one among its person's intents, where a pairing checks what it rules out.
	stated bool
}

// limitsOf returns those in the person's own words. What a model has inferred is not held against anyone.
func limitsOf(at negotiation.Position) (limits []limit) {
	add := func(text string, held limit) {
		held.asParty = &intent.Party{Intents: []intent.Intent{{Statement: intent.Statement{Text: text, Side: intent.Offers}}}}
		limits = append(limits, held)
	}
	for _, e := range at.Memory {
		if e.Source == notebook.Dictated && (e.Kind == notebook.Limit || e.Kind == notebook.Rule) {
			add(e.Text, limit{rule: e.Kind == notebook.Rule})
		}
	}
	byHand := at.Opportunity.ByHand()
	if !byHand && !foundByModel(at) {
		return limits
	}
	// With no request there is no pairing to check these, and a pairing knows only the first price, time and place.
	own := at.Provider
	if at.Seat == negotiation.Initiator {
		own = at.Seeker
	}
	for _, held := range own.Intents {
		if held.Side == intent.Limit {
			add(held.Text, limit{stated: !byHand})
		}
	}
	if byHand && at.OwnerWord != "" {
		add(at.OwnerWord, limit{})
	}
	return limits
}

func (l limit) statement() *statement { return l.supply[0] }

// limitObjection tells only its own person which limit it is.
func (t table) limitObjection() *objection {
	for _, held := range t.limits {
		if !held.stated && (t.denies(held) || !held.rule && t.exceeds(held)) {
			return held.objection()
		}
	}
	return nil
}

// statedLimitObjection comes last, since the others can say more of why. An answer to a consultation outranks it.
func (t table) statedLimitObjection() *objection {
	for _, held := range t.limits {
		if held.stated && t.OwnerWord == "" && t.exceeds(held) {
			return held.objection()
		}
	}
	return nil
}

func (l limit) objection() *objection {
	return &objection{reason: "has a private limit against it.", reasoning: "has told me: " + wording.Quote(l.statement().text) + "."}
}

// denies reports whether a limit rules out what the other person is, or what they ask for.
func (t table) denies(held limit) bool {
	return slices.ContainsFunc(held.denials, func(denied denial) bool {
		asked := float32(0)
		if t.wish != nil {
			asked = denied.coveredBy(t.wish.gist)
		}
		switch {
		case t.Seat == negotiation.Counterparty:
			return asked >= 0.75 || denied.coveredBy(t.seeker.evidence...) >= 0.85
		case t.by != nil:
			return asked < 0.85 && denied.coveredBy(t.evidence...) >= 0.85
		}
		return denied.coveredBy(t.provider.evidence...) >= 0.85
	})
}

// exceeds reports whether the other side's price, times or place break a limit.
func (t table) exceeds(held limit) bool {
	seeking, self, other := t.Seat == negotiation.Initiator, t.provider, t.seeker
	if seeking {
		self, other = other, self
	}
	own, theirs := held.statement().terms, t.heard().Or(other.general)
	switch {
	case t.by != nil && seeking:
		theirs = t.theirs().terms
	case t.by != nil:
		theirs = t.wish.terms
	}
	budget, price := theirs.Money, own.Money
	if seeking {
		budget, price = price, budget
	}
	there := theirs.Places
	if len(there) == 0 {
		there = other.places
	}
	// Company is not work, so neither a rate nor a full diary is against it.
	work := t.by != nil && !t.by.side.Wants()
	return work && (terms.Unaffordable(budget, price) || !seeking && held.busy != "") || terms.Clash(own.Time, theirs.Time) ||
		demandsPlace(own) && place.Apart(where(held.statement(), self), there)
}

// unclearLimit reports whether to ask about a limit that is on this subject, and in which the grammar reads nothing.
func (t table) unclearLimit() bool {
	return t.MayAsk && t.wish != nil && slices.ContainsFunc(t.limits, func(held limit) bool {
		s := held.statement()
		read := cmp.Or(held.busy, s.terms.Money.Quote, s.terms.Time.Quote) != "" || demandsPlace(s.terms) || len(held.denials) > 0
		return !held.rule && !held.stated && !read && t.wish.likeness(s.gist) >= passing
	})
}
