package local

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"parley/internal/discovery/intent"
	"parley/internal/discovery/negotiation"
	"parley/internal/discovery/opportunity"
	"parley/internal/discovery/terms"
)

// Play takes a turn in each negotiation, for the person whose seat it is.
func (j *Judge) Play(ctx context.Context, positions []negotiation.Position) ([]negotiation.Move, error) {
	return atTables(ctx, j, positions, func(t table) negotiation.Move { return t.move(false) })
}

// Vet is Play for a negotiator that may overrule all but a refusal. Such a one may accept
// at once, so this leaves no terms to be checked on a later turn.
func (j *Judge) Vet(ctx context.Context, positions []negotiation.Position) ([]negotiation.Move, error) {
	return atTables(ctx, j, positions, func(t table) negotiation.Move { return t.move(true) })
}

// Cards writes the card of each position, for when another agent accepts.
func (j *Judge) Cards(ctx context.Context, positions []negotiation.Position) ([]negotiation.Card, error) {
	return atTables(ctx, j, positions, func(t table) negotiation.Card { return negotiation.Card{Text: t.card()} })
}

// Objects reports whether the last turn brings a new price, time or place, to which the seat's person would say no.
func (j *Judge) Objects(ctx context.Context, at negotiation.Position) (bool, error) {
	verdicts, err := atTables(ctx, j, []negotiation.Position{at}, func(t table) bool {
		before := t
		before.Turns = t.Turns[:len(t.Turns)-1]
		return !sameTerms(before.heard(), t.heard()) && t.move(true).Action == t.Refusal()
	})
	return err == nil && verdicts[0], err
}

// atTables sets each position's table, and returns what decide makes of it.
func atTables[T any](ctx context.Context, j *Judge, positions []negotiation.Position, decide func(table) T) ([]T, error) {
	var parties []*intent.Party
	tables := make([]table, len(positions))
	for i, at := range positions {
		tables[i] = table{Position: withOwnerWord(at), limits: limitsOf(at)}
		parties = append(parties, tables[i].Seeker, tables[i].Provider)
		for _, held := range tables[i].limits {
			parties = append(parties, held.asParty)
		}
	}
	dossiers, err := j.dossiersOf(ctx, parties)
	if err != nil {
		return nil, err
	}
	results := make([]T, len(positions))
	inParallel(len(positions), func(i int) {
		t := tables[i]
		t.seeker, t.provider = dossiers[t.Seeker], dossiers[t.Provider]
		if wish := t.seeker.wish(t.Opportunity.SeekerIntent); wish != nil {
			t.pairing = pair(wish, t.seeker, t.provider)
		}
		for n, held := range t.limits {
			t.limits[n].dossier = dossiers[held.asParty]
		}
		results[i] = decide(t)
	})
	return results, nil
}

// table is a negotiation, with the pairing that it is about. Without one, wish or by is nil.
type table struct {
	negotiation.Position
	pairing
	limits []limit
}

// objection is a constraint of one's own person that the other breaks.
type objection struct {
	// message is for the other agent, and reason, after the person's name, for the record.
	message, reason string
	// reasoning stands in for a reason that quotes the other side, whom the agent's own person could look up by it.
	reasoning string
}

// vouched reports whether a person or a model has found the fit, where this judge may see none.
func (t table) vouched() bool { return t.Opportunity.ByHand() || foundByModel(t.Position) }

func foundByModel(at negotiation.Position) bool { return at.Opportunity.Tier == opportunity.ByModel }

func (t table) move(strict bool) negotiation.Move {
	if t.by == nil && !t.vouched() {
		const changed = "One of the two has changed their answers."
		return negotiation.Move{Action: t.Refusal(), Message: "This no longer fits.", Reason: changed, Reasoning: changed}
	}
	stated, pairings := t, []pairing{t.pairing}
	if t.wish != nil && foundByModel(t.Position) {
		pairings = t.binding(t.Opportunity.ProviderIntent)
	}
	for _, bound := range pairings {
		var found *objection
		if t.pairing = bound; t.by != nil {
			t, found = t.amended()
		}
		if found = cmp.Or(found, t.objection(strict), t.statedLimitObjection()); found != nil {
			return t.refuse(found)
		}
	}
	switch {
	case t.unclearLimit():
		return negotiation.Move{Action: negotiation.AskUser, Doubt: negotiation.OpenPreference, Subject: "whether one of your limits applies"}
	case len(t.Turns) == 0:
		return negotiation.Move{Action: negotiation.Outreach, Message: t.outreach()}
	case t.Seat == negotiation.Initiator:
		return negotiation.Move{Action: negotiation.Counter, Message: "My person has set no limit against that. Shall we introduce them?"}
	case len(t.Turns) == 1 && t.by != nil && t.unanswered() != "":
		return negotiation.Move{Action: negotiation.Counter, Message: "That suits my person, on these terms: " + t.unanswered() + ". Does that work?"}
	}
	return negotiation.Move{Action: negotiation.Accept, Message: t.acceptance(), Reason: stated.card(), OnTrust: !t.fits() && !t.Opportunity.ByHand()}
}

