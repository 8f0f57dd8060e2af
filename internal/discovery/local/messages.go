package local

import (
	"fmt"
	"strings"

	"parley/internal/discovery/negotiation"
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
