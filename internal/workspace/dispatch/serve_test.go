package dispatch_test

import (
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/surface/api/apitest"
	"parley/internal/workspace/dispatch"
)

func TestAKilledAgentLosesItsTaskAndTheResultIsRecordedOnce(t *testing.T) {
	each(t, func(t *testing.T, w world) {
		first, second := w.agent("First", w.room, "writer"), w.agent("Second", w.room, "writer")
		idle(first)
		sent := try(w.ana.CLI, M{"roomId": w.room, "role": "writer", "text": "Write", "data": M{"lines": 3}}).Want(201)
		id := sent.Str("id")
		lost := poll(first).Is("delivery.message.text", "Write").Is("delivery.message.data.lines", 3)
		idle(second)
		act(first, lost, "lease", M{"leaseSeconds": 120}).Want(200)
		w.Advance(90 * time.Second)
		w.Sweep()
		idle(second)

		w.Restart()
		w.Advance(time.Minute)
		w.Sweep()
		won := poll(second).Is("delivery.generation", 2)
		act(first, lost, "complete", M{"text": "late"}).Want(409)
		first.Tool("post_room_message", M{"roomId": w.room, "text": "Still here", "handlingTaskId": lost.Str("delivery.taskId")}).Refused("do not hold")
		second.MustTool("post_room_message", M{"roomId": w.room, "text": "On it", "handlingTaskId": won.Str("delivery.taskId")}).Is("chainId", sent.Str("chainId"))
		receipt := act(second, won, "complete", M{"text": "written"}).Is("replayed", false).Str("receiptId")
		act(second, won, "complete", M{"text": "written"}).Is("replayed", true).Is("receiptId", receipt)
		act(second, won, "complete", M{"text": "rewritten"}).Want(409)
		act(first, lost, "complete", M{"text": "late"}).Want(409)
		w.read(id).Is("state", "done").Is("result.text", "written").Is("tasks.0.agentId", second.AgentID)

		events := w.chain(sent.Str("chainId"))
		var trail []bus.Type
		for i := len(events) - 1; i >= 0; i = slices.IndexFunc(events, func(e bus.Event) bool { return e.ID == events[i].ParentID }) {
			trail = append(trail, events[i].Type)
			text, had, err := w.Bus.TextOf(t.Context(), w.DB().Read(), events[i])
			if w.must(err); had == (events[i].Type == dispatch.Settled) || had && text.Digest() != events[i].Detail[bus.Digest] || events[i].Detail[bus.Object] != "project:"+w.room {
				t.Errorf("%+v does not lead to its text and its room", events[i])
			}
		}
		if want := []bus.Type{dispatch.Settled, dispatch.Completed, dispatch.Claimed, dispatch.Published}; !slices.Equal(trail, want) {
			t.Errorf("parents lead through %v, want %v", trail, want)
		}

		// No sweep comes here: the lease's own timer frees the task, and wakes the long poll.
		publish(w.ana.CLI, M{"roomId": w.room, "role": "writer"})
		first.Do("POST", "/api/bus/poll", M{"leaseSeconds": 1}).Is("delivery.generation", 1)
		second.Do("POST", "/api/bus/poll", M{"waitSeconds": 50}).Is("delivery.generation", 2)
	})
}

