package safety

import (
	"parley/internal/core/fault"
	"parley/internal/people/safety"
	"parley/internal/surface/web/site"
	"parley/internal/surface/web/ui"
)

func mountReports(s *site.Site) {
	s.Link(site.Link{Label: "Reports", Path: "/reports", Icon: "flag", Order: 85, Shown: hasReports})
	s.Handle("GET /reports", s.As("list_reports"), showToAdmins)
	s.Handle("POST /reports/{report}/resolve", s.As("resolve_report"), resolve)
	s.Handle("GET /networks/{id}/reports", s.As("list_reports"), showToOwners)
	s.Handle("POST /networks/{id}/reports/{report}/resolve", s.As("resolve_report"), resolve)
	s.Handle("POST /networks/{id}/reports/{report}/suspend", s.As("resolve_report"), suspend)
}

// hasReports puts the page in an admin's navigation for as long as something waits there.
func hasReports(v *site.Visit) (bool, error) {
	open, err := v.Site.Safety.CountReports(v, v.Who, safety.Filter{})
	if fault.Is(err, fault.Forbidden) {
		return false, nil
	}
	return open > 0, err
}

// docket is a page of a network's reports or, with no network, of those that fall to admins.
type docket struct {
	networkID, path string
	reports         []safety.Report
	total           int
	resolved        bool
	paging          ui.Paging
}

func readDocket(v *site.Visit, networkID string) (d docket, err error) {
	d = docket{networkID: networkID, path: v.R.URL.Path, resolved: v.Query("show") == "resolved", paging: v.Paging("page", pageSize)}
	d.reports, d.total, err = v.Site.Safety.Reports(v, v.Who, safety.Filter{NetworkID: networkID, Resolved: d.resolved, Offset: d.paging.Offset(), Limit: pageSize})
	return d, err
}

func showToAdmins(v *site.Visit) error {
	d, err := readDocket(v, "")
	if err != nil {
		return err
	}
	return v.Show("Reports", adminsPage(d))
}

func showToOwners(v *site.Visit) error {
	view, err := v.Site.Networks.Organised(v, v.Who, v.Path("id"))
	if err != nil {
		return err
	}
	d, err := readDocket(v, view.ID)
	if err != nil {
		return err
	}
	return v.Show("Reports · "+view.Title, ownersPage(view, d))
}

func resolve(v *site.Visit) error {
	return v.Back("The report is resolved.", v.Site.Safety.Resolve(v, v.Who, v.Path("report")))
}

func suspend(v *site.Visit) error {
	if err := v.Permits(v.Site.As("delete_network_membership")); err != nil {
		return err
	}
	if err := v.Site.Networks.Suspend(v, v.Who, v.Path("id"), v.Text("member")); err != nil {
		return err
	}
	return v.Back("They are suspended, and the report is resolved. You can reinstate them under Members.", v.Site.Safety.Resolve(v, v.Who, v.Path("report")))
}
