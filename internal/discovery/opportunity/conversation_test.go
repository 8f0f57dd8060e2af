package opportunity_test

import (
	"bufio"
	"strings"
	"testing"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/store"
	"parley/internal/discovery/question"
	"parley/internal/surface/api/apitest"
)

func say(c *apitest.Client, path, text string) *apitest.Reply {
	return c.Do("POST", path+"/messages", M{"parts": []M{{"type": "text", "text": text}}})
}

func TestOnlyItsTwoPeopleReachAConversation(t *testing.T) {
	inTown(t, func(t *testing.T, w town) {
		path := w.meet()
		say(w.ana.Browser, path, "one").Want(201).Is("message.role", "user")
		second := say(w.bo.Agent, path[:len("/api/conversations/")+8], "two").Want(201).Is("message.senderId", w.bo.ID).Is("message.role", "agent")
		say(w.ana.CLI, path, "three").Want(201)
		say(w.ana.CLI, path, " ").Want(400)
		say(w.ana.CLI, path, strings.Repeat("a", 10_001)).Want(400)
		say(w.ana.NewAgent(apitest.AgentSpec{Actions: access.Intents}), path, "no").Want(403)
		say(w.ana.NewAgent(apitest.AgentSpec{Autonomy: access.SuggestOnly}), path, "no").Want(403).Str("approval.interactionId")

		w.bo.CLI.Do("GET", path+"/messages?limit=2", nil).Is("messages.0.parts.0.text", "two").Is("messages.1.parts.0.text", "three")
		w.bo.CLI.Do("GET", path+"/messages?before="+second.Str("message.id"), nil).Is("messages.0.parts.0.text", "one").Is("messages.1", nil)
		w.bo.CLI.Do("GET", path+"/messages?before=unknown", nil).Want(404)
		w.bo.CLI.Do("POST", "/api/conversations/dm", M{"peerUserId": w.ana.ID}).Want(200).
			Is("conversation.metadata.title", "Ana").Is("conversation.lastMessage.parts.0.text", "three")
		for _, c := range []*apitest.Client{w.cy.CLI, elsewhere(w.ana)} {
			c.Do("GET", "/api/conversations", nil).Is("conversations", "[]")
			c.Do("POST", "/api/conversations/dm", M{"peerUserId": w.bo.ID}).Want(404)
			c.Do("GET", path+"/messages", nil).Want(404)
			say(c, path, "no").Want(404)
		}
	})
}

func TestAConversationOutlastsItsNetworkAndOneAccount(t *testing.T) {
	inTown(t, func(t *testing.T, w town) {
		path := w.meet()
		w.bo.Browser.MustTool("delete_network_membership", M{"networkId": w.network, "userId": w.bo.ID})
		say(w.bo.CLI, path, "hello").Want(201)
		w.bo.CLI.Do("GET", w.path, nil).Want(200)
		w.ana.CLI.Do("GET", "/api/users/"+w.bo.ID, nil).Want(200)
		w.cy.CLI.Do("GET", "/api/users/"+w.bo.ID, nil).Want(404)
		w.ana.CLI.Do("GET", "/api/auth/export", nil).Is("conversations.0.messages.0.parts.0.text", "hello").Is("opportunities.0.status", "accepted")

		w.Admin("root").CLI.Do("DELETE", "/api/networks/"+w.network, nil).Want(200)
		w.Drain()
		listed(w.ana.CLI, "accepted", 1)
		w.bo.CLI.Do("GET", w.path, nil).Want(200).Is("status", "accepted")
		w.ana.CLI.Do("GET", "/api/auth/export", nil).Want(200).Is("opportunities.0.status", "accepted")

		say(w.bo.Agent, path, "hello again").Want(201)
		say(w.ana.CLI, path, "mine").Want(201)
		w.bo.Browser.Do("DELETE", "/api/auth/account", M{"password": apitest.Password}).Want(200)
		wantRows(w.Server, "messages WHERE parts LIKE '%hello%' OR sender_id LIKE '%"+w.bo.ID+"'", 0)
		w.ana.CLI.Do("GET", "/api/conversations", nil).Is("conversations.0.metadata.title", "Former member")
		w.ana.CLI.Do("GET", path+"/messages", nil).Is("messages.0.erased", true).Is("messages.1.parts", "[]").
			Is("messages.2.parts.0.text", "mine").Is("messages.2.erased", nil)
		w.ana.CLI.Do("GET", "/api/auth/export", nil).Is("conversations.0.messages.2.parts.0.text", "mine")
		say(w.ana.CLI, path, "anyone there?").Want(409)

		w.ana.Browser.Do("DELETE", "/api/auth/account", M{"password": apitest.Password}).Want(200)
		wantRows(w.Server, "conversations WHERE kind = 'direct'", 0)
	})
}

