package evaluator_test

import (
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"parley/internal/adapter/llm/llmtest"
	"parley/internal/app"
	"parley/internal/core/access"
	"parley/internal/core/store"
	"parley/internal/core/store/storetest"
	"parley/internal/discovery/match"
	"parley/internal/discovery/modeltier/evaluator"
	"parley/internal/discovery/modeltier/scripted"
	"parley/internal/discovery/roster"
	"parley/internal/people/account"
	"parley/internal/surface/api/apitest"
)

func sketching(script func(llmtest.Prompt) llmtest.Answer, answer map[string]any) func(llmtest.Prompt) llmtest.Answer {
	return func(p llmtest.Prompt) llmtest.Answer {
		if p.Shape == evaluator.Sketching {
			return llmtest.JSON(answer)
		}
		return script(p)
	}
}

func TestThreeCallsFindWhomTheLocalTierMissesAndNoneIsRepeated(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, config store.Config) {
		fake := llmtest.Start(t, sketching(judging("Boilers"), scripted.Sketches("I unblock drains, says Xyzzy", "I bake sourdough loaves")))
		s := apitest.Start(t, config, apitest.NoEncoder, apitest.ModelTier(fake))
		ana := ana
		ana.Bio = []string{"Retired astronaut"}
		people := append(nearMisses(), ana, zed)
		c := enrol(s, people...)
		c.want("Zed by model")
		wantCalls(t, fake, 1, 1, 1)
		if got := fake.Count(evaluator.Sketching, evaluator.Checking, evaluator.Evaluating); got != evaluator.Calls(1) {
			t.Errorf("made %d calls, and foretold %d", got, evaluator.Calls(1))
		}
		if shown := shownIn(asked(fake, evaluator.Evaluating)[0]); len(shown) != match.Shortlist {
			t.Errorf("the model saw %d candidates", len(shown))
		}
		for _, p := range fake.Prompts() {
			if hyde := p.Shape == evaluator.Sketching || p.Shape == evaluator.Checking; hyde && p.Contains("astronaut") || !hyde && p.Contains("Xyzzy") {
				t.Errorf("a bio reached a sketch, or a sketch another call: %s", p.Body)
			}
		}

		s.Restart()
		c.again()
		var best []string
		c.must(s.Matching.Rank(t.Context(), access.System, c.network, 500, func(_, candidate account.Person, score float64) error {
			if score >= match.Threshold {
				best = append(best, candidate.Name)
			}
			return nil
		}))
		if !slices.Equal(best, []string{"Zed"}) || c.searching() {
			t.Errorf("the ranking passes %v; still searching: %v", best, c.searching())
		}
		wantCalls(t, fake, 1, 1, 1)

		people = append(people, provider("Yan", "Boilers, drains and plumber work"))
		c = enrol(s, people...)
		c.want("Yan by model", "Zed by model")
		wantCalls(t, fake, 1, 1, 2)
		if shown := shownIn(asked(fake, evaluator.Evaluating)[1]); len(shown) > 5 {
			t.Errorf("one newcomer had these judged: %q", shown)
		}

		c = enrol(s, slices.DeleteFunc(people, func(p roster.Person) bool { return p.Name == "Ana" })...)
		if left := c.count("sketches") + c.count("verdicts"); left != 0 {
			t.Errorf("%d sketches and verdicts outlive their intent", left)
		}
	})
}

