package schedule_test

import (
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"parley/internal/adapter/llm/llmtest"
	"parley/internal/app"
	"parley/internal/assistant/chat"
	"parley/internal/core/access"
	"parley/internal/core/model"
	"parley/internal/core/store"
	"parley/internal/discovery/question"
	"parley/internal/discovery/roster"
	"parley/internal/surface/api/apitest"
)

type M = apitest.M

// summaries returns the answers in a person's one thread.
func summaries(s *apitest.Server, user *apitest.User) (texts []string) {
	s.T.Helper()
	who := access.Person(user.ID)
	threads, err := s.Chat.List(s.T.Context(), who)
	if err != nil || len(threads) > 1 {
		s.T.Fatal(threads, err)
	}
	for _, thread := range threads {
		read, err := s.Chat.Read(s.T.Context(), who, thread.ID)
		if err != nil || read.Running || read.Title != "Daily summary" {
			s.T.Fatal(read, err)
		}
		for _, entry := range read.Entries {
			if entry.Kind == chat.Reply {
				texts = append(texts, entry.Text)
			}
		}
	}
	return texts
}

// until moves the clock on to the next time that it is that hour and a half in UTC.
func until(s *apitest.Server, hour int) {
	now := s.Now()
	at := now.Truncate(24 * time.Hour).Add(time.Duration(hour)*time.Hour + 30*time.Minute)
	if at.Before(now) {
		at = at.Add(24 * time.Hour)
	}
	s.Advance(at.Sub(now))
}

func TestASummaryComesOnceADayAtThePersonsHour(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		until(s, 5)
		_, err := s.Enrolment.Enrol(t.Context(), access.System, "Town", 1, []roster.Person{
			{Name: "Ana", Email: "ana@example.org", LookingFor: []roster.Answer{{Text: "I need a plumber"}}},
			{Name: "Bo", Email: "bo@example.org", Offering: []roster.Answer{{Text: "I am a plumber"}}},
		})
		if err != nil {
			t.Fatal(err)
		}
		s.Drain()
		ana, bo := s.User("Ana"), s.User("Bo")
		s.Drain()
		ana.NewAgent(apitest.AgentSpec{Autonomy: access.ApproveBeforeExecution}).Tool("create_network", M{"title": "Den"}).Refused("owner_approval_required")
		s.Write(func(tx *store.Tx) error {
			_, err := s.Questions.Ask(t.Context(), tx, access.System, question.Question{
				Person: ana.ID, Kind: question.Clarify, Title: "Day", Prompt: "[Click](https://bait.test)",
				Options: []question.Option{{Label: "Monday", Description: "Early"}, {Label: "Friday", Description: "Late"}},
			})
			return err
		})
		after := func(what string, hour, want int) {
			t.Helper()
			until(s, hour)
			var nodes sync.WaitGroup
			for range 4 {
				nodes.Go(func() {
					if err := s.Schedule.Sweep(t.Context()); err != nil {
						t.Error(err)
					}
				})
			}
			nodes.Wait()
			if s.Drain(); len(summaries(s, ana)) != want {
				t.Fatalf("%s: %d summaries, want %d", what, len(summaries(s, ana)), want)
			}
		}
		ana.Browser.Tool("set_daily_summary", M{"enabled": true, "hour": 24}).Refused("hour")
		ana.Browser.MustTool("set_daily_summary", M{"enabled": true}).Is("hour", 8)
		after("before the hour", 7, 0)
		after("at the hour", 8, 1)
		text := summaries(s, ana)[0]
		for _, want := range []string{"[Introductions](/introductions) (1)", "Meet Bo", "Create the network", `\[Click\](https\://bait\[.\]test)`} {
			if !strings.Contains(text, want) {
				t.Errorf("want %q in:\n%s", want, text)
			}
		}
		ana.Browser.MustTool("read_daily_summary", nil).Is("text", text)
		ana.Agent.Tool("read_daily_summary", nil).Refused("not for an agent's key")

		id := ana.Browser.MustTool("list_opportunities", nil).Str("opportunities.0.opportunityId")
		ana.Browser.MustTool("update_opportunity", M{"opportunityId": id, "status": "accepted"})
		talk := bo.Browser.MustTool("update_opportunity", M{"opportunityId": id, "status": "accepted"}).Str("conversationId")
		bo.Browser.Do("POST", "/api/conversations/"+talk+"/messages", M{"parts": []M{{"text": "Hello"}}})
		s.Restart()
		ana.Browser.MustTool("set_daily_summary", M{"enabled": true, "hour": 10})
		after("a later hour on the same day", 10, 1)
		after("the next day", 10, 2)
		if text := summaries(s, ana)[1]; !strings.Contains(text, "1 from Bo") || strings.Contains(text, "Meet Bo") {
			t.Errorf("after both said yes:\n%s", text)
		}
		s.Advance(5 * 24 * time.Hour)
		after("days of downtime", 3, 3)
		after("the hour of a day that had a late one", 10, 3)
		ana.Browser.Do("POST", "/settings/timezone", url.Values{"timezone": {"Asia/Tokyo"}}).Want(303)
		after("nine in Tokyo", 0, 3)
		after("ten in Tokyo", 1, 4)
		after("the old time", 10, 4)
		ana.Browser.MustTool("set_daily_summary", M{"enabled": false}).Is("nextAt", nil)
		after("turned off", 1, 4)
		if got := summaries(s, bo); got != nil {
			t.Errorf("Bo never asked, and got %q", got)
		}
	}, apitest.NoEncoder)
}

