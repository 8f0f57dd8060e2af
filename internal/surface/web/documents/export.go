package documents

import (
	"net/url"

	"parley/internal/surface/web/site"
	"parley/internal/surface/web/ui"
)

var formats = []ui.Option{
	{Value: "pdf", Label: "PDF", Hint: "To print or to send"},
	{Value: "docx", Label: "Word", Hint: "To go on editing elsewhere"},
	{Value: "markdown", Label: "Markdown", Hint: "Exactly as it is kept here"},
	{Value: "html", Label: "HTML", Hint: "One web page"},
	{Value: "text", Label: "Plain text", Hint: "The words alone"},
	{Value: "xlsx", Label: "Excel", Hint: "For its tables"},
	{Value: "json", Label: "JSON", Hint: "The tree of sections, for programs"},
}

func mountExport(s *site.Site) { s.Handle("GET /documents/{id}/export", s.As("read_document"), export) }

// export holds back a file that would lose something, until the visitor has read what.
func export(v *site.Visit) error {
	p, err := read(v, number(v.Query("version")))
	if err != nil {
		return err
	}
	format := v.Query("format")
	if format == "" {
		return v.Show(p.Title, exportPage(p, "", nil))
	}
	file, err := v.Site.Documents.Export(v, v.Who, p.ID, format, p.Version)
	if err != nil {
		return err
	} else if len(file.Warnings) > 0 && v.Query("anyway") == "" {
		return v.Show(p.Title, exportPage(p, format, file.Warnings))
	}
	return v.Download(file.Name, file.MediaType, file.Data)
}

func (p paper) exportPath(format string) string {
	target := p.at("/export?format=" + url.QueryEscape(format))
	if p.Version < p.Latest {
		target += "&version=" + digits(p.Version)
	}
	return target
}

// despitePath names the version, since a later one may lose more than the visitor was told.
func (p paper) despitePath(format string) string {
	return p.at("/export?anyway=on&format=" + url.QueryEscape(format) + "&version=" + digits(p.Version))
}
