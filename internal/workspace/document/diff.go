package document

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/aymanbagabas/go-udiff/lcs"

	"parley/internal/core/access"
	"parley/internal/core/acl"
)

// Span is a run of text. Leaving out the added ones gives the old text, and leaving out the removed ones the new.
type Span struct {
	Kind SpanKind `json:"kind" enum:"same,added,removed"`
	Text string   `json:"text"`
}

// SpanKind is what became of a Span.
type SpanKind string

const (
	Same    SpanKind = "same"
	Added   SpanKind = "added"
	Removed SpanKind = "removed"
)

// Difference is what became of one section, or of the title.
type Difference struct {
	SectionID string `json:"sectionId"`
	Kind      string `json:"kind" enum:"added,removed,changed,moved"`
	Depth     int    `json:"depth"`
	Moved     bool   `json:"moved,omitempty" doc:"Its place or its depth changed"`
	Heading   []Span `json:"heading"`
	Body      []Span `json:"body"`
}

// Diff returns the sections that differ between two versions. By default to is the latest, and from the one before to.
func (s *Service) Diff(ctx context.Context, who access.Actor, id string, from, to int64) ([]Difference, error) {
	d, err := Get(ctx, s.DB.Read(), who, id, acl.Read)
	if err != nil {
		return nil, err
	}
	if to == 0 {
		to = d.Version
	}
	after, err := load(ctx, s.DB.Read(), id, to)
	if err != nil {
		return nil, err
	}
	if from == 0 {
		from = to - 1
	}
	var before content
	if from != 0 {
		before, err = load(ctx, s.DB.Read(), id, from)
	}
	return differences(before, after), err
}

func differences(before, after content) []Difference {
	found, was, now := []Difference{}, before.byID(), after.byID()
	moved := displaced(before.order(), after.order())
	for _, section := range after.texts() {
		old, existed := was[section.ID]
		difference := Difference{SectionID: section.ID, Depth: section.Depth, Moved: existed && (moved[section.ID] || old.Depth != section.Depth)}
		switch {
		case !existed:
			difference.Kind = "added"
		case !old.sameText(section):
			difference.Kind = "changed"
		case difference.Moved:
			difference.Kind = "moved"
		default:
			continue
		}
		difference.Heading, difference.Body = Compare(old.Heading, section.Heading), Compare(old.Body, section.Body)
		found = append(found, difference)
	}
	for _, old := range before.sections {
		if _, kept := now[old.ID]; !kept {
			found = append(found, Difference{SectionID: old.ID, Kind: "removed", Depth: old.Depth, Heading: Compare(old.Heading, ""), Body: Compare(old.Body, "")})
		}
	}
	return found
}

// Compare finds the lines that differ, and then the words within them. Its time is linear:
// past some 100 differences in one pass, a run is shown as replaced whole.
func Compare(before, after string) []Span {
	spans := []Span{}
	add := func(kind SpanKind, pieces []string) {
		if len(pieces) > 0 {
			spans = append(spans, Span{kind, strings.Join(pieces, "")})
		}
	}
	walk := func(old, now []string, differ func(old, now []string)) {
		at := 0
		for _, hunk := range lcs.DiffLines(old, now) {
			add(Same, old[at:hunk.Start])
			differ(old[hunk.Start:hunk.End], now[hunk.ReplStart:hunk.ReplEnd])
			at = hunk.End
		}
		add(Same, old[at:])
	}
	walk(slices.Collect(strings.Lines(before)), slices.Collect(strings.Lines(after)), func(old, now []string) {
		walk(pieces(old), pieces(now), func(old, now []string) {
			add(Removed, old)
			add(Added, now)
		})
	})
	return spans
}

// pieces cuts lines into words, and single characters between them.
func pieces(lines []string) (found []string) {
	for _, line := range lines {
		start, inWord := 0, false
		for at, c := range line {
			letter := isWordPart(c) && !unspaced(c)
			if at > start && !(inWord && letter) && !unicode.IsMark(c) {
				found, start = append(found, line[start:at]), at
			}
			inWord = letter
		}
		found = append(found, line[start:])
	}
	return found
}
