package declared_test

import (
	"context"
	"strings"
	"testing"

	"parley/internal/core/access"
	"parley/internal/core/store"
	"parley/internal/surface/api/apitest"
	"parley/internal/workspace/dispatch"
)

func TestASkillHoldsWhereItWasDeclaredAndIsSeenOnlyFromThere(t *testing.T) {
	each(t, func(t *testing.T, w world) {
		own, admin, stranger := w.ana.Browser, w.Admin("Root").Browser, w.User("Cy").Browser
		list := func(c *apitest.Client, roomID string) *apitest.Reply {
			return c.Do("GET", "/api/skills?roomId="+roomID, nil)
		}
		declare(w.bo.Browser, w.room, brief("weigh")).Want(403)
		declare(w.ana.Agent, w.room, brief("weigh")).Want(403)
		declare(own, "", brief("weigh")).Want(403)
		declare(stranger, w.room, brief("weigh")).Want(404)
		declare(own, w.room, brief("weigh")+brief("create_document")).Refused("Line 9: the name create_document is Parley's own")
		list(own, w.room).Is("skills", []any{})

		declare(admin, "", brief("translate")).Want(200)
		declare(own, w.room, brief("translate")).Refused("is taken")
		inner := w.open(w.bo, M{"title": "Shed", "parentId": w.room})
		declare(w.bo.Browser, inner, brief("weigh", "autonomy: AutoWithinPolicy")).Want(200)
		first := declare(own, w.room, brief("weigh", "autonomy: ManualOnly")).Str("skills.0.declarationId")
		declare(own, w.room, brief("weigh", "autonomy: ManualOnly")).Is("skills.0.declarationId", first)
		list(w.bo.Browser, inner).Is("skills.0.name", "translate").Is("skills.1.autonomy", "ManualOnly").Is("skills.2", nil)
		list(stranger, w.room).Want(404)
		holds(t, list(stranger, "").Text, "translate", "-weigh")
		call(stranger, w.room, "weigh", nil).Want(404)
		guest := w.agent(inner, 0, nil)
		holds(t, list(guest, inner).Text, "-weigh")
		call(guest, inner, "weigh", nil).Refused("may not do that")

		holds(t, own.Do("GET", "/api/auth/export", nil).Want(200).Text, "Does weigh")
		w.bo.Browser.Do("DELETE", "/api/skills/weigh?roomId="+w.room, nil).Want(403)
		own.Do("DELETE", "/api/skills/translate?roomId="+w.room, nil).Want(404)
		w.erase(w.ana)
		list(w.bo.Browser, w.room).Is("skills.1.description", "").Is("skills.1.autonomy", "ManualOnly")
		w.bo.Browser.Do("DELETE", "/api/skills/weigh?roomId="+w.room, nil).Want(200)
		list(w.bo.Browser, inner).Is("skills.1.autonomy", "AutoWithinPolicy")
	})
}

