// Package messages holds the pages on which two people who have both said yes write to each other.
package messages

import (
	"strings"
	"time"
	"unicode/utf8"

	"parley/internal/core/fault"
	"parley/internal/people/direct"
	"parley/internal/surface/web/site"
	"parley/internal/surface/web/ui"
)

const pageSize, longestMessage = 20, 10_000

// Mount adds the pages.
func Mount(s *site.Site) {
	reading := site.Named("read_direct_messages")
	s.Link(site.Link{Label: "Messages", Path: "/messages", Icon: "message", Order: 30, Tab: true, Under: []string{"/chat/"}, Count: countUnread})
	s.Handle("GET /messages", reading, showConversations)
	s.Handle("GET /chat/{id}", reading, showChat)
	s.Handle("POST /chat/{id}/messages", s.As("send_direct_message"), send)
}

// Path is the address of a conversation.
func Path(conversationID string) string { return "/chat/" + conversationID }

func countUnread(v *site.Visit) (int, error) { return v.Site.Direct.Unread(v, v.Who) }

func showConversations(v *site.Visit) error {
	all, err := v.Site.Direct.List(v, v.Who)
	if err != nil {
		return err
	}
	paging := v.Paging("page", pageSize)
	return v.Show("Messages", conversationsPage(ui.Cut(all, paging), paging, len(all)))
}

// chat is a page of a conversation.
type chat struct {
	direct.View
	Messages []direct.Message
	// Earlier is as site.Thread gives it. Later says whether there are messages after the page.
	Earlier        string
	Later, Blocked bool
}

func showChat(v *site.Visit) (err error) {
	c := chat{Later: v.Query("before") != ""}
	if c.View, err = v.Site.Direct.Get(v, v.Who, v.Path("id")); err != nil {
		return err
	}
	if c.Messages, c.Earlier, err = site.Thread(v, c.ID, v.Site.Direct.Messages, func(m direct.Message) string { return m.ID }); err != nil {
		return err
	}
	if !c.Other.Former {
		standing, err := v.Site.Safety.With(v, v.Who, c.Other.ID)
		if err != nil {
			return err
		}
		c.Blocked = standing.Blocked
	}
	if c.Unread > 0 && len(c.Messages) > 0 {
		if err := v.Site.Direct.MarkRead(v, v.Who, c.ID, c.Messages[len(c.Messages)-1].ID); err != nil {
			return err
		}
	}
	return v.Show(c.Other.Name, chatPage(c))
}

func send(v *site.Visit) error {
	text := v.Text("text")
	if text == "" {
		return fault.New(fault.Invalid, "Write a message first.")
	} else if utf8.RuneCountInString(text) > longestMessage {
		return fault.New(fault.Invalid, "A message can be at most %s characters. Send it in parts.", ui.Number(longestMessage))
	}
	_, err := site.Invoke[direct.Message](v, "send_direct_message",
		direct.Draft{ConversationID: v.Path("id"), Parts: []direct.Part{{Text: text}}})
	return v.Back("", err)
}

func participant(p direct.Participant) ui.Person {
	if p.Former {
		return ui.Person{}
	}
	return ui.Person{ID: p.ID, Name: p.Name, Avatar: p.Avatar}
}

func textOf(message direct.Message) string {
	texts := make([]string, len(message.Parts))
	for i, part := range message.Parts {
		texts[i] = part.Text
	}
	return strings.Join(texts, "\n\n")
}

func ownIn(view direct.View, message direct.Message) bool {
	return !message.Erased && message.SenderID != view.Other.ID
}

// senderOf names who wrote a message, as the viewer knows them.
func senderOf(view direct.View, message direct.Message) string {
	switch own, agent := ownIn(view, message), message.Role == "agent"; {
	case own && agent:
		return "Your agent"
	case own:
		return "You"
	case agent:
		return view.Other.Name + "’s agent"
	}
	return view.Other.Name
}

func preview(view direct.View) string {
	last := view.LastMessage
	switch {
	case last == nil:
		return "You both said yes. Say hello."
	case last.Erased:
		return "Their messages were erased."
	}
	text := ui.Preview(textOf(*last))
	if ownIn(view, *last) || last.Role == "agent" {
		return senderOf(view, *last) + ": " + text
	}
	return text
}

// endsRun reports whether a message is the last of several that one sender wrote in one go.
func (c chat) endsRun(i int) bool {
	const pause = 5 * time.Minute
	if i == len(c.Messages)-1 {
		return true
	}
	this, next := c.Messages[i], c.Messages[i+1]
	return this.SenderID != next.SenderID || this.Role != next.Role || next.CreatedAt.Sub(this.CreatedAt) > pause
}
