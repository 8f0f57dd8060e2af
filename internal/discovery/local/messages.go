package local

import (
	"fmt"
	"strings"

	"parley/internal/discovery/negotiation"
	"parley/internal/discovery/opportunity"
	"parley/internal/discovery/terms"
	"parley/internal/discovery/wording"
)

// Messages name nobody: each person may read them before they may know who the other is.

// quote is the only way in which a statement enters a message or a card.
func (s *statement) quote() string {
	switch {
	case !s.private:
		return wording.Quote(s.text)
	case s.side.Wants():
		return "a private request"
	}
	return "a private offer"
}

// quote is the only way in which a person's time, price or denial does.
func (d *dossier) quote(term string) string {
	if d.private {
		return "a private condition"
	}
	return wording.Quote(term)
}

// speaker is one of the two people on a card.
type speaker struct {
	name string
	// guarded means that they have a disclosure rule, which may cover anything that they wrote.
	guarded bool
}

func (who speaker) quote(s *statement) string {
	if who.guarded {
		s = &statement{side: s.side, private: true}
	}
	return s.quote()
}

// fits reports whether this judge sees a fit that is worth quoting.
func (t table) fits() bool { return t.by != nil && (!t.vouched() || t.strength >= passing) }

func (t table) outreach() string {
	if !t.fits() {
		return negotiation.Outreach.Plainly()
	}
	wish, theirs := t.wish.quote(), t.theirs().quote()
	switch {
	case t.by.side.Wants():
		return fmt.Sprintf("My person wants company: %s. Yours wrote %s. Would they like to meet?", wish, theirs)
	case t.offer == nil:
		return fmt.Sprintf("My person asks: %s. Yours made no such offer, but their bio says %s. Might they help?", wish, theirs)
	}
	return fmt.Sprintf("My person asks: %s. Yours offers %s. Would they take this on?", wish, theirs)
}

func (t table) acceptance() string {
	checked := []string{"My person has ruled out nothing here."}
	var own, asked terms.Terms
	if t.by != nil {
		own, asked = t.theirs().terms, t.wish.terms
	}
	if own.Time.Quote != "" && asked.Time.Quote != "" {
		checked = append(checked, fmt.Sprintf("Their times, %s, leave room for yours.", t.provider.quote(own.Time.Quote)))
	}
	if own.Money.Quote != "" && asked.Money.Quote != "" {
		checked = append(checked, fmt.Sprintf("Their terms are %s.", t.provider.quote(own.Money.Quote)))
	}
	return strings.Join(append(checked, "Let us introduce them."), " ")
}

// card tells why two people should meet, in their own words.
func (t table) card() string {
	seeker, provider := speaker{t.Seeker.Name, t.SeekerGuarded}, speaker{t.Provider.Name, t.ProviderGuarded}
	switch {
	case !t.fits() && t.Opportunity.ByHand():
		return fmt.Sprintf("The agents of %s and %s found nothing against it.", seeker.name, provider.name)
	case !t.fits():
		return fmt.Sprintf("The agents of %s and %s agree that they should meet.", seeker.name, provider.name)
	case t.by.side.Wants():
		return fmt.Sprintf("Both want company. %s: %s. %s: %s.", seeker.name, seeker.quote(t.wish), provider.name, provider.quote(t.by))
	}
	card := t.tell(seeker, provider)
	if t.Opportunity.Relation == opportunity.Mutual {
		if back, broken := t.reverse(); back != nil && broken == "" {
			card += " In return, " + back.tell(provider, seeker)
		}
	}
	return card
}

func (p pairing) tell(seeker, provider speaker) string {
	told := fmt.Sprintf("%s asks: %s. ", seeker.name, seeker.quote(p.wish))
	// "New clients" is an offer that says little, so the bio speaks too when it fits better.
	switch {
	case provider.guarded:
		return told + fmt.Sprintf("%s offers: %s.", provider.name, provider.quote(p.theirs()))
	case p.offer == nil:
		return told + fmt.Sprintf("%s's bio says: %s.", provider.name, p.by.quote())
	case p.by.side == "":
		return told + fmt.Sprintf("%s (%s) offers: %s.", provider.name, p.by.quote(), p.offer.quote())
	}
	return told + fmt.Sprintf("%s offers: %s.", provider.name, p.offer.quote())
}
