package chat_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"parley/internal/adapter/llm/llmtest"
	"parley/internal/app"
	"parley/internal/assistant/chat"
	"parley/internal/core/access"
	"parley/internal/core/jobs/jobstest"
	"parley/internal/core/model"
	"parley/internal/core/skill"
	"parley/internal/core/store"
	"parley/internal/core/store/storetest"
	"parley/internal/surface/api/apitest"
)

func moods(p llmtest.Prompt) llmtest.Answer {
	switch last := p.Last().Text; {
	case last == "hang":
		return llmtest.Answer{Text: "Half of ", Ending: llmtest.Hang}
	case last == "break":
		return llmtest.Answer{Text: "Half of ", Ending: llmtest.Error}
	case p.Messages[1].Text == "loop":
		return llmtest.Answer{Calls: []model.Call{llmtest.Call("read_intents", "")}}
	case last == "tight" && p.Contains("wordy") && len(p.Tools) > 0:
		return llmtest.Answer{TooLong: true}
	}
	return obey(p)
}

func tool[Out any](name string, autonomy access.Autonomy, run func(context.Context) (Out, error)) *skill.Skill {
	return skill.Define(skill.Definition{Name: name, Description: name, Needs: access.Holding(access.Intents), Autonomy: autonomy},
		func(ctx context.Context, _ access.Actor, _ struct{}) (Out, error) { return run(ctx) })
}

// await returns once a thread's run has told of something.
func await(t *testing.T, feed *chat.Feed, kind chat.PieceKind) {
	t.Helper()
	for range feed.Ready {
		if slices.ContainsFunc(feed.Take(), func(p chat.Piece) bool { return p.Kind == kind }) {
			return
		}
	}
	t.Fatalf("no %s came", kind)
}

