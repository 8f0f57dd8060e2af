package staff

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"

	"parley/internal/core/fault"
	"parley/internal/core/outline"
	"parley/internal/workspace/audit"
	"parley/internal/workspace/dispatch"
	"parley/internal/workspace/document"
	"parley/internal/workspace/room"
)

// What one report holds.
const mostEvents, mostRevisions = 500, 50

var anyID = regexp.MustCompile(idPattern)

// report is what an audit found.
type report struct {
	about        string
	events       []audit.Event
	altered, cut bool
}

// audit writes a chain, or the history of a document or a section, as one internal document. It reads as the room does.
func (c call) audit(ctx context.Context) (dispatch.Finish, error) {
	if c.RoomID == "" {
		return nil, errNoRoom
	}
	var found report
	var err error
	if chainID := cmp.Or(c.given("chainId"), anyID.FindString(c.Text)); chainID != "" && len(c.linked()) == 0 {
		found, err = c.chain(ctx, chainID)
	} else {
		found, err = c.history(ctx)
	}
	if fault.Is(err, fault.NotFound) {
		return nil, unable("This room can see no such chain.")
	} else if err != nil {
		return nil, err
	}
	if len(found.events) > mostEvents {
		found.events, found.cut = found.events[:mostEvents], true
	}
	verdict := "The log fits its hashes."
	if found.altered {
		verdict = "**The log does not fit its hashes: something in it was changed.**"
	}
	if found.cut {
		verdict += fmt.Sprintf(" There is more: a report holds up to %d events, of the latest %d changes.", mostEvents, mostRevisions)
	}
	draft := c.draft("Audit")
	draft.Markdown = fmt.Sprintf("What this room may see of %s, oldest first. %s", found.about, verdict)
	var actors []string
	for _, event := range found.events {
		actors = append(actors, event.Actor.Person())
	}
	present, err := c.present(ctx, actors)
	for i, event := range found.events {
		person := event.Actor.Person()
		if !present[person] {
			person = ""
		}
		draft.Parts = append(draft.Parts, c.part(person, c.entry(i+1, event, person != "")))
	}
	return c.write(draft, "I have written [the audit](%s). "+verdict), err
}

// entry holds no words but its actor's own, since it is erased with their account alone.
func (c call) entry(place int, event audit.Event, quotes bool) string {
	text := fmt.Sprintf("## %d. %s\n\n- Event: `%s`\n- Time: %s\n- Chain: `%s`\n- Hash: `%s`",
		place, outline.Escape(event.Actor.Name), event.Type, event.At.Format("2006-01-02 15:04:05.000 UTC"), event.ChainID, event.Hash)
	if about := event.About; about != nil && about.Object == document.Object(about.Object.ID()) {
		text += fmt.Sprintf("\n- About: [a document](%s)", c.Documents.URL(about.Object.ID()))
	} else if about != nil {
		text += fmt.Sprintf("\n- About: [a %s](%s/rooms/%s)", about.Object.Kind(), c.Origin, about.Object.ID())
	}
	own := slices.Contains([]string{string(room.Posted), string(dispatch.Published), string(dispatch.Completed), string(document.Proposed), string(document.SectionWritten)}, string(event.Type))
	switch {
	case event.Altered:
		text += "\n\n**It no longer fits its hash.**"
	case event.Erased:
		text += "\n\n*Its text has been erased.*"
	case quotes && own && event.Text != "":
		text += "\n\n" + outline.Quote(event.Text)
	}
	return text
}

func (c call) chain(ctx context.Context, id string) (report, error) {
	const page, mostPages = 200, 10
	found, after := report{about: "the chain `" + anyID.FindString(id) + "`"}, ""
	for range mostPages {
		chain, err := c.Audit.Chain(ctx, c.who, audit.Page{ChainID: id, After: after, Limit: page})
		if err != nil {
			return found, err
		}
		found.events, found.altered = append(found.events, chain.Events...), found.altered || !chain.Verified
		if after = chain.Next; after == "" {
			break
		}
	}
	found.cut = after != ""
	return found, nil
}

// history returns each change of the document or the section that is meant, with the events that led to it.
func (c call) history(ctx context.Context) (found report, err error) {
	d, rest, err := c.meant(ctx)
	if err != nil {
		return found, err
	}
	var revisions []document.Revision
	if sections := c.sectionsMeant(d, rest); len(sections) == 1 {
		found.about = fmt.Sprintf("the history of one section of [a document](%s)", d.URL)
		revisions, err = c.Documents.History(ctx, c.who, d.ID, sections[0].ID)
	} else {
		found.about = fmt.Sprintf("the history of [a document](%s)", d.URL)
		revisions, err = c.Documents.Versions(ctx, c.who, d.ID, 0, mostRevisions+1)
	}
	if err != nil {
		return found, err
	}
	found.cut = len(revisions) > mostRevisions
	chains, told := map[string][]audit.Event{}, map[string]bool{}
	for _, revision := range slices.Backward(revisions[:min(len(revisions), mostRevisions)]) {
		if chains[revision.ChainID] == nil {
			chain, err := c.chain(ctx, revision.ChainID)
			if err != nil {
				return found, err
			}
			chains[revision.ChainID], found.altered, found.cut = chain.events, found.altered || chain.altered, found.cut || chain.cut
		}
		var causes []audit.Event
		wanted := revision.EventID
		for _, event := range slices.Backward(chains[revision.ChainID]) { // a parent comes before its children
			if event.ID == wanted && !told[event.ID] {
				causes, wanted, told[event.ID] = append(causes, event), event.ParentID, true
			}
		}
		slices.Reverse(causes)
		found.events = append(found.events, causes...)
	}
	return found, nil
}
