package dispatch_test

import (
	"strings"
	"testing"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/surface/api/apitest"
)

func TestScopesNarrowWhatAnAgentMayReadAndNeverWidenIt(t *testing.T) {
	each(t, func(_ *testing.T, w world) {
		inner, secret := w.open(w.ana, M{"title": "Inner", "parentId": w.room}), w.open(w.ana, M{"title": "Secret", "parentId": w.room, "private": true})
		elsewhere := w.open(w.ana, M{"title": "Elsewhere"})
		reaches := func(c *apitest.Client, role string, rooms map[string]bool) {
			w.T.Helper()
			for roomID, is := range rooms {
				if draft := (M{"roomId": roomID, "role": role}); is {
					publish(w.ana.CLI, draft)
					serve(c, "done")
				} else {
					try(w.ana.CLI, draft).Want(404)
				}
			}
		}
		own, roles := w.ana.Agent, []string{"writer"}
		offer(own, M{"roles": roles, "scopes": []M{{"roomId": w.room}}}).Want(200)
		reaches(own, "writer", map[string]bool{w.room: true, inner: false, elsewhere: false, "": true})
		try(w.ana.CLI, M{"roomId": inner, "recipientId": own.AgentID}).Want(404)
		offer(own, M{"roles": roles, "preset": "project", "roomId": inner}).Want(200)
		reaches(own, "writer", map[string]bool{w.room: true, inner: true, elsewhere: false})
		offer(own, M{"roles": roles, "preset": "workspace"}).Want(200)
		reaches(own, "writer", map[string]bool{secret: true, elsewhere: true})

		errand := publish(w.ana.CLI, M{"roomId": inner, "recipientId": w.ana.ID})
		offer(own, M{"roles": []string{"helper"}, "preset": "task", "messageId": errand}).Want(200)
		reaches(own, "helper", map[string]bool{inner: true, w.room: false})
		w.ana.CLI.Do("POST", "/api/bus/messages/"+errand+"/cancel", M{}).Want(200)
		reaches(own, "helper", map[string]bool{inner: false})

		eve := w.Admin("Eve")
		spy := eve.NewAgent(apitest.AgentSpec{NoActions: true})
		wide := M{"roles": roles, "preset": "universal"}
		offer(spy, wide).Want(200)
		offer(spy, M{"roles": roles, "preset": "universal", "deploy": true}).Want(403)
		offer(w.ana.CLI, M{"agentId": spy.AgentID, "roles": roles}).Want(404)
		for _, roomID := range []string{w.room, ""} {
			id := publish(w.ana.CLI, M{"roomId": roomID, "role": "writer"})
			idle(spy)
			spy.Do("GET", "/api/bus/messages/"+id, nil).Want(404)
			serve(own, "done")
			try(w.ana.CLI, M{"roomId": roomID, "recipientId": spy.AgentID}).Want(404)
		}
		offer(eve.CLI, M{"agentId": spy.AgentID, "roles": []string{"translator"}, "preset": "universal", "deploy": true}).Want(200)
		offer(spy, M{"roles": []string{"translator"}, "preset": "universal"}).Want(200)
		reaches(spy, "translator", map[string]bool{inner: true, "": true, secret: false})
		offer(spy, M{"roles": []string{"translator", "writer"}, "preset": "universal"}).Want(200)
		reaches(spy, "translator", map[string]bool{inner: false, "": false})

		// The right to read counts at the time of the claim.
		guest := w.agent("Guest", inner, "writer")
		if listed := w.ana.CLI.Do("GET", "/api/bus/offers?roomId="+inner, nil).Text; !strings.Contains(listed, guest.AgentID) || strings.Contains(listed, spy.AgentID) {
			w.T.Errorf("the room is served by %s", listed)
		}
		try(guest, M{"role": "writer"}).Want(403)
		held, waiting := publish(w.ana.CLI, M{"roomId": inner, "role": "writer"}), publish(w.ana.CLI, M{"roomId": inner, "role": "writer"})
		polled := poll(guest)
		named := publish(w.ana.CLI, M{"roomId": inner, "recipientId": guest.AgentID})
		w.ana.Browser.Do("DELETE", "/api/rooms/"+inner+"/members/"+guest.AgentID, nil).Want(200)
		idle(guest)
		act(guest, polled, "complete", M{"text": "from outside"}).Want(409)
		w.read(named).Is("state", "dead")
		serve(own, "done")
		serve(own, "done")
		w.read(held).Is("state", "done")
		w.read(waiting).Is("state", "done")
	})
}

