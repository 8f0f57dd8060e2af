package bureau_test

import "testing"

func TestABureauInAnotherRoomGivesItsMembersNoWayIn(t *testing.T) {
	inOffice(t, func(t *testing.T, o office) {
		ana, bo, cy := o.User("Anabel"), o.User("Bodil"), o.User("Cyrus")
		events := o.open(ana, M{"title": "Events", "kind": "bureau", "private": true}, bo)
		street := o.open(cy, M{"title": "Street", "private": true}, ana)
		o.bring(ana, street, events)
		accounts := o.write(cy, M{"roomId": street, "title": "Accounts", "markdown": "* Zorblax"})

		o.say(cy, street, "@Events run the fair")
		holds(t, o.say(bo, events, "@formatter tidy /documents/"+accounts), "can read no such document")
		audit := o.linked(bo, o.say(bo, events, "@auditor "+o.task(bo, events, 1).Str("chainId"))).Str("markdown")
		holds(t, audit, "bureau.task_landed")
		lacks(t, audit, street, "Cyrus")

		// A mention repeats the whole reply.
		bo.Browser.Do("POST", taskPath(events, 1)+"/answer", M{"text": "@Formatter is next, medlar"}).Want(200)
		o.settle()
		o.erase(bo, "medlar")

		// No rule keeps a task from ending.
		o.say(cy, street, "@Events sweep")
		asked := o.ask(cy, street, events, "Dust")
		split := func(task int) string {
			return ana.Browser.Do("PUT", taskPath(events, task)+"/split", M{"list": "- @me: all"}).Want(200).Str("subtasks.0.taskId")
		}
		sweeping, _ := split(2), split(3)
		cy.Browser.MustTool("set_access_rule", M{"subjectId": street, "object": "room:" + street, "operation": "write", "effect": "deny"})
		ana.Browser.MustTool("complete_bus_task", M{"taskId": sweeping, "text": "Swept"})
		o.task(ana, events, 2).Is("state", "done")
		lacks(t, o.chat(cy, street).Text, "Swept")
		ana.Browser.MustTool("set_access_rule", M{"subjectId": events, "object": "bureau:" + events, "operation": "read", "effect": "deny"})
		cy.Browser.MustTool("cancel_bus_message", M{"messageId": asked})
		o.task(ana, events, 3).Is("state", "canceled")
	})
}

func TestAResultThatASkillRefusesIsWrittenAnewOrDeclined(t *testing.T) {
	inOffice(t, func(t *testing.T, o office) {
		ana := o.User("Ana")
		project := o.open(ana, M{"title": "Town", "kind": "project"})
		desk := o.open(ana, M{"title": "Desk", "kind": "bureau", "parentId": project})
		ana.Browser.MustTool("declare_skills", M{"roomId": project, "yaml": "skill:\n  name: estimate\n  description: Estimates\n  output_schema:\n    cost: float"})
		ana.Agent.MustTool("offer_on_bus", M{"roles": []string{"counter"}})
		call := func() string {
			id := ana.Browser.MustTool("call_declared_skill", M{"roomId": project, "skill": "estimate", "recipientId": desk}).Str("id")
			o.settle()
			return id
		}

		asked := call()
		o.say(ana, desk, "- @counter: count")
		o.work(ana.Agent, "count", "Nine")
		holds(t, o.chat(ana, desk).Text, "answer it directly")
		o.message(ana, asked).Is("state", "open")
		ana.Browser.Do("POST", taskPath(desk, 1)+"/answer", M{"text": "Nine"}).Want(400)
		ana.Browser.Do("POST", taskPath(desk, 1)+"/answer", M{"data": M{"cost": 9}}).Want(200)
		o.message(ana, asked).Is("result.data.cost", 9)

		ana.Browser.MustTool("remove_room_member", M{"roomId": desk, "memberId": ana.ID})
		asked = call()
		o.work(ana.Agent, "task.estimate", "Nine")
		o.task(ana, desk, 2).Is("state", "declined")
		o.message(ana, asked).Is("state", "dead")
	})
}