func TestTheExampleSkillRunsOnlyOnItsTerms(t *testing.T) {
	each(t, func(t *testing.T, w world) {
		own := w.ana.Browser
		plan := brief("create_experiment_plan", "autonomy: ManualOnly", "audit_level: minimal", "input_schema: {aim: string}")
		declare(own, w.room, example(t)+plan).Want(200)
		worker := w.agent(w.room, 0, M{"roles": []string{"worker", "analyst"}})
		specialist := w.agent(w.room, 0, M{"roles": []string{"analyst"}, "skills": []string{"statistics"}})
		caller, input := w.agent(w.room, 0, nil), M{"result_set_id": "quince"}
		analyse := func(c *apitest.Client, chain string) *apitest.Reply {
			return call(c, w.room, "analyze_results", M{"input": input, "chainId": chain})
		}
		call(own, w.room, "analyze_results", M{"input": M{"context": 7, "extra": 1}}).Want(400).
			Refused("result_set_id is missing, and must be text; context must be text; “extra” is no field")
		analyse(own, "").Refused("already holds one of these events: [task.create_experiment_plan]")

		// Neither the step's type nor a skill of its name from elsewhere passes for it.
		caller.Tool("publish_bus_message", M{"roomId": w.room, "type": "task.create_experiment_plan", "role": "worker"}).Refused("declared skill")
		caller.Tool("publish_bus_message", M{"roomId": w.room, "type": "x", "skill": "create_experiment_plan", "data": M{"aim": "a"}}).Refused("may not do that")
		elsewhere := w.open(w.bo, M{"title": "Mine"})
		declare(w.bo.Browser, elsewhere, plan).Want(200)
		forged := call(w.bo.Browser, elsewhere, "create_experiment_plan", M{"input": M{"aim": "a"}, "recipientId": w.bo.ID}).Want(201)
		task := w.bo.Browser.MustTool("read_bus_message", M{"messageId": forged.Str("id")}).Str("tasks.0.id")
		w.bo.Browser.MustTool("complete_bus_task", M{"taskId": task})
		analyse(w.bo.Browser, forged.Str("chainId")).Refused("already holds")
		analyse(own, forged.Str("chainId")).Refused("no such chain")

		chain := call(own, w.room, "create_experiment_plan", M{"input": M{"aim": "medlar"}}).Want(201).Str("chainId")
		analyse(own, chain).Refused("already holds")
		complete(worker, poll(worker), nil).Want(200)

		stale := analyse(caller, chain)
		declare(own, w.room, strings.Replace(example(t), "Analyzes", "Studies", 1)).Want(200)
		w.approve(stale).Refused("run out")
		asked := analyse(caller, chain)
		poll(specialist).Is("delivery", nil)
		w.Restart()
		holds(t, own.MustTool("list_approvals", nil).Str("approvals.0.sentence"), "Call the skill “analyze_results”", "quince")
		id := w.approve(asked).Is("data.result.senderId", caller.AgentID).Is("data.result.chainId", chain).Str("data.result.id")
		w.approve(asked).Refused("used")

		poll(worker).Is("delivery", nil)
		polled := poll(specialist).Is("delivery.message.data", input)
		complete(specialist, polled, M{"analysis_text": "loquat", "anomalies": "none"}).Refused("anomalies must be a list; confidence is missing")
		complete(specialist, polled, M{"analysis_text": "loquat", "anomalies": []any{}, "confidence": 1}).Want(200)
		caller.MustTool("read_bus_message", M{"messageId": id}).Is("result.data.confidence", 1)
		trail := w.bo.Browser.MustTool("read_chain", M{"chainId": chain}).Is("verified", true).Text
		holds(t, trail, "called the skill analyze_results", "quince", "loquat", "-medlar", "-called the skill create_experiment_plan")
		w.erase(w.ana)
		holds(t, w.bo.Browser.MustTool("read_chain", M{"chainId": chain}).Is("verified", true).Text, "-quince", "-loquat")
	})
}

