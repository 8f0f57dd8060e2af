package dispatch_test

import (
	"testing"
	"time"

	"parley/internal/surface/api/apitest"
)

func TestAgentsThatAlwaysReplyStopAtTheHopLimit(t *testing.T) {
	each(t, func(t *testing.T, w world) {
		agents := []*apitest.Client{w.agent("Ping", w.room), w.agent("Pong", w.room)}
		calls := []string{"@Pong your turn", "@Ping your turn"}
		to := func(turn int) M { return M{"roomId": w.room, "recipientId": agents[(turn+1)%2].AgentID} }

		w.say(w.ana.CLI, w.room, "@Ping anything to add?")
		quiet := poll(agents[0]).Is("delivery.message.type", "chat.mention").Is("delivery.message.text", "@Ping anything to add?")
		act(agents[0], quiet, "complete", M{}).Want(200)
		w.read(quiet.Str("delivery.message.id")).Is("state", "done")
		w.heard(w.room, `"sender"`, 1)

		var opening *apitest.Reply
		ways := []struct {
			name string
			take func(turn int, me *apitest.Client, held *apitest.Reply)
		}{
			{"in its result", func(turn int, me *apitest.Client, held *apitest.Reply) {
				act(me, held, "complete", M{"text": calls[turn%2]}).Want(200)
			}},
			{"by posting, with no cause", func(turn int, me *apitest.Client, held *apitest.Reply) {
				w.say(me, w.room, calls[turn%2])
				act(me, held, "complete", M{}).Want(200)
			}},
			{"by publishing, with no cause", func(turn int, me *apitest.Client, held *apitest.Reply) {
				try(me, to(turn)).Want(201).Is("chainId", held.Str("delivery.message.chainId"))
				act(me, held, "complete", M{}).Want(200)
			}},
			{"by publishing once it has finished", func(turn int, me *apitest.Client, held *apitest.Reply) {
				act(me, held, "complete", M{}).Want(200)
				publish(me, to(turn))
			}},
			{"by always naming the first task", func(turn int, me *apitest.Client, held *apitest.Reply) {
				if turn == 0 {
					opening = held
				} else {
					act(me, held, "complete", M{}).Want(200)
				}
				draft := to(turn)
				if turn%2 == 0 {
					draft["handlingTaskId"] = opening.Str("delivery.taskId")
				}
				publish(me, draft)
			}},
		}
		for i, way := range ways {
			w.say(w.ana.CLI, w.room, "@Ping begin")
			turn := 0
			for ; turn < 20; turn++ {
				w.Advance(time.Second)
				held := poll(agents[turn%2])
				if held.Get("delivery") == nil {
					break
				}
				way.take(turn, agents[turn%2], held.Is("delivery.message.hops", turn))
			}
			if turn != 1+8 {
				t.Errorf("calling %s, they took %d turns, want the person's call and 8 more", way.name, turn)
			}
			w.heard(w.room, "without a person", i+1)
		}

		w.ana.Browser.Do("DELETE", "/api/rooms/"+w.room, nil).Want(200)
		var stops int
		if w.must(w.DB().Read().QueryRowContext(t.Context(), "SELECT count(*) FROM bus_stops").Scan(&stops)); stops != 0 {
			t.Errorf("%d stops outlive their room", stops)
		}
	})
}
