package introductions

import (
	"regexp"
	"slices"
	"strings"

	"parley/internal/discovery/intent"
	"parley/internal/discovery/opportunity"
	"parley/internal/discovery/wording"
)

// The local judge writes one reason for both people, in the third person. These read it
// by position and not by name, since names change and two people may share one.
const (
	quoted = `(“.*?”|a private \w+)`
	help   = `.+? asks: ` + quoted + `\. [^“”]+?(?:'s bio says: ` + quoted + `|(?: \(` + quoted + `\))? offers: ` + quoted + `)\.`
)

var (
	helpReason    = regexp.MustCompile(`^` + help + `(?: In return, ` + help + `)?$`)
	companyReason = regexp.MustCompile(`^Both want company\. .+?: ` + quoted + `\. [^“”]+?: ` + quoted + `\.$`)
)

// point is what one of the two people wrote, as a part of a reason.
type point struct {
	own          bool
	label, words string
}

// pointsOf words a reason for its reader. It returns none for a reason in free prose.
func pointsOf(view opportunity.View) (points []point) {
	add := func(own bool, ownLabel, otherLabel, words string) {
		if words != "" && own {
			points = append(points, point{own, ownLabel, words})
		} else if words != "" {
			points = append(points, point{own, otherLabel, words})
		}
	}
	if parts := companyReason.FindStringSubmatch(view.Card); parts != nil {
		add(view.Sought, "You want company", "They want company", parts[1])
		add(!view.Sought, "You want company", "They want company", parts[2])
	} else if parts := helpReason.FindStringSubmatch(view.Card); parts != nil {
		asks := view.Sought
		for part := range slices.Chunk(parts[1:], 4) {
			add(asks, "You ask", "They ask", part[0])
			add(!asks, "You offer", "They offer", part[3])
			add(!asks, "Your bio says", "Their bio says", part[1]+part[2])
			asks = !asks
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
	if !p.own || wish.ID == "" {
		return false
	}
	withheld := !strings.HasPrefix(p.words, "“")
	return p.words == wording.Quote(wish.Text) || withheld && wish.Incognito && wish.Side.Wants() == strings.HasSuffix(p.words, "request")
}
