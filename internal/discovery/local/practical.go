package local

import (
	"slices"
	"strings"

	"parley/internal/discovery/intent"
	"parley/internal/discovery/match"
	"parley/internal/discovery/place"
	"parley/internal/discovery/terms"
)

// impractical returns the rule that keeps two people apart, however well they fit.
func (p pairing) impractical() match.Rule {
	switch {
	case colleagues(p.seeker, p.provider):
		return match.Colleagues
	case p.tooFar():
		return match.Place
	case p.by.side != intent.Peer && terms.Unaffordable(p.wish.terms.Money, p.theirs().terms.Money):
		return match.Budget
	}
	return ""
}

// theirs returns the statement whose terms bind the candidate.
func (p pairing) theirs() *statement {
	if p.offer != nil {
		return p.offer
	}
	return p.by
}

func colleagues(a, b *dossier) bool {
	for _, one := range a.employers {
		for _, other := range b.employers {
			if one.Name != other.Name {
				continue
			}
			if one.Sure || other.Sure {
				return true
			}
			jobTitle, skill := one.Leading && other.Leading, a.mentions(one.Name) || b.mentions(one.Name)
			if !jobTitle && !skill {
				return true
			}
		}
	}
	return false
}

// mentions reports whether a name occurs in an intent, as a skill's would.
func (d *dossier) mentions(name string) bool {
	return slices.ContainsFunc(slices.Concat(d.wants, d.supply), func(s *statement) bool {
		return s.side != "" && strings.Contains(strings.ToLower(s.text), name)
	})
}

// handsOn is the presence from which being there goes without saying.
const handsOn = 0.5

// needsPresence reports whether a wish says, or implies, that distance matters.
func (s *statement) needsPresence() bool {
	return demandsPlace(s.terms) || s.local || !s.terms.Remote && (s.trade.presence > handsOn || s.side == intent.Peer && s.pastime.presence > 0)
}

func demandsPlace(t terms.Terms) bool { return !t.Remote && (t.InPerson || len(t.Places) > 0) }

// where returns the places that a statement names, or else its writer's own.
func where(s *statement, writer *dossier) []place.Place {
	if len(s.terms.Places) > 0 {
		return s.terms.Places
	}
	return writer.places
}

func (p pairing) tooFar() bool {
	// dayTrip, in km, is allowed when nobody spoke of place.
	const dayTrip = 150
	theirs := p.theirs()
	here, there := where(p.wish, p.seeker), where(theirs, p.provider)
	if !place.Apart(here, there) {
		return false
	}
	if demandsPlace(theirs.terms) || theirs.local {
		return true
	}
	remote := theirs.terms.Remote || p.provider.remote
	if demandsPlace(p.wish.terms) || p.wish.local {
		elsewhere := len(p.provider.places) == 0 || place.Apart(here, p.provider.places)
		return elsewhere && (p.wish.terms.InPerson || !remote)
	}
	if km, known := place.Distance(here, there); remote || p.wish.terms.Remote || known && km < dayTrip {
		return false
	}
	if p.by.side.Wants() {
		return (p.wish.pastime.presence+p.by.pastime.presence)/2 > -handsOn/2 // company is in person, unless plainly not
	}
	return (p.wish.trade.presence+p.by.trade.presence)/2 > handsOn
}

// nearby reports whether both are known to live within reach of each other.
func (p pairing) nearby() bool {
	return len(p.seeker.places) > 0 && len(p.provider.places) > 0 && !place.Apart(p.seeker.places, p.provider.places)
}
