package local

import (
	"fmt"
	"strings"

	"parley/internal/discovery/opportunity"
	"parley/internal/discovery/wording"
)

// Messages name nobody: each person may read them before they may know who the other is.

func (t table) outreach() string {
	wish, theirs := wording.Quote(t.wish.text), wording.Quote(t.theirs().text)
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
	own, asked := t.theirs().terms, t.wish.terms
	if own.Time.Quote != "" && asked.Time.Quote != "" {
		checked = append(checked, fmt.Sprintf("Their times, %s, leave room for yours.", wording.Quote(own.Time.Quote)))
	}
	if own.Money.Quote != "" && asked.Money.Quote != "" {
		checked = append(checked, fmt.Sprintf("Their terms are %s.", wording.Quote(own.Money.Quote)))
	}
	return strings.Join(append(checked, "Let us introduce them."), " ")
}

// card tells why two people should meet, in their own words.
func (t table) card() string {
	seeker, provider := t.Seeker.Name, t.Provider.Name
	if t.by.side.Wants() {
		return fmt.Sprintf("Both want company. %s: %s. %s: %s.", seeker, wording.Quote(t.wish.text), provider, wording.Quote(t.by.text))
	}
	card := t.tell(seeker, provider)
	if t.Opportunity.Relation == opportunity.Mutual {
		if back, broken := t.reverse(); back != nil && broken == "" {
			card += " In return, " + back.tell(provider, seeker)
		}
	}
	return card
}

func (p pairing) tell(seeker, provider string) string {
	told := fmt.Sprintf("%s asks: %s. ", seeker, wording.Quote(p.wish.text))
	// "New clients" is an offer that says little, so the bio speaks too when it fits better.
	switch {
	case p.offer == nil:
		return told + fmt.Sprintf("%s's bio says: %s.", provider, wording.Quote(p.by.text))
	case p.by.side == "":
		return told + fmt.Sprintf("%s (%s) offers: %s.", provider, wording.Quote(p.by.text), wording.Quote(p.offer.text))
	}
	return told + fmt.Sprintf("%s offers: %s.", provider, wording.Quote(p.offer.text))
}