func TestManyPollersServeEachMessageOnce(t *testing.T) {
	each(t, func(t *testing.T, w world) {
		const pollers, messages = 8, 80
		var working sync.WaitGroup
		served := make(chan string, 2*messages)
		for i := range pollers {
			who := access.Actor{ID: w.agent(fmt.Sprint("Worker ", i), w.room, "worker").AgentID, Kind: access.KindAgent}
			working.Go(func() {
				for {
					next, err := w.Dispatch.Poll(t.Context(), who, time.Minute, 0)
					if next == nil && err == nil { // the bus has stopped
						return
					}
					for next != nil && err == nil {
						// A refusal beside it must not undo what shares its transaction.
						_, _, refused := w.Dispatch.Answer(t.Context(), who, dispatch.Claim{TaskID: "none"}, dispatch.Result{}, 0)
						id := next.Message.ID
						if _, next, err = w.Dispatch.Answer(t.Context(), who, next.Claim, dispatch.Result{Text: id}, time.Minute); refused == nil {
							t.Error("a task that does not exist was completed")
						}
						served <- id
					}
					if err != nil {
						t.Error(err)
					}
				}
			})
		}
		for range messages {
			working.Go(func() {
				if _, err := w.Dispatch.Send(t.Context(), access.Person(w.ana.ID), dispatch.Draft{RoomID: w.room, Type: "task.count", Role: "worker"}); err != nil {
					t.Error(err)
				}
			})
		}
		for range messages {
			<-served
		}
		w.Dispatch.Stop()
		working.Wait()
		all, err := w.Dispatch.List(t.Context(), access.Person(w.ana.ID), w.room, "", 50)
		w.must(err)
		rest, err := w.Dispatch.List(t.Context(), access.Person(w.ana.ID), w.room, all[49].ID, 50)
		if w.must(err); len(all)+len(rest) != messages || len(served) > 0 {
			t.Fatalf("%d messages are listed, and %d were served twice", len(all)+len(rest), len(served))
		}
		for _, m := range append(all, rest...) {
			if m.Result == nil || m.Result.Text != m.ID || m.Tasks[0].Attempts != 1 {
				t.Errorf("not served exactly once: %+v", m)
			}
		}
	})
}

func TestDeadEndsAreVisibleAndAPersonCanRetry(t *testing.T) {
	each(t, func(_ *testing.T, w world) {
		try(w.ana.CLI, M{"roomId": w.room, "role": "writer"}).Want(404).Is("error", "Nobody serves the role writer here. Bring in an agent that offers it.")
		first := w.agent("First", w.room, "writer")
		for _, bad := range []M{{}, {"role": "Not a name"}, {"role": "writer", "skill": "write"}, {"role": "writer", "type": dispatch.Mention}, {"role": "writer", "deadlineSeconds": 1 << 40}, {"role": "writer", "text": fmt.Sprintf("%300000s", "")}} {
			bad["roomId"] = w.room
			try(w.ana.CLI, bad).Want(400)
		}
		id := publish(w.ana.CLI, M{"roomId": w.room, "role": "writer"})
		for range 3 {
			act(first, poll(first), "fail", M{"reason": "no ink"}).Want(200)
			w.Advance(5 * time.Second)
		}
		w.read(id).Is("state", "dead").Is("reason", "It failed on every attempt.").Is("tasks.0.error", "no ink")
		w.heard(w.room, "for the role `writer` got no result", 1)
		w.heard(w.room, "no ink", 0)
		first.Do("POST", "/api/bus/messages/"+id+"/retry", M{}).Want(403)
		w.ana.CLI.Do("POST", "/api/bus/messages/"+id+"/retry", M{}).Want(200)

		second := w.agent("Second", w.room, "writer")
		act(first, poll(first), "fail", M{"final": true}).Want(200)
		idle(first)
		serve(second, "written")
		w.read(id).Is("result.text", "written")

		id = publish(w.ana.CLI, M{"roomId": w.room, "role": "writer"})
		w.Advance(11 * time.Minute)
		w.Sweep()
		w.read(id).Is("state", "dead").Is("reason", "Nobody picked it up in time.")

		id = publish(w.ana.CLI, M{"roomId": w.room, "recipientId": second.AgentID})
		idle(first)
		held := poll(second)
		first.Do("POST", "/api/bus/messages/"+id+"/cancel", M{}).Want(403)
		w.ana.CLI.Do("POST", "/api/bus/messages/"+id+"/cancel", M{}).Want(200)
		act(second, held, "complete", M{"text": "too late"}).Want(409)
		w.read(id).Is("state", "canceled")

		id = publish(first, M{"roomId": w.room, "recipientId": w.ana.ID, "text": "Sign this"})
		w.Advance(48 * time.Hour)
		w.Sweep()
		task := w.ana.Browser.Do("GET", "/api/bus/messages?assigned=true", nil).Is("messages.0.id", id).Str("messages.0.tasks.0.id")
		w.ana.Browser.Do("POST", "/api/bus/tasks/"+task+"/complete", M{"text": "Signed"}).Want(200)
		w.read(id).Is("result.text", "Signed")

		careful := w.ana.NewAgent(apitest.AgentSpec{Autonomy: access.ApproveBeforeExecution})
		w.bring(careful.AgentID, w.room)
		try(careful, M{"roomId": w.room, "role": "writer"}).Want(403).Is("approval.code", "owner_approval_required")
		id = publish(w.ana.CLI, M{"roomId": w.room, "recipientId": careful.AgentID})
		asked := act(careful, poll(careful), "complete", M{"text": "if I may"}).Want(403).Str("approval.interactionId")
		w.read(id).Is("state", "open")
		w.ana.Browser.Do("POST", "/api/approvals/"+asked+"/approve", M{}).Want(200)
		w.read(id).Is("result.text", "if I may")
	})
}

