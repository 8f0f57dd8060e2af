package documents

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"

	"parley/internal/core/outline"
	"parley/internal/surface/web/site"
	"parley/internal/surface/web/ui"
	"parley/internal/workspace/document"
	"parley/internal/workspace/room"
)

func mountText(s *site.Site) {
	s.Handle("GET /documents/{id}", s.As("read_document"), func(v *site.Visit) error {
		page, err := readText(v, 0)
		if err == nil {
			err = page.openEditor(v)
		}
		if err != nil {
			return err
		}
		return v.Show(page.Title, textPage(page, nil))
	})
}

// text is the page of a document's words.
type text struct {
	paper
	parts []part
	// earlier means that it shows a version from the history, which cannot be edited.
	earlier bool
	// waiting holds every proposal, and general those that belong to no one section.
	waiting, general []document.Proposal
	// arranged is the section whose moves are shown.
	arranged string
	editor   editor
}

// part is a section as it is shown.
type part struct {
	document.Section
	drawn ui.Passage
	// written is the version that last changed it, but with the section's own author.
	written   document.Revision
	proposals []document.Proposal
}

func (p part) name() string {
	if p.Depth == 0 {
		return "the opening"
	}
	return cmp.Or(p.drawn.Words, "Untitled section")
}

func readText(v *site.Visit, version int64) (t text, err error) {
	if t.paper, err = read(v, version); err != nil {
		return t, err
	}
	sections := make([]outline.Section, len(t.Sections))
	for i, section := range t.Sections {
		sections[i] = outline.Section{Depth: section.Depth, Heading: section.Heading, Body: section.Body}
	}
	for i, passage := range ui.Passages(sections) {
		t.parts = append(t.parts, part{Section: t.Sections[i], drawn: passage})
	}
	if t.earlier = version != 0; !t.earlier && t.Waiting > 0 {
		if t.waiting, err = v.Site.Documents.Proposals(v, v.Who, t.ID, false); err != nil {
			return t, err
		}
	}
	if err := t.credit(v); err != nil {
		return t, err
	}
	t.placeProposals()
	return t, nil
}

// credit says who wrote each section, in a few reads for all of them.
func (t *text) credit(v *site.Visit) error {
	oldest, authors := t.Version, make([]string, len(t.parts))
	for i, p := range t.parts {
		oldest, authors[i] = min(oldest, p.Version), p.AuthorID
	}
	versions, err := v.Site.Documents.Versions(v, v.Who, t.ID, t.Version+1, int32(t.Version-oldest+1))
	if err != nil {
		return err
	}
	names, err := v.Site.Rooms.Names(v, v.Site.Gate.DB.Read(), slices.Compact(slices.Sorted(slices.Values(authors)))...)
	if err != nil {
		return err
	}
	var shown []*room.Participant
	byNumber := make(map[int64]document.Revision, len(versions))
	for _, version := range versions {
		byNumber[version.Version] = version
	}
	for i, p := range t.parts {
		t.parts[i].written = byNumber[p.Version]
		t.parts[i].written.Author = names[p.AuthorID]
		shown = append(shown, &t.parts[i].written.Author)
	}
	for i := range t.waiting {
		shown = append(shown, &t.waiting[i].Author)
	}
	return nameOwners(v, shown)
}

func (t text) indexOf(sectionID string) int {
	return slices.IndexFunc(t.Sections, func(s document.Section) bool { return s.ID == sectionID })
}

func (t *text) placeProposals() {
	for _, p := range slices.Backward(t.waiting) {
		at := t.indexOf(cmp.Or(p.Change.SectionID, p.Change.After))
		if p.Change.Action == document.AddSection && at < 0 && p.Change.After != document.Start {
			at = len(t.parts) - 1
		} else if at < 0 && len(p.Differences) == 1 {
			at = t.indexOf(p.Differences[0].SectionID)
		}
		if at < 0 {
			t.general = append(t.general, p)
		} else {
			t.parts[at].proposals = append(t.parts[at].proposals, p)
		}
	}
}

// past returns the first place after a section's that lies no deeper than depth.
func (t text) past(at, depth int) int {
	for at++; at < len(t.parts) && t.parts[at].Depth > depth; at++ {
	}
	return at
}

// topDepth is that of the outermost headings.
func (t text) topDepth() int {
	top := 0
	for _, p := range t.parts {
		if p.Depth > 0 && (top == 0 || p.Depth < top) {
			top = p.Depth
		}
	}
	return cmp.Or(top, 2)
}

func (t text) hasOutline() bool { return len(t.parts) > 2 }

func (t text) editable() bool { return t.May.Propose && !t.earlier }

// editPath holds the version on show, so that the edit stays based on it however often the page is redrawn.
func (t text) editPath(sectionID string) string {
	return t.at("?edit=" + sectionID + "&base=" + digits(t.Version) + "#editor")
}

func (t text) addPath(after string, depth int) string {
	return t.at("?add=" + after + "&depth=" + strconv.Itoa(depth) + "&base=" + digits(t.Version) + "#editor")
}

// arrangePath shows a section's moves, or hides them again.
func (t text) arrangePath(sectionID string) string {
	if t.arranged == sectionID {
		return t.at("#arrange-" + sectionID)
	}
	return t.at("?arrange=" + sectionID + "#arrange-" + sectionID)
}

// changePath is where a form with no text goes.
func (t text) changePath(action document.Action, sectionID string, more url.Values) string {
	more.Set("base", digits(t.Version))
	if !t.May.Write {
		more.Set("propose", "on")
	}
	return t.at("/sections/" + sectionID + "/" + string(action) + "?" + more.Encode())
}

type move struct{ id, label, path string }

// moves returns the single steps that a section can take, with those under it.
func (t text) moves(at int) (found []move) {
	section := t.parts[at]
	add := func(id, label, key, value string) {
		found = append(found, move{id, label, t.changePath(document.MoveSection, section.ID, url.Values{key: {value}})})
	}
	if section.Depth == 0 {
		return nil
	}
	above := at - 1
	for above >= 0 && t.parts[above].Depth > section.Depth {
		above--
	}
	if above > 0 {
		add("move-up", "Move up", "after", t.parts[above-1].ID)
	} else if above == 0 && t.parts[0].Depth > 0 {
		add("move-up", "Move up", "after", document.Start)
	}
	if below := t.past(at, section.Depth); below < len(t.parts) {
		add("move-down", "Move down", "after", t.parts[below].ID)
	}
	if section.Depth > 1 {
		add("move-out", "Promote", "depth", strconv.Itoa(section.Depth-1))
	}
	if section.Depth < outline.MostDepth {
		add("move-in", "Demote", "depth", strconv.Itoa(section.Depth+1))
	}
	return found
}

func (t text) deleteQuestion(at int) string {
	what := "this section"
	if under := t.past(at, t.parts[at].Depth) - at - 1; under > 0 && t.parts[at].Depth > 0 {
		what += " and the " + ui.Count(under, "section", "sections") + " under it"
	}
	if !t.May.Write {
		return "Suggest deleting " + what + "?"
	}
	return "Delete " + what + "? The history keeps the text."
}
