package enrichment

import (
	"parley/internal/people/profile"
	"parley/internal/surface/web/site"
)

func mountSharing(s *site.Site) {
	s.Handle("GET "+sharingPath, s.As("read_premise_sharing"), func(v *site.Visit) error {
		sharing, err := s.Profiles.Sharing(v, v.Who)
		if err != nil {
			return err
		}
		return v.Show("What you share", sharingPage(sharing, v.Paging("facts", 30)))
	})
	s.Handle("POST "+sharingPath+"/{id}/in/{network}", s.As("set_premise_sharing"), func(v *site.Visit) error {
		_, err := s.Profiles.SetShared(v, v.Who, profile.Share{PremiseID: v.Path("id"), NetworkID: v.Path("network"), Shared: v.On("on")})
		return v.Back("Saved.", err)
	})
	s.Handle("POST "+sharingPath+"/{id}/private", s.As("update_premise"), func(v *site.Visit) error {
		_, err := s.Profiles.UpdatePremise(v, v.Who, profile.PremiseEdit{ID: v.Path("id"), Private: new(v.On("on"))})
		return v.Back("Saved.", err)
	})
}

// rule says what a membership shares when its person has not chosen.
func rule(in profile.Audience) string {
	switch {
	case !in.AutoAssign:
		return "Only the facts that you choose below are shared here."
	case in.MemberPrompt != "":
		return "Facts are shared here if they fit your words: “" + in.MemberPrompt + "”"
	}
	return "Every fact is shared here, unless you keep it back."
}

func titleOf(sharing profile.Sharing, networkID string) string {
	for _, in := range sharing.Networks {
		if in.NetworkID == networkID {
			return in.Title
		}
	}
	return ""
}

// exposed reports whether the bio says what a premise is kept back from saying.
func exposed(p profile.Placed) bool {
	kept := p.Private
	for _, in := range p.Placements {
		kept = kept || !in.Shared
	}
	return kept && p.InBio
}
