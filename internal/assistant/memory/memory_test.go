package memory_test

import (
	"context"
	"fmt"
	"net/url"
	"strings"
	"sync"
	"testing"

	"parley/internal/adapter/llm/llmtest"
	"parley/internal/app"
	"parley/internal/assistant/chat"
	"parley/internal/assistant/memory"
	"parley/internal/core/access"
	"parley/internal/core/store"
	"parley/internal/surface/api/apitest"
)

type M = apitest.M

func TestMemoryIsBoundedAndItsPersonsAlone(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		ana, bo := s.User("ana"), s.User("bo")
		id := ana.Agent.MustTool("save_memory", M{"text": " I'm\nvegetarian "}).Is("text", "I'm vegetarian").Is("added", true).Str("memoryId")
		ana.Browser.MustTool("save_memory", M{"text": "i’m VEGETARIAN."}).Is("added", false).Is("memoryId", id)
		other := ana.Browser.MustTool("save_memory", M{"text": "I write C"}).Str("memoryId")
		ana.Browser.Tool("update_memory", M{"memoryId": other, "text": "I'm vegetarian"}).Refused("says that already")
		ana.Browser.MustTool("update_memory", M{"memoryId": other, "text": "I write C++"})
		ana.Browser.Tool("save_memory", M{"text": strings.Repeat("é", 1025)}).Refused("at most 2 KB")
		ana.Browser.Tool("save_memory", M{"text": " "}).Refused("what to remember")

		network := ana.Browser.MustTool("create_network", M{"title": "Club"}).Str("networkId")
		arguments := M{"memoryId": id, "text": "Taken"}
		for refusal, spec := range map[string]apitest.AgentSpec{"bound to one network": {Network: network}, "manage:identity": {Actions: access.Intents}} {
			key := ana.NewAgent(spec)
			for _, tool := range []string{"list_memories", "save_memory", "update_memory", "remove_memory"} {
				key.Tool(tool, arguments).Refused(refusal)
			}
		}
		reader := ana.NewAgent(apitest.AgentSpec{Actions: access.Identity})
		reader.MustTool("list_memories", nil)
		for _, tool := range []string{"save_memory", "update_memory", "remove_memory"} {
			reader.Tool(tool, arguments).Refused("every permission")
		}
		bo.Browser.Tool("remove_memory", arguments).Refused("no such memory")
		bo.Browser.Tool("update_memory", arguments).Refused("no such memory")
		bo.Browser.MustTool("list_memories", nil).Is("memories", []any{})
		ana.NewAgent(apitest.AgentSpec{Autonomy: access.ApproveBeforeExecution}).Tool("remove_memory", arguments).Refused("owner_approval_required")
		ana.Browser.Do("GET", "/api/approvals", nil).Is("approvals.0.sentence", "Forget “I'm vegetarian”.")
		ana.Browser.Do("GET", "/settings/export", nil).Is("memories.0.text", "I write C++").Is("memories.1.text", "I'm vegetarian")

		// Forty different entries of 2 KB, each sent twice at once, where 32 fit.
		var saves sync.WaitGroup
		for i := range 80 {
			saves.Go(func() {
				bo.Browser.Tool("save_memory", M{"text": fmt.Sprintf("%02d", i/2) + strings.Repeat("a", 2046)})
			})
		}
		saves.Wait()
		kept, err := s.Memory.List(t.Context(), access.Person(bo.ID))
		distinct := map[string]bool{}
		for _, entry := range kept {
			distinct[entry.Text] = true
		}
		if err != nil || len(kept) != 32 || len(distinct) != 32 {
			t.Fatalf("kept %d entries, %d of them different: %v", len(kept), len(distinct), err)
		}
		bo.Browser.Tool("save_memory", M{"text": "One more"}).Refused("at most 64 KB")
		if recalled, err := s.Memory.Recall(t.Context(), access.AgentOf(bo.ID), "hello"); err != nil || len(recalled) != 2051 {
			t.Errorf("recalled %d characters, want one whole entry: %v", len(recalled), err)
		}

		bo.Browser.MustTool("set_daily_summary", M{"enabled": true})
		bo.Browser.Do("POST", "/settings/delete", url.Values{"password": {apitest.Password}}).Want(303)
		var left int
		err = s.DB().Read().QueryRowContext(t.Context(), `SELECT (SELECT count(*) FROM memories) + (SELECT count(*) FROM daily_summaries)`).Scan(&left)
		if err != nil || left != 2 {
			t.Errorf("%d rows are left, want Ana's 2: %v", left, err)
		}
	}, apitest.NoEncoder)
}

