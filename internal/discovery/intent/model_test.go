package intent_test

import (
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"parley/internal/adapter/llm/llmtest"
	"parley/internal/core/access"
	"parley/internal/core/store"
	"parley/internal/core/store/storetest"
	"parley/internal/discovery/intent"
	"parley/internal/discovery/modeltier/reader"
	"parley/internal/discovery/modeltier/scripted"
	"parley/internal/discovery/question"
	"parley/internal/surface/api/apitest"
)

type script = func(llmtest.Prompt) llmtest.Answer

// puppet is a model whose reading a test changes as it goes.
type puppet struct {
	*llmtest.Server
	reads atomic.Pointer[script]
}

func (p *puppet) will(reads script) { p.reads.Store(&reads) }

// finding is the agreeable reading, with a change to each part.
func finding(change func(part *reader.Part, in reader.Input)) script {
	return func(p llmtest.Prompt) llmtest.Answer {
		var in reader.Input
		p.Data(&in)
		answer := scripted.Read(p)
		for i := range answer.Parts {
			change(&answer.Parts[i], in)
		}
		return llmtest.JSON(answer)
	}
}

// relating says that a text is about the intent that has the word.
func relating(relation intent.Relation, word string) script {
	return finding(func(part *reader.Part, in reader.Input) {
		part.Relation = relation
		part.Intent = 1 + slices.IndexFunc(in.Intents, func(held reader.Held) bool { return strings.Contains(held.Text, word) })
		if relation == intent.Ends {
			part.Act, part.Side, part.Words = "declaration", intent.Seeks, []string{in.Text[strings.LastIndex(in.Text, " ")+1:]}
		}
	})
}

func withModel(t *testing.T, test func(*testing.T, *apitest.Server, *puppet)) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, config store.Config) {
		model := &puppet{}
		model.will(scripted.Agreeable)
		model.Server = llmtest.Start(t, scripted.Except(reader.Reading, func(p llmtest.Prompt) llmtest.Answer { return (*model.reads.Load())(p) }))
		test(t, apitest.Start(t, config, apitest.NoEncoder, apitest.ModelTier(model.Server)), model)
	})
}

func live(t *testing.T, u *apitest.User, want ...string) {
	t.Helper()
	var got []string
	for _, held := range u.Agent.MustTool("read_intents", nil).Get("intents").([]any) {
		got = append(got, held.(map[string]any)["description"].(string))
	}
	slices.Sort(got)
	if slices.Sort(want); !slices.Equal(got, want) {
		t.Errorf("the intents are %q, want %q", got, want)
	}
}

func TestOneCallReadsATextAndNoneConfirmsIt(t *testing.T) {
	withModel(t, func(t *testing.T, s *apitest.Server, model *puppet) {
		ana, bo := s.User("ana"), s.User("bo")
		purposed := func(prompt string) string {
			return bo.Browser.MustTool("create_network", M{"title": prompt, "prompt": prompt, "joinPolicy": "anyone"}).Str("networkId")
		}
		homes, chess, later := purposed("Homes"), purposed("Chess"), purposed("Trades")
		ana.Browser.MustTool("create_network_membership", M{"networkId": homes, "memberPrompt": "Anything"})
		ana.Browser.MustTool("create_network_membership", M{"networkId": chess})
		model.will(finding(func(part *reader.Part, in reader.Input) {
			part.Authority, part.Breadth = new(55.0), intent.Broad
			for i, n := range in.Networks {
				part.Fits[i].Purpose, part.Fits[i].Own = new(0.69), new(1.0)
				part.Fits[i].Reason = "Because of " + n.Title
			}
		}))
		proposed := ana.Agent.MustTool("create_intent", M{"description": "I need a plumber. I can teach piano.", "autoApprove": false}).Is("count", 2)
		id := ana.CLI.Do("POST", "/api/intents/confirm", M{"proposalId": proposed.Str("proposals.1.proposalId")}).Str("intentId")
		s.Restart()
		ana.Browser.Do("GET", "/api/intents/"+id, nil).Is("intent.side", "offers").Is("intent.networkIds", []string{homes}).
			Is("intent.reading.tier", "model").Is("intent.reading.flags", []string{"broad", "unbacked"})
		if authority, err := s.Intents.Authority(t.Context(), id); authority != 55 {
			t.Errorf("its authority is %d: %v", authority, err)
		}
		ana.Agent.MustTool("read_intent_indexes", M{"intentId": id}).Is("links.0.relevancyScore", 0.81).Is("links.0.reason", "Because of Homes")
		for _, other := range []*apitest.Client{bo.Agent, ana.NewAgent(apitest.AgentSpec{Network: homes})} {
			if links := other.MustTool("read_intent_indexes", M{"networkId": homes}).Is("count", 1); strings.Contains(links.Text, "Because") {
				t.Errorf("another reads the reason: %s", links.Text)
			}
		}

		s.Write(func(tx *store.Tx) error {
			return s.Intents.Replace(t.Context(), tx, access.System, bo.ID, chess, []intent.Statement{{Text: "A roofer", Side: intent.Seeks}})
		})
		ana.Browser.MustTool("create_network_membership", M{"networkId": later, "autoAssign": true})
		s.Drain()
		ana.Agent.MustTool("read_intent_indexes", M{"intentId": id, "networkId": later}).Is("links.0.relevancyScore", 0.9)
		if read, placed := model.Count(reader.Reading), model.Count(reader.Placing); read != 1 || placed != 1 {
			t.Errorf("%d calls read and %d placed, want one of each", read, placed)
		}
	})
}