func TestAFailedEvaluationFallsToTheLocalTierAndIsAskedAgain(t *testing.T) {
	t.Parallel()
	edited := func(edit func([]scripted.Verdict) []scripted.Verdict) func(llmtest.Prompt) llmtest.Answer {
		return func(p llmtest.Prompt) llmtest.Answer {
			return llmtest.JSON(scripted.Evaluation{Verdicts: edit(passing(p, "Boilers").Verdicts)})
		}
	}
	for name, failure := range map[string]struct {
		answer func(llmtest.Prompt) llmtest.Answer
		calls  int
	}{
		"missing":         {edited(func(v []scripted.Verdict) []scripted.Verdict { return v[1:] }), 2},
		"repeated":        {edited(func(v []scripted.Verdict) []scripted.Verdict { return append(v, v[0]) }), 2},
		"invented id":     {edited(func(v []scripted.Verdict) []scripted.Verdict { v[0].ID = 99; return v }), 2},
		"invented intent": {edited(func(v []scripted.Verdict) []scripted.Verdict { v[0].Intent = 99; return v }), 2},
		"timeout":         {func(p llmtest.Prompt) llmtest.Answer { <-p.Gone; return llmtest.Answer{} }, 2},
		// The client makes three attempts of these.
		"broken JSON": {func(llmtest.Prompt) llmtest.Answer { return llmtest.Answer{Text: `{"verdicts": [`} }, 3},
		"down":        {func(llmtest.Prompt) llmtest.Answer { return llmtest.Answer{Status: http.StatusBadGateway} }, 3},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var mended atomic.Bool
			fake := llmtest.Start(t, sketching(func(p llmtest.Prompt) llmtest.Answer {
				if p.Shape == evaluator.Evaluating && !mended.Load() {
					return failure.answer(p)
				}
				return judging("Boilers", "plumber")(p)
			}, scripted.Sketches("I unblock drains")))
			s := start(t, apitest.ModelTier(fake), apitest.Configure(func(config *app.Config) {
				if name == "timeout" {
					config.Model.Timeout = time.Second
				}
			}))
			c := enrol(s, ana, bo, zed)
			c.want("Bo by local")
			s.Sweep() // too soon
			if calls := fake.Count(evaluator.Evaluating); calls != failure.calls || !c.searching() {
				t.Errorf("made %d calls, want %d; still searching: %v", calls, failure.calls, c.searching())
			}

			mended.Store(true)
			s.Advance(time.Minute)
			s.Sweep()
			c.want("Bo by local", "Zed by model")
			if owed, err := s.Matching.Owed(t.Context(), c.network); err != nil || owed != 0 || c.searching() {
				t.Errorf("%d searches are still owed: %v", owed, err)
			}
		})
	}
}

func TestWhatAModelFoundOutlastsItsBeingDown(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, config store.Config) {
		var down atomic.Bool
		fake := llmtest.Start(t, sketching(func(p llmtest.Prompt) llmtest.Answer {
			if down.Load() {
				return llmtest.Answer{Status: http.StatusBadGateway}
			}
			return judging("Boilers")(p)
		}, scripted.Sketches("I unblock drains")))
		s := apitest.Start(t, config, apitest.NoEncoder, apitest.ModelTier(fake))
		enrol(s, ana, zed).want("Zed by model")
		down.Store(true)
		zed := zed
		zed.Bio = []string{"Keeps bees"}
		c := enrol(s, ana, zed)
		for _, wait := range []struct {
			pause time.Duration
			tries bool
		}{{time.Minute, true}, {time.Minute, false}, {time.Minute, true}} {
			before := fake.Count(evaluator.Evaluating)
			s.Advance(wait.pause)
			s.Sweep()
			if tried := fake.Count(evaluator.Evaluating) > before; tried != wait.tries {
				t.Errorf("the pauses do not double: tried %v", tried)
			}
		}
		c.want("Zed by model")
	})
}

func TestAContradictedMustHaveNeverMatchesWhateverTheModelSays(t *testing.T) {
	t.Parallel()
	fake := llmtest.Start(t, scripted.Except(evaluator.Evaluating, func(p llmtest.Prompt) llmtest.Answer {
		all := passing(p)
		for i, v := range all.Verdicts {
			all.Verdicts[i] = scripted.Verdict{ID: v.ID, Intent: 1, Rule: "none", Relation: "peers", Score: 100}
		}
		return llmtest.JSON(all)
	}))
	var (
		ana      = seeker("Ana", "I need a plumber in Lisbon, in person, budget €50 an hour")
		far      = provider("Far", "I am a plumber")
		dear     = provider("Dear", "I am a plumber, €400 an hour")
		workmate = provider("Workmate", "I am a plumber")
		needy    = seeker("Needy", "I need a plumber")
	)
	far.Location, ana.Organisation, workmate.Organisation, needy.Bio = "Tokyo", "Acme Widgets", "Acme Widgets", []string{"Married to a plumber"}
	c := enrol(start(t, apitest.ModelTier(fake)), ana, bo, far, dear, workmate, needy)
	c.want("Bo by model")
	if !slices.ContainsFunc(asked(fake, evaluator.Evaluating), func(p llmtest.Prompt) bool { return p.Contains("€50") && len(shownIn(p)) == 5 }) {
		t.Error("the model was not asked about all five")
	}
}