var facts = []string{
	"I'm vegetarian", "My sister Ines is a dentist", "I live in Lisbon", "I am afraid of flying", "I don't drink coffee",
	"My dog is called Biscuit", "I play the cello on Sundays", "I prefer meetings in the morning",
}

// renamed is another model, whose vectors point the other way.
type renamed struct{ memory.Encoder }

func (renamed) Name() string { return "other" }

func (r renamed) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	vectors, err := r.Encoder.Embed(ctx, texts)
	for _, vector := range vectors {
		for i := range vector {
			vector[i] = -vector[i]
		}
	}
	return vectors, err
}

func TestTheMostRelevantComesFirst(t *testing.T) {
	fake := llmtest.Start(t, func(llmtest.Prompt) llmtest.Answer { return llmtest.Answer{Text: "Noted."} })
	s := apitest.Start(t, store.Config{}, apitest.Model(fake), apitest.Configure(func(c *app.Config) { c.Assistant.Memory.RecallCharacters = 70 }))
	ana, bo := s.User("ana"), s.User("bo")
	for _, fact := range facts {
		ana.Browser.MustTool("save_memory", M{"text": fact})
	}
	first := func(about, want string) {
		t.Helper()
		got, err := s.Memory.Recall(t.Context(), access.AgentOf(ana.ID), about)
		if err != nil || !strings.HasPrefix(got, "- "+want+"\n") || len(got) > 70 {
			t.Errorf("%q recalled %q, %v; want %q first", about, got, err, want)
		}
	}
	first("Suggest something to cook tonight", facts[0])
	first("Should I take the plane to Rome?", facts[3])
	first("Who could look at my teeth?", facts[1])

	for query, want := range map[string]struct {
		text    any
		certain any
	}{
		"forget that I'm vegetarian": {facts[0], true}, "I am a vegetarian": {facts[0], true}, "I do not drink coffee": {facts[4], true},
		"that I don't eat meat": {facts[0], nil}, "I live in Paris": {facts[2], nil}, "I'm a dentist": {facts[1], nil}, "I drink coffee": {facts[4], nil},
		"my tax number": {nil, nil},
	} {
		ana.Browser.MustTool("list_memories", M{"query": query}).Is("memories.0.text", want.text).Is("certain", want.certain)
	}

	for i, c := range []struct {
		person  string
		message chat.Message
		knows   bool
	}{{ana.ID, chat.Message{}, true}, {bo.ID, chat.Message{}, false}, {ana.ID, chat.Message{Place: "lobby", Shared: true}, false}} {
		c.message.Text = "Suggest something to cook tonight"
		if _, err := s.Chat.Send(t.Context(), access.Person(c.person), c.message); err != nil {
			t.Fatal(err)
		}
		s.Drain()
		if prompt := fake.Prompts()[i]; prompt.Contains("vegetarian") != c.knows || strings.Contains(prompt.Messages[0].Text, "vegetarian") {
			t.Errorf("prompt %d: %v", i, prompt.Messages)
		}
	}

	s.Memory.Encoder = renamed{s.Memory.Encoder}
	first("Find a cellist, or someone who plays", facts[6]) // by keywords, as the vectors are the old model's
	s.Sweep()
	first("Should I take the plane to Rome?", facts[3])
	s.Memory.Encoder = nil
	first("Who walks dogs?", facts[5])
	first("Hello", facts[7])
}
