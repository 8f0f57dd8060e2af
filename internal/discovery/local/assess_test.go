package local_test

import (
	"testing"

	"parley/internal/discovery/intent"
)

// Model-labelled: each bio bears out its own offers, and no other's.
var callings = map[string][]string{
	"Chartered accountant at a small firm": {"I can do tax returns", "I can help with bookkeeping", "I can advise on budgets"},
	"Backend engineer at a payments firm":  {"I can review Go code", "I can design databases", "I can build APIs"},
	"Retired GP":                           {"I can explain blood test results", "I can teach first aid", "I offer medical advice"},
	"Cellist in a string quartet":          {"I offer music lessons", "I can play at weddings", "I can teach sight-reading"},
	"Plumber and heating engineer":         {"I can fix boilers", "I can unblock drains", "I can fit bathrooms"},
	"Pastry chef":                          {"I can bake birthday cakes", "I offer cooking classes", "I can cater parties"},
	"Employment solicitor":                 {"I can review contracts", "I can advise on dismissals", "I offer legal advice"},
	"I run an organic farm":                {"I can supply vegetables", "I can advise on composting", "I can lend a tractor"},
}

func TestAuthorityTellsBackedOffersFromOthers(t *testing.T) {
	j := withEncoder(t)
	flagged, all := map[bool]int{}, map[bool]int{}
	for bio := range callings {
		for theirs, offers := range callings {
			for _, offer := range offers {
				assessed, err := j.Assess(t.Context(), j.party("ana", person{bio: bio}), []intent.Statement{{Text: offer, Side: intent.Offers}})
				if err != nil {
					t.Fatal(err)
				}
				all[bio == theirs]++
				if assessed[0].Authority < intent.NeutralAuthority {
					flagged[bio == theirs]++
				}
			}
		}
	}
	t.Logf("flagged %d of %d backed offers, and %d of %d others", flagged[true], all[true], flagged[false], all[false])
	if 5*flagged[true] > all[true] || 2*flagged[false] < all[false] {
		t.Error("want at most a fifth of the backed ones flagged, and at least half of the others")
	}
}
