package organiser

import (
	"parley/internal/people/network"
	"parley/internal/people/safety"
	"parley/internal/surface/web/site"
	"parley/internal/surface/web/ui"
)

type reportsView struct {
	network.View
	reports  []safety.Report
	total    int
	resolved bool
	paging   ui.Paging
}

func showReports(v *site.Visit) (err error) {
	page := reportsView{resolved: v.Query("show") == "resolved", paging: v.Paging("page", pageSize)}
	if page.View, err = v.Site.Networks.Organised(v, v.Who, v.Path("id")); err != nil {
		return err
	}
	filter := safety.Filter{NetworkID: page.ID, Resolved: page.resolved, Offset: page.paging.Offset(), Limit: pageSize}
	if page.reports, page.total, err = v.Site.Safety.Reports(v, v.Who, filter); err != nil {
		return err
	}
	return v.Show("Reports · "+page.Title, reportsPage(page))
}

func resolve(v *site.Visit) error {
	return v.Back("The report is resolved.", v.Site.Safety.Resolve(v, v.Who, v.Path("report")))
}

func suspend(v *site.Visit) error {
	if err := v.Site.Networks.Suspend(v, v.Who, v.Path("id"), v.Text("member")); err != nil {
		return err
	}
	return v.Back("They are suspended, and the report is resolved. You can reinstate them under Members.", v.Site.Safety.Resolve(v, v.Who, v.Path("report")))
}
