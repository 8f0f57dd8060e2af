package staff

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"parley/internal/core/model"
	"parley/internal/core/outline"
	"parley/internal/core/store"
	"parley/internal/workspace/dispatch"
	"parley/internal/workspace/document"
	"parley/internal/workspace/room"
)

// answerOn is an answer that may come with proposed edits to one document.
func (c call) answerOn(ctx context.Context, d document.View, job string, material []model.Message) (dispatch.Finish, error) {
	const (
		mostEdits = 5
		proposing = ` Put your answer in reply: brief, in Markdown, and empty if you have nothing to add. Only if you are asked to change the document, ` +
			`also give edits, for a person to approve. An edit has the id of a section with its whole new body, or no id and the heading and body of a new section.`
		schema = `{"type":"object","required":["reply","edits"],"additionalProperties":false,"properties":{"reply":{"type":"string"},"edits":{"type":"array","items":` +
			`{"type":"object","required":["sectionId","heading","body"],"additionalProperties":false,` +
			`"properties":{"sectionId":{"type":"string"},"heading":{"type":"string"},"body":{"type":"string"}}}}}}`
	)
	type section struct {
		ID      string `json:"sectionId"`
		Heading string `json:"heading"`
		Body    string `json:"body"`
	}
	sections, _ := c.editable(d, wording(c.Text))
	shown := make([]section, len(sections))
	for i, s := range sections {
		shown[i] = section{s.ID, s.Heading, s.Body}
	}
	answer, err := askFor[struct {
		Reply string    `json:"reply"`
		Edits []section `json:"edits"`
	}](ctx, c, "room", job+proposing, schema, append(material, model.Untrusted("The sections of the document that you may edit", shown))...)
	if err != nil {
		return nil, err
	} else if len(answer.Edits) > mostEdits {
		return nil, unable(fmt.Sprintf("I can propose at most %d edits at once.%s Ask for less.", mostEdits, unchanged))
	}
	var changes []document.Change
	for _, edit := range answer.Edits {
		edit.Body = withoutHeading(edit.Body, edit.Heading)
		change := document.Change{DocumentID: d.ID, Action: document.EditSection, BaseVersion: d.Version, SectionID: edit.ID, Markdown: &edit.Body}
		if edit.ID == "" {
			change.Action, change.Heading = document.AddSection, &edit.Heading
		} else if !slices.ContainsFunc(shown, func(s section) bool { return s.ID == edit.ID }) {
			return nil, errRubbish
		}
		changes = append(changes, change)
	}
	return func(ctx context.Context, tx *store.Tx) (dispatch.Result, error) {
		note := ""
		if proposals, err := c.submit(ctx, tx, changes); err != nil {
			return dispatch.Result{}, err
		} else if len(proposals) > 0 {
			note = "\n\nWhat I propose [waits for a person to approve](" + d.URL + ")."
		}
		return dispatch.Result{Text: strings.TrimSpace(outline.Clip(answer.Reply, room.MostMessage-1-len(note)) + note)}, nil
	}, nil
}
