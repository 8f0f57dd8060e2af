package dispatch_test

import "testing"

func TestAnOwnersLimitsHoldForResults(t *testing.T) {
	each(t, func(t *testing.T, w world) {
		wary, other := w.agent("Wary", w.room, "writer"), w.agent("Other", w.room, "writer")
		w.ana.Browser.Do("PATCH", "/api/agents/"+wary.AgentID, M{"autonomy": "ApproveBeforeExecution"}).Want(200)
		id := publish(w.ana.CLI, M{"roomId": w.room, "role": "writer"})
		held := poll(wary)
		for _, text := range []string{"one", "two"} {
			act(wary, held, "complete", M{"text": text}).Want(403)
		}
		for range 2 { // it keeps the task while any result waits
			idle(other)
			w.ana.Browser.Do("POST", "/api/approvals/"+w.ana.Browser.Do("GET", "/api/approvals", nil).Str("approvals.0.id")+"/deny", M{}).Want(200)
		}
		idle(wary)
		serve(other, "three")
		w.read(id).Is("result.text", "three")

		w.ana.Browser.MustTool("set_access_rule", M{"subjectId": other.AgentID, "object": "skill:post_room_message", "operation": "use", "effect": "deny"})
		w.say(w.ana.CLI, w.room, "@Other speak")
		held = poll(other)
		act(other, held, "complete", M{"text": "Gladly"}).Want(403)
		act(other, held, "complete", M{}).Want(200)
		w.heard(w.room, "Gladly", 0)
	})
}
