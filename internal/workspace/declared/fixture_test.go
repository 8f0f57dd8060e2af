package declared_test

import (
	"os"
	"strings"
	"testing"

	"parley/internal/core/access"
	"parley/internal/surface/api/apitest"
)

type M = apitest.M

// world is a server on which Ana is in charge of a project, of which Bo is a member.
type world struct {
	*apitest.Server
	ana, bo *apitest.User
	room    string
}

func each(t *testing.T, test func(t *testing.T, w world), options ...apitest.Option) {
	t.Parallel()
	apitest.Each(t, func(t *testing.T, s *apitest.Server) { test(t, newWorld(s)) }, append(options, apitest.NoEncoder)...)
}

func newWorld(s *apitest.Server) world {
	w := world{Server: s, ana: s.User("Ana"), bo: s.User("Bo")}
	w.room = w.open(w.ana, M{"title": "Harvest", "kind": "project"})
	w.bo.Browser.MustTool("join_room", M{"code": w.ana.Browser.MustTool("create_room_link", M{"roomId": w.room}).Str("code")})
	return w
}

func (w world) open(owner *apitest.User, draft M) string {
	w.T.Helper()
	return owner.Browser.MustTool("create_room", draft).Str("roomId")
}

// agent makes an agent of Ana's with no permissions, in a room, with an offer.
func (w world) agent(roomID string, level access.Autonomy, offer M) *apitest.Client {
	w.T.Helper()
	made := w.ana.NewAgent(apitest.AgentSpec{NoActions: true, Autonomy: level})
	w.ana.Browser.MustTool("add_room_agent", M{"roomId": roomID, "memberId": made.AgentID})
	if offer != nil {
		made.MustTool("offer_on_bus", offer)
	}
	return made
}

func declare(c *apitest.Client, roomID, yaml string) *apitest.Reply {
	return c.Do("POST", "/api/skills", M{"roomId": roomID, "yaml": yaml})
}

// brief is a skill of the role worker, with further lines.
func brief(name string, lines ...string) string {
	return "---\nskill:\n  name: " + name + "\n  description: Does " + name + "\n  agent_role: worker\n  " + strings.Join(lines, "\n  ") + "\n"
}

func call(c *apitest.Client, roomID, name string, more M) *apitest.Reply {
	body := M{"roomId": roomID}
	for key, value := range more {
		body[key] = value
	}
	return c.Do("POST", "/api/skills/"+name+"/calls", body)
}

func poll(c *apitest.Client) *apitest.Reply { return c.Do("POST", "/api/bus/poll", M{}).Want(200) }

func complete(c *apitest.Client, polled *apitest.Reply, data M) *apitest.Reply {
	return c.Do("POST", "/api/bus/tasks/"+polled.Str("delivery.taskId")+"/complete", M{"data": data})
}

func (w world) deny(subjectID, operation, object string) {
	w.T.Helper()
	w.ana.Browser.MustTool("set_access_rule", M{"subjectId": subjectID, "object": object, "operation": operation, "effect": "deny"})
}

func (w world) approve(asked *apitest.Reply) *apitest.Reply {
	w.T.Helper()
	return w.ana.Browser.Tool("approve", M{"approvalId": asked.Want(403).Str("approval.interactionId")})
}

func (w world) erase(u *apitest.User) {
	w.T.Helper()
	u.Browser.Do("DELETE", "/api/auth/account", M{"password": apitest.Password}).Want(200)
}

func (w world) chat(roomID string) string {
	w.T.Helper()
	return w.ana.Browser.MustTool("read_room_messages", M{"roomId": roomID}).Text
}

// holds checks that text has the words, or with a minus before them that it has not.
func holds(t *testing.T, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if bare, absent := strings.CutPrefix(word, "-"); strings.Contains(text, bare) == absent {
			t.Fatalf("want %q in %s", word, text)
		}
	}
}

func example(t *testing.T) string {
	text, err := os.ReadFile("testdata/analyze_results.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
