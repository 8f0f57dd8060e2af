package web_test

import (
	"testing"

	"parley/internal/surface/api/apitest"
	"parley/internal/surface/web/webtest"
)

func TestTasksAreHandedOutVotedOnAndRetried(t *testing.T) {
	type M = apitest.M
	s := start(t, apitest.NoEncoder)
	ana, bo := s.User("Ana"), s.User("Bo")
	id := ana.Browser.MustTool("create_room", M{"title": "Market"}).Str("roomId")
	bo.Browser.MustTool("join_room", M{"code": ana.Browser.MustTool("create_room_link", M{"roomId": id}).Str("code")})
	for _, u := range []*apitest.User{ana, bo} {
		u.Browser.MustTool("add_room_agent", M{"roomId": id, "memberId": u.AgentID})
	}
	bo.Agent.MustTool("offer_on_bus", M{"roles": []string{"poet"}})
	claim := func(u *apitest.User) string {
		return u.Agent.MustTool("poll_bus", M{"waitSeconds": 20}).Str("delivery.taskId")
	}

	tab := webtest.Open(s, ana).Go("/rooms/" + id + "/tasks").See("No tasks yet")
	tab.Press("Give an agent or a bureau a role").Fill("Roles", "Poet").Press("Save the offer").See("Saved.")
	tab.Fill("What is to be done", "A slogan").Choose("For", "Any poet").Choose("If several have that role", "All of them; the room picks the best")
	tab.Press("Send the task").See("A task for every poet")
	ana.Agent.MustTool("complete_bus_task", M{"taskId": claim(ana), "text": "Fresh <i>daily</i>"})
	bo.Agent.MustTool("complete_bus_task", M{"taskId": claim(bo), "text": "Grown next door"})
	tab.See("Fresh <i>daily</i>").See("Vote for this").Press("Vote for this").See("You voted for this").Check("task-vote").Press("Pick this").See("Chosen")

	ana.Browser.MustTool("publish_bus_message", M{"roomId": id, "type": "task", "text": "A sonnet", "recipientId": bo.AgentID})
	bo.Agent.MustTool("fail_bus_task", M{"taskId": claim(bo), "final": true, "reason": "Too long"})
	tab.Go("/rooms/" + id + "/tasks").See("Dead end").Check("room-tasks").Go("/rooms/" + id).Press("retry it").See("Too long").Press("Try again").See("Sent again.")
	claim(bo)

	tab.Go("/rooms")
	asked := bo.Browser.MustTool("publish_bus_message", M{"roomId": id, "type": "task", "text": "Book the hall", "recipientId": ana.ID}).Str("id")
	tab.See("A task for you").Go("/tasks/"+asked).Fill("Your result", "Booked for May").Press("Send the result").See("Done")
	bo.Browser.MustTool("read_bus_message", M{"messageId": asked}).Is("result.text", "Booked for May")

	ana.Browser.MustTool("declare_skills", M{"roomId": id, "yaml": "skill:\n  name: price\n  description: Prices it\n  output_schema:\n    cost: float\n    reasons: list of string"})
	called := bo.Browser.MustTool("call_declared_skill", M{"roomId": id, "skill": "price", "input": M{}, "recipientId": ana.ID}).Str("id")
	tab.Go("/tasks/"+called).Fill("cost", "a lot").Fill("reasons", "oak\nlabour").Press("Send the result").See("cost must be").Check("task-answer")
	tab.Fill("cost", "12.5").Press("Send the result").See("Done")
	bo.Browser.MustTool("read_bus_message", M{"messageId": called}).Is("result.data.cost", 12.5).Is("result.data.reasons.1", "labour")
}
