// Package safety holds the pages on which people block and report, and on which organisers and admins deal with reports.
package safety

import (
	"cmp"

	"parley/internal/surface/web/site"
	"parley/internal/surface/web/ui"
)

const pageSize = 20

// Mount adds the pages.
func Mount(s *site.Site) {
	s.Handle("GET /people/{id}/safety", site.Member, showSafety)
	s.Handle("POST /people/{id}/block", s.As("block_person"), block)
	s.Handle("POST /people/{id}/unblock", s.As("unblock_person"), unblock)
	s.Handle("POST /people/{id}/report", s.As("report_person"), report)
	s.Handle("GET /settings/blocked", s.As("list_blocked"), showBlocked)

	mountReports(s)
}

// Path is the address at which someone is blocked or reported.
func Path(userID string) string { return "/people/" + userID + "/safety" }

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