func TestOnlySketchesThatPassTheirChecksAreSearchedWith(t *testing.T) {
	t.Parallel()
	answer := scripted.Sketches("I bake sourdough loaves", "I have unblocked drains for 20 years", "I do wedding photography")
	answer["frame"] = []map[string]string{
		{"kind": "counterpart-role", "value": "pipefitter", "span": "a PLUMBER"},
		{"kind": "counterpart-role", "value": "Mario", "span": "plumber"},
		{"kind": "entity", "value": "Paris", "span": "in Paris"},
		{"kind": "constraint", "value": "tomorrow", "span": "I need"},
		{"kind": "term", "value": "plum", "span": "plum"},
	}
	var checkable atomic.Bool
	fake := llmtest.Start(t, sketching(func(p llmtest.Prompt) llmtest.Answer {
		if p.Shape != evaluator.Checking {
			return judging("")(p)
		} else if !checkable.Load() {
			return llmtest.JSON(map[string]any{"results": []any{}})
		}
		return llmtest.Answer{Text: `{"results": [{"id": 1, "fault": "entity"}, {"id": 2, "fault": "none"}]}`}
	}, answer))
	s := start(t, apitest.ModelTier(fake))
	c := enrol(s, ana, cy, zed, provider("Di", "Sourdough loaves"))
	if shown := shownIn(asked(fake, evaluator.Evaluating)[0]); len(shown) != 2 || c.count("sketches") != 0 {
		t.Errorf("unchecked sketches are to be used once, and found %q", shown)
	}
	c.want("Cy by model", "Di by model")
	var check struct{ Frame []struct{ Value string } }
	if asked(fake, evaluator.Checking)[0].Data(&check); len(check.Frame) != 1 || check.Frame[0].Value != "pipefitter" {
		t.Errorf("the frame keeps %v", check.Frame)
	}

	checkable.Store(true)
	c = enrol(start(t, apitest.ModelTier(fake)), ana, cy, zed, provider("Di", "Sourdough loaves"))
	c.want("Cy by model")
}

func TestAShortlistThatIsTooLongIsJudgedInParts(t *testing.T) {
	t.Parallel()
	fake := llmtest.Start(t, func(p llmtest.Prompt) llmtest.Answer {
		if p.Shape == evaluator.Evaluating && len(shownIn(p)) > 4 {
			return llmtest.Answer{TooLong: true}
		}
		return judging("I am")(p)
	})
	enrol(start(t, apitest.ModelTier(fake)), append(nearMisses(), ana, bo)...).want("Bo by model")
}

func TestASlowModelHoldsUpNobodyElse(t *testing.T) {
	t.Parallel()
	reached, others := make(chan struct{}), make(chan struct{})
	reach, done := sync.OnceFunc(func() { close(reached) }), sync.OnceFunc(func() { close(others) })
	fake := llmtest.Start(t, func(p llmtest.Prompt) llmtest.Answer {
		if p.Shape == evaluator.Evaluating && p.Contains("plumber") {
			reach()
			<-others
		} else if p.Shape == evaluator.Evaluating {
			done()
		}
		return scripted.Agreeable(p)
	})
	s := start(t, apitest.ModelTier(fake))
	if _, err := s.Enrolment.Enrol(t.Context(), access.System, "club", 3, []roster.Person{ana, bo}); err != nil {
		t.Fatal(err)
	}
	<-reached
	if _, err := s.Enrolment.Enrol(t.Context(), access.System, "other", 3, []roster.Person{seeker("Di", "Wedding photography wanted"), cy}); err != nil {
		t.Fatal(err)
	}
	enrol(s, ana, bo).want("Bo by model")
}
