package organiser

import (
	"errors"
	"time"

	"parley/internal/discovery/dashboard"
	"parley/internal/discovery/opportunity"
	"parley/internal/surface/report"
	"parley/internal/surface/web/site"
	"parley/internal/surface/web/ui"
)

type dashboardView struct {
	dashboard.Dashboard
	review                   opportunity.Review
	now                      time.Time
	alone                    []dashboard.Person
	unmet                    []dashboard.Wish
	alonePaging, unmetPaging ui.Paging
}

func showDashboard(v *site.Visit) error {
	board, err := v.Site.Dashboards.Of(v, v.Who, v.Path("id"))
	if err != nil {
		return err
	}
	page := dashboardView{Dashboard: board, now: v.Now(), alonePaging: v.Paging("members", pageSize), unmetPaging: v.Paging("sought", pageSize)}
	var aloneErr, unmetErr, reviewErr error
	page.review, reviewErr = v.Site.Opportunities.Review(v, v.Who, board.Network.ID, 0, 1)
	page.alone, aloneErr = board.People(v, ui.Cut(board.Alone, page.alonePaging))
	page.unmet, unmetErr = board.Wishes(v, ui.Cut(board.Unmet, page.unmetPaging))
	if err := errors.Join(reviewErr, aloneErr, unmetErr); err != nil {
		return err
	}
	return v.Show("Dashboard · "+board.Network.Title, dashboardPage(page))
}

func export(v *site.Visit) error {
	records, err := v.Site.Dashboards.Records(v, v.Who, v.Path("id"))
	if err != nil {
		return err
	}
	switch name, out := v.Path("file"), (report.Records{Records: records, Zone: v.Now().Location()}); name {
	case "members.csv":
		return download(v, name, csvType, out.MembersCSV)
	case "introductions.csv":
		return download(v, name, csvType, out.IntroductionsCSV)
	case "network.xlsx":
		return download(v, name, "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", out.XLSX)
	}
	return site.ErrNoPage
}
