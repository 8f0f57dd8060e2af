package document

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"parley/internal/core/fault"
	"parley/internal/core/outline"
	"parley/internal/core/store"
	"parley/internal/workspace/document/internal/query"
)

const (
	// TitleID stands for the title wherever a section's id can.
	TitleID = "title"
	// OpeningID is the section before the first heading. It has depth 0 and no heading.
	OpeningID = "opening"

	untitled, erasedHeading = "Untitled document", "Erased section"
	erasedBody              = "*This text was erased with its author’s account.*"
)

// Section is a heading and the Markdown up to the next one.
type Section struct {
	ID       string `json:"sectionId"`
	ParentID string `json:"parentId,omitempty"`
	Depth    int    `json:"depth" doc:"1 to 5, or 0 for the text before the first heading"`
	Heading  string `json:"heading"`
	Body     string `json:"body"`
	Version  int64  `json:"version" doc:"The version in which its text last changed"`
	AuthorID string `json:"authorId"`
	Erased   bool   `json:"erased,omitempty" doc:"All who wrote it have deleted their accounts"`

	// revision is the version whose text it shows: an earlier one than Version, if that was erased.
	revision int64
	// personID is whose words they are.
	personID string
}

func (s Section) sameText(other Section) bool {
	return s.Heading == other.Heading && s.Body == other.Body
}

func (s Section) outline() outline.Section {
	return outline.Section{Depth: s.Depth, Heading: s.Heading, Body: s.Body}
}

// content is the text of one version.
type content struct {
	version  int64
	title    Section
	sections []Section
	spacing  []space
}

func (c content) clone() content {
	c.sections = slices.Clone(c.sections)
	return c
}

// texts returns the title and the sections.
func (c content) texts() []Section { return append([]Section{c.title}, c.sections...) }

func (c content) byID() map[string]Section {
	found := make(map[string]Section, len(c.sections)+1)
	for _, section := range c.texts() {
		found[section.ID] = section
	}
	return found
}

func (c content) order() []string {
	ids := make([]string, len(c.sections))
	for i, section := range c.sections {
		ids[i] = section.ID
	}
	return ids
}

func (c content) tidy() string {
	sections := make([]outline.Section, len(c.sections))
	for i, section := range c.sections {
		sections[i] = section.outline()
	}
	return outline.Join(sections)
}

func (c content) markdown() string { return respace(c.tidy(), c.spacing) }

// layout is never empty, since a version stores "" for one that it did not change.
func (c content) layout() string {
	var layout strings.Builder
	for _, section := range c.sections {
		layout.WriteString(strconv.Itoa(section.Depth) + section.ID + " ")
	}
	return layout.String() + " "
}

// load reads one version. Versions never change, so it needs no transaction.
func load(ctx context.Context, from store.Querier, id string, version int64) (content, error) {
	queries, c := query.New(from), content{version: version, sections: []Section{}}
	stored, err := queries.GetLayout(ctx, query.GetLayoutParams{DocumentID: id, Version: version})
	if errors.Is(err, sql.ErrNoRows) {
		return c, fault.New(fault.NotFound, "This document has no version %d.", version)
	} else if err != nil {
		return c, fmt.Errorf("read a version: %w", err)
	}
	for entry := range strings.FieldsSeq(stored.Layout) {
		c.sections = append(c.sections, Section{ID: entry[1:], Depth: int(entry[0] - '0')})
	}
	rows, err := queries.ListTexts(ctx, query.ListTextsParams{DocumentID: id, Version: version, Ids: store.List(append(c.order(), TitleID))})
	if err != nil {
		return c, fmt.Errorf("read sections: %w", err)
	} else if len(rows) == 0 { // deleted meanwhile
		return c, errMissing
	}
	texts, whole := make(map[string]Section, len(rows)), true
	for _, row := range rows {
		texts[row.SectionID] = sectionOf(row)
		whole = whole && !row.Erased && row.Version == row.Changed
	}
	c.title = texts[TitleID]
	var above []Section
	for i, placed := range c.sections {
		section := texts[placed.ID]
		section.Depth = placed.Depth
		above = slices.DeleteFunc(above, func(outer Section) bool { return outer.Depth >= section.Depth || outer.Depth == 0 })
		if len(above) > 0 {
			section.ParentID = above[len(above)-1].ID
		}
		c.sections[i], above = section, append(above, section)
	}
	if whole && stored.Spacing != "" {
		err = json.Unmarshal([]byte(stored.Spacing), &c.spacing)
	}
	return c, err
}

func sectionOf(row query.ListTextsRow) Section {
	section := Section{
		ID: row.SectionID, Heading: row.Heading, Body: row.Body, Version: row.Changed, AuthorID: row.AuthorID, Erased: row.Erased,
		revision: row.Version, personID: row.PersonID.String,
	}
	switch {
	case !row.Erased:
	case row.SectionID == TitleID:
		section.Heading = untitled
	case row.SectionID == OpeningID:
		section.Body = erasedBody
	default:
		section.Heading, section.Body = erasedHeading, erasedBody
	}
	return section
}

// shelf reads the versions of one document, each once.
type shelf struct {
	from store.Querier
	id   string
	read map[int64]content
}

func shelfOf(from store.Querier, id string) shelf { return shelf{from, id, map[int64]content{}} }

func (s shelf) at(ctx context.Context, version int64) (content, error) {
	if c, known := s.read[version]; known {
		return c, nil
	}
	c, err := load(ctx, s.from, s.id, version)
	if err == nil {
		s.read[version] = c
	}
	return c, err
}
