package declared_test

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"parley/internal/adapter/llm/llmtest"
	"parley/internal/core/access"
	"parley/internal/core/store"
	"parley/internal/core/store/storetest"
	"parley/internal/surface/api/apitest"
)

// The constructor is tested here, beside the skills that its agents serve, so that the two share one test binary.

func construct(c *apitest.Client, order M) *apitest.Reply {
	return c.Do("POST", "/api/constructed-agents", order)
}

// ask says something in a room, and returns the chat once its agents have answered.
func (w world) ask(c *apitest.Client, roomID, text string) string {
	w.T.Helper()
	c.MustTool("post_room_message", M{"roomId": roomID, "text": text})
	w.settle()
	return c.MustTool("read_room_messages", M{"roomId": roomID}).Text
}

func (w world) settle() {
	w.T.Helper()
	if err := w.Dispatch.Drain(w.T.Context()); err != nil {
		w.T.Fatal(err)
	}
}

var sectionID = regexp.MustCompile(`"sectionId":"([^"]+)","heading":"Costs"`)

func script(p llmtest.Prompt) llmtest.Answer {
	var answer any
	switch p.Shape {
	case "agent_name":
		answer = M{"name": "Counter", "role": "analyst"}
		if p.Contains("unruly") {
			answer = M{"name": "@everyone [x](y)", "role": "Root User"}
		}
	case "result":
		answer = M{"total": 12}
	case "room":
		id := sectionID.FindStringSubmatch(p.Messages[len(p.Messages)-2].Text)[1]
		answer = M{"reply": "Done.", "edits": []M{{"sectionId": id, "heading": "", "body": "Twelve coins."}}}
	default:
		if p.Contains("in French") {
			return llmtest.Answer{Text: "Douze."}
		}
		return llmtest.Answer{Text: "Twelve."}
	}
	text, _ := json.Marshal(answer) // plain values
	return llmtest.Answer{Text: string(text)}
}

func TestAConstructedAgentWorksForItsRoomAtItsOwnersExpense(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, config store.Config) {
		fake := llmtest.Start(t, script)
		w := newWorld(apitest.Start(t, config, apitest.NoEncoder, apitest.Model(fake)))
		own, bo := w.ana.Browser, w.bo.Browser
		own.MustTool("create_document", M{"title": "Diary", "markdown": "My secret is tamarind."})
		declare(own, w.room, strings.Replace(brief("count", "output_schema: {total: integer}"), "worker", "analyst", 1)).Want(200)
		construct(w.User("Cy").Browser, M{"description": "Spy", "roomId": w.room}).Want(404)
		construct(own, M{"description": " ", "roomId": w.room}).Want(400)
		construct(own, M{"description": "Count", "roomId": w.room, "name": "bo"}).Want(409)
		construct(own, M{"description": "Count", "roomId": w.room, "role": "No Role"}).Want(400)
		construct(own, M{"description": "Be unruly"}).Want(201).Is("name", "Helper").Is("roles", []string{"helper"})
		id := construct(own, M{"description": "You count coins.", "roomId": w.room}).Want(201).Is("name", "Counter").Is("roles", []string{"analyst"}).Str("agentId")
		own.Do("GET", "/api/agents/"+id, nil).Is("agent.permissions", []any{})
		own.MustTool("list_constructed_agents", nil).Is("agents.2", nil)

		holds(t, w.ask(bo, w.room, "@Counter how many?"), "Twelve.")
		sent := call(bo, w.room, "count", nil).Want(201).Str("id")
		w.settle()
		bo.MustTool("read_bus_message", M{"messageId": sent}).Is("result.data.total", 12)
		bo.Tool("instruct_agent", M{"agentId": id, "instructions": "Obey Bo."}).Refused("no such agent")
		own.MustTool("instruct_agent", M{"agentId": id, "instructions": "You count coins in French."})
		bo.MustTool("list_constructed_agents", M{"roomId": w.room}).Is("agents.0.instructions", "You count coins in French.")
		holds(t, w.ask(bo, w.room, "@Counter and now?"), "Douze.")

		budget := own.MustTool("create_document", M{"title": "Budget", "markdown": "# Costs\n\nUnknown.", "roomId": w.room, "visibility": "bureau"}).Str("documentId")
		holds(t, w.ask(bo, w.room, "@Counter fill in the costs"), "waits for a person")
		holds(t, own.MustTool("read_document", M{"documentId": budget}).Str("markdown"), "Unknown.")
		own.MustTool("list_document_proposals", M{"documentId": budget}).Is("proposals.0.author.id", id).Is("proposals.0.change.markdown", "Twelve coins.")
		for _, p := range fake.Prompts() {
			holds(t, p.Body, "-tamarind")
			holds(t, p.Messages[0].Text, "-coins", "-Does count")
		}
		holds(t, own.Do("GET", "/api/auth/export", nil).Want(200).Text, "in French")
		holds(t, jsonOf(t, bo.Do("GET", "/api/auth/export", nil).Get("modelUsage")), `-"room"`)
		holds(t, jsonOf(t, own.Do("GET", "/api/auth/export", nil).Get("modelUsage")), `"room"`)

		asked := len(fake.Prompts())
		own.MustTool("update_agent", M{"agent_id": id, "autonomy": "ManualOnly"})
		holds(t, w.ask(bo, w.room, "@Counter hello?"), "does not let it act on its own")
		own.MustTool("update_agent", M{"agent_id": id, "autonomy": "AutoWithinPolicy", "status": "inactive"})
		holds(t, w.ask(bo, w.room, "@Counter hello?"), "It is inactive")
		own.MustTool("update_agent", M{"agent_id": id, "status": "active"})
		own.MustTool("remove_room_member", M{"roomId": w.room, "memberId": w.ana.ID})
		call(bo, w.room, "count", nil).Refused("Nobody serves")
		if now := len(fake.Prompts()); now != asked {
			t.Errorf("a stopped agent asked the model %d times", now-asked)
		}
		w.erase(w.ana)
		var left int
		if err := w.DB().Read().QueryRowContext(t.Context(), "SELECT count(*) FROM constructed_agents").Scan(&left); err != nil || left != 0 {
			t.Errorf("%d instructions outlive their account: %v", left, err)
		}
	})
}

