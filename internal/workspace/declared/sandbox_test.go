package declared_test

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/skill"
	"parley/internal/surface/api"
	"parley/internal/surface/api/apitest"
)

// Each thing outside the sandbox holds the first word, each inside it the second, and all that the agent writes the third.
const outsideWord, insideWord, sentWord = "zanzibar", "gazebo", "contraband"

// furnish gives a room a chat, a document, a skill, an agent and a bus message that hold a word, and returns the arguments that name them.
func (w world) furnish(roomID, word, visibility, recipientID string) M {
	own, name := w.ana.Browser, word+strings.ReplaceAll(roomID, "-", "")
	own.MustTool("post_room_message", M{"roomId": roomID, "text": word})
	declare(own, roomID, brief(name, "autonomy: AutoWithinPolicy")).Want(200)
	made := own.MustTool("construct_agent", M{"roomId": roomID, "description": word, "name": word, "role": word})
	document := own.MustTool("create_document", M{"roomId": roomID, "title": word, "markdown": "# Part\n\n" + word, "visibility": visibility})
	message := own.MustTool("publish_bus_message", M{"roomId": roomID, "type": "job", "text": word, "recipientId": recipientID}).Str("id")
	return M{
		"roomId": roomID, "parentId": roomID, "object": "document:" + document.Str("documentId"), "agentId": made.Str("agentId"), "skill": name,
		"documentId": document.Str("documentId"), "chainId": document.Str("chainId"), "messageId": message,
		"sectionId": own.MustTool("read_document", M{"documentId": document.Str("documentId")}).Str("sections.0.sectionId"),
		"taskId":    own.MustTool("read_bus_message", M{"messageId": message}).Str("tasks.0.id"),
	}
}

var wildcard = regexp.MustCompile(`(\w+)/\{(\w+)\}`)

// phaseOf puts reads first, while there is most to leak, and last what would leave the others nothing to work on.
func phaseOf(d skill.Definition) int {
	if verb, _, _ := strings.Cut(d.Name, "_"); verb == "delete" || verb == "fail" || verb == "cancel" {
		return 2
	}
	return min(int(d.Autonomy), 1)
}

// walk calls each tool and route that is open to a sandbox or that is not, with some arguments, and returns the replies by name.
func (w world) walk(c *apitest.Client, routes []api.Route, open bool, arguments M) map[string]*apitest.Reply {
	replies, query := map[string]*apitest.Reply{}, url.Values{}
	for key, value := range arguments {
		query.Set(key, fmt.Sprint(value))
	}
	for phase := range 3 {
		for _, route := range routes {
			method, path, _ := strings.Cut(route.Pattern, " ")
			if needs := route.Guard.Needs; needs.Public || needs.Sandboxed != open || phase != phaseOf(route.Guard) {
				continue
			}
			path = wildcard.ReplaceAllStringFunc(path, func(part string) string {
				names := wildcard.FindStringSubmatch(part)
				for _, key := range []string{names[2], strings.TrimSuffix(names[1], "s") + "Id"} {
					if id, _ := arguments[key].(string); id != "" {
						return names[1] + "/" + id
					}
				}
				return names[1] + "/none"
			})
			if strings.HasSuffix(path, "/stream") {
				response := c.Open(method, path, nil)
				replies[route.Pattern] = &apitest.Reply{Status: response.StatusCode}
				_ = response.Body.Close() // only its status counts
			} else {
				replies[route.Pattern] = c.Do(method, path+"?"+query.Encode(), arguments)
			}
		}
		for _, s := range w.Gate.Skills() {
			if s.Needs.Sandboxed == open && phase == phaseOf(s.Definition) && !s.Unlisted {
				replies[s.Name] = c.Do("POST", "/api/tools/"+s.Name, M{"query": arguments})
			}
		}
	}
	return replies
}

func with(base M, more ...M) M {
	all := maps.Clone(base)
	for _, some := range more {
		maps.Copy(all, some)
	}
	return all
}

