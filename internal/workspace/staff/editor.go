package staff

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"parley/internal/core/model"
	"parley/internal/core/outline"
	"parley/internal/core/store"
	"parley/internal/workspace/dispatch"
	"parley/internal/workspace/document"
)

const (
	mostEdits = 10
	editing   = `You are the editor. Make the changes that the request asks for in the document's sections, and no others. For each section that you change, ` +
		`give its number, its whole new body in Markdown without its heading, and one sentence on why. If nothing should change, give no edits.`
	editSchema = `{"type":"object","additionalProperties":false,"required":["edits"],"properties":{"edits":{"type":"array","items":
		{"type":"object","additionalProperties":false,"required":["section","body","why"],
		"properties":{"section":{"type":"integer"},"body":{"type":"string"},"why":{"type":"string"}}}}}}`
)

// edit proposes changes to a document's sections, one proposal for each.
func (c call) edit(ctx context.Context) (dispatch.Finish, error) {
	if !c.Models.Available() {
		return nil, unable(noModel + "You can edit any section on its document’s page, and the formatter tidies Markdown without one.")
	}
	d, rest, err := c.meant(ctx)
	if err != nil {
		return nil, err
	}
	type shown struct {
		Number  int    `json:"section"`
		Heading string `json:"heading"`
		Body    string `json:"body"`
	}
	sections, unread := c.editable(d, rest)
	numbered := make([]shown, len(sections))
	for i, section := range sections {
		numbered[i] = shown{i + 1, section.Heading, section.Body}
	}
	if len(sections) == 0 {
		return nil, unable(fmt.Sprintf("That document has no section that I can edit: I read one of up to %d characters.", mostDocuments))
	}
	chat, err := c.chatSoFar(ctx)
	if err != nil {
		return nil, err
	}
	answer, err := askFor[struct {
		Edits []struct {
			Section   int
			Body, Why string
		}
	}](ctx, c, "editor", fmt.Sprintf("%s Change at most %d.", editing, mostEdits), editSchema, chat, model.Untrusted("The document", map[string]any{"title": d.Title, "sections": numbered}))
	if err != nil {
		return nil, err
	}
	var changes []document.Change
	for _, edit := range answer.Edits {
		if edit.Section < 1 || edit.Section > len(sections) || len(answer.Edits) > mostEdits {
			return nil, errRubbish
		}
		section := sections[edit.Section-1]
		if slices.ContainsFunc(changes, func(other document.Change) bool { return other.SectionID == section.ID }) {
			return nil, errRubbish
		}
		body := withoutHeading(edit.Body, section.Heading)
		changes = append(changes, document.Change{DocumentID: d.ID, BaseVersion: d.Version, SectionID: section.ID, Markdown: &body, Note: outline.Clip(edit.Why, 500)})
	}
	note := ""
	if unread {
		note = " It is too long for me to read whole: name a section by its heading, and I will start there."
	}
	return c.propose(d, changes, note), nil
}

// editable returns as many sections as a prompt takes, those that are named first. Each is whole, since an edit replaces all of one.
func (c call) editable(d document.View, rest string) (sections []document.Section, unread bool) {
	const framing = 40
	left := mostDocuments
	for _, section := range slices.Concat(c.sectionsMeant(d, rest), d.Sections) {
		if size := framing + utf8.RuneCountInString(section.Heading+section.Body); section.Erased || slices.Contains(sections, section) {
			continue
		} else if size > left {
			unread = true
		} else {
			sections, left = append(sections, section), left-size
		}
	}
	return sections, unread
}

// withoutHeading drops a section's own heading, which models tend to repeat.
func withoutHeading(body, heading string) string {
	first, rest, _ := strings.Cut(strings.TrimSpace(body), "\n")
	if parts := outline.Split(first); len(parts) == 1 && parts[0].Depth > 0 && parts[0].Heading == heading {
		return rest
	}
	return body
}

// propose leaves changes for people to approve, and says so before a note.
func (c call) propose(d document.View, changes []document.Change, note string) dispatch.Finish {
	return func(ctx context.Context, tx *store.Tx) (dispatch.Result, error) {
		proposals, err := c.submit(ctx, tx, changes)
		if err != nil {
			return dispatch.Result{}, err
		}
		text := fmt.Sprintf("I have proposed %d changes to [the document](%s). Each waits for a person to approve it.", len(proposals), d.URL)
		if len(proposals) == 0 {
			text = fmt.Sprintf("I found nothing to change in [the document](%s).", d.URL)
		} else if len(proposals) == 1 {
			text = fmt.Sprintf("I have proposed a change to [the document](%s). It waits for a person to approve it.", d.URL)
		}
		return dispatch.Result{Text: text + note, Data: map[string]any{"documentId": d.ID, "proposalIds": proposals}}, nil
	}
}

// submit makes a proposal of each change that would alter something, and returns their ids.
func (c call) submit(ctx context.Context, tx *store.Tx, changes []document.Change) ([]any, error) {
	proposals := []any{}
	for _, change := range changes {
		change.Propose = true
		if outcome, err := c.Documents.Apply(ctx, tx, c.who, change); err != nil {
			return nil, err
		} else if outcome.ProposalID != "" {
			proposals = append(proposals, outcome.ProposalID)
		}
	}
	return proposals, nil
}