func TestDeletingAnAccountWithOpenFinds(t *testing.T) {
	inTown(t, func(t *testing.T, w town) {
		w.bo.Browser.Do("DELETE", "/api/auth/account", M{"password": apitest.Password}).Want(200)
		w.Drain()
		wantRows(w.Server, "opportunities", 0)
	}, mutual...)
}

// listen opens a stream. Its result ends the test unless the next event holds
// the text, or for "" unless the stream ends.
func listen(t *testing.T, c *apitest.Client, path string) func(text string) {
	t.Helper()
	response := c.Open("GET", path, nil)
	t.Cleanup(func() { _ = response.Body.Close() })
	events := make(chan string, 16)
	go func() {
		defer close(events)
		for lines := bufio.NewScanner(response.Body); lines.Scan(); {
			if strings.HasPrefix(lines.Text(), "data: ") {
				events <- lines.Text()
			}
		}
	}()
	next := func(text string) {
		t.Helper()
		select {
		case got := <-events:
			if !strings.Contains(got, text) || text == "" && got != "" {
				t.Fatalf("%s: got %q, want %q", path, got, text)
			}
		case <-time.After(10 * time.Second):
			t.Fatalf("%s: got nothing, want %q", path, text)
		}
	}
	next(`{"type":"connected"}`)
	return next
}

func TestStreamsTellOnlyWhatTheListenerMaySee(t *testing.T) {
	inTown(t, func(t *testing.T, w town) {
		const notices, messages = "/api/notifications/stream", "/api/conversations/stream"
		scoped := elsewhere(w.bo)
		ana, bo, boTalk := listen(t, w.ana.CLI, notices), listen(t, w.bo.Agent, notices), listen(t, w.bo.CLI, messages)
		silent := []func(string){listen(t, scoped, notices), listen(t, scoped, messages), listen(t, w.cy.CLI, notices), listen(t, w.cy.CLI, messages)}
		w.ana.CLI.Do("GET", "/api/notifications/snapshot", nil).Is("events.0.id", w.id)

		w.answer(w.ana.CLI, "accepted").Want(200)
		bo("Ana would like to meet you")
		path := w.meet()
		ana("opportunity.accepted")
		bo("opportunity.accepted")
		say(w.ana.CLI, path, "hello").Want(201)
		boTalk(`"text":"hello"`)
		w.Write(func(tx *store.Tx) error {
			_, err := w.Questions.Ask(t.Context(), tx, access.System, question.Question{Person: w.bo.ID, Kind: question.Clarify, Title: "Day", Prompt: "Which day?",
				Options: []question.Option{{Label: "Monday", Description: "Early"}, {Label: "Friday", Description: "Late"}}})
			return err
		})
		bo("Which day?")
		w.bo.CLI.Do("GET", "/api/notifications/snapshot", nil).Is("events.0.type", "question.new")

		w.bo.Browser.Do("DELETE", "/api/auth/keys/"+w.bo.CLI.KeyID, nil).Want(200)
		say(w.ana.CLI, path, "too late").Want(201)
		boTalk("")
		w.Live.Close()
		for _, next := range silent {
			next("")
		}
	})
}

func TestAProviderHearsNothingOfANewIntroduction(t *testing.T) {
	inTown(t, func(t *testing.T, w town) {
		w.Advance(31 * day)
		w.Sweep()
		w.Advance(31 * day) // the pair has rested
		ana, bo := listen(t, w.ana.CLI, "/api/notifications/stream"), listen(t, w.bo.CLI, "/api/notifications/stream")
		w.searchAgain(w.ana, "Lives by the river.")
		ana("Meet Bo")
		w.Live.Close()
		bo("")
	})
}