func TestEachLevelHoldsOnEveryWayIn(t *testing.T) {
	each(t, func(t *testing.T, w world) {
		own := w.ana.Browser
		declare(own, w.room, brief("manual", "autonomy: ManualOnly")+brief("suggested", "autonomy: SuggestOnly", "input_schema: {why: string (optional)}")+
			brief("asked")+brief("auto", "autonomy: AutoWithinPolicy", "input_schema: {n: int (optional)}")+brief("wild", "autonomy: FullAutoSandbox")+
			brief("after", "autonomy: AutoWithinPolicy", "allowed_after: [document.created, task.review]")).Want(200)
		box := w.open(w.ana, M{"title": "Box", "parentId": w.room, "sandbox": true})
		worker, caller := w.agent(w.room, 0, M{"roles": []string{"worker"}}), w.agent(w.room, 0, nil)
		bureau := w.open(w.ana, M{"title": "Desk", "kind": "bureau", "parentId": w.room})
		bare := func(c *apitest.Client, name string, data M) *apitest.Reply {
			return c.Tool("publish_bus_message", M{"roomId": w.room, "type": "job", "skill": name, "data": data, "recipientId": worker.AgentID})
		}
		for name, refusal := range map[string]string{"manual": "may not do that", "suggested": "needs a person", "asked": "needs a person", "wild": "only in a room that is a sandbox"} {
			bare(caller, name, nil).Refused(refusal)
			for _, who := range []access.Actor{access.Bureau(bureau), access.Staff("secretary", bureau)} {
				err := w.Dispatch.Write(t.Context(), func(ctx context.Context, tx *store.Tx) error {
					_, err := w.Dispatch.Publish(ctx, tx, who, dispatch.Draft{RoomID: bureau, Type: "job", Skill: name})
					return err
				})
				if err == nil || !strings.Contains(err.Error(), refusal) {
					t.Errorf("%s publishes %s: %v", who.ID, name, err)
				}
			}
		}
		call(caller, w.room, "manual", nil).Refused("may not do that")
		bare(own, "auto", M{"n": 1.5}).Refused("n must be a whole number")
		careful := w.agent(w.room, access.ApproveBeforeExecution, nil)
		publish := func(name string) *apitest.Reply {
			return careful.Do("POST", "/api/bus/messages", M{"roomId": w.room, "type": "job", "skill": name})
		}
		w.approve(publish("suggested")).Refused("needs a person")
		poll(worker).Is("delivery", nil)
		w.approve(publish("auto")).Is("success", true)

		for range 2 {
			call(caller, w.room, "suggested", M{"input": M{"why": "sloe"}}).Want(403)
		}
		if chat := w.chat(w.room); strings.Count(chat, "sloe") != 1 {
			t.Errorf("the chat is %s", chat)
		}
		w.approve(call(caller, w.room, "suggested", M{"input": M{"why": "sloe"}})).Is("data.result.senderId", w.ana.ID)
		call(caller, w.room, "auto", nil).Want(201)
		w.deny(caller.AgentID, "use", "skill:auto")
		call(caller, w.room, "auto", nil).Refused("denies you auto")
		bare(caller, "auto", nil).Refused("denies you auto")

		chainOf := func(c *apitest.Client, kind string) string {
			return c.MustTool("publish_bus_message", M{"roomId": w.room, "type": kind, "role": "worker"}).Str("chainId")
		}
		call(caller, w.room, "after", M{"chainId": chainOf(caller, "document.created")}).Refused("already holds")
		call(caller, w.room, "after", M{"chainId": chainOf(own, "task.review")}).Want(201)
		w.deny(caller.AgentID, "use", "skill:review")
		call(own, w.room, "after", M{"chainId": chainOf(caller, "task.review")}).Refused("already holds")
		written := own.MustTool("create_document", M{"title": "Mine", "markdown": "Text."}).Str("chainId")
		call(caller, w.room, "after", M{"chainId": written}).Refused("no such chain")
		call(own, w.room, "after", M{"chainId": written}).Want(201)

		call(own, w.room, "wild", nil).Refused("only in a room that is a sandbox")
		loose := w.agent(box, 0, M{"skills": []string{"wild"}, "roles": []string{"worker"}, "scopes": []M{{"roomId": box}}})
		call(own, box, "wild", nil).Refused("an agent at FullAutoSandbox")
		call(own, box, "wild", M{"recipientId": loose.AgentID}).Refused("only by an agent at FullAutoSandbox")
		confined := w.agent(box, access.FullAutoSandbox, M{"roles": []string{"worker"}})
		call(own, box, "wild", nil).Want(201)
		call(own, box, "auto", nil).Want(201)
		poll(loose).Is("delivery.message.skill", "auto")
		poll(loose).Is("delivery", nil)
		poll(confined).Is("delivery.message.skill", "wild")
	})
}
