package dispatch_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/store"
	"parley/internal/workspace/dispatch"
)

func TestHostedAgentsWriteOnceAndBureausHoldTheirTasks(t *testing.T) {
	each(t, func(t *testing.T, w world) {
		var calls atomic.Int64
		w.Dispatch.Serve(dispatch.Staff{Role: "scribe", Name: "Scribe", Skills: []string{"take_notes"}, Handle: func(_ context.Context, who access.Actor, d dispatch.Delivery) (dispatch.Finish, error) {
			if d.Message.Text == "think" {
				return nil, dispatch.Decline("This needs a model.")
			} else if d.Message.Type == dispatch.Mention {
				return dispatch.Reply(dispatch.Result{Text: "At your service."}), nil
			}
			return func(ctx context.Context, tx *store.Tx) (dispatch.Result, error) {
				_, _, err := w.Rooms.Post(ctx, tx, who, d.Message.RoomID, "Noted down.")
				if calls.Add(1) == 1 {
					err = errors.New("the disk is full")
				}
				return dispatch.Result{Text: "noted"}, err
			}, nil
		}})
		id := publish(w.ana.CLI, M{"roomId": w.room, "skill": "take_notes"})
		w.drain()
		w.Advance(time.Second)
		w.drain()
		w.read(id).Is("state", "done").Is("result.text", "noted").Is("tasks.0.attempts", 2)
		w.heard(w.room, "Noted down.", 1)

		id = publish(w.ana.CLI, M{"roomId": w.room, "role": "scribe", "text": "think"})
		w.drain()
		w.read(id).Is("state", "dead").Is("reason", "This needs a model.").Is("tasks.0.attempts", 1)

		w.say(w.ana.CLI, w.room, "@Scribe hello")
		w.drain()
		w.heard(w.room, "At your service.", 1)

		stored := w.agent("Parrot", w.room)
		w.Dispatch.ServeStored(func(_ context.Context, _ store.Querier, agent access.Actor) (bool, error) {
			return agent.ID == stored.AgentID, nil
		},
			func(_ context.Context, _ access.Actor, d dispatch.Delivery) (dispatch.Finish, error) {
				return dispatch.Reply(dispatch.Result{Text: d.Message.Text}), nil
			})
		offer(w.ana.CLI, M{"agentId": stored.AgentID, "roles": []string{"echo"}}).Want(200)
		id = publish(w.ana.CLI, M{"roomId": w.room, "role": "echo", "text": "again"})
		w.ana.CLI.Do("GET", "/api/bus/messages/"+id+"?waitSeconds=30", nil).Is("result.text", "again")

		w.ana.Browser.Do("PATCH", "/api/agents/"+stored.AgentID, M{"autonomy": "ApproveBeforeExecution"}).Want(200)
		id = publish(w.ana.CLI, M{"roomId": w.room, "role": "echo", "text": "if I may"})
		w.drain()
		w.read(id).Is("state", "open")
		w.ana.Browser.Do("POST", "/api/approvals/"+w.ana.Browser.Do("GET", "/api/approvals", nil).Str("approvals.0.id")+"/approve", M{}).Want(200)
		w.read(id).Is("result.text", "if I may")

		working := make(chan struct{})
		w.Dispatch.Serve(dispatch.Staff{Role: "sleeper", Name: "Sleeper", Handle: func(ctx context.Context, _ access.Actor, _ dispatch.Delivery) (dispatch.Finish, error) {
			close(working)
			<-ctx.Done()
			return nil, ctx.Err()
		}})
		id = publish(w.ana.CLI, M{"roomId": w.room, "role": "sleeper"})
		<-working
		w.Restart()
		w.Dispatch.Serve(dispatch.Staff{Role: "sleeper", Name: "Sleeper", Handle: func(context.Context, access.Actor, dispatch.Delivery) (dispatch.Finish, error) {
			return dispatch.Reply(dispatch.Result{Text: "awake"}), nil
		}})
		w.drain()
		w.read(id).Is("result.text", "awake")

		landed := make(chan bus.Event, 1)
		w.Bus.Subscribe(func(_ context.Context, tx *store.Tx, event bus.Event) error {
			tx.AfterCommit(func() { landed <- event })
			return nil
		}, dispatch.Reached)
		bureau := w.open(w.ana, M{"title": "Legal", "kind": "bureau", "parentId": w.room})
		id = publish(w.ana.CLI, M{"roomId": w.room, "recipientId": bureau})
		claim := dispatch.Claim{TaskID: (<-landed).Detail["task"]}
		w.Advance(72 * time.Hour)
		w.Sweep()
		w.Write(func(tx *store.Tx) error {
			_, err := w.Dispatch.Complete(t.Context(), tx, access.Bureau(bureau), claim, dispatch.Result{Text: "lawful"})
			return err
		})
		w.read(id).Is("result.text", "lawful").Is("tasks.0.attempts", 1)
	})
}