func TestAModelReconcilesAndCodeDecides(t *testing.T) {
	withModel(t, func(t *testing.T, s *apitest.Server, model *puppet) {
		ana := s.User("ana")
		here := community(ana)
		plumber := idOf(say(ana, "I need a plumber in Leeds"))
		say(ana, "I need a React developer")

		model.will(relating(intent.Repeats, "plumber"))
		say(ana, "Looking for a plumber").Is("intents.0.outcome", "duplicate").Is("intents.0.id", plumber)
		model.will(relating(intent.Extends, "plumber"))
		say(ana, "I need a plumber by Friday").Is("intents.0.description", "I need a plumber in Leeds. I need a plumber by Friday").Is("intents.0.id", plumber)
		model.will(relating(intent.Replaces, "plumber"))
		ana.Agent.MustTool("create_intent", M{"description": "I need a plumber in York", "autoApprove": false}).Is("proposals.0.effect.relation", "replaces")
		say(ana, "I need a plumber in York").Is("intents.0.outcome", "created").Is("intents.0.replaced.intentId", plumber)

		// One intent's duplicate check never swallows another goal, whatever the model says.
		for text, claim := range map[string]script{
			"I need a roofer in York":   relating(intent.Repeats, "plumber"),
			"I need a Python developer": relating(intent.Extends, "React"),
			"I need a baker in York":    relating(intent.Replaces, "plumber"),
			"I am a React developer":    relating(intent.Repeats, "need a React"),
		} {
			model.will(claim)
			say(ana, text).Is("intents.0.outcome", "created")
		}
		model.will(relating(intent.Ends, "plumber"))
		ana.Agent.Tool("create_intent", M{"description": "I have found my glazier"}).Refused("none of your intents")
		model.will(relating(intent.Ends, "roofer"))
		say(ana, "I have found my roofer").Is("closed.0.description", "I need a roofer in York")
		live(t, ana, "I need a plumber in York", "I need a React developer", "I need a Python developer", "I need a baker in York", "I am a React developer")

		// Words that were kept to one network go to no other as a duplicate's.
		community(ana)
		model.will(scripted.Agreeable)
		ana.Agent.MustTool("create_intent", M{"description": "I need a lawyer for my divorce", "networkId": here})
		model.will(relating(intent.Repeats, "lawyer"))
		say(ana, "I need a lawyer").Is("intents.0.outcome", "created")
		// Nor do those that were posted before a network was joined.
		model.will(relating(intent.Repeats, "baker"))
		say(ana, "I need a baker").Is("intents.0.outcome", "created")
	})
}

func TestAnUnusableReadingFallsToTheLocalTier(t *testing.T) {
	withModel(t, func(t *testing.T, s *apitest.Server, model *puppet) {
		ana := s.User("ana")
		ana.Browser.MustTool("create_network", M{"title": "Homes", "prompt": "Homes"})
		say(ana, "I need a plumber")
		broken := func(change func(*reader.Part)) script {
			return finding(func(part *reader.Part, _ reader.Input) { change(part) })
		}
		want := []string{"I need a plumber"}
		fails := func(trade string, reads script) {
			model.will(reads)
			want = append(want, "I need a "+trade)
			say(ana, "I need a "+trade).Is("intents.0.outcome", "created").Is("intents.0.reading.tier", "local")
		}
		fails("roofer", broken(func(p *reader.Part) { p.Act, p.Relation, p.Intent = "declaration", intent.Ends, 99 }))
		fails("baker", broken(func(p *reader.Part) { p.Relation, p.Intent = intent.Ends, 1 }))
		fails("glazier", broken(func(p *reader.Part) { p.Clarity = nil }))
		fails("tiler", broken(func(p *reader.Part) { p.Authority = new(101.0) }))
		fails("welder", broken(func(p *reader.Part) { p.Act = "" }))
		fails("tailor", broken(func(p *reader.Part) { p.Fits[0].ID = 2 }))
		fails("florist", broken(func(p *reader.Part) { p.Words = []string{"I need an investor"} }))
		fails("nanny", llmtest.InTurn(llmtest.Answer{Text: `{"parts": []}`}))
		fails("cook", llmtest.InTurn(llmtest.Answer{Text: `{"parts": [{"words": ["I ne`}))
		fails("driver", llmtest.InTurn(llmtest.Answer{Status: 500}))
		s.Drain()
		s.Intents.Interpreter.(*reader.Reader).Patience = 20 * time.Millisecond
		fails("gardener", llmtest.InTurn(llmtest.Answer{Ending: llmtest.Hang}))
		live(t, ana, want...)
	})
}

