package dispatch_test

import (
	"encoding/json"
	"strings"
	"testing"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/surface/api/apitest"
)

type M = apitest.M

// world is a server on which Ana has a project.
type world struct {
	*apitest.Server
	ana  *apitest.User
	room string
}

func each(t *testing.T, test func(t *testing.T, w world), options ...apitest.Option) {
	t.Parallel()
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		w := world{Server: s, ana: s.User("Ana")}
		w.room = w.open(w.ana, M{"title": "Harvest", "kind": "project"})
		test(t, w)
	}, append(options, apitest.NoEncoder)...)
}

func (w world) open(owner *apitest.User, draft M) string {
	w.T.Helper()
	return owner.Browser.Do("POST", "/api/rooms", draft).Want(201).Str("roomId")
}

func (w world) admit(u *apitest.User, roomID string) {
	w.T.Helper()
	code := w.ana.Browser.Do("POST", "/api/rooms/"+roomID+"/link", M{}).Want(200).Str("code")
	u.Browser.Do("POST", "/api/rooms/join", M{"code": code}).Want(200)
}

// agent makes an agent of Ana's with no permissions, brings it into a room, and has it offer roles.
func (w world) agent(name, roomID string, roles ...string) *apitest.Client {
	w.T.Helper()
	made := w.ana.NewAgent(apitest.AgentSpec{NoActions: true})
	w.ana.Browser.Do("PATCH", "/api/agents/"+made.AgentID, M{"name": name}).Want(200)
	w.bring(made.AgentID, roomID)
	if len(roles) > 0 {
		offer(made, M{"roles": roles}).Want(200)
	}
	return made
}

func (w world) bring(id, roomID string) {
	w.T.Helper()
	w.ana.Browser.Do("POST", "/api/rooms/"+roomID+"/agents", M{"memberId": id}).Want(200)
}

func offer(c *apitest.Client, body M) *apitest.Reply { return c.Do("PUT", "/api/bus/offer", body) }

func try(c *apitest.Client, draft M) *apitest.Reply {
	if draft["type"] == nil {
		draft["type"] = "task.test"
	}
	return c.Do("POST", "/api/bus/messages", draft)
}

func publish(c *apitest.Client, draft M) string { return try(c, draft).Want(201).Str("id") }

func poll(c *apitest.Client) *apitest.Reply { return c.Do("POST", "/api/bus/poll", M{}).Want(200) }

func idle(c *apitest.Client) { poll(c).Is("delivery", nil) }

// act completes, fails or extends the task of a poll's reply.
func act(c *apitest.Client, polled *apitest.Reply, verb string, body M) *apitest.Reply {
	body["generation"] = polled.Get("delivery.generation")
	return c.Do("POST", "/api/bus/tasks/"+polled.Str("delivery.taskId")+"/"+verb, body)
}

// serve answers the next message, and returns the id of the result.
func serve(c *apitest.Client, text string) string {
	polled := poll(c)
	act(c, polled, "complete", M{"text": text}).Want(200)
	return polled.Str("delivery.taskId")
}

func (w world) read(id string) *apitest.Reply {
	w.T.Helper()
	return w.ana.Browser.Do("GET", "/api/bus/messages/"+id, nil).Want(200)
}

func (w world) say(c *apitest.Client, roomID, text string) *apitest.Reply {
	w.T.Helper()
	return c.Do("POST", "/api/rooms/"+roomID+"/messages", M{"text": text}).Want(201)
}

// heard checks how often some words stand in a room's chat.
func (w world) heard(roomID, words string, times int) {
	w.T.Helper()
	chat := w.ana.Browser.Do("GET", "/api/rooms/"+roomID+"/messages?limit=200", nil).Want(200).Text
	if got := strings.Count(chat, words); got != times {
		w.T.Fatalf("the chat has %q %d times, want %d: %s", words, got, times, chat)
	}
}

func (w world) chain(id string) []bus.Event {
	w.T.Helper()
	events, err := w.Bus.Chain(w.T.Context(), access.System, id)
	w.must(err)
	return events
}

func (w world) drain() { w.T.Helper(); w.must(w.Dispatch.Drain(w.T.Context())) }

func (w world) must(err error) {
	w.T.Helper()
	if err != nil {
		w.T.Fatal(err)
	}
}

func asJSON(w world, value any) string {
	encoded, err := json.Marshal(value)
	w.must(err)
	return string(encoded)
}