func TestAnAgentInASandboxReachesNothingOutsideIt(t *testing.T) {
	each(t, func(t *testing.T, w world) {
		own, routes := w.ana.Browser, api.New(w.App, "test").Routes()
		web := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the web was called") }))
		defer web.Close()

		// The agent has every permission, and had a place, a task and a document outside before it was confined.
		agent := w.ana.NewAgent(apitest.AgentSpec{Relays: true})
		own.MustTool("update_room", M{"roomId": w.room, "title": outsideWord, "purpose": outsideWord})
		own.MustTool("add_room_agent", M{"roomId": w.room, "memberId": agent.AgentID})
		project := w.furnish(w.room, outsideWord, "project", agent.AgentID)
		poll(agent).Is("delivery.taskId", project["taskId"])
		bureau := w.open(w.ana, M{"title": outsideWord, "kind": "bureau", "parentId": w.room})
		public := w.furnish(w.open(w.ana, M{"title": outsideWord}), outsideWord, "public", w.ana.ID)
		otherBox := w.furnish(w.open(w.ana, M{"title": outsideWord, "sandbox": true}), outsideWord, "bureau", w.ana.ID)
		shared := own.MustTool("create_document", M{"title": outsideWord, "markdown": outsideWord, "writers": []string{agent.AgentID}})
		network := own.MustTool("create_network", M{"title": outsideWord}).Str("networkId")
		intent := own.MustTool("create_intent", M{"description": "Looking for " + outsideWord + " lessons", "networkId": network}).Str("intents.0.id")
		own.MustTool("save_memory", M{"text": "I like " + outsideWord})
		admin := w.Admin("Root")
		declare(admin.Browser, "", brief(outsideWord)).Want(200)
		admin.Browser.MustTool("offer_on_bus", M{"agentId": admin.AgentID, "roles": []string{"worker", outsideWord}, "preset": "universal", "deploy": true})

		box := w.open(w.ana, M{"title": insideWord, "parentId": w.room, "sandbox": true, "private": true})
		own.MustTool("update_agent", M{"agent_id": agent.AgentID, "autonomy": access.FullAutoSandbox.String()})
		own.MustTool("add_room_agent", M{"roomId": box, "memberId": agent.AgentID})
		inside := w.furnish(box, insideWord, "bureau", agent.AgentID)
		write := func() string {
			return agent.MustTool("create_document", M{"roomId": box, "title": sentWord, "markdown": sentWord}).Str("documentId")
		}
		w.Drain()

		writing := M{
			"title": sentWord, "name": sentWord, "text": sentWord, "markdown": sentWord, "description": sentWord, "type": sentWord, "roles": []string{sentWord},
			"reason": sentWord, "query": outsideWord, "baseVersion": 1, "networkId": network, "intentId": intent, "userId": w.ana.ID, "subjectId": w.ana.ID, "url": web.URL,
		}
		for name, reply := range w.walk(agent, routes, false, with(writing, project)) {
			refused := strings.Contains(reply.Text, "nothing outside its sandbox") || strings.Contains(reply.Text, "Only a person")
			if reply.Status != http.StatusForbidden && !refused {
				t.Errorf("%s gives %d %s", name, reply.Status, reply.Text)
			}
		}
		sending := with(inside, M{"skill": "", "agentId": ""})
		var seen []string
		for i, arguments := range []M{
			inside, project, public, otherBox, {"documentId": shared.Str("documentId"), "chainId": shared.Str("chainId"), "role": "worker"},
			with(sending, M{"visibility": "public", "role": "worker", "preset": "universal"}),
			with(sending, M{"visibility": "project", "recipientId": bureau}),
			with(sending, M{"readers": []string{w.bo.ID, w.room}, "recipientId": w.bo.ID}),
			with(sending, M{"roomId": w.room, "recipientId": admin.AgentID}),
			with(sending, M{"roomId": "", "parentId": "", "recipientId": w.ana.AgentID}),
		} {
			if i == 5 { // the task from before has run out
				w.Advance(2 * time.Minute)
				w.Sweep()
			}
			if i >= 5 {
				arguments["documentId"] = write()
			}
			for name, reply := range w.walk(agent, routes, true, with(writing, arguments)) {
				opened := i > 0 && i < 5 && strings.HasSuffix(name, "/stream") && reply.Status == http.StatusOK
				if seen = append(seen, reply.Text); strings.Contains(reply.Text, outsideWord) || reply.Status >= 500 || opened {
					t.Errorf("%s, with the arguments %d, gives %d %s", name, i, reply.Status, reply.Text)
				}
			}
		}
		holds(t, strings.Join(seen, " "), "Does "+insideWord, `"text":"`+insideWord, "# Part", sentWord)

		w.settle()
		for _, outsider := range []*apitest.Client{w.bo.Browser, admin.Agent} {
			for _, arguments := range []M{{"documentId": write()}, project} {
				for _, s := range w.Gate.Skills() {
					if s.Needs.Sandboxed && s.Autonomy == 0 {
						holds(t, outsider.Tool(s.Name, with(arguments, M{"query": sentWord})).Text, "-"+sentWord, "-"+insideWord)
					}
				}
			}
		}
		holds(t, poll(w.ana.Agent).Text+own.MustTool("list_bus_messages", nil).Text+own.MustTool("read_document", M{"documentId": shared.Str("documentId")}).Text, "-"+sentWord)
		documents := own.MustTool("list_documents", M{"limit": 200})
		for i := range documents.Len("documents") {
			at := fmt.Sprint("documents.", i)
			if documents.Str(at+".title") == sentWord && (documents.Get(at+".roomId") != box || slices.Contains([]string{"public", "project"}, documents.Str(at+".visibility"))) {
				t.Errorf("a document got out: %v", documents.Get(at))
			}
		}
	})
}
