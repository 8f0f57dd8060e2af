package evaluator_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"parley/internal/adapter/llm"
	"parley/internal/adapter/llm/llmtest"
	"parley/internal/app"
	"parley/internal/core/store"
	"parley/internal/core/store/storetest"
	"parley/internal/discovery/modeltier/evaluator"
	"parley/internal/discovery/roster"
	"parley/internal/surface/api/apitest"
)

// meaning knows that plumbers do boilers. Its two models point opposite ways, so mixing them finds the wrong people.
func meaning(model, text string) []float32 {
	text = strings.ToLower(text)
	if plumbing := strings.Contains(text, "plumber") || strings.Contains(text, "boilers"); plumbing == (model == "old") {
		return []float32{2, 0}
	}
	return []float32{0, 2}
}

func TestRemoteVectorsAddCandidatesAndAreNeverMixed(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, config store.Config) {
		var (
			server   = llmtest.StartEmbeddings(t, meaning)
			fake     = llmtest.Start(t, judging("Boilers", "I am"))
			settings *app.Config
		)
		s := apitest.Start(t, config, apitest.NoEncoder, apitest.ModelTier(fake), apitest.Configure(func(config *app.Config) {
			config.Embeddings, settings = app.EmbeddingsConfig{Config: server.Config("old"), Dimensions: llm.LargeDimensions}, config
		}))
		people := append(nearMisses()[1:4], ana, zed)
		c := enrol(s, people...)
		c.want("Zed by model")
		wantCalls(t, fake, 1, 1, 1)
		sent := len(server.Texts())
		c.again()
		if more := server.Texts()[sent:]; len(more) > 0 {
			t.Errorf("embedded again: %q", more)
		}
		old := c.count("passages WHERE model LIKE 'old %'")

		settings.Embeddings.Model = "new"
		server.Down.Store(true)
		s.Restart()
		c.must(s.Tend(t.Context()))
		c = enrol(s, append(people, bo, provider("Yan", "Boilers serviced"))...)
		c.want("Bo by model", "Zed by model") // by keywords, and as before
		if left := c.count("passages WHERE model <> ''"); old == 0 || left != 0 {
			t.Errorf("%d of %d old vectors are still searched", left, old)
		}

		server.Down.Store(false)
		s.Advance(time.Hour)
		s.Sweep()
		c.want("Bo by model", "Yan by model", "Zed by model")
		if now, kept := c.count("passages WHERE model LIKE 'new %'"), c.count("embeddings"); now != old+2 || kept != now+1 { // and the sketch's
			t.Errorf("there are %d new vectors and %d are kept, after %d old", now, kept, old)
		}
		if owed, err := s.Matching.Owed(t.Context(), c.network); err != nil || owed != 0 {
			t.Errorf("%d members are still owed work: %v", owed, err)
		}
		if fake.Count(evaluator.Sketching) != 1 {
			t.Error("a new embedding model had the sketch written again")
		}
	})
}

func TestTheModelJudgesEveryoneWhileTheEmbeddingsServerIsDown(t *testing.T) {
	t.Parallel()
	server, fake := llmtest.StartEmbeddings(t, meaning), llmtest.Start(t, judging("I am"))
	server.Down.Store(true)
	s := start(t, apitest.ModelTier(fake), apitest.Configure(func(config *app.Config) {
		config.Embeddings, config.Log = app.EmbeddingsConfig{Config: server.Config("old")}, nil
	}))
	people := []roster.Person{bo}
	for i := range 16 { // more than may fail in a row
		people = append(people, seeker(fmt.Sprint("Seeker", i), "I need a plumber"))
	}
	c := enrol(s, people...)
	if judged := c.count("opportunities WHERE tier = 'model'"); judged != 16 {
		t.Errorf("the model judged %d of 16", judged)
	}
}
