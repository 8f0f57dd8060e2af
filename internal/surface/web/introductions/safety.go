package introductions

import (
	"cmp"

	"parley/internal/core/fault"
	"parley/internal/people/safety"
	"parley/internal/surface/web/site"
	"parley/internal/surface/web/ui"
)

func mountSafety(s *site.Site) {
	s.Handle("GET /people/{id}/safety", site.Member, showSafety)
	s.Handle("POST /people/{id}/block", s.As("block_person"), block)
	s.Handle("POST /people/{id}/unblock", s.As("unblock_person"), unblock)
	s.Handle("POST /people/{id}/report", s.As("report_person"), report)
	s.Handle("GET /settings/blocked", s.As("list_blocked"), showBlocked)

	s.Link(site.Link{Label: "Reports", Path: "/reports", Icon: "flag", Order: 85, Shown: hasReports})
	s.Handle("GET /reports", s.As("list_reports"), showReports)
	s.Handle("POST /reports/{id}/resolve", s.As("resolve_report"), resolve)
}

func safetyPath(userID string) string { return "/people/" + userID + "/safety" }

func showSafety(v *site.Visit) error {
	standing, err := v.Site.Safety.With(v, v.Who, v.Path("id"))
	if err != nil {
		return err
	}
	var (
		networks []ui.Option
		chosen   string
	)
	for _, network := range standing.Networks {
		networks = append(networks, ui.Option{Value: network.ID, Label: network.Name})
		if network.ID == v.Query("network") {
			chosen = network.ID
		}
	}
	return v.Show("Block or report", safetyPage(standing, networks, cmp.Or(chosen, cmp.Or(standing.Networks...).ID)))
}

func block(v *site.Visit) error {
	return v.Back("Blocked. They are not told.", v.Site.Safety.Block(v, v.Who, v.Path("id")))
}

func unblock(v *site.Visit) error {
	return v.Back("Unblocked.", v.Site.Safety.Unblock(v, v.Who, v.Path("id")))
}

func report(v *site.Visit) error {
	return v.Back("Your report is sent. The person it is about never sees it.",
		v.Call("report_person", map[string]any{"userId": v.Path("id"), "text": v.Text("text"), "networkId": v.Text("network")}, nil))
}

func showBlocked(v *site.Visit) error {
	all, err := v.Site.Safety.Blocked(v, v.Who)
	if err != nil {
		return err
	}
	paging := v.Paging("page", pageSize)
	return v.Show("Blocked people", blockedPage(ui.Cut(all, paging), paging, len(all)))
}

// hasReports puts the page in an admin's navigation for as long as something waits there.
func hasReports(v *site.Visit) (bool, error) {
	open, err := v.Site.Safety.CountReports(v, v.Who, safety.Filter{})
	if fault.Is(err, fault.Forbidden) {
		return false, nil
	}
	return open > 0, err
}

func showReports(v *site.Visit) error {
	paging, resolved := v.Paging("page", pageSize), v.Query("show") == "resolved"
	reports, total, err := v.Site.Safety.Reports(v, v.Who, safety.Filter{Resolved: resolved, Offset: paging.Offset(), Limit: paging.Size})
	if err != nil {
		return err
	}
	return v.Show("Reports", reportsPage(reports, resolved, paging, total))
}

func resolve(v *site.Visit) error {
	return v.Back("Resolved.", v.Site.Safety.Resolve(v, v.Who, v.Path("id")))
}
