package roster

import (
	"slices"
	"strings"
)

// One form may serve both sides: it asks "Mentor or mentee?" or "Offer or
// request?", and then puts the same question to everyone.
var (
	givers = newPhrases("mentor, tutor, teacher, coach, advisor, adviser, volunteer, helper, seller, supplier, provider, lender, offer, offering, offered, give, have")
	takers = newPhrases("mentee, tutee, student, learner, coachee, buyer, borrower, seeker, request, need, ask, want, wanted, seeking, looking, get")

	roleFiller = newPhrases("i, m, am, as, a, an, help")
)

// sideOfRole reads "Mentor" or "I am a mentee". Anything else leaves the side open.
func sideOfRole(cell string) Field {
	if len(cell) > longestPhrase {
		return Intent
	}
	role := strings.Join(slices.DeleteFunc(strings.Fields(fold(cell)), func(word string) bool { return roleFiller[word] }), " ")
	switch {
	case givers[role]:
		return Offering
	case takers[role]:
		return LookingFor
	}
	return Intent
}

// findRole looks for a column that sorts the rows into two sides, if there are
// answers that lack one.
func (t *table) findRole() {
	open := t.with(Intent)
	for _, c := range t.columns {
		if c.rank == corrected || c.field == LookingFor || c.field == Offering || !slices.ContainsFunc(open, func(other *column) bool { return other != c }) {
			continue
		}
		giving := c.values.share(func(s string) bool { return sideOfRole(s) == Offering })
		taking := c.values.share(func(s string) bool { return sideOfRole(s) == LookingFor })
		if giving > 0 && taking > 0 && giving+taking > 0.6 {
			c.set(Intent, "gives each row its side")
			t.role = c
			return
		}
	}
}

// takeSide moves a person's answers of unknown side to the side of their role.
func (p *Person) takeSide(role string) {
	switch sideOfRole(role) {
	case LookingFor:
		p.LookingFor, p.Intent = append(p.LookingFor, p.Intent...), nil
	case Offering:
		p.Offering, p.Intent = append(p.Offering, p.Intent...), nil
	}
}
