package bureau_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"parley/internal/app"
	"parley/internal/surface/api/apitest"
)

func TestATaskIsSplitAgreedHandedOutAndAnsweredOnce(t *testing.T) {
	inOffice(t, func(t *testing.T, o office) {
		ana, bo, cy, dee := o.User("Anabel"), o.User("Bodil Lind"), o.User("Cyrus"), o.User("Deepa")
		events := o.open(ana, M{"title": "Events", "kind": "bureau", "private": true}, bo)
		catering := o.open(bo, M{"title": "Catering", "kind": "bureau", "parentId": events}, dee)
		o.bring(ana, events, ana.AgentID)
		ana.Agent.MustTool("offer_on_bus", M{"roles": []string{"designer"}})
		o.write(ana, M{"roomId": events, "binding": "memory", "title": "Lessons", "markdown": "## Fairs\n\nThe harvest fair needs a tent.\n\n## Other\n\nPlease lock the door."})
		o.write(ana, M{"roomId": events, "binding": "working", "title": "Harvest draft"})
		street := o.open(cy, M{"title": "Street"}, ana)
		o.bring(ana, street, events)

		o.say(cy, street, "@Events please run the harvest fair, quince")
		holds(t, o.chat(bo, events).Text, "quince", "has a passage", fmt.Sprintf("/bureaus/%s/tasks/1", events))
		found := o.task(bo, events, 1).Is("state", "new").Is("asker.name", "Cyrus").Is("memory.0.heading", "Fairs")
		if found.Len("memory") != 1 {
			t.Fatalf("memory: %s", found.Text)
		}

		holds(t, o.say(ana, events, "- @Nobody: sweep"), "Subtask 1 is for nobody here")
		holds(t, o.say(ana, events, "- @Bodil: everything"), "one more person")
		holds(t, o.say(bo, events, "Better:\n- @Bodil Lind: draft the budget, medlar\n- @designer make a poster\n- @Catering: feed forty\n- @me: sweep up"), "one more person", "Any designer")
		o.task(ana, events, 1).Is("split", 2).Is("agreed.0.name", "Bodil Lind").Is("lacking", 1).Is("subtasks.0.text", "draft the budget, medlar")
		if open := bo.Browser.MustTool("list_bureau_tasks", M{"roomId": catering}); open.Len("tasks") > 0 {
			t.Fatalf("a name in a split was called on: %s", open.Text)
		}
		ana.Browser.Do("POST", taskPath(events, 1)+"/agree", M{"split": 1}).Want(409)
		ana.Agent.Tool("agree_to_split", M{"roomId": events, "task": 1, "split": 2}).Refused("approval")
		o.say(ana, events, "Agreed!")
		running := o.task(ana, events, 1).Is("state", "running")
		plan := o.read(bo, running.Str("planId")).Is("binding", "working").Is("sections.0.authorId", "staff:secretary")
		holds(t, plan.Str("markdown"), "## Bodil Lind", "### Subtask 4", "quince")
		ana.Browser.Do("PUT", taskPath(events, 1)+"/split", M{"list": "- @me: all"}).Want(409)

		// Its assignee declines one subtask, which is retried, reassigned and at last dropped.
		redirect := func(subtask int, how M) *apitest.Reply {
			return ana.Browser.Do("POST", fmt.Sprint(taskPath(events, 1), "/subtasks/", subtask), how)
		}
		bo.Browser.MustTool("fail_bus_task", M{"taskId": running.Str("subtasks.3.taskId"), "final": true})
		o.task(ana, events, 1).Is("subtasks.3.state", "dead").Is("subtasks.3.reason", "It was declined.")
		retried := redirect(4, M{}).Want(200).Is("subtasks.3.state", "waiting")
		redirect(4, M{"assigneeId": cy.ID}).Want(400)
		redirect(4, M{"assigneeId": ana.ID}).Want(200).Is("subtasks.3.assignee.name", "Anabel")
		o.message(ana, retried.Str("subtasks.3.messageId")).Is("state", "canceled")
		redirect(4, M{"drop": true}).Want(200).Is("subtasks.3.state", "dropped")

		o.work(ana.Agent, "make a poster", "# Poster\n\nCome to the fair")
		redirect(2, M{"drop": true}).Want(409)
		dee.Browser.Do("PUT", taskPath(catering, 1)+"/split", M{"subtasks": []M{{"text": "Soup", "assigneeId": dee.ID}, {"text": "Bread", "assigneeId": bo.ID}}}).Want(200)
		inner := bo.Browser.Do("POST", taskPath(catering, 1)+"/agree", M{"split": 1}).Want(200).Is("state", "running")
		o.Restart()
		var last sync.WaitGroup
		for _, answer := range []struct {
			by           *apitest.User
			taskID, text string
		}{{dee, inner.Str("subtasks.0.taskId"), "Leek and damson"}, {bo, inner.Str("subtasks.1.taskId"), "Rye"}, {bo, running.Str("subtasks.0.taskId"), "£300"}} {
			last.Go(func() { answer.by.Browser.Tool("complete_bus_task", M{"taskId": answer.taskID, "text": answer.text}) })
		}
		last.Wait()
		o.Restart()
		o.Sweep()

		done := o.task(ana, events, 1).Is("state", "done")
		chat := o.chat(cy, street).Is("messages.1.sender.id", events).Is("messages.2", nil)
		chat.Is("messages.1.text", "## draft the budget, medlar\n\n£300\n\n## make a poster\n\n### Poster\n\nCome to the fair\n\n## feed forty\n\n### Soup\n\nLeek and damson\n\n### Bread\n\nRye")
		holds(t, o.read(bo, done.Str("resultId")).Is("binding", "result").Str("markdown"), "damson", "£300")
		cy.Browser.Do("GET", taskPath(events, 1), nil).Want(404)
		cy.Browser.Tool("read_document", M{"documentId": done.Str("resultId")}).Refused("no such")
		outside := cy.Browser.MustTool("read_chain", M{"chainId": done.Str("chainId")}).Text + cy.Browser.Do("GET", "/api/auth/export", nil).Text
		lacks(t, outside, "Bodil", "Deepa", "Catering", "bureau.split", bo.ID, "needs a tent")
		holds(t, ana.Browser.MustTool("read_chain", M{"chainId": done.Str("chainId")}).Text, "Bodil Lind proposed a split", "Anabel agreed")

		o.erase(dee, "damson", "Soup", "Deepa")
		holds(t, o.read(ana, done.Str("resultId")).Str("markdown"), "£300", "Rye")
		o.erase(bo, "medlar", "Bodil Lind", "Rye")
		o.erase(cy, "quince")
		o.task(ana, events, 1).Is("erased", true)
	})
}

