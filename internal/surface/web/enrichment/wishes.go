package enrichment

import (
	"net/url"
	"strings"

	"parley/internal/core/fault"
	"parley/internal/discovery/enrichment"
	"parley/internal/surface/web/site"
	"parley/internal/surface/web/ui"
)

func mountImport(s *site.Site) {
	s.Handle("GET "+importPath, site.Member, func(v *site.Visit) error { return v.Show("Intents from a file or a link", importPage()) })
	s.Handle("POST "+importPath+"/file", s.As("propose_intents_from_file"), func(v *site.Visit) error {
		made, err := withFile[enrichment.Proposed](v, "propose_intents_from_file")
		return review(v, made, err)
	})
	s.Handle("POST "+importPath+"/link", s.As("propose_intents_from_link"), func(v *site.Visit) error {
		made, err := site.Invoke[enrichment.Proposed](v, "propose_intents_from_link", enrichment.Link{URL: v.Text("url")})
		return review(v, made, err)
	})
}

// review leads to the page on which any proposal is confirmed.
func review(v *site.Visit, made enrichment.Proposed, err error) error {
	if err != nil {
		return err
	}
	notes := made.Notes
	if len(made.LeftOut) > 0 {
		notes = append(notes, ui.Count(len(made.LeftOut), "wish was", "wishes were")+" too general, and left out.")
	}
	if len(made.Proposals) == 0 {
		return fault.New(fault.Invalid, "%s", strings.Join(append([]string{"Nothing there says what you seek or offer, as “We need a treasurer” would."}, notes...), " "))
	}
	ids := url.Values{}
	for _, proposal := range made.Proposals {
		ids.Add("p", proposal.ID)
	}
	return v.Go("/intents/review?"+ids.Encode(), strings.Join(notes, " "))
}
