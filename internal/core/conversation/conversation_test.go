package conversation_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/conversation"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/core/store/storetest"
)

var ana, bo, cy = access.Person("ana"), access.Person("bo"), access.Person("cy")

// chat is a conversation between Ana and Bo.
type chat struct {
	t       *testing.T
	db      *store.DB
	events  *bus.Bus
	service *conversation.Service
	id      string
}

func eachChat(t *testing.T, test func(*testing.T, *chat)) {
	t.Parallel()
	storetest.EachOpen(t, func(t *testing.T, db *store.DB) {
		c := &chat{t: t, db: db, events: bus.New(db)}
		c.service = conversation.New(db, c.events)
		storetest.Write(t, db, func(tx *store.Tx) (err error) {
			c.id, err = c.service.Open(t.Context(), tx, ana, "chat", ana, bo)
			return err
		})
		test(t, c)
	})
}

func (c *chat) post(who access.Actor, parts ...conversation.Part) error {
	return c.db.Write(c.t.Context(), func(tx *store.Tx) error { return c.service.Post(c.t.Context(), tx, who, c.id, parts...) })
}

func (c *chat) read(who access.Actor) []conversation.Message {
	c.t.Helper()
	messages, err := c.service.Messages(c.t.Context(), who, c.id, "unknown")
	if err != nil {
		c.t.Fatal(err)
	}
	return messages[c.id]
}

func TestMessagesReachMembersAloneAndStayOutOfTheLog(t *testing.T) {
	eachChat(t, func(t *testing.T, c *chat) {
		parts := []conversation.Part{{Text: "A secret, with a \x00 and 東京"}, {Data: map[string]string{"kind": "secret"}}}
		if err := c.post(ana, parts...); err != nil {
			t.Fatal(err)
		}
		if err := c.post(cy, parts...); !fault.Is(err, fault.NotFound) {
			t.Errorf("a stranger's post got %v", err)
		}
		if err := c.post(bo); !fault.Is(err, fault.Invalid) {
			t.Errorf("an empty post got %v", err)
		}

		for _, who := range []access.Actor{ana, bo, access.System} {
			if got := c.read(who); len(got) != 1 || got[0].SenderID != ana.ID || !reflect.DeepEqual(got[0].Parts, parts) {
				t.Errorf("%s reads %+v", who.ID, got)
			}
		}
		if got := c.read(cy); len(got) != 0 {
			t.Errorf("a stranger reads %+v", got)
		}
		log, err := c.events.After(t.Context(), access.System, 0, 10)
		if err != nil || len(log) != 2 || strings.Contains(fmt.Sprint(log), "secret") {
			t.Errorf("the log is %+v, %v, want two events without the text", log, err)
		}
	})
}

func TestConcurrentPostsAllArriveInEachSendersOrder(t *testing.T) {
	eachChat(t, func(t *testing.T, c *chat) {
		const each = 20
		var senders errgroup.Group
		for _, who := range []access.Actor{ana, bo} {
			senders.Go(func() (err error) {
				for n := 0; n < each && err == nil; n++ {
					err = c.post(who, conversation.Part{Text: fmt.Sprint(n)})
				}
				return err
			})
		}
		if err := senders.Wait(); err != nil {
			t.Fatal(err)
		}
		sent := map[string]int{}
		for _, message := range c.read(ana) {
			if got, want := message.Parts[0].Text, fmt.Sprint(sent[message.SenderID]); got != want {
				t.Errorf("%s's message %s came in place of %s", message.SenderID, got, want)
			}
			sent[message.SenderID]++
		}
		if sent[ana.ID] != each || sent[bo.ID] != each {
			t.Errorf("got %v, want %d each", sent, each)
		}
	})
}
