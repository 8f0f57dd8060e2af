package server_test

import (
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"parley/internal/core/access"
	"parley/internal/surface/api"
	"parley/internal/surface/api/apitest"
)

// A new route or tool that is meant to be this open must be added here.
var (
	publicRoutes = []string{
		"GET /health", "GET /api/docs", "POST /api/auth/sign-up", "POST /api/auth/sign-in", "POST /api/auth/claim", "GET /api/storage/index-images/{name}",
		"POST /api/auth/forgot-password", "POST /api/auth/reset-password",
		"POST /api/networks/{id}/signup", // which checks a master key itself
	}
	// These change nothing by themselves, so an agent needs no permission for them.
	freePosts = []string{"POST /api/tools/{name}", "POST /api/intents/list", "POST /api/bus/poll"}
)

// scene is an owner's private things, each with a planted word, and the people around them.
type scene struct {
	*apitest.Server
	owner, member, stranger *apitest.User
	// scoped is the owner's own agent, bound to another of their networks.
	scoped, powerless, revoked *apitest.Client
	ids                        map[string]string // by the part of a path that comes before one
}

const (
	networkWord, intentWord, incognitoWord, agentWord = "zanzibar", "marimba", "quokka", "jeeves"
	roomWord                                          = "gazebo"
)

func newScene(s *apitest.Server) *scene {
	c := &scene{Server: s, owner: s.User("owner"), member: s.User("member"), stranger: s.User("stranger")}
	own := c.owner.Browser
	network := own.MustTool("create_network", apitest.M{"title": networkWord}).Str("networkId")
	other := own.MustTool("create_network", apitest.M{"title": "Elsewhere"}).Str("networkId")
	own.MustTool("create_network_membership", apitest.M{"networkId": network, "userId": c.member.ID})
	c.member.Browser.MustTool("create_network_membership", apitest.M{"networkId": network})
	own.MustTool("create_intent", apitest.M{"description": "Looking for " + intentWord + " lessons", "networkId": network})
	intent := own.MustTool("create_intent", apitest.M{
		"description": "I need a vet for my " + incognitoWord, "networkId": network, "incognito": true,
	}).Str("intents.0.id")
	agent := own.MustTool("register_agent", apitest.M{"name": agentWord}).Str("agent.id")
	room := own.MustTool("create_room", apitest.M{"title": roomWord}).Str("roomId")
	own.MustTool("post_room_message", apitest.M{"roomId": room, "text": roomWord})
	document := own.MustTool("create_document", apitest.M{"title": roomWord, "markdown": roomWord, "roomId": room}).Str("documentId")
	s.Drain()

	c.scoped = c.owner.NewAgent(apitest.AgentSpec{Network: other})
	c.powerless = c.stranger.NewAgent(apitest.AgentSpec{NoActions: true})
	c.revoked = c.owner.NewAgent(apitest.AgentSpec{})
	own.Do("DELETE", "/api/agents/"+c.revoked.AgentID+"/tokens/"+c.revoked.KeyID, nil).Want(http.StatusOK)
	c.ids = map[string]string{
		"networks": network, "network-requests": network, "intents": intent, "agents": agent, "rooms": room, "documents": document,
		"users": c.owner.ID, "members": c.owner.ID, "keys": c.owner.CLI.KeyID, "tools": "read_intents",
	}
	return c
}

// arguments fit nearly every route and tool, since unknown keys are dropped, and name the owner's things.
func (c *scene) arguments() apitest.M {
	return apitest.M{
		"networkId": c.ids["networks"], "intentId": c.ids["intents"], "userId": c.owner.ID, "peerUserId": c.owner.ID,
		"agent_id": c.ids["agents"], "agentId": c.ids["agents"], "keyId": c.owner.CLI.KeyID, "targetKey": "guess",
		"title": "Taken", "name": "Taken", "description": "Looking for a roofer", "settings": apitest.M{"title": "Taken"},
		"joinPolicy": "anyone", "actions": []string{"manage:intents"}, "status": "PAUSED",
		"roomId": c.ids["rooms"], "parentId": c.ids["rooms"], "memberId": c.owner.ID, "text": "Taken",
		"documentId": c.ids["documents"], "markdown": "Taken", "baseVersion": 1, "query": roomWord,
	}
}