func TestTasksAreAnsweredDeclinedCanceledAndTimedOut(t *testing.T) {
	inOffice(t, func(t *testing.T, o office) {
		ana, bo := o.User("Ana"), o.User("Bo")
		project := o.open(ana, M{"title": "Town", "kind": "project"})
		desk := o.open(ana, M{"title": "Desk", "kind": "bureau", "parentId": project}, bo)
		ana.Browser.MustTool("remove_room_member", M{"roomId": desk, "memberId": ana.ID})
		annex := o.open(bo, M{"title": "Annex", "kind": "bureau", "parentId": desk})
		small, unwanted, big := o.ask(ana, project, desk, "What time?"), o.ask(ana, project, desk, "Sing"), o.ask(ana, project, desk, "Move house:\n1. Pack\n2. Carry")
		holds(t, o.message(ana, o.ask(ana, project, desk, "One more")).Is("state", "dead").Str("tasks.0.error"), "at most 3 open tasks")

		holds(t, o.say(bo, desk, "- @me: do it"), "Which task")
		bo.Browser.Do("POST", taskPath(desk, 1)+"/answer", M{}).Want(400)
		bo.Browser.Do("POST", taskPath(desk, 1)+"/answer", M{"text": "Noon, sloe"}).Want(200).Is("result.text", "Noon, sloe")
		bo.Browser.Do("POST", taskPath(desk, 1)+"/answer", M{"text": "One"}).Want(409)
		o.message(ana, small).Is("result.text", "Noon, sloe").Is("tasks.0.agentId", desk)
		bo.Browser.Do("POST", taskPath(desk, 2)+"/answer", M{"decline": true}).Want(200).Is("state", "declined")
		o.message(ana, unwanted).Is("state", "dead")

		// The planner has dealt out the task's own list, and the bureau's one person decides.
		o.task(bo, desk, 3).Is("proposer.name", "Planner").Is("subtasks.0.assignee.id", bo.ID).Is("subtasks.1.assignee.id", annex).Is("lacking", 1)
		ana.Browser.Do("POST", taskPath(desk, 3)+"/agree", M{"split": 1}).Want(403)
		o.say(bo, desk, "Sounds good, I agree to task 3. Thanks!")
		o.task(bo, annex, 1).Is("text", "Carry")
		ana.Browser.MustTool("cancel_bus_message", M{"messageId": big})
		o.message(bo, o.task(bo, desk, 3).Is("state", "canceled").Str("subtasks.0.messageId")).Is("state", "canceled")
		o.task(bo, annex, 1).Is("state", "canceled")

		late := o.ask(ana, project, desk, "Whenever")
		o.say(bo, desk, "- @Annex: look into it")
		o.task(bo, desk, 4).Is("state", "running")
		o.Advance(15 * 24 * time.Hour)
		o.Sweep()
		o.task(bo, desk, 4).Is("state", "canceled")
		o.message(ana, late).Is("state", "dead")

		// Deleting a bureau in mid-task leaves a dead subtask above, and no more.
		o.ask(ana, project, desk, "Again")
		o.say(bo, desk, "- @Annex: look into it")
		bo.Browser.MustTool("delete_room", M{"roomId": annex})
		o.task(bo, desk, 5).Is("subtasks.0.state", "dead")
		o.erase(bo, "sloe")
		o.task(ana, desk, 5).Is("state", "running").Is("subtasks.0.text", "")
		ana.Browser.MustTool("delete_room", M{"roomId": project})
	}, apitest.Configure(func(c *app.Config) { c.BureauLimits.Tasks = 3 }))
}

