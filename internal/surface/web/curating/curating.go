// Package curating holds the page on which a network's owners review matches and keep pairs apart.
package curating

import (
	"errors"
	"time"

	"parley/internal/core/fault"
	"parley/internal/discovery/opportunity"
	"parley/internal/people/network"
	"parley/internal/surface/web/site"
	"parley/internal/surface/web/ui"
)

const pageSize = 20

// Mount adds the page.
func Mount(s *site.Site) {
	const path = " /networks/{id}/matching"
	s.Handle("GET"+path, s.As("list_held_matches"), show)
	s.Handle("POST"+path+"/review", s.As("set_match_review"), setReview)
	s.Handle("POST"+path+"/release", s.As("release_matches"), releaseAll)
	s.Handle("POST"+path+"/held/{match}/release", s.As("release_matches"), release)
	s.Handle("POST"+path+"/held/{match}/drop", s.As("drop_match"), drop)
	s.Handle("POST"+path+"/never", s.As("add_never_pair"), addNever)
	s.Handle("POST"+path+"/never/{entry}/remove", s.As("remove_never_pair"), removeNever)
}

type matching struct {
	network                 network.View
	review                  opportunity.Review
	never                   []opportunity.Never
	heldPaging, neverPaging ui.Paging
}

func (m matching) path(rest string) string { return "/networks/" + m.network.ID + "/matching/" + rest }

func show(v *site.Visit) (err error) {
	page := matching{heldPaging: v.Paging("held", pageSize), neverPaging: v.Paging("never", pageSize)}
	if page.network, err = v.Site.Networks.Organised(v, v.Who, v.Path("id")); err != nil {
		return err
	}
	var reviewErr, neverErr error
	page.review, reviewErr = v.Site.Opportunities.Review(v, v.Who, page.network.ID, page.heldPaging.Offset(), pageSize)
	page.never, neverErr = v.Site.Opportunities.NeverPairs(v, v.Who, page.network.ID)
	if err := errors.Join(reviewErr, neverErr); err != nil {
		return err
	}
	return v.Show("Matching · "+page.network.Title, matchingPage(page))
}

func setReview(v *site.Visit) error {
	notice := "Matches now go ahead by themselves."
	if v.On("on") {
		notice = "New matches now wait for you here."
	}
	return v.Back(notice, v.Site.Opportunities.SetReview(v, v.Who, v.Path("id"), v.On("on")))
}

func releaseAll(v *site.Visit) error {
	asOf, err := time.Parse(time.RFC3339Nano, v.Text("asOf"))
	if err != nil {
		return fault.New(fault.Invalid, "The form does not say when its page was drawn. Reload the page.")
	}
	_, err = v.Site.Opportunities.Release(v, v.Who, opportunity.Release{Network: v.Path("id"), AsOf: &asOf})
	return v.Back("Every match that waited is released.", err)
}

func release(v *site.Visit) error {
	_, err := v.Site.Opportunities.Release(v, v.Who, opportunity.Release{Network: v.Path("id"), IDs: []string{v.Path("match")}})
	return v.Back("Released. Their agents take it from here.", err)
}

func drop(v *site.Visit) error {
	return v.Back("Dropped. They will not know of it.", v.Site.Opportunities.Drop(v, v.Who, v.Path("id"), v.Path("match")))
}

func addNever(v *site.Visit) error {
	in := opportunity.NeverInput{Network: v.Path("id"), Person: v.Text("person"), Other: v.Text("other")}
	if err := site.Valid(in); err != nil {
		return err
	}
	entry, err := v.Site.Opportunities.AddNever(v, v.Who, in)
	return v.Back(entry.First.Label()+" and "+entry.Second.Label()+" will not be introduced here.", err)
}

func removeNever(v *site.Visit) error {
	return v.Back("The pair is off the list.", v.Site.Opportunities.RemoveNever(v, v.Who, v.Path("id"), v.Path("entry")))
}
