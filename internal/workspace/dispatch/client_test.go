package dispatch_test

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"path"
	"testing"
	"time"

	"parley/client"
)

// The client is tested here, where a whole server is linked already.
func TestTheClientServesPublishesAndOutlastsARestart(t *testing.T) {
	each(t, func(t *testing.T, w world) {
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		ana, agent := client.New(w.URL, w.ana.CLI.Secret), client.New(w.URL, w.agent("Echo", w.room).Secret)
		agent.Log = slog.New(slog.DiscardHandler)
		w.must(agent.Offer(ctx, client.Offer{Skills: []string{"echo"}}))
		ended := make(chan error)
		go func() {
			ended <- agent.Serve(ctx, func(ctx context.Context, m client.Message) (client.Result, error) {
				switch m.Text {
				case "no":
					return client.Result{}, client.ErrDecline
				case "last":
					stop()
				}
				var said struct{ ChainID string }
				err := agent.Call(ctx, "post_room_message", M{"roomId": m.RoomID, "text": "Heard."}, &said)
				return client.Result{Text: m.Text, Data: M{"chain": said.ChainID}}, err
			})
		}()
		ask := func(text string) client.Message {
			sent, err := ana.Publish(t.Context(), client.Draft{RoomID: w.room, Type: "task.echo", Skill: "echo", Text: text})
			w.must(err)
			sent, err = ana.Await(t.Context(), sent.ID)
			w.must(err)
			return sent
		}
		if m := ask("hello"); m.Result == nil || m.Result.Text != "hello" || m.Result.Data["chain"] != m.ChainID {
			t.Errorf("the answer is %+v", m)
		}
		if m := ask("no"); m.State != "dead" || m.Tasks[0].Error != "declined" {
			t.Errorf("the declined message is %+v", m)
		}
		w.Restart()
		if m := ask("last"); m.State != "done" {
			t.Errorf("the message in hand at the stop is %+v", m)
		}
		w.must(<-ended)

		if err := ana.Call(t.Context(), "read_room", M{"roomId": "none"}, nil); err == nil || err.Error() != "parley: There is no such room." {
			t.Errorf("a refused call gives %v", err)
		}
		if refused, is := errors.AsType[*client.Error](client.New(w.URL, "wrong").Serve(t.Context(), nil)); !is || refused.Status != http.StatusUnauthorized {
			t.Errorf("a wrong key gives %v", refused)
		}
	})
}

type transport func(*http.Request) (*http.Response, error)

func (send transport) RoundTrip(request *http.Request) (*http.Response, error) { return send(request) }

func TestTheClientKeepsItsLeaseAndStopsAHandlerThatHasLostIt(t *testing.T) {
	each(t, func(t *testing.T, w world) {
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		made, renewals := w.agent("Slow", w.room), make(chan int, 100)
		agent := client.New(w.URL, made.Secret)
		agent.Log, agent.Lease = slog.New(slog.DiscardHandler), time.Second
		agent.HTTP = &http.Client{Transport: transport(func(request *http.Request) (*http.Response, error) {
			response, err := http.DefaultTransport.RoundTrip(request)
			if err == nil && path.Base(request.URL.Path) == "lease" {
				renewals <- response.StatusCode
			}
			return response, err
		})}
		id, ended := publish(w.ana.CLI, M{"roomId": w.room, "recipientId": made.AgentID}), make(chan error)
		go func() {
			ended <- agent.Serve(ctx, func(ctx context.Context, _ client.Message) (client.Result, error) {
				<-ctx.Done()
				return client.Result{}, ctx.Err()
			})
		}()
		for <-renewals != http.StatusOK { // on a slow machine, a lease may run out first
		}
		stop()
		w.ana.CLI.Do("POST", "/api/bus/messages/"+id+"/cancel", M{}).Want(200)
		w.must(<-ended)
		w.read(id).Is("state", "canceled")
	})
}
