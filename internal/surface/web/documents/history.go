package documents

import (
	"cmp"
	"slices"

	"parley/internal/surface/web/site"
	"parley/internal/workspace/document"
	"parley/internal/workspace/room"
)

func mountHistory(s *site.Site) {
	s.Handle("GET /documents/{id}/history", s.As("list_document_versions"), showHistory)
	s.Handle("GET /documents/{id}/compare", s.As("diff_document"), showComparison)
	s.Handle("GET /documents/{id}/versions/{version}", s.As("read_document"), func(v *site.Visit) error {
		version := number(v.Path("version"))
		if version == 0 {
			return site.ErrNoPage
		}
		page, err := readText(v, version)
		if err != nil {
			return err
		}
		return v.Show(page.Title, versionPage(page))
	})
	s.Handle("POST /documents/{id}/versions/{version}/restore", s.As("edit_document"), func(v *site.Visit) error {
		return apply(v, document.Change{
			DocumentID: v.Path("id"), Action: document.Restore, Version: number(v.Path("version")), BaseVersion: number(v.Text("base")), Propose: v.On("propose"),
		})
	})
}

func showHistory(v *site.Visit) error {
	p, err := read(v, 0)
	if err != nil {
		return err
	}
	paging := v.Paging("page", pageSize)
	versions, err := v.Site.Documents.Versions(v, v.Who, p.ID, max(1, p.Latest+1-int64(paging.Offset())), pageSize)
	if err != nil {
		return err
	}
	proposals, err := v.Site.Documents.Proposals(v, v.Who, p.ID, true)
	if err != nil {
		return err
	}
	declined := slices.DeleteFunc(proposals, func(p document.Proposal) bool {
		return p.State != document.StateRejected && p.State != document.StateWithdrawn
	})
	var authors []*room.Participant
	for i := range versions {
		authors = append(authors, &versions[i].Author)
	}
	for i := range declined {
		authors = append(authors, &declined[i].Author)
	}
	if err := nameOwners(v, authors); err != nil {
		return err
	}
	return v.Show(p.Title, historyPage(p, versions, paging, declined))
}

func showComparison(v *site.Visit) error {
	p, err := read(v, 0)
	if err != nil {
		return err
	}
	to := cmp.Or(number(v.Query("to")), p.Latest)
	from := cmp.Or(number(v.Query("from")), to-1)
	found, err := v.Site.Documents.Diff(v, v.Who, p.ID, from, to)
	if err != nil {
		return err
	}
	return v.Show(p.Title, comparisonPage(p, from, to, found))
}

func (p paper) versionPath(version int64) string { return p.at("/versions/" + digits(version)) }
