package rooms

import (
	"time"

	"parley/internal/surface/web/site"
	"parley/internal/workspace/room"
)

func mountChat(s *site.Site) {
	s.Handle("GET /rooms/{id}", s.As("read_room_messages"), showChat)
	s.Handle("POST /rooms/{id}/messages", s.As("post_room_message"), func(v *site.Visit) error {
		return v.Back("", v.Call("post_room_message", map[string]any{"roomId": v.Path("id"), "text": v.Raw("text")}, nil))
	})
}

// chat is a page of a room's chat.
type chat struct {
	room.Details
	me       string
	messages []room.Message
	audience []room.Participant
	// earlier is as site.Thread gives it. later says whether there are messages after the page.
	earlier string
	later   bool
}

func showChat(v *site.Visit) (err error) {
	rooms := v.Site.Rooms
	c := chat{me: v.Me.ID, later: v.Query("before") != ""}
	if c.Details, err = Read(v); err != nil {
		return err
	}
	if c.messages, c.earlier, err = site.Thread(v, c.Room.ID, rooms.Messages, func(m room.Message) string { return m.ID }); err != nil {
		return err
	}
	if c.audience, err = rooms.Mentionable(v, v.Site.Gate.DB.Read(), c.Room.Room, c.Members); err != nil {
		return err
	}
	if c.Room.Unread > 0 && len(c.messages) > 0 {
		if err := rooms.MarkRead(v, v.Who, c.Room.ID, c.messages[len(c.messages)-1].ID); err != nil {
			return err
		}
	}
	return v.Show(c.Room.Title, chatPage(c))
}

// endsRun reports whether a message is the last of several that one sender wrote in one go.
func (c chat) endsRun(i int) bool {
	const pause = 5 * time.Minute
	if i == len(c.messages)-1 {
		return true
	}
	this, next := c.messages[i], c.messages[i+1]
	return this.Sender.ID != next.Sender.ID || next.CreatedAt.Sub(this.CreatedAt) > pause
}
