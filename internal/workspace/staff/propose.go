package staff

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"parley/internal/core/outline"
	"parley/internal/core/store"
	"parley/internal/workspace/dispatch"
	"parley/internal/workspace/document"
)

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
