package staff

import (
	"context"
	"slices"
	"unicode/utf8"

	"parley/internal/core/access"
	"parley/internal/core/acl"
	"parley/internal/core/fault"
	"parley/internal/core/model"
	"parley/internal/core/outline"
	"parley/internal/workspace/document"
	"parley/internal/workspace/room"
)

// What a prompt holds of a room, in characters.
const mostChat, mostDocuments = 12_000, 16_000

var errNoRoom = unable("I work only in a room. Give the message a roomId.")

// reader has the room's rights and no more. Whatever an agent reads it may repeat to the room, so it never reads as its owner.
func (c call) reader() access.Actor { return access.Staff("reader", c.RoomID) }

// read returns a document that both the room and the agent may read.
func (c call) read(ctx context.Context, id string) (document.View, error) {
	if _, err := document.Get(ctx, c.DB.Read(), c.who, id, acl.Read); err != nil {
		return document.View{}, err
	}
	return c.Documents.Read(ctx, c.reader(), id, 0)
}

// chat returns the room's last messages, oldest first.
func (c call) chat(ctx context.Context) ([]room.Message, error) {
	const most = 100
	messages, err := c.Rooms.Messages(ctx, c.who, c.RoomID, "", most)
	return slices.DeleteFunc(messages, func(m room.Message) bool { return m.Erased }), err
}

// shelf returns the room's documents, the latest changed first.
func (c call) shelf(ctx context.Context) ([]document.Summary, error) {
	const most = 200
	page, err := c.Documents.List(ctx, c.reader(), document.Filter{RoomID: c.RoomID, Limit: most})
	return page.Documents, err
}

// chatSoFar is as much of the chat as a prompt takes.
func (c call) chatSoFar(ctx context.Context) (model.Message, error) {
	type line struct {
		From string `json:"from"`
		Text string `json:"text"`
	}
	messages, err := c.chat(ctx)
	lines, left := []line{}, mostChat
	for _, m := range slices.Backward(messages) {
		said := line{outline.Clip(m.Sender.Name, 100), outline.Clip(m.Text, mostChat/4)}
		if left -= utf8.RuneCountInString(said.From + said.Text); left < 0 {
			break
		}
		lines = append(lines, said)
	}
	slices.Reverse(lines)
	return model.Untrusted("The room's chat so far", lines), err
}

// surroundings is the room's chat and a few documents: those that the message names, then the latest.
// An agent that only serves a room, and may not read it, gets none.
func (c call) surroundings(ctx context.Context) ([]model.Message, error) {
	const most = 4
	type excerpt struct {
		Title    string `json:"title"`
		Markdown string `json:"markdown"`
	}
	if c.RoomID == "" {
		return nil, nil
	}
	chat, err := c.chatSoFar(ctx)
	if fault.Is(err, fault.NotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	shelf, err := c.shelf(ctx)
	if err != nil {
		return nil, err
	}
	ids := append(c.linked(), titled(c.Text, shelf)...)
	for _, d := range shelf {
		ids = append(ids, d.ID)
	}
	excerpts, left := []excerpt{}, mostDocuments
	for i := 0; i < len(ids) && len(excerpts) < most && left > 0; i++ {
		if slices.Contains(ids[:i], ids[i]) {
			continue
		}
		d, err := c.read(ctx, ids[i])
		if fault.Is(err, fault.NotFound) {
			continue
		} else if err != nil {
			return nil, err
		}
		text := outline.Clip(d.Markdown, min(left, mostDocuments*3/4))
		excerpts, left = append(excerpts, excerpt{d.Title, text}), left-utf8.RuneCountInString(text)
	}
	return []model.Message{model.Untrusted("The room's documents", excerpts), chat}, nil
}
