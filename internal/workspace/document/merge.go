package document

import (
	"slices"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// Text is a section's words.
type Text struct {
	Heading string `json:"heading"`
	Body    string `json:"body"`
}

// Conflict is a section that two have changed. A side that lacks it has deleted it, or never had it.
type Conflict struct {
	SectionID string `json:"sectionId"`
	Base      *Text  `json:"base,omitempty" doc:"What the change started from"`
	Current   *Text  `json:"current,omitempty"`
	Proposed  *Text  `json:"proposed,omitempty"`
}

func textIn(sections map[string]Section, id string) *Text {
	if section, is := sections[id]; is {
		return &Text{section.Heading, section.Body}
	}
	return nil
}

func same(one, other *Text) bool { return one == other || one != nil && other != nil && *one == *other }

// merge does to current what turned base into wanted. Only texts conflict: of two moves, the later wins.
func merge(base, wanted, current content) (next content, conflicts []Conflict) {
	was, wish, now := base.byID(), wanted.byID(), current.byID()
	texts, seen := current.byID(), map[string]bool{}
	for _, section := range slices.Concat(wanted.texts(), base.sections) {
		id := section.ID
		sides := Conflict{id, textIn(was, id), textIn(now, id), textIn(wish, id)}
		switch {
		case seen[id] || same(sides.Base, sides.Proposed) || same(sides.Current, sides.Proposed):
		case now[id].Version != was[id].Version:
			conflicts = append(conflicts, sides)
		case sides.Proposed == nil:
			delete(texts, id)
		default:
			texts[id] = section
		}
		seen[id] = true
	}

	next.title = texts[TitleID]
	for _, id := range mergeOrder(base.order(), wanted.order(), current.order()) {
		section, kept := texts[id]
		if !kept {
			continue
		}
		_, old := was[id]
		if there, is := now[id]; is {
			section.Depth = there.Depth
		}
		if wished, is := wish[id]; is && (!old || wished.Depth != was[id].Depth) {
			section.Depth = wished.Depth
		}
		if id == OpeningID {
			next.sections = slices.Insert(next.sections, 0, section)
		} else {
			next.sections = append(next.sections, section)
		}
	}
	if next.sameSections(wanted) && base.version == current.version {
		next.spacing = wanted.spacing
	} else if next.sameSections(current) {
		next.spacing = current.spacing
	}
	return next, conflicts
}

func (c content) sameSections(other content) bool {
	return slices.EqualFunc(c.sections, other.sections, func(a, b Section) bool { return a.ID == b.ID && a.Depth == b.Depth && a.sameText(b) })
}

// displaced returns the ids in after that are new, or out of their order in before.
func displaced(before, after []string) map[string]bool {
	moved := map[string]bool{}
	for _, hunk := range lcs.DiffLines(before, after) {
		for _, id := range after[hunk.ReplStart:hunk.ReplEnd] {
			moved[id] = true
		}
	}
	return moved
}

// mergeOrder puts each id that wanted adds or moves before the one that follows it there, so
// that it comes after whatever others have added to the section before it.
func mergeOrder(base, wanted, current []string) (order []string) {
	moved, present := displaced(base, wanted), map[string]bool{}
	for _, id := range current {
		present[id] = true
	}
	before := map[string][]string{}
	var waiting []string
	for _, id := range wanted {
		if moved[id] {
			waiting = append(waiting, id)
		} else if present[id] {
			before[id], waiting = waiting, nil
		}
	}
	for _, id := range current {
		if !moved[id] {
			order = append(append(order, before[id]...), id)
		}
	}
	return append(order, waiting...)
}
