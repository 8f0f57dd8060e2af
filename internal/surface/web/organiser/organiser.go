// Package organiser holds the pages on which a network's owners bring in a roster,
// see how matching goes, and deal with reports.
package organiser

import (
	"bytes"
	"io"

	"parley/internal/surface/web/site"
)

const (
	pageSize = 10
	csvType  = "text/csv; charset=utf-8"
)

// Mount adds the area's pages.
func Mount(s *site.Site) {
	s.Handle("GET /networks/{id}/roster", site.Member, showRoster)
	s.Handle("POST /networks/{id}/roster", s.As("invite_to_network"), upload)
	s.Handle("POST /networks/{id}/roster/sheets/{upload}", s.As("invite_to_network"), correct)
	s.Handle("POST /networks/{id}/roster/discard", site.Member, discard)
	s.Handle("POST /networks/{id}/roster/links", site.Member, showLinks)
	s.Handle("POST /networks/{id}/roster/links.csv", site.Member, downloadLinks)
	s.Handle("GET /networks/{id}/dashboard", site.Member, showDashboard)
	s.Handle("GET /networks/{id}/export/{file}", site.Member, export)
	s.Handle("GET /networks/{id}/reports", s.As("list_reports"), showReports)
	s.Handle("POST /networks/{id}/reports/{report}/resolve", s.As("resolve_report"), resolve)
	s.Handle("POST /networks/{id}/reports/{report}/suspend", s.As("resolve_report"), suspend)
}

func pathOf(networkID, page string) string { return "/networks/" + networkID + "/" + page }

func download(v *site.Visit, name, contentType string, write func(io.Writer) error) error {
	var content bytes.Buffer
	if contentType == csvType {
		content.WriteString("\uFEFF") // or Excel garbles accents
	}
	if err := write(&content); err != nil {
		return err
	}
	return v.Download(name, contentType, content.Bytes())
}
