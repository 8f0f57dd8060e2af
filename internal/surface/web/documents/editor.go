package documents

import (
	"cmp"
	"errors"
	"slices"

	"github.com/a-h/templ"

	"parley/internal/core/fault"
	"parley/internal/surface/web/site"
	"parley/internal/workspace/document"
)

const markdownHint = "Markdown. A line that starts with # begins a section."

// Attributes for a form that documents.js sends, so that a refusal leaves the page as it is.
var (
	staying = templ.Attributes{"data-stay": true}
	editing = templ.Attributes{"data-stay": true, "class": "doc-editor"}
)

// editor is a change that is being typed. Its zero value is none.
type editor struct {
	document.Change
	// place is the index of the section that it stands in for, or, for a new one, comes before.
	// It is nowhere for the title, and if that section has gone.
	place int
	// overtaken means that its text has changed since its base.
	overtaken bool
}

const nowhere = -1

// id changes with what is edited, so that a redraw keeps the fields of the same edit, and no other's.
func (e editor) id() string {
	return "editor-" + string(e.Action) + "-" + e.SectionID + e.After + "-" + digits(int64(e.Depth)) + "-" + digits(e.BaseVersion)
}

func (e editor) is(action document.Action, place int) bool {
	return e.Action == action && e.place == place
}

func (e editor) adrift() bool {
	return e.is(document.EditSection, nowhere) || e.is(document.AddSection, nowhere)
}

// home is the place on the document's page that cancelling leads to.
func (e editor) home() string {
	if e.After == document.End {
		return "#doc-add"
	}
	return "#" + anchor(cmp.Or(e.SectionID, e.After, document.TitleID))
}

func given(text *string) string { return *cmp.Or(text, new("")) }

// openEditor opens what the address asks for, with the text of the version that it names.
func (t *text) openEditor(v *site.Visit) (err error) {
	edited, after, base := v.Query("edit"), v.Query("add"), t.View
	if t.arranged = v.Query("arrange"); edited == "" && after == "" {
		return nil
	}
	if version := number(v.Query("base")); version == 0 {
		return site.ErrNoPage
	} else if version != t.Version {
		if base, err = v.Site.Documents.Read(v, v.Who, t.ID, version); err != nil {
			return err
		}
	}
	e := editor{Change: document.Change{BaseVersion: base.Version}, place: nowhere}
	switch at := slices.IndexFunc(base.Sections, func(s document.Section) bool { return s.ID == edited }); {
	case after != "":
		e.Action, e.After, e.Depth = document.AddSection, after, int(number(v.Query("depth")))
		if at := t.indexOf(after); after == document.OpeningID {
			e.place = at + 1
		} else if at >= 0 {
			e.place = t.past(at, e.Depth)
		} else if after == document.End {
			e.place = len(t.parts)
		}
	case edited == document.TitleID:
		e.Action, e.Title, e.overtaken = document.Rename, base.Title, base.Title != t.Title
	case at < 0:
		return site.ErrNoPage
	default:
		was := base.Sections[at]
		e.Action, e.SectionID, e.Heading, e.Markdown, e.place = document.EditSection, was.ID, &was.Heading, &was.Body, t.indexOf(was.ID)
		e.overtaken = e.place == nowhere || t.Sections[e.place].Version != was.Version
	}
	t.editor = e
	return nil
}

func mountChanges(s *site.Site) {
	edits := s.As("edit_document")
	s.Handle("GET /documents/{id}/edit", edits, func(v *site.Visit) error {
		p, err := read(v, 0)
		if err != nil {
			return err
		}
		return v.Show(p.Title, wholePage(p, editor{Change: document.Change{Action: document.Replace, BaseVersion: p.Version, Markdown: &p.Markdown}}))
	})
	s.Handle("POST /documents/{id}/edit", edits, save)
	s.Handle("POST /documents/{id}/sections/{section}/move", edits, func(v *site.Visit) error {
		_, err := site.Invoke[document.Outcome](v, "edit_document", arrangement(v, document.MoveSection))
		return v.Back("", err)
	})
	s.Handle("POST /documents/{id}/sections/{section}/delete", edits, func(v *site.Visit) error {
		return apply(v, arrangement(v, document.DeleteSection))
	})
	s.Handle("POST /documents/{id}/delete", s.As("delete_document"), func(v *site.Visit) error {
		if err := v.Call("delete_document", map[string]any{"documentId": v.Path("id")}, nil); err != nil {
			return err
		}
		return v.Go("/documents", "Deleted.")
	})
	s.Handle("GET /documents/{id}/proposals/{proposal}", s.As("list_document_proposals"), showMerge)
	for verdict, approve := range map[string]bool{"approve": true, "reject": false} {
		s.Handle("POST /documents/{id}/proposals/{proposal}/"+verdict, s.As("review_document_proposal"), func(v *site.Visit) error {
			err := review(v, v.Path("proposal"), approve)
			if keptAs(err) != "" {
				return v.Go(mergePath(v.Path("id"), keptAs(err)), "")
			} else if err == nil && v.On("leave") {
				return v.Go(path(v.Path("id")), "")
			}
			return v.Back("", err)
		})
	}
}

func arrangement(v *site.Visit, action document.Action) document.Change {
	return document.Change{
		DocumentID: v.Path("id"), Action: action, SectionID: v.Path("section"), BaseVersion: number(v.Query("base")),
		After: v.Query("after"), Depth: int(number(v.Query("depth"))), Propose: v.Query("propose") != "",
	}
}

func save(v *site.Visit) error {
	change := document.Change{
		DocumentID: v.Path("id"), Action: document.Action(v.Text("action")), BaseVersion: number(v.Text("base")), SectionID: v.Text("section"),
		After: v.Text("after"), Depth: int(number(v.Text("depth"))), Title: v.Text("title"),
		Propose: v.On("propose"), Note: v.Text("note"), Resolves: v.Text("resolves"),
	}
	if v.R.PostForm.Has("heading") {
		change.Heading = new(v.Text("heading"))
	}
	if v.R.PostForm.Has("markdown") {
		change.Markdown = new(v.Raw("markdown"))
	}
	return apply(v, change)
}

// apply makes a change, and leads to where it landed, waits or must be merged.
func apply(v *site.Visit, change document.Change) error {
	outcome, err := site.Invoke[document.Outcome](v, "edit_document", change)
	conflicted, target := keptAs(err), path(change.DocumentID)
	if err != nil && conflicted == "" {
		return err
	}
	if change.Resolves != "" && outcome.ProposalID != change.Resolves {
		if err := withdrawOwn(v, change.Resolves); err != nil {
			return err
		}
	}
	switch {
	case conflicted != "":
		target = mergePath(change.DocumentID, conflicted)
	case outcome.Status == document.Waiting:
		target += "#p-" + outcome.ProposalID
	case change.Action == document.Restore:
		return v.Go(target, "Restored. The history keeps every version.")
	case len(outcome.SectionIDs) > 0:
		target += "#" + anchor(outcome.SectionIDs[0])
	case change.Action == document.EditSection:
		target += "#" + anchor(change.SectionID)
	}
	return v.Go(target, "")
}

// keptAs returns the proposal that holds the text of a change which conflicted, or "".
func keptAs(err error) string {
	refusal, is := errors.AsType[*fault.Error](err)
	if !is {
		return ""
	}
	id, _ := refusal.Extra["proposalId"].(string)
	return id
}
