package bureau_test

import (
	"fmt"
	"strings"
	"testing"

	"parley/internal/core/bus"
	"parley/internal/surface/api/apitest"
)

type M = apitest.M

// office is a server, with the steps that the tests of bureaus and of the built-in agents share.
type office struct{ *apitest.Server }

func inOffice(t *testing.T, test func(t *testing.T, o office), options ...apitest.Option) {
	t.Parallel()
	apitest.Each(t, func(t *testing.T, s *apitest.Server) { test(t, office{s}) }, append(options, apitest.NoEncoder)...)
}

// settle waits for the agents that Parley runs.
func (o office) settle() {
	o.T.Helper()
	if err := o.Dispatch.Drain(o.T.Context()); err != nil {
		o.T.Fatal(err)
	}
}

func (o office) open(by *apitest.User, room M, others ...*apitest.User) string {
	o.T.Helper()
	id := by.Browser.MustTool("create_room", room).Str("roomId")
	for _, other := range others {
		other.Browser.MustTool("join_room", M{"code": by.Browser.MustTool("create_room_link", M{"roomId": id}).Str("code")})
	}
	return id
}

func (o office) bring(by *apitest.User, roomID, memberID string) {
	o.T.Helper()
	by.Browser.MustTool("add_room_agent", M{"roomId": roomID, "memberId": memberID})
}

// say posts in a room, and returns the chat's last line once the agents are done.
func (o office) say(by *apitest.User, roomID, text string) string {
	o.T.Helper()
	by.Browser.MustTool("post_room_message", M{"roomId": roomID, "text": text})
	o.settle()
	chat := o.chat(by, roomID)
	return chat.Str(fmt.Sprint("messages.", chat.Len("messages")-1, ".text"))
}

func (o office) chat(by *apitest.User, roomID string) *apitest.Reply {
	o.T.Helper()
	return by.Browser.Do("GET", "/api/rooms/"+roomID+"/messages", nil).Want(200)
}

// ask sends a task over the bus, and returns its id once the agents are done.
func (o office) ask(by *apitest.User, roomID, recipientID, text string) string {
	o.T.Helper()
	id := by.Browser.MustTool("publish_bus_message", M{"roomId": roomID, "type": "task", "text": text, "recipientId": recipientID}).Str("id")
	o.settle()
	return id
}

func (o office) message(by *apitest.User, id string) *apitest.Reply {
	o.T.Helper()
	return by.Browser.MustTool("read_bus_message", M{"messageId": id})
}

func taskPath(bureauID string, number int) string {
	return fmt.Sprintf("/api/bureaus/%s/tasks/%d", bureauID, number)
}

func (o office) task(by *apitest.User, bureauID string, number int) *apitest.Reply {
	o.T.Helper()
	o.settle()
	return by.Browser.Do("GET", taskPath(bureauID, number), nil).Want(200)
}

// work has an outside agent answer the message that waits for it.
func (o office) work(agent *apitest.Client, asked, result string) {
	o.T.Helper()
	o.settle()
	polled := agent.MustTool("poll_bus", nil)
	holds(o.T, polled.Str("delivery.message.text"), asked)
	agent.MustTool("complete_bus_task", M{"taskId": polled.Str("delivery.taskId"), "text": result})
	o.settle()
}

func (o office) write(by *apitest.User, document M) string {
	o.T.Helper()
	return by.Browser.MustTool("create_document", document).Str("documentId")
}

func (o office) read(by *apitest.User, documentID string) *apitest.Reply {
	o.T.Helper()
	return by.Browser.MustTool("read_document", M{"documentId": documentID})
}

// linked returns the document that a line links to.
func (o office) linked(by *apitest.User, line string) *apitest.Reply {
	o.T.Helper()
	_, rest, found := strings.Cut(line, "/documents/")
	if !found {
		o.T.Fatalf("no document in %q", line)
	}
	return o.read(by, rest[:36])
}

// erase deletes an account, and ends the test if any of its words is still stored where agents and bureaus write.
func (o office) erase(u *apitest.User, words ...string) {
	o.T.Helper()
	holds(o.T, u.Browser.Do("GET", "/api/auth/export", nil).Want(200).Text, words...)
	u.Browser.Do("DELETE", "/api/auth/account", M{"password": apitest.Password}).Want(200)
	for table, text := range map[string]string{
		"messages": "parts", "bus_messages": "text || data || reason", "tasks": "artifact", "bureau_subtasks": "text",
		"document_revisions": "heading || body", "document_proposals": "change", "documents": "title", "events": "detail",
	} {
		for _, word := range words {
			var left string
			err := o.DB().Read().QueryRowContext(o.T.Context(), "SELECT coalesce(max("+text+"), '') FROM "+table+" WHERE "+text+" LIKE $1", "%"+word+"%").Scan(&left)
			if err != nil || left != "" {
				o.T.Fatalf("%s still holds %q: %s (%v)", table, word, left, err)
			}
		}
	}
	if _, err := o.Bus.Verify(o.T.Context(), bus.Check{}, func(found bus.Finding) { o.T.Error(found.Sentence) }); err != nil {
		o.T.Fatal(err)
	}
}

func holds(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("want %q in %s", part, text)
		}
	}
}

func lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Fatalf("want no %q in %s", part, text)
		}
	}
}