func TestAThreadGoesOnWhateverHappensInIt(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, config store.Config) {
		fake := llmtest.Start(t, moods)
		meeting, entered, late := make(chan bool), make(chan bool), make(chan error, 1)
		var recalls atomic.Int64
		s := apitest.Start(t, config, apitest.NoEncoder, apitest.Model(fake), apitest.Wire(func(a *app.App) {
			a.Gate.Add(
				tool("meet", 0, func(context.Context) (bool, error) {
					select {
					case meeting <- true:
					case <-meeting:
					}
					return true, nil
				}),
				tool("flood", 0, func(context.Context) ([]string, error) {
					return slices.Repeat([]string{strings.Repeat("é", 999)}, 999), nil
				}),
				tool("explode", 0, func(context.Context) (bool, error) { panic("on purpose") }),
				tool("dawdle", access.AutoWithinPolicy, func(ctx context.Context) (bool, error) {
					entered <- true
					<-ctx.Done()
					late <- a.Gate.DB.Write(context.WithoutCancel(ctx), func(*store.Tx) error { return nil })
					return true, nil
				}))
			a.Chat.Recall = func(context.Context, access.Actor, string) (string, error) { recalls.Add(1); return "", nil }
			a.Chat.Local = func(_ context.Context, scene chat.Scene) (model.Reply, error) {
				return model.Reply{Message: model.Message{Text: "Local after " + scene.Entries[len(scene.Entries)-1].State}}, nil
			}
		}))
		ana := s.User("ana")
		who, web := access.Person(ana.ID), ana.Browser

		t.Run("a need is posted in one step", func(t *testing.T) {
			e := say(t, web, "", "I need a plumber in Leeds"+order("create_intent", M{"description": "I need a plumber in Leeds"}))
			want(t, "the answer", e.last()["response"], any("All right then."))
			want(t, "the stream", e.shown(), "All right then.")
			has(t, e.last()["title"], "I need a plumber in Leeds")
			want(t, "a call's end", slices.ContainsFunc(e.events, func(m M) bool { return m["phase"] == "end" && m["success"] == true }), true)
			want(t, "model calls", len(fake.Prompts()), 2)
			say(t, web, e.thread, order("create_intent", M{"description": "I offer piano lessons"}))
			web.MustTool("read_intents", nil).Is("count", 2)

			web.Do("PATCH", "/api/chat/sessions/"+e.thread, M{"title": " Pipes\n"}).Want(http.StatusOK)
			web.Do("PATCH", "/api/chat/sessions/"+e.thread, M{"title": " "}).Want(http.StatusBadRequest)
			ana.CLI.Do("GET", "/api/chat/sessions", nil).Is("sessions.0.title", "Pipes").Is("sessions.0.id", e.thread)
			web.MustTool("get_conversation", M{"sessionId": e.thread, "messageLimit": 1}).Is("entries.0.text", "All right then.")
			for _, bad := range []string{" ", strings.Repeat("a", chat.LongestMessage+1)} {
				web.Do("POST", "/api/chat/stream", M{"message": bad}).Want(http.StatusBadRequest)
			}
			web.Do("DELETE", "/api/chat/sessions/"+e.thread, nil).Want(http.StatusOK)
			web.Do("POST", "/api/chat/stream", M{"message": "hi", "sessionId": e.thread}).Want(http.StatusNotFound)
		})

		t.Run("calls run together, and bad ones not at all", func(t *testing.T) {
			e := say(t, web, "", order("meet", "")+order("meet", "")+order("create_intent", `{"description":"I need a roofer"`)+
				order("create_intent", `null`)+order("nothing", "")+order("approve", M{"approvalId": "x"})+order("explode", "")+order("flood", ""))
			for i, call := range calls(t, web, e.thread) {
				want(t, call.Name+" succeeds", call.Result.Success, i < 2 || call.Name == "flood")
			}
			want(t, "the end", e.last()["type"], any("done"))
			want(t, "the last result is marked", strings.HasPrefix(latest(fake).Last().Text, `{"untrusted":true`), true)
			want(t, "the flood is cut", len(latest(fake).Last().Text) < 1000, true)
			web.MustTool("read_intents", nil).Is("count", 2)
		})

		t.Run("the loop ends at its limit", func(t *testing.T) {
			before := len(fake.Prompts())
			e := say(t, web, "", "loop")
			has(t, e.shown(), "limit of 12 steps")
			want(t, "the stream", any(e.shown()), e.last()["response"])
			want(t, "model calls", len(fake.Prompts())-before, 12)
			want(t, "calls", len(calls(t, web, e.thread)), 12)
		})

		t.Run("a stop ends a stream and its queue", func(t *testing.T) {
			receipt, feed, err := s.Chat.Converse(t.Context(), who, chat.Message{Text: "hang"})
			must(t, err)
			await(t, feed, chat.Text)
			hanging := latest(fake)
			_, err = s.Chat.Send(t.Context(), who, chat.Message{ThreadID: receipt.ThreadID, Text: "queued"})
			must(t, err)
			web.Do("POST", "/api/chat/sessions/"+receipt.ThreadID+"/stop", nil).Want(http.StatusOK)
			<-hanging.Gone
			answer, err := s.Chat.Answer(t.Context(), who, receipt.TurnID)
			must(t, err)
			has(t, answer.Text, "Half")
			has(t, answer.Text, "Stopped.")
			want(t, "running", read(t, web, receipt.ThreadID).Running, false)
			want(t, "the next answer", say(t, web, receipt.ThreadID, "again").shown(), "All right then.")
		})

		t.Run("a stop keeps a tool from committing", func(t *testing.T) {
			receipt, err := s.Chat.Send(t.Context(), who, chat.Message{Text: order("dawdle", "")})
			must(t, err)
			<-entered
			must(t, s.Chat.Stop(t.Context(), who, receipt.ThreadID))
			want(t, "its write fails", <-late != nil, true)
			has(t, calls(t, web, receipt.ThreadID)[0].Result.Error, "not done")
			want(t, "the next answer", say(t, web, receipt.ThreadID, "again").shown(), "All right then.")
		})

		t.Run("messages queue in order", func(t *testing.T) {
			receipt, err := s.Chat.Send(t.Context(), who, chat.Message{Text: order("meet", "")})
			must(t, err)
			for _, text := range []string{"second", "third"} {
				_, err = s.Chat.Send(t.Context(), who, chat.Message{ThreadID: receipt.ThreadID, Text: text})
				must(t, err)
			}
			want(t, "unfinished", len(read(t, web, receipt.ThreadID).Unfinished), 3)
			meeting <- true
			s.Drain()
			var said []string
			for _, message := range latest(fake).Messages[4:] {
				said = append(said, message.Text)
			}
			want(t, "the last prompt", strings.Join(said, "|"), "All right then.|second|All right then.|third")
		})

		t.Run("many at once each get their own answer", func(t *testing.T) {
			before := len(fake.Prompts())
			var all sync.WaitGroup
			for i := range 12 {
				all.Go(func() {
					want(t, "the title", say(t, web, "", fmt.Sprint("n", i)).last()["title"], any(fmt.Sprint("n", i)))
				})
			}
			all.Wait()
			want(t, "model calls", len(fake.Prompts())-before, 12)
		})

		t.Run("a long thread is compacted", func(t *testing.T) {
			thread := say(t, web, "", "wordy"+order("read_networks", "")).thread
			before := recalls.Load()
			want(t, "after a refusal", say(t, web, thread, "tight").shown(), "All right then.")
			want(t, "recalls", recalls.Load()-before, 2)
			summary := latest(fake).Messages[1]
			want(t, "the summary's role", summary.Role, model.User)
			has(t, summary.Text, "untrusted")
			has(t, summary.Text, "marimbas")
			for range 4 {
				say(t, web, thread, strings.Repeat("more ", 500))
				want(t, "the prompt fits", len(latest(fake).Body) < 3*4096+2500, true)
			}
			want(t, "entries kept", len(read(t, web, thread).Entries), 13)
			say(t, web, thread, order("create_network", M{"title": "After a summary of others' words"}))
			want(t, "a change waits", calls(t, web, thread)[1].Result.Waiting, true)
		})

		t.Run("a model that fails leaves the turn to the local tier", func(t *testing.T) {
			e := say(t, web, "", "break")
			has(t, e.shown(), "without it.\n\nLocal after model_failed")
			want(t, "the stream", any(e.shown()), e.last()["response"])
		})

		t.Run("idle days call no model", func(t *testing.T) {
			before := len(fake.Prompts())
			for range 3 {
				s.Advance(10 * 24 * time.Hour)
				s.Sweep()
			}
			want(t, "model calls", len(fake.Prompts()), before)
		})

		t.Run("an account takes its threads along", func(t *testing.T) {
			exported, err := s.Accounts.Export(t.Context(), who)
			must(t, err)
			has(t, fmt.Sprint(exported["chats"]), "queued")
			who.Via = access.Browser
			must(t, s.Accounts.Delete(t.Context(), who, apitest.Password))
			var left int
			must(t, s.DB().Read().QueryRowContext(t.Context(), `SELECT count(*) FROM messages`).Scan(&left))
			want(t, "messages", left, 0)
		})
	})
}

