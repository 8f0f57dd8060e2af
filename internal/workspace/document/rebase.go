package document

import (
	"context"
	"slices"

	"parley/internal/core/access"
	"parley/internal/core/acl"
)

// Rebase returns a change on the latest version that resolves a waiting proposal, as a start for
// merging by hand. It keeps all that others have done since, but where the two conflict the proposal wins.
func (s *Service) Rebase(ctx context.Context, who access.Actor, id string, p Proposal) (Change, []Conflict, error) {
	d, err := Get(ctx, s.DB.Read(), who, id, acl.Read)
	if err != nil {
		return Change{}, nil, err
	}
	versions := shelfOf(s.DB.Read(), id)
	base, wanted, err := p.Change.plan(ctx, versions)
	if err != nil {
		return Change{}, nil, err
	}
	current, err := versions.at(ctx, d.Version)
	if err != nil {
		return Change{}, nil, err
	}
	_, conflicts := merge(base, wanted, current)
	change, now := p.Change, current.byID()
	change.BaseVersion, change.Resolves = d.Version, p.ID
	if section, stands := now[change.SectionID]; change.Action == EditSection && stands {
		if change.Heading == nil {
			change.Heading = &section.Heading
		}
		if change.Markdown == nil {
			change.Markdown = &section.Body
		}
		return change, conflicts, nil
	} else if change.Action == Rename {
		return change, conflicts, nil
	}

	// As if the proposal had begun from the other side's texts.
	base = base.clone()
	for _, conflict := range conflicts {
		switch at := indexOf(base.sections, conflict.SectionID); {
		case conflict.SectionID == TitleID:
		case conflict.Current == nil:
			base.sections = slices.Delete(base.sections, at, at+1)
		case at < 0:
			base.sections = append(base.sections, now[conflict.SectionID])
		default:
			base.sections[at].Version = now[conflict.SectionID].Version
		}
	}
	next, _ := merge(base, wanted, current)
	return Change{DocumentID: id, Action: Replace, BaseVersion: d.Version, Markdown: new(next.markdown()), Note: change.Note, Resolves: p.ID}, conflicts, nil
}
