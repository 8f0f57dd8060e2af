package model_test

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"parley/internal/adapter/llm"
	"parley/internal/adapter/llm/llmtest"
	"parley/internal/app"
	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/core/model"
	"parley/internal/core/store"
	"parley/internal/surface/api/apitest"
)

const (
	callTokens   = 100
	personBudget = 1000
	serverBudget = 2500
)

func script(p llmtest.Prompt) llmtest.Answer {
	switch p.Last().Text {
	case "hang":
		return llmtest.Answer{Text: "Well", Ending: llmtest.Hang}
	case "refuse":
		return llmtest.Answer{Status: 400, Text: "I dislike my secret plan"}
	}
	return llmtest.Answer{Text: "Hello", Usage: model.Usage{PromptTokens: callTokens - 10, CompletionTokens: 10, Cost: 0.5}}
}

func ask(text string) model.Request {
	return model.Request{Messages: []model.Message{{Role: model.User, Text: text}}, MaxTokens: callTokens}
}

// burst makes 40 calls at once, and returns how many were answered. The others must be refused with those words.
func burst(s *apitest.Server, who access.Actor, refusal string) int {
	var answered atomic.Int64
	var all sync.WaitGroup
	for range 40 {
		all.Go(func() {
			if _, err := s.Models.Complete(s.T.Context(), who, "chat", ask("hi")); err == nil {
				answered.Add(1)
			} else if !fault.Is(err, fault.Throttled) || !strings.Contains(err.Error(), refusal) || !strings.Contains(err.Error(), "resets at 00:00 UTC, in 11 h") {
				s.T.Errorf("got %v, want %q", err, refusal)
			}
		})
	}
	all.Wait()
	return int(answered.Load())
}

func TestBudgetsAndTheRecord(t *testing.T) {
	fake := llmtest.Start(t, script)
	budgets := model.Budgets{Person: personBudget, Server: serverBudget}
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		ctx := t.Context()
		s.Advance(s.Now().Truncate(24 * time.Hour).Add(36*time.Hour + time.Minute).Sub(s.Now())) // just after noon
		ana, ben, cy := s.User("Ana"), s.User("Ben"), s.Admin("Cy")
		want := func(calls int, who access.Actor, refusal string) {
			t.Helper()
			if got := burst(s, who, refusal); got != calls {
				t.Fatalf("%d calls were answered, want %d", got, calls)
			}
		}

		// The calls end while the one writer is busy.
		s.Write(func(*store.Tx) error {
			want(personBudget/callTokens, access.AgentOf(ana.ID), "Your daily budget of 1000")
			return nil
		})
		s.Restart()
		want(0, access.Person(ana.ID), "Your daily budget")
		ana.Agent.MustTool("read_usage", nil).Is("spentToday", personBudget).Is("dailyTokens", personBudget).
			Is("usage.0.purpose", "chat").Is("usage.0.calls", 10).Is("usage.0.completionTokens", 100).Is("usage.0.cost", 5)
		ben.Agent.MustTool("read_usage", nil).Is("spentToday", 0).Is("usage", []any{})
		ana.Browser.Tool("read_usage", apitest.M{"server": true}).Refused("Only an admin")

		// Leaving erases a person's record, even what is not yet stored, but not the server's.
		want(personBudget/callTokens, access.Person(ben.ID), "Your daily budget")
		if err := s.Accounts.Delete(ctx, access.Person(ben.ID), apitest.Password); err != nil {
			t.Fatal(err)
		}
		want(5, access.System, "This server's daily budget of 2500")
		want(0, access.Person(cy.ID), "This server's")
		cy.Browser.MustTool("read_usage", apitest.M{"server": true}).Is("spentToday", serverBudget)
		if left, err := s.Models.Usage(ctx, access.Person(ben.ID), model.UsageQuery{}); err != nil || len(left.Lines) > 0 {
			t.Errorf("Ben left %+v, %v", left, err)
		}

		// The next day, a stopped call counts and a refused one does not.
		s.Advance(24 * time.Hour)
		stopped, stop := context.WithCancel(ctx)
		defer stop()
		request := ask("hang")
		request.OnText = func(string) { stop() }
		if _, err := s.Models.Complete(stopped, access.Person(ana.ID), "title", request); !errors.Is(err, context.Canceled) {
			t.Fatal(err)
		}
		var log strings.Builder
		node, err := model.New(ctx, s.DB(), llm.New(fake.Config()), budgets, slog.New(slog.NewTextHandler(&log, nil)))
		if err != nil {
			t.Fatal(err)
		}
		if _, err := node.Complete(ctx, access.Person(ana.ID), "title", ask("refuse")); err == nil || !strings.Contains(log.String(), "status 400") || strings.Contains(log.String(), "secret") {
			t.Errorf("got %v, and logged %s", err, &log)
		}
		ana.CLI.Do("GET", "/api/auth/export", nil).Want(200).Is("modelUsage.0.purpose", "title").
			Is("modelUsage.0.calls", 1).Is("modelUsage.0.estimatedCalls", 1).Is("modelUsage.1.promptTokens", 900)
		ana.Browser.MustTool("read_usage", apitest.M{"days": 1}).Is("usage.1", nil)

		// What another node spends counts here after a sweep.
		for range 3 {
			if _, err := node.Complete(ctx, access.Person(cy.ID), "chat", ask("hi")); err != nil {
				t.Fatal(err)
			}
		}
		if err := node.Close(ctx); err != nil {
			t.Fatal(err)
		}
		s.Sweep()
		want(7, access.Person(cy.ID), "Your daily budget")

		if _, err := s.Models.Complete(ctx, access.Actor{}, "chat", ask("hi")); !fault.Is(err, fault.Unauthorized) {
			t.Errorf("nobody got %v", err)
		}
		if none, err := model.New(ctx, s.DB(), nil, budgets, s.Log); err != nil || none.Available() {
			t.Fatal(err)
		} else if _, err := none.Complete(ctx, access.System, "chat", ask("hi")); !errors.Is(err, model.ErrNoModel) {
			t.Errorf("with no model: %v", err)
		}
	}, apitest.NoEncoder, apitest.Model(fake), apitest.Configure(func(c *app.Config) { c.Model.Budgets = budgets }))
}
