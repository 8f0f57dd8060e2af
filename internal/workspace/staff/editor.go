package staff

import (
	"context"
	"fmt"
	"slices"

	"parley/internal/core/model"
	"parley/internal/core/outline"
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
