package local

import (
	"fmt"
	"regexp"
	"slices"

	"parley/internal/discovery/intent"
	"parley/internal/discovery/opportunity"
	"parley/internal/discovery/wording"
)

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

// card tells why two people should meet, in their own words. ReadCard must know each form that quotes them.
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

// PointKind is what a point of a card shows of its writer.
type PointKind int

const (
	Asks PointKind = iota
	Offers
	Bio
	WantsCompany
)

// Point is what one of the two people wrote, as a card quotes it.
type Point struct {
	BySeeker bool
	Kind     PointKind
	// Words has its quotation marks, unless it only stands in for something private.
	Words string
}

// A card is read by position and not by name, since names change and two people may share one.
const (
	quotedForm = `(“.*?”|a private \w+)`
	toldForm   = `.+? asks: ` + quotedForm + `\. [^“”]+?(?:'s bio says: ` + quotedForm + `|(?: \(` + quotedForm + `\))? offers: ` + quotedForm + `)\.`
)

var (
	helpCard    = regexp.MustCompile(`^` + toldForm + `(?: In return, ` + toldForm + `)?$`)
	companyCard = regexp.MustCompile(`^Both want company\. .+?: ` + quotedForm + `\. [^“”]+?: ` + quotedForm + `\.$`)
)

// ReadCard takes apart a card that this judge wrote. One in free prose has no points.
func ReadCard(card string) (points []Point) {
	if parts := companyCard.FindStringSubmatch(card); parts != nil {
		return []Point{{true, WantsCompany, parts[1]}, {false, WantsCompany, parts[2]}}
	}
	if parts := helpCard.FindStringSubmatch(card); parts != nil {
		seeker := true
		for told := range slices.Chunk(parts[1:], 4) {
			points = append(points, Point{seeker, Asks, told[0]}, Point{!seeker, Offers, told[3]}, Point{!seeker, Bio, told[1] + told[2]})
			seeker = !seeker
		}
	}
	return slices.DeleteFunc(points, func(p Point) bool { return p.Words == "" })
}

// StandsFor reports whether the words of a point are those of an intent, or stand in for them.
func StandsFor(words string, held intent.View) bool {
	return words == wording.Quote(held.Text) || held.Incognito && words == (&statement{side: held.Side, private: true}).quote()
}
