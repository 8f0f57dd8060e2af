// Package introducing holds the pages on which a member introduces two others,
// and holds their own introductions back.
package introducing

import (
	"cmp"
	"errors"
	"net/url"
	"slices"

	"parley/internal/discovery/opportunity"
	"parley/internal/people/network"
	"parley/internal/surface/web/site"
	"parley/internal/surface/web/ui"
)

const (
	pageSize = 20
	madePath = "/introductions/made"
	newPath  = "/introductions/new"
)

// Mount adds the pages.
func Mount(s *site.Site) {
	s.Handle("GET "+madePath, s.As("list_introductions_made"), showMade)
	s.Handle("POST "+madePath+"/{id}/approve", s.As("decide_suggestion"), rule(true))
	s.Handle("POST "+madePath+"/{id}/reject", s.As("decide_suggestion"), rule(false))
	s.Handle("GET "+newPath, s.As("introduce_people"), showNew)
	s.Handle("POST "+newPath, s.As("introduce_people"), introduce)
	mountLimits(s)
}

type madeView struct {
	suggested, made []opportunity.Referral
	paging          ui.Paging
	total           int
}

func showMade(v *site.Visit) error {
	page := madeView{paging: v.Paging("page", pageSize)}
	var suggestedErr, madeErr error
	page.suggested, suggestedErr = v.Site.Opportunities.Suggestions(v, v.Who)
	page.made, page.total, madeErr = v.Site.Opportunities.Referrals(v, v.Who, opportunity.Filter{
		Statuses: []opportunity.Status{opportunity.Pending, opportunity.Accepted, opportunity.Expired}, Offset: page.paging.Offset(), Limit: pageSize,
	})
	if err := errors.Join(suggestedErr, madeErr); err != nil {
		return err
	}
	return v.Show("Introduce others", madePage(page))
}

func rule(approve bool) func(*site.Visit) error {
	return func(v *site.Visit) error {
		ruled, err := v.Site.Opportunities.Rule(v, v.Who, opportunity.Ruling{ID: v.Path("id"), Approve: approve, Note: v.Text("note")})
		return v.Back(ruled.Headline()+".", err)
	}
}

// picking is an introduction in the making. Its people are chosen one after the other, by links.
type picking struct {
	chosen, found []network.Found
	search        string
	paging        ui.Paging
}

var places = []string{"first", "second"}

// with returns the address of the next step.
func (p picking) with(person network.Found) string {
	query := url.Values{}
	for i, one := range append(slices.Clone(p.chosen), person) {
		query.Set(places[i], one.ID)
	}
	return newPath + "?" + query.Encode()
}

func showNew(v *site.Visit) error {
	page := picking{search: v.Query("q"), paging: v.Paging("page", pageSize)}
	fellows, fellowsErr := network.Named(v, v.Site.Gate.DB.Read(), v.Who, "")
	found, foundErr := network.Named(v, v.Site.Gate.DB.Read(), v.Who, page.search)
	if err := cmp.Or(fellowsErr, foundErr); err != nil {
		return err
	}
	taken := func(person network.Found) bool {
		return person.ID == v.Who.Person || slices.Contains(page.chosen, person)
	}
	for _, place := range places {
		if at := slices.IndexFunc(fellows, func(f network.Found) bool { return f.ID == v.Query(place) }); at >= 0 && !taken(fellows[at]) {
			page.chosen = append(page.chosen, fellows[at])
		}
	}
	page.found = slices.DeleteFunc(found, taken)
	return v.Show("Introduce two people", newPage(page))
}

func introduce(v *site.Visit) error {
	made, err := v.Site.Opportunities.Introduce(v, v.Who, opportunity.Pairing{First: v.Text("first"), Second: v.Text("second"), Note: v.Text("note")})
	if err != nil {
		return err
	}
	return v.Go(madePath, made.Headline()+".")
}
