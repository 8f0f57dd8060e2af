package local

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"parley/internal/discovery/intent"
	"parley/internal/discovery/negotiation"
	"parley/internal/discovery/terms"
)

// Play takes a turn in each negotiation, for the person whose seat it is.
func (j *Judge) Play(ctx context.Context, positions []negotiation.Position) ([]negotiation.Move, error) {
	positions = slices.Clone(positions)
	for i, at := range positions {
		positions[i] = withOwnerWord(at)
	}
	return atTables(ctx, j, positions, table.move)
}

// Cards writes the card of each position, for when an outside agent accepts.
func (j *Judge) Cards(ctx context.Context, positions []negotiation.Position) ([]string, error) {
	return atTables(ctx, j, positions, func(t table) string {
		if t.by == nil {
			return fmt.Sprintf("The agents of %s and %s agree that they should meet.", t.Seeker.Name, t.Provider.Name)
		}
		return t.card()
	})
}

// atTables sets each position's table, and returns what decide makes of it.
func atTables[T any](ctx context.Context, j *Judge, positions []negotiation.Position, decide func(table) T) ([]T, error) {
	var parties []*intent.Party
	for _, position := range positions {
		parties = append(parties, position.Seeker, position.Provider)
	}
	dossiers, err := j.dossiersOf(ctx, parties)
	if err != nil {
		return nil, err
	}
	results := make([]T, len(positions))
	inParallel(len(positions), func(i int) {
		at := positions[i]
		seeker := dossiers[at.Seeker]
		t := table{Position: at}
		if wish := seeker.wish(at.Opportunity.SeekerIntent); wish != nil {
			t.pairing = pair(wish, seeker, dossiers[at.Provider])
		}
		results[i] = decide(t)
	})
	return results, nil
}

// table is a negotiation, with the pairing that it is about.
type table struct {
	negotiation.Position
	pairing
}

// objection is a constraint of one's own person that the other breaks.
type objection struct {
	// message is for the other agent, and reason, after the person's name, for the record.
	message, reason string
	// reasoning stands in for a reason that quotes the other side, whom the agent's own person could look up by it.
	reasoning string
}

func (t table) move() negotiation.Move {
	refuse, name, objects := negotiation.Decline, t.Provider.Name, pairing.providerObjects
	if t.Seat == negotiation.Initiator {
		refuse, name, objects = negotiation.Withdraw, t.Seeker.Name, pairing.seekerObjects
	}
	if t.by == nil {
		const changed = "One of the two has changed their answers."
		return negotiation.Move{Action: refuse, Message: "This no longer fits.", Reason: changed, Reasoning: changed}
	}
	stated := t
	t, found := t.amended()
	if found == nil {
		found = objects(t.pairing)
	}
	if found == nil && t.Seat == negotiation.Initiator && len(t.Turns) > 0 {
		found = t.termsObjection()
	}
	if found != nil {
		return negotiation.Move{Action: refuse, Message: found.message, Reasoning: "My person " + cmp.Or(found.reasoning, found.reason), Reason: fmt.Sprintf(
			"%s asked for %s and %s came close, but %s %s", t.Seeker.Name, t.wish.quote(), t.Provider.Name, name, found.reason)}
	}
	switch {
	case len(t.Turns) == 0:
		return negotiation.Move{Action: negotiation.Outreach, Message: t.outreach()}
	case t.Seat == negotiation.Initiator:
		return negotiation.Move{Action: negotiation.Counter, Message: "My person has set no limit against that. Shall we introduce them?"}
	case len(t.Turns) == 1 && t.unanswered() != "":
		return negotiation.Move{Action: negotiation.Counter, Message: "That suits my person, on these terms: " + t.unanswered() + ". Does that work?"}
	}
	return negotiation.Move{Action: negotiation.Accept, Message: t.acceptance(), Reason: stated.card()}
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
