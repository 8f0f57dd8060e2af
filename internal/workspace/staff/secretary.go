package staff

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"parley/internal/core/outline"
	"parley/internal/workspace/bureau"
	"parley/internal/workspace/dispatch"
	"parley/internal/workspace/document"
)

const recording = `You are the secretary. Write the document that the request asks for, such as the plan or the minutes, from what the room has said: ` +
	`what was decided, who does what by when, and what is still open. Answer with its Markdown alone, under second-level headings, with no title.`

// record writes the plan or the minutes as a working document.
func (c call) record(ctx context.Context) (dispatch.Finish, error) {
	if c.RoomID == "" {
		return nil, errNoRoom
	}
	_, rest := outline.Items(c.Text)
	name := "Plan"
	if asked := spaced(rest + " " + c.Type); slices.ContainsFunc([]string{" minutes ", " note ", " notes ", " summar", " recap "}, func(word string) bool { return strings.Contains(asked, word) }) {
		name = "Minutes"
	}
	draft, done := c.draft(name), "I have written [the "+strings.ToLower(name)+"](%s)"
	if !c.Models.Available() {
		lists, err := c.lists(ctx, dictated(c.Text))
		if err != nil {
			return nil, err
		} else if len(lists) == 0 {
			return nil, unable(noModel + "Without one I can gather the lists that people write here: put each point on a line as `- point`, and ask me again.")
		}
		for _, l := range lists {
			draft.Parts = append(draft.Parts, c.part(l.personID, "## From "+outline.Escape(l.name)+"\n\n- "+strings.Join(l.items, "\n- ")))
		}
		return c.write(draft, done+" from the lists that were written here. This server has no language model, so I have added nothing."), nil
	}
	material, err := c.surroundings(ctx)
	if err != nil {
		return nil, err
	}
	asker, err := c.author(ctx)
	if err != nil {
		return nil, err
	}
	text, err := c.ask(ctx, bureau.Secretary, recording, nil, material...)
	draft.Parts = []document.Part{c.part(asker, text)}
	return c.write(draft, done+"."), err
}

// list is the items that one participant wrote in a row.
type list struct {
	name, personID string
	items          []string
}

var dictation = regexp.MustCompile(`(?is)\b(?:(?:notes?|minutes|record|down)\b[^:\n]*:|(?:note|record|down) that)\s+(\S.*)`)

// dictated returns a request's list, or else the lines after such words as "take a note:".
func dictated(text string) []string {
	items, _ := outline.Items(text)
	if said := dictation.FindStringSubmatch(text); said != nil && len(items) == 0 {
		for line := range strings.Lines(said[1]) {
			if line = strings.TrimSpace(line); line != "" {
				items = append(items, line)
			}
		}
	}
	return items
}

// lists returns the request's own items, or else the lists in the chat's last messages, oldest first and each item once.
func (c call) lists(ctx context.Context, own []string) (lists []list, err error) {
	if len(own) > 0 {
		author, err := c.author(ctx)
		return []list{{"the request", author, own}}, err
	}
	messages, err := c.chat(ctx)
	if err != nil {
		return nil, err
	}
	var senders []string
	for _, m := range messages {
		senders = append(senders, m.Sender.Person())
	}
	present, err := c.present(ctx, senders)
	seen := map[string]bool{}
	for _, m := range messages {
		if !present[m.Sender.Person()] {
			continue
		}
		items, _ := outline.Items(m.Text)
		for _, item := range items {
			if seen[item] {
				continue
			} else if seen[item] = true; len(lists) == 0 || lists[len(lists)-1].name != m.Sender.Name || lists[len(lists)-1].personID != m.Sender.Person() {
				lists = append(lists, list{name: m.Sender.Name, personID: m.Sender.Person()})
			}
			lists[len(lists)-1].items = append(lists[len(lists)-1].items, item)
		}
	}
	return lists, err
}