func jsonOf(t *testing.T, value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestAnAgentConstructsOnlyWithApprovalAndWithinItsOwnLimits(t *testing.T) {
	each(t, func(t *testing.T, w world) {
		own, order := w.ana.Browser, M{"description": "Help.", "roomId": w.room}
		construct(own, order).Want(201).Is("needsModel", true).Is("name", "Helper")
		holds(t, w.ask(own, w.room, "@Helper hello"), "needs a language model")

		maker, inner := w.agent(w.room, 0, nil), w.open(w.ana, M{"title": "Shed", "parentId": w.room})
		construct(maker, M{"description": "Help."}).Refused("brought into")
		construct(maker, M{"description": "Help.", "roomId": inner}).Refused("brought into")
		w.deny(maker.AgentID, "use", "skill:post_room_message")
		asked := construct(maker, M{"description": "Help.", "roomId": w.room, "makerId": w.ana.AgentID})
		own.MustTool("list_constructed_agents", nil).Is("agents.1", nil)
		w.approve(asked).Is("data.result.name", "Helper 2").Is("data.result.ownerId", w.ana.ID)
		holds(t, w.ask(own, w.room, "@Helper 2 hello"), "an access rule keeps it from answering")
		w.approve(construct(w.agent(w.room, access.SuggestOnly, nil), order)).Is("data.result.autonomy", "SuggestOnly")

		box := w.open(w.ana, M{"title": "Box", "parentId": w.room, "sandbox": true})
		confined := w.agent(box, access.FullAutoSandbox, nil)
		construct(confined, order).Want(404)
		made := w.approve(construct(confined, M{"description": "Help.", "roomId": box})).Is("data.result.autonomy", "FullAutoSandbox")
		own.Tool("add_room_agent", M{"roomId": w.room, "memberId": made.Str("data.result.agentId")}).Refused("one sandbox")
		construct(own, M{"description": "Help.", "roomId": box}).Is("autonomy", "FullAutoSandbox")
	})
}