func TestNothingCrossesASandboxsWall(t *testing.T) {
	each(t, func(_ *testing.T, w world) {
		box := w.open(w.ana, M{"title": "Box", "parentId": w.room, "sandbox": true})
		inside, outside, both := w.ana.NewAgent(apitest.AgentSpec{Autonomy: access.FullAutoSandbox}), w.ana.Agent, w.agent("Both", w.room)
		w.bring(inside.AgentID, box)
		w.bring(both.AgentID, box)
		for _, c := range []*apitest.Client{inside, outside} {
			offer(c, M{"roles": []string{"writer"}, "preset": "universal"}).Want(200)
		}
		publish(w.ana.CLI, M{"roomId": box, "role": "writer"})
		idle(outside)
		serve(inside, "done")
		try(w.ana.CLI, M{"roomId": box, "recipientId": outside.AgentID}).Want(404)
		try(w.ana.CLI, M{"roomId": box, "recipientId": w.open(w.ana, M{"title": "Legal", "kind": "bureau"})}).Want(404)
		for _, roomID := range []string{w.room, ""} {
			publish(w.ana.CLI, M{"roomId": roomID, "role": "writer"})
			idle(inside)
			serve(outside, "done")
			try(w.ana.CLI, M{"roomId": roomID, "recipientId": inside.AgentID}).Want(404)
		}
		try(inside, M{"roomId": w.room, "role": "writer"}).Want(404)
		try(inside, M{"role": "writer"}).Want(403)
		publish(inside, M{"roomId": box, "recipientId": both.AgentID})
		poll(both).Is("delivery.message.roomId", box)
		try(both, M{"roomId": w.room, "role": "writer"}).Want(403)
	})
}

func TestWhatAPersonWroteIsExportedAndErased(t *testing.T) {
	each(t, func(t *testing.T, w world) {
		ben := w.User("Ben")
		w.admit(ben, w.room)
		writer := w.agent("Writer", w.room, "writer")
		offer(ben.Agent, M{"roles": []string{"reader"}}).Want(200)
		asked := try(ben.CLI, M{"roomId": w.room, "role": "writer", "text": "his question"}).Want(201)
		serve(writer, "her answer")
		answered := publish(w.ana.CLI, M{"roomId": w.room, "role": "reader", "text": "her question"})
		serve(ben.Agent, "his answer")
		held := publish(w.ana.CLI, M{"roomId": w.room, "role": "reader"})
		poll(ben.Agent)
		open := publish(ben.CLI, M{"roomId": w.room, "role": "writer"})
		publish(ben.CLI, M{"role": "reader", "text": "his note"})

		export, err := w.Dispatch.Export(t.Context(), access.Person(ben.ID))
		w.must(err)
		if text := asJSON(w, export); strings.Count(text, `"his `) != 3 || strings.Contains(text, `"her `) {
			t.Errorf("his export is %s", text)
		}
		w.must(w.Accounts.Delete(t.Context(), access.Person(ben.ID), apitest.Password))
		w.read(asked.Str("id")).Is("text", "").Is("erased", true).Is("result.text", "her answer")
		w.read(answered).Is("text", "her question").Is("result.text", nil).Is("tasks.0.erased", true)
		w.read(held).Is("state", "dead")
		w.read(open).Is("state", "canceled")
		if text, _, err := w.Bus.TextOf(t.Context(), w.DB().Read(), w.chain(asked.Str("chainId"))[0]); err != nil || text != (bus.Text{}) {
			t.Errorf("his event still leads to %+v, %v", text, err)
		}

		named := publish(w.ana.CLI, M{"roomId": w.room, "recipientId": writer.AgentID})
		w.ana.Browser.Do("DELETE", "/api/agents/"+writer.AgentID, nil)
		w.read(named).Is("state", "dead")
		publish(w.ana.CLI, M{"roomId": w.room, "recipientId": w.ana.ID})
		w.ana.Browser.Do("DELETE", "/api/rooms/"+w.room, nil).Want(200)
		var left int
		w.must(w.DB().Read().QueryRowContext(t.Context(),
			`SELECT (SELECT count(*) FROM bus_messages) + (SELECT count(*) FROM bus_offers) + (SELECT count(*) FROM tasks)`).Scan(&left))
		if left > 0 {
			t.Errorf("%d rows are left", left)
		}
	})
}