// objection returns what this seat's person has said that forbids the introduction, if anything.
func (t table) objection(strict bool) *objection {
	if found := t.limitObjection(); found != nil || t.by == nil {
		return found
	}
	if t.Seat == negotiation.Counterparty {
		return cmp.Or(t.providerObjects(), t.hardTerms())
	}
	if found := t.seekerObjects(); found != nil || len(t.Turns) == 0 && !strict && t.OwnerWord == "" {
		return cmp.Or(found, t.hardTerms())
	}
	return cmp.Or(t.termsObjection(), t.hardTerms())
}

// hardTerms checks the price and a place that is demanded, which this judge has done already for its own finds.
func (t table) hardTerms() *objection {
	switch {
	case !t.vouched():
	case t.by.side != intent.Peer && terms.Unaffordable(t.wish.terms.Money, t.theirs().terms.Money):
		return &objection{message: "The price and the budget do not meet.", reason: "named a sum that does not meet the other's."}
	case (demandsPlace(t.wish.terms) || demandsPlace(t.theirs().terms)) && t.tooFar():
		return &objection{message: "That is too far for my person.", reason: "is too far from the other."}
	}
	return nil
}

func (t table) refuse(found *objection) negotiation.Move {
	name, came := t.Provider.Name, fmt.Sprintf("%s and %s came close", t.Seeker.Name, t.Provider.Name)
	if t.Seat == negotiation.Initiator {
		name = t.Seeker.Name
	}
	if t.wish != nil {
		came = fmt.Sprintf("%s asked for %s and %s came close", t.Seeker.Name, t.wish.quote(), t.Provider.Name)
	}
	return negotiation.Move{
		Action: t.Refusal(), Message: cmp.Or(found.message, t.Refusal().Plainly()),
		Reasoning: "My person " + cmp.Or(found.reasoning, found.reason), Reason: fmt.Sprintf("%s, but %s %s", came, name, found.reason),
	}
}

// providerObjects checks the request against what the provider has ruled out.
func (p pairing) providerObjects() *objection {
	if p.provider.busy != "" && !p.by.side.Wants() {
		quote := p.provider.quote(p.provider.busy)
		return &objection{message: "My person can take on nobody now: " + quote + ".", reason: "can take on nobody now: " + quote + "."}
	}
	for _, denied := range p.provider.denials {
		if denied.wanting && !p.by.side.Wants() {
			continue
		}
		if likeness := p.wish.likeness(denied.piece); denied.coveredBy(p.wish.gist) >= 0.75 || likeness >= 0.55 && likeness > meets(p.wish, p.theirs()) {
			quote := p.provider.quote(denied.quote)
			return &objection{message: "My person has ruled that out: " + quote + ".", reason: "has ruled that out: " + quote + "."}
		}
	}
	return clash(p.provider, p.seeker, p.theirs().terms.Time, p.wish.terms.Time)
}

// seekerObjects checks the candidate against what the seeker has ruled out.
func (p pairing) seekerObjects() *objection {
	for _, denied := range p.seeker.denials {
		if denied.wanting && denied.coveredBy(p.evidence...) >= 0.85 && denied.coveredBy(p.wish.gist) < 0.85 {
			quote := p.seeker.quote(denied.quote)
			return &objection{message: "This is not what my person wants.", reason: "does not want that: " + quote + "."}
		}
	}
	return nil
}

// termsObjection checks the provider's terms against the limits that the seeker
// set apart from this request, which the outreach did not carry.
func (p pairing) termsObjection() *objection {
	own, theirs := p.wish.terms.Or(p.seeker.general), p.theirs().terms
	if terms.Unaffordable(own.Money, theirs.Money) {
		return &objection{"That is beyond my person's budget.",
			fmt.Sprintf("can spend %s, and the price is %s.", p.seeker.quote(own.Money.Quote), p.provider.quote(theirs.Money.Quote)),
			"can spend " + p.seeker.quote(own.Money.Quote) + ", and the price is higher."}
	}
	return clash(p.seeker, p.provider, own.Time, theirs.Time)
}

func clash(self, other *dossier, own, theirs terms.Schedule) *objection {
	if !terms.Clash(own, theirs) {
		return nil
	}
	times := fmt.Sprintf("can do %s, which does not meet %s.", self.quote(own.Quote), other.quote(theirs.Quote))
	return &objection{"My person " + times, times, "can do " + self.quote(own.Quote) + ", which does not meet the other's times."}
}

// unanswered quotes the provider's price and times where the request named none.
func (p pairing) unanswered() string {
	var stated []string
	theirs := p.theirs().terms
	if theirs.Money.Quote != "" && !theirs.Money.Free && p.wish.terms.Money.Quote == "" {
		stated = append(stated, p.provider.quote(theirs.Money.Quote))
	}
	if theirs.Time.Quote != "" && p.wish.terms.Time.Quote == "" {
		stated = append(stated, p.provider.quote(theirs.Time.Quote))
	}
	return strings.Join(slices.Compact(stated), " and ")
}
