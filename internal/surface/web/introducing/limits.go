package introducing

import (
	"errors"
	"slices"
	"time"

	"parley/internal/discovery/opportunity"
	"parley/internal/people/network"
	"parley/internal/surface/web/site"
	"parley/internal/surface/web/ui"
)

const limitsPath = "/introductions/limits"

func mountLimits(s *site.Site) {
	s.Handle("GET "+limitsPath, s.As("list_never_pairs"), showLimits)
	s.Handle("POST "+limitsPath+"/snooze", s.As("snooze_introductions"), snooze)
	s.Handle("POST "+limitsPath+"/resume", s.As("end_snooze"), resume)
	s.Handle("POST "+limitsPath+"/never", s.As("add_never_pair"), addNever)
	s.Handle("POST "+limitsPath+"/never/{entry}/remove", s.As("remove_never_pair"), removeNever)
}

type limitsView struct {
	now     time.Time
	snoozes []opportunity.Snooze
	// scopes are where a break can hold: everywhere, or in one network.
	scopes []ui.Option
	never  []opportunity.Never
	paging ui.Paging
}

func (page limitsView) scopeOf(s opportunity.Snooze) string {
	return page.scopes[max(0, slices.IndexFunc(page.scopes, func(o ui.Option) bool { return o.Value == s.Network }))].Label
}

func showLimits(v *site.Visit) error {
	page := limitsView{now: v.Now(), scopes: []ui.Option{{Label: "All my networks"}}, paging: v.Paging("page", pageSize)}
	var snoozesErr, neverErr error
	page.snoozes, snoozesErr = v.Site.Opportunities.Snoozes(v, v.Who)
	page.never, neverErr = v.Site.Opportunities.NeverPairs(v, v.Who, "")
	mine, mineErr := v.Site.Networks.Mine(v, v.Who)
	if err := errors.Join(snoozesErr, neverErr, mineErr); err != nil {
		return err
	}
	for _, n := range slices.DeleteFunc(mine, func(n network.View) bool { return n.Personal || n.JoinedAt == nil }) {
		page.scopes = append(page.scopes, ui.Option{Value: n.ID, Label: n.Title})
	}
	return v.Show("Snooze and never-pair", limitsPage(page))
}

func snooze(v *site.Visit) error {
	_, err := v.Site.Opportunities.Snooze(v, v.Who, opportunity.SnoozeInput{Until: v.Text("until"), Network: v.Text("network")})
	return v.Back("New introductions are snoozed.", err)
}

func resume(v *site.Visit) error {
	return v.Back("That break is over.", v.Site.Opportunities.EndSnooze(v, v.Who, v.Text("network")))
}

func addNever(v *site.Visit) error {
	in := opportunity.NeverInput{Person: v.Text("person")}
	if err := site.Valid(in); err != nil {
		return err
	}
	entry, err := v.Site.Opportunities.AddNever(v, v.Who, in)
	return v.Back("You will not be introduced to "+entry.Second.Label()+".", err)
}

func removeNever(v *site.Visit) error {
	return v.Back("They are off your list.", v.Site.Opportunities.RemoveNever(v, v.Who, "", v.Path("entry")))
}
