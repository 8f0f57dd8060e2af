package staff

import (
	"context"
	"fmt"
	"strings"

	"parley/internal/core/access"
	"parley/internal/core/acl"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/outline"
	"parley/internal/core/store"
	"parley/internal/workspace/bureau"
	"parley/internal/workspace/document"
	"parley/internal/workspace/room"
)

// Brief holds only what both people of an introduction may already see.
type Brief struct {
	// Why is in Parley's words, and names nobody.
	Why    string
	People [2]Introduced
	Turns  []Turn
}

// Introduced is one person as the other may see them.
type Introduced struct {
	ID, Name, Bio, Location, Organisation string
	// Part is in Parley's words, such as "Seeks what the other offers."
	Part    string
	Intents []Intent
}

// Intent is an open one. Side is in Parley's words, and Concerned means that the introduction is about it.
type Intent struct {
	Side, Text string
	Concerned  bool
}

// Turn is what one person's agent said to the other's.
type Turn struct{ PersonID, Text string }

const nextSteps = `## Next steps

1. Say hello in the chat, and say what you hope comes of this.
2. Correct anything above that is out of date.
3. Settle what the agents left open, such as time, place and cost.
4. Write the first steps in the chat as a list, and ask the secretary to make a plan of them.`

// WriteBrief gives an introduction's room its first document, and a line that links to it. The context
// follows from the room's opening. Doing it again, or for a room that is gone, changes nothing.
func (s *Service) WriteBrief(ctx context.Context, roomID string, brief Brief) error {
	who := access.Staff(bureau.Secretary, roomID)
	return s.DB.Write(ctx, func(tx *store.Tx) error {
		if _, err := room.Hold(ctx, tx, who, roomID, acl.Write); fault.Is(err, fault.NotFound) {
			return nil
		} else if err != nil {
			return err
		}
		if written, err := s.Bus.Follows(ctx, []bus.Type{document.Created}); err != nil || written {
			return err
		}
		made, err := s.Documents.Create(ctx, tx, who, brief.draft(roomID))
		if err != nil {
			return err
		}
		_, _, err = s.Rooms.Announce(bus.Because(ctx, made.Cause), tx, who, roomID, fmt.Sprintf(
			"Welcome, both. I have put what you already know of each other into [a first brief](%s). It is yours to change, and anyone whom you bring in can read it.",
			s.Documents.URL(made.DocumentID)))
		return err
	})
}

// draft keeps each person's name and words in sections of their own.
func (b Brief) draft(roomID string) document.Draft {
	const longest, mostIntents = 2000, 10
	literal := func(text string) string { return outline.Escape(outline.Clip(text, longest)) }
	draft := document.Draft{Title: "First brief", RoomID: roomID, Binding: document.Working, Markdown: "## Why you were introduced\n\n" + b.Why}
	add := func(personID string, paragraphs ...string) {
		author := access.Actor{ID: access.StaffID(bureau.Secretary), Person: personID}
		draft.Parts = append(draft.Parts, document.Part{Author: author, Markdown: strings.Join(paragraphs, "\n\n")})
	}
	names := map[string]string{}
	for _, p := range b.People {
		names[p.ID] = literal(p.Name)
		paragraphs, lines := []string{"## " + names[p.ID], p.Part}, []string{}
		if bio := literal(p.Bio); bio != "" {
			paragraphs = append(paragraphs, "> "+bio)
		}
		for _, fact := range [][2]string{{"Based in", p.Location}, {"Works with", p.Organisation}} {
			if text := literal(fact[1]); text != "" {
				lines = append(lines, "- "+fact[0]+": "+text)
			}
		}
		others := 0
		for _, intent := range p.Intents {
			if intent.Concerned {
				lines = append(lines, "- **"+intent.Side+", and this is what brought you together:** "+literal(intent.Text))
			} else if others++; others <= mostIntents {
				lines = append(lines, "- "+intent.Side+": "+literal(intent.Text))
			}
		}
		add(p.ID, append(paragraphs, strings.Join(lines, "\n"))...)
	}
	if len(b.Turns) > 0 {
		add("", "## What your agents agreed", "They agreed that you should meet. Nothing else that they said binds you.")
	}
	for _, turn := range b.Turns {
		add(turn.PersonID, "### "+names[turn.PersonID]+"’s agent", "> "+literal(turn.Text))
	}
	add("", nextSteps)
	return draft
}