func TestTheBestOfAllResultsIsChosen(t *testing.T) {
	each(t, func(_ *testing.T, w world) {
		ben := w.User("Ben")
		w.admit(ben, w.room)
		first, second := w.agent("First", w.room, "writer", "evaluator"), w.agent("Second", w.room, "writer")
		contest := func(chooser string) (id, one, other string) {
			id = publish(w.ana.CLI, M{"roomId": w.room, "role": "writer", "chooser": chooser})
			one = serve(first, "one")
			w.Advance(time.Second)
			return id, one, serve(second, "other")
		}
		judge := func(u *apitest.User, id, result, verdict string) *apitest.Reply {
			return u.Browser.Do("POST", "/api/bus/messages/"+id+"/verdicts", M{"resultId": result, "verdict": verdict})
		}

		id, _, other := contest("acceptance")
		w.read(id).Is("result.text", "one")
		judge(ben, id, other, "accept").Want(200)
		judge(ben, id, other, "vote").Want(409)
		id, _, _ = contest("acceptance")
		w.read(id).Is("result.text", "other")

		id, one, other := contest("room")
		judge(ben, id, one, "pick").Want(403)
		judge(ben, id, other, "vote").Want(200)
		judge(ben, id, one, "vote").Want(200)
		w.read(id).Is("state", "voting").Is("tasks.1.votes", nil)
		judge(w.ana, id, one, "vote").Want(200)
		w.read(id).Is("result.text", "one")

		id, one, _ = contest("evaluator") // one evaluator is a rival, and the built-in one has no model
		w.drain()
		w.read(id).Is("state", "voting")
		w.heard(w.room, "No evaluator could choose", 1)
		judge(w.ana, id, one, "pick").Want(200)
		w.read(id).Is("result.text", "one")

		critic := w.agent("Critic", w.room, "evaluator")
		id, one, _ = contest("evaluator")
		w.drain()
		idle(first)
		asked := poll(critic).Is("delivery.judging.tasks.1.result.text", "other")
		act(critic, asked, "complete", M{"data": M{"resultId": "neither"}}).Want(400)
		act(critic, asked, "complete", M{"data": M{"resultId": one}}).Want(200)
		w.read(id).Is("result.text", "one")

		id, _, _ = contest("evaluator")
		w.drain()
		act(critic, poll(critic), "fail", M{"final": true}).Want(200)
		w.drain()
		w.heard(w.room, "No evaluator could choose", 2)
		late := publish(w.ana.CLI, M{"roomId": w.room, "role": "writer", "chooser": "room", "deadlineSeconds": 30})
		serve(first, "alone")
		unanswered := publish(w.ana.CLI, M{"roomId": w.room, "role": "writer", "chooser": "room"})
		w.Advance(15 * 24 * time.Hour)
		w.Sweep()
		w.read(id).Is("result.text", "other")
		w.read(late).Is("result.text", "alone")
		w.read(unanswered).Is("state", "dead")
		idle(second)
	})
}