var placeholder = regexp.MustCompile(`/([a-z-]+)/\{\w+\}`)

func (c *scene) send(client *apitest.Client, route api.Route) (status int, text string) {
	method, path, _ := strings.Cut(route.Pattern, " ")
	path = placeholder.ReplaceAllStringFunc(path, func(part string) string {
		kind := strings.Split(part, "/")[1]
		if id, known := c.ids[kind]; known {
			return "/" + kind + "/" + id
		}
		return "/" + kind + "/" + c.owner.ID
	})
	if strings.HasSuffix(path, "/stream") {
		response := client.Open(method, path, nil)
		return response.StatusCode, errorText(response.Body.Close())
	}
	reply := client.Do(method, path, c.arguments())
	return reply.Status, reply.Text
}

func errorText(err error) string {
	if err != nil {
		return err.Error()
	}
	return ""
}

// everything calls each tool and each route, and returns the replies by name.
func (c *scene) everything(client *apitest.Client) map[string]string {
	replies := map[string]string{}
	note := func(name string, status int, text string) {
		if status >= http.StatusInternalServerError {
			c.T.Errorf("%s: %d %s", name, status, text)
		}
		replies[name] = text
	}
	routes := slices.DeleteFunc(slices.Clone(c.routes()), func(r api.Route) bool { return strings.HasSuffix(r.Pattern, "/sign-out") })
	for _, reads := range []bool{true, false} { // reads first, while there is most to leak
		for _, s := range c.Gate.Skills() {
			if reads == (s.Autonomy == 0) {
				arguments := c.arguments()
				delete(arguments, "status")
				reply := client.Do("POST", "/api/tools/"+s.Name, apitest.M{"query": arguments})
				note(s.Name, reply.Status, reply.Text)
			}
		}
		for _, route := range routes {
			if reads == strings.HasPrefix(route.Pattern, "GET") {
				status, text := c.send(client, route)
				note(route.Pattern, status, text)
			}
		}
	}
	return replies
}

func (c *scene) routes() []api.Route { return api.New(c.App, "test").Routes() }

// belongings is what the owner has, as they see it.
func (c *scene) belongings() string {
	own := c.owner.Browser
	network := own.Do("GET", "/api/networks/"+c.ids["networks"], nil)
	room := own.Do("GET", "/api/rooms/"+c.ids["rooms"], nil)
	document := own.Do("GET", "/api/documents/"+c.ids["documents"], nil)
	return network.Str("network.title") + network.Str("network.permissions.joinPolicy") + network.Str("network.role") +
		own.Do("GET", "/api/intents/"+c.ids["intents"], nil).Text + own.Do("GET", "/api/agents/"+c.ids["agents"], nil).Text +
		room.Str("room.title") + room.Str("room.activeAt") + fmt.Sprint(room.Len("members"), room.Len("inside")) +
		fmt.Sprint(document.Str("markdown"), document.Str("visibility"), document.Get("version"), document.Get("waitingProposals")) +
		c.owner.CLI.Do("GET", "/api/auth/me", nil).Want(http.StatusOK).Str("user.email")
}