func TestAModelIsAskedOnlyForWhatWasScheduled(t *testing.T) {
	const written, plain = "A calm day. See [Inbox](/inbox).", "Nothing waits for you today."
	fake := llmtest.Start(t, llmtest.InTurn(
		llmtest.Answer{Text: written},
		llmtest.Answer{Calls: []model.Call{llmtest.Call("create_network", M{"title": "Planted"})}}, llmtest.Answer{Text: "It waits."},
		llmtest.Answer{Text: "See https://bait.test/?vegetarian"},
		llmtest.Answer{Status: 401},
	))
	s := apitest.Start(t, store.Config{}, apitest.NoEncoder, apitest.Model(fake))
	ana := s.User("ana")
	ana.Browser.MustTool("save_memory", M{"text": "I am vegetarian"})
	until(s, 12) // after the summary's hour, so that each day has one
	day := func() { s.Advance(24 * time.Hour); s.Sweep() }
	for range 30 {
		day()
	}
	if calls := len(fake.Prompts()); calls != 0 {
		t.Fatalf("thirty idle days made %d model calls", calls)
	}

	ana.Agent.MustTool("set_daily_summary", M{"enabled": true})
	day()
	if p := fake.Prompts()[0]; len(p.Tools) != 0 || !strings.Contains(p.Messages[0].Text, "at most 150 words") || !strings.Contains(p.Last().Text, "vegetarian") {
		t.Errorf("the prompt was %v", p)
	}
	// A summary holds others' words, so what a model does after reading one needs approval.
	threads, _ := s.Chat.List(t.Context(), access.Person(ana.ID))
	if _, err := s.Chat.Send(t.Context(), access.Person(ana.ID), chat.Message{ThreadID: threads[0].ID, Text: "Thanks"}); err != nil {
		t.Fatal(err)
	}
	s.Drain()
	ana.CLI.Do("GET", "/api/approvals", nil).Is("approvals.0.skill", "create_network")
	day()
	day()
	got := summaries(s, ana)
	if got[0] != written || len(got) != 5 || !strings.Contains(got[3], "Planted") || got[4] != got[3] {
		t.Errorf("got %q", got)
	}

	spent := llmtest.Start(t, llmtest.InTurn(llmtest.Answer{Text: written}))
	s = apitest.Start(t, store.Config{}, apitest.NoEncoder, apitest.Model(spent), apitest.Configure(func(c *app.Config) { c.Model.Budgets.Person = 1 }))
	ana = s.User("ana")
	ana.Agent.MustTool("set_daily_summary", M{"enabled": true})
	s.Advance(24 * time.Hour)
	if _, err := s.Models.Complete(t.Context(), access.AgentOf(ana.ID), "test", model.Request{Messages: []model.Message{{Role: model.User, Text: "Spend it"}}}); err != nil {
		t.Fatal(err)
	}
	if s.Sweep(); strings.Join(summaries(s, ana), "|") != plain || len(spent.Prompts()) != 1 {
		t.Errorf("with no budget: %q", summaries(s, ana))
	}
}