func TestBureausOfAgentsRunAloneAndStopAtCirclesAndWalls(t *testing.T) {
	inOffice(t, func(t *testing.T, o office) {
		ana := o.User("Ana")
		project := o.open(ana, M{"title": "Town", "kind": "project"})
		bureau := func(title string, more M) string {
			more["title"], more["kind"], more["parentId"] = title, "bureau", project
			return o.open(ana, more)
		}
		east, west, empty, walled := bureau("East", M{}), bureau("West", M{}), bureau("Empty", M{}), bureau("Walled", M{"sandbox": true})
		for _, left := range []string{east, west, empty} {
			ana.Browser.MustTool("remove_room_member", M{"roomId": left, "memberId": ana.ID})
		}
		holds(t, o.message(ana, o.ask(ana, project, empty, "Anyone?")).Is("state", "dead").Str("tasks.0.error"), "nobody to do it")
		for member, serves := range map[string]string{east: west, west: east, ana.AgentID: east} {
			o.bring(ana, project, member)
			ana.Browser.MustTool("offer_on_bus", M{"agentId": member, "roles": []string{"counter"}, "scopes": []M{{"roomId": serves}}})
		}
		ana.Browser.Do("PATCH", "/api/agents/"+ana.AgentID, M{"name": "Tally"}).Want(200)

		asked := o.ask(ana, project, east, "- @West: count the trees\n- @Tally: count the benches")
		o.work(ana.Agent, "count the benches", "Nine")
		o.message(ana, asked).Is("result.text", "## count the trees\n\n*This part got no result.*\n\n## count the benches\n\nNine")
		o.task(ana, west, 1).Is("state", "declined").Is("subtasks.0.state", "dead")
		ana.Browser.Do("GET", taskPath(east, 2), nil).Want(404)

		ana.Browser.Tool("publish_bus_message", M{"roomId": project, "type": "task", "recipientId": walled}).Refused("cannot be reached")
		inside := o.open(ana, M{"title": "Inside", "kind": "bureau", "parentId": walled})
		o.ask(ana, walled, inside, "Try things")
		ana.Browser.Do("PUT", taskPath(inside, 1)+"/split", M{"subtasks": []M{{"text": "Get out", "assigneeId": east}}}).Want(400)
		secret := o.write(ana, M{"roomId": project, "title": "Outside", "markdown": "* a", "visibility": "project"})
		holds(t, o.say(ana, inside, "@formatter tidy /documents/"+secret), "can read no such document")

		long := strings.Repeat("é", 30_000)
		o.say(ana, project, "@East\n- @Tally: write at length")
		o.work(ana.Agent, "write at length", long)
		holds(t, o.chat(ana, project).Text, "Cut short")
		holds(t, o.read(ana, o.task(ana, east, 2).Str("resultId")).Str("markdown"), long)
	})
}