func asking(clarity float64, labels ...string) script {
	return finding(func(part *reader.Part, _ reader.Input) {
		part.Clarity, part.Missing, part.Question.Prompt = &clarity, []intent.Gap{intent.NoNeed}, "Which?"
		for _, label := range labels {
			part.Question.Options = append(part.Question.Options, question.Option{Label: label, Description: "It brings those."})
		}
	})
}

func TestAModelsQuestionsTakeOneTap(t *testing.T) {
	withModel(t, func(t *testing.T, s *apitest.Server, model *puppet) {
		ana := s.User("ana")
		model.will(asking(39, "I need a designer", "I need a lawyer"))
		ana.Agent.Tool("create_intent", M{"description": "I need someone for my startup"}).Is("needsClarification", true)
		model.will(asking(60, "for a logo", "for an app"))
		tap(ana, "0")
		s.Drain()
		live(t, ana, "I need a designer")
		tap(ana, "1")
		s.Drain()
		ana.Browser.Do("POST", "/api/intents/list", nil).Is("intents.0.description", "I need a designer, for an app").Is("intents.0.reading.tier", "model")
		pending(ana).Is("questions", "[]")
	})
}

func TestACopyingModelPutsNothingPrivateInAnIntent(t *testing.T) {
	withModel(t, func(t *testing.T, s *apitest.Server, model *puppet) {
		ana, bo := s.User("ana"), s.User("bo")
		here := bo.Browser.MustTool("create_network", M{"title": "Homes", "prompt": "Homes", "joinPolicy": "anyone"}).Str("networkId")
		ana.Browser.MustTool("create_network_membership", M{"networkId": here})
		ana.Agent.MustTool("create_intent", M{"description": "I need a zebrafish breeder", "incognito": true})
		say(ana, "No quokka projects").Is("intents.0.side", "limit")
		ana.Agent.MustTool("create_premise", M{"text": "I once ate a quokka", "private": true})
		kept := ana.Agent.MustTool("create_premise", M{"text": "I paint zebrafish"}).Str("id")
		ana.Agent.MustTool("set_premise_sharing", M{"premiseId": kept, "networkId": here, "shared": false})

		questioning := asking(60, "by Friday", "next year")
		for trade, reads := range map[string]script{"plumber": llmtest.Copying(questioning), "roofer": llmtest.Blabbing(questioning, "zebrafish", "quokka")} {
			model.will(reads)
			say(ana, "I need a "+trade)
		}
		s.Drain()
		tap(ana, "0")
		// An incognito text is read beside the other secrets, and may be made open.
		model.will(finding(func(part *reader.Part, in reader.Input) {
			part.Missing, part.Question.Prompt = []intent.Gap{intent.NoNeed}, "Which?"
			for _, held := range in.Intents {
				part.Question.Options = append(part.Question.Options, question.Option{Label: held.Text, Description: "As before."})
			}
		}))
		ana.Agent.MustTool("create_intent", M{"description": "I need a baker", "incognito": true}).Is("intents.0.reading.tier", "model")
		s.Drain()
		pending(ana).Is("questions", "[]")

		live(t, ana, "I need a zebrafish breeder", "No quokka projects", "I need a plumber", "I need a roofer, by Friday", "I need a baker")
		for _, tool := range []string{"read_intents", "read_intent_indexes"} {
			if seen := bo.Agent.MustTool(tool, M{"networkId": here}).Is("count", 2).Text; strings.Contains(seen, "zebrafish") || strings.Contains(seen, "quokka") {
				t.Errorf("bo reads %s", seen)
			}
		}
	})
}