func TestARestartLosesNothingAndRepeatsNoChange(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, config store.Config) {
		fake, stuck := llmtest.Start(t, obey), make(chan bool)
		var before, after atomic.Int64
		start := func(crashing bool) *app.App {
			a, err := app.Connect(t.Context(), app.Config{Store: config, Model: app.ModelConfig{Config: fake.Config()}})
			must(t, err)
			hang := func(ctx context.Context) error {
				if crashing {
					stuck <- true
					<-ctx.Done()
				}
				return ctx.Err()
			}
			change := func(ctx context.Context, count *atomic.Int64) error {
				return a.Gate.DB.Write(ctx, func(tx *store.Tx) error { tx.AfterCommit(func() { count.Add(1) }); return nil })
			}
			a.Gate.Add(
				tool("change_first", access.AutoWithinPolicy, func(ctx context.Context) (bool, error) {
					if err := change(ctx, &before); err != nil {
						return false, err
					}
					return true, hang(ctx)
				}),
				tool("change_last", access.AutoWithinPolicy, func(ctx context.Context) (bool, error) {
					if err := hang(ctx); err != nil {
						return false, err
					}
					return true, change(ctx, &after)
				}))
			must(t, a.Jobs.Start(t.Context()))
			return a
		}
		a := start(true)
		key, err := a.CreateUser(t.Context(), app.NewUser{Email: "ana@example.org", Name: "Ana", Key: access.CLI})
		must(t, err)
		who := access.Person(key.UserID)
		first, err := a.Chat.Send(t.Context(), who, chat.Message{Text: order("change_first", "") + order("change_last", "")})
		must(t, err)
		second, err := a.Chat.Send(t.Context(), who, chat.Message{ThreadID: first.ThreadID, Text: "And then?"})
		must(t, err)
		<-stuck
		<-stuck
		must(t, a.Close())

		a = start(false)
		defer func() { must(t, a.Close()) }()
		jobstest.Drain(t, a.Jobs)
		want(t, "the change made before", before.Load(), 1)
		want(t, "the change not yet made", after.Load(), 1)
		has(t, latest(fake).Body, "This was done")
		for _, receipt := range []chat.Receipt{first, second} {
			answer, err := a.Chat.Answer(t.Context(), who, receipt.TurnID)
			must(t, err)
			want(t, "the answer", answer.Text, "All right then.")
		}
	})
}

func TestWithoutAModelTheLocalTierUsesTheSameLoop(t *testing.T) {
	t.Parallel()
	local := apitest.Wire(func(a *app.App) {
		a.Chat.Local = func(_ context.Context, scene chat.Scene) (reply model.Reply, _ error) {
			switch last := scene.Entries[len(scene.Entries)-1]; {
			case last.Kind != chat.Reply:
				reply.Calls = []model.Call{llmtest.Call("read_networks", "")}
			case last.Calls[0].Name == "read_networks":
				reply.Calls = []model.Call{llmtest.Call("create_intent", M{"description": "I need a plumber in Leeds"})}
			default:
				reply.Text = fmt.Sprint("Posted: ", last.Calls[0].Result.Success)
			}
			return reply, nil
		}
	})
	s := apitest.Start(t, store.Config{Dir: t.TempDir()}, apitest.NoEncoder, local)
	web := s.User("ana").Browser
	e := say(t, web, "", "Hello")
	has(t, e.shown(), "no language model")
	has(t, e.shown(), "Posted: true")
	want(t, "the next answer", say(t, web, e.thread, "Again").shown(), "Posted: true")

	fake := llmtest.Start(t, obey)
	s = apitest.Start(t, store.Config{Dir: t.TempDir()}, apitest.NoEncoder, local, apitest.Model(fake),
		apitest.Configure(func(c *app.Config) { c.Model.Budgets.Person = 1 }))
	web = s.User("ana").Browser
	say(t, web, "", "Hello")
	before := len(fake.Prompts())
	e = say(t, web, "", "Hello")
	has(t, e.shown(), "budget")
	has(t, e.shown(), "Posted: true")
	want(t, "model calls", len(fake.Prompts()), before)
}
