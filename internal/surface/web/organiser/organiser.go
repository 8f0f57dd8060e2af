// Package organiser holds the pages on which a network's owners bring in a roster, and see how matching goes.
package organiser

import (
	"bytes"
	"io"

	"parley/internal/surface/web/networks"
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
	s.Handle("POST /networks/{id}/roster/links", networks.IssuingLinks, showLinks)
	s.Handle("POST /networks/{id}/roster/links.csv", networks.IssuingLinks, downloadLinks)
	s.Handle("GET /networks/{id}/dashboard", s.As("read_network_figures"), showDashboard)
	s.Handle("GET /networks/{id}/export/{file}", s.As("read_network_figures"), export)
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