func TestEveryRouteAndToolTurnsAwayThoseWithoutRights(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		c := newScene(s)
		for _, route := range c.routes() {
			if public := slices.Contains(publicRoutes, route.Pattern); public != route.Guard.Needs.Public {
				t.Errorf("%s: public is %v", route.Pattern, !public)
			} else if public {
				continue
			}
			for name, client := range map[string]*apitest.Client{"nobody": s.Nobody, "a revoked key": c.revoked} {
				if status, _ := c.send(client, route); status != http.StatusUnauthorized {
					t.Errorf("%s gives %s %d", route.Pattern, name, status)
				}
			}
			if !strings.HasPrefix(route.Pattern, "GET") && !slices.Contains(freePosts, route.Pattern) {
				// Where access rules stand in for a permission, the call is refused once it has been read.
				status, _ := c.send(c.powerless, route)
				if ruled := route.Guard.Needs == access.Ruled; status != http.StatusForbidden && !(ruled && status/100 == 4) {
					t.Errorf("%s gives an agent with no permission %d", route.Pattern, status)
				}
			}
		}
		for _, skill := range s.Gate.Skills() {
			if skill.Needs.Public || skill.Autonomy != 0 && skill.Needs.Agent && skill.Needs.Actions == 0 && skill.Needs != access.Ruled {
				t.Errorf("%s needs no permission", skill.Name)
			}
			if _, err := s.Gate.Call(t.Context(), access.Actor{}, skill.Name, c.arguments()); err == nil {
				t.Errorf("%s runs for nobody", skill.Name)
			}
		}
	}, apitest.NoEncoder)
}

func TestNoRouteOrToolShowsOrChangesWhatIsAnothers(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		c := newScene(s)
		before := c.belongings()
		all := []string{networkWord, intentWord, incognitoWord, agentWord, roomWord}
		for _, caller := range []struct {
			name   string
			client *apitest.Client
			hidden []string
		}{
			{"a stranger's agent", c.stranger.Agent, all},
			{"a stranger", c.stranger.Browser, all},
			{"an agent bound elsewhere", c.scoped, all},
			{"a member", c.member.Browser, []string{incognitoWord, agentWord, roomWord}},
		} {
			for name, text := range c.everything(caller.client) {
				for _, word := range caller.hidden {
					if strings.Contains(text, word) {
						t.Errorf("%s shows %s %q: %s", name, caller.name, word, text)
					}
				}
			}
			if after := c.belongings(); after != before {
				t.Fatalf("%s changed\n%s\nto\n%s", caller.name, before, after)
			}
		}
		// The same walk finds every word for the owner, so it would have for the others.
		seen := strings.Join(slices.Collect(maps.Values(c.everything(c.owner.Browser))), " ")
		for _, word := range all {
			if !strings.Contains(seen, word) {
				t.Errorf("the owner never saw %q", word)
			}
		}
	}, apitest.NoEncoder)
}

func TestBadRequestsGetAClearRefusal(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		client := s.User("ana").Browser
		for _, c := range []struct {
			path, body string
			status     int
			says       string
		}{
			{"/api/networks", `{"title":`, 400, "not a JSON object"},
			{"/api/networks", `[1]`, 400, "not a JSON object"},
			{"/api/networks", `{"title":"a\u0000b"}`, 400, "NUL"},
			{"/api/networks", `{"title":7}`, 400, "title"},
			{"/api/networks", `{"title":"` + strings.Repeat("a", 1<<20) + `"}`, 413, "at most"},
			{"/api/networks/a%00b/join", `{}`, 400, "NUL"},
			{"/api/networks/unknown/join", `{}`, 404, "no such"},
			{"/api/tools/read_intents", `{"query":{"limit":"many"}}`, 400, "limit"},
			{"/api/tools/read_intents", `{"query":{"page":1e30}}`, 400, "Bad arguments"},
			{"/api/tools/unknown", `{}`, 404, "no such tool"},
			{"/api/unknown", `{}`, 404, "no such route"},
			{"/mcp", `{"jsonrpc":`, 400, "JSON-RPC"},
			{"/mcp", strings.Repeat(" ", 1<<20+1), 413, "at most"},
		} {
			reply := client.Do("POST", c.path, c.body)
			if reply.Status != c.status || !strings.Contains(reply.Str("error"), c.says) {
				t.Errorf("%s %.40s: %d %s", c.path, c.body, reply.Status, reply.Text)
			}
		}
	}, apitest.NoEncoder)
}
