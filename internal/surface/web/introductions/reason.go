package introductions

import (
	"slices"

	"parley/internal/discovery/intent"
	"parley/internal/discovery/local"
	"parley/internal/discovery/opportunity"
)

// point is what one of the two people wrote, as a part of a reason.
type point struct {
	own          bool
	label, words string
}

// labels word a point for the other person, and for its writer.
var labels = map[local.PointKind]struct{ theirs, own string }{
	local.Asks:         {"They ask", "You ask"},
	local.Offers:       {"They offer", "You offer"},
	local.Bio:          {"Their bio says", "Your bio says"},
	local.WantsCompany: {"They want company", "You want company"},
}

// pointsOf words a reason for its reader. It returns none for a reason in free prose.
func pointsOf(view opportunity.View) (points []point) {
	for _, p := range local.ReadCard(view.Card) {
		if p.BySeeker == view.Sought {
			points = append(points, point{true, labels[p.Kind].own, p.Words})
		} else {
			points = append(points, point{false, labels[p.Kind].theirs, p.Words})
		}
	}
	return points
}

// brief is a reason for a card, which may cut it short: what the reader does not know comes first.
func brief(view opportunity.View) []point {
	points := pointsOf(view)
	theirs := slices.DeleteFunc(slices.Clone(points), func(p point) bool { return p.own })
	return append(theirs, slices.DeleteFunc(points, func(p point) bool { return !p.own })...)
}

// repeats reports whether a point stands for the reader's intent.
func (p point) repeats(wish intent.View) bool {
	return p.own && wish.ID != "" && local.StandsFor(p.words, wish)
}
