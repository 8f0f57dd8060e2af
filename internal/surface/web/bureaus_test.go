package web_test

import (
	"testing"

	"parley/internal/surface/api/apitest"
	"parley/internal/surface/web/webtest"
)

func TestABureauSplitsATaskAndSendsOneResultBack(t *testing.T) {
	type M = apitest.M
	s := start(t, apitest.NoEncoder)
	ana, bo := s.User("Ana"), s.User("Bo")
	id := ana.Browser.MustTool("create_room", M{"title": "Events", "kind": "bureau"}).Str("roomId")
	bo.Browser.MustTool("join_room", M{"code": ana.Browser.MustTool("create_room_link", M{"roomId": id}).Str("code")})
	ana.Browser.MustTool("create_document", M{"roomId": id, "binding": "memory", "title": "Lessons", "markdown": "## Fairs\n\nA fair needs a <b>tent</b>."})
	task := M{"roomId": id, "task": 1}

	tab := webtest.Open(s, ana).Go("/rooms/" + id)
	asked := bo.Browser.MustTool("publish_bus_message", M{"type": "task", "text": "Run the fair:\n- Find a field\n- Hire a band", "recipientId": id}).Str("id")
	tab.See("A split of task 1 is proposed").Check("bureau-chat").Go("/rooms/" + id + "/tasks").See("Needs agreement").Check("bureau-tasks")
	tab.Go("/bureaus/" + id + "/tasks/1").See("A fair needs a tent").See("Proposed by Planner").Press("Agree to this split").See("Agreed by Ana")
	tab.Press("Propose a split").Fill("Subtasks", "- @Cy: Find a field").Press("Propose it").See("Subtask 1 is for nobody here")
	tab.Fill("Subtasks", "- @Ana: Find a field\n- @Bo: Hire a band").Press("Propose it").See("Proposed by Ana").Check("bureau-split")

	running := bo.Browser.MustTool("agree_to_split", M{"roomId": id, "task": 1, "split": 2})
	bo.Browser.MustTool("fail_bus_task", M{"taskId": running.Str("subtasks.1.taskId"), "final": true})
	tab.See("It was declined.").Check("bureau-dead").Press("Send subtask 2").See("Sent.")
	bo.Browser.MustTool("complete_bus_task", M{"taskId": bo.Browser.MustTool("read_bureau_task", task).Str("subtasks.1.taskId"), "text": "The Larks"})
	tab.Press("Give your result").Fill("Your result", "Long Meadow").Press("Send the result").See("Done")
	tab.Go("/bureaus/" + id + "/tasks/1").See("This went back").See("The Larks").Check("bureau-done")
	bo.Browser.MustTool("read_bus_message", M{"messageId": asked}).Is("result.text", "## Find a field\n\nLong Meadow\n\n## Hire a band\n\nThe Larks")
}
