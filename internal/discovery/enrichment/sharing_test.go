package enrichment_test

import (
	"net/http"
	"testing"
	"time"

	"parley/internal/adapter/llm/llmtest"
	"parley/internal/discovery/modeltier/profiler"
	"parley/internal/discovery/modeltier/scripted"
	"parley/internal/people/profile"
	"parley/internal/surface/api/apitest"
)

// known is all that a client, and the agents that match in a network, can learn of a person.
func known(s *apitest.Server, to *apitest.Client, of *apitest.User, networkID string) string {
	s.T.Helper()
	s.Drain()
	contexts, err := profile.Contexts(s.T.Context(), s.DB().Read(), networkID, []string{of.ID})
	if err != nil {
		s.T.Fatal(err)
	}
	return contexts[of.ID] + to.MustTool("read_user_contexts", M{"userId": of.ID}).Text +
		to.MustTool("read_premises", M{"userId": of.ID, "includeRetracted": true}).Text + to.Do("GET", "/api/users/"+of.ID, nil).Text
}

func shareByPrompt(u *apitest.User, networkID, prompt string) {
	u.Browser.Do("PATCH", "/api/networks/"+networkID+"/sharing", M{"memberPrompt": prompt}).Want(200)
}

func TestEachNetworkKnowsOnlyWhatIsSharedThere(t *testing.T) {
	t.Parallel()
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		ana, ben, cy := s.User("ana"), s.User("ben"), s.User("cy")
		work, band := network(ben, "Work", ana), network(cy, "Band", ana)
		cello, tax := state(ana, "I play the cello in a string quartet"), state(ana, "I prepare corporate tax returns")
		ana.Agent.MustTool("create_premise", M{"text": "I have a quokka", "private": true})
		says(t, known(s, ben.Agent, ana, work), "They play the cello", "tax", "!quokka")

		ana.CLI.Do("PUT", "/api/premises/"+cello+"/networks/"+work, M{"shared": false}).Want(200)
		ben.CLI.Do("PUT", "/api/premises/"+cello+"/networks/"+work, M{"shared": true}).Want(404)
		says(t, known(s, ben.Agent, ana, work), "tax", "!cello")
		says(t, known(s, cy.Agent, ana, band), "tax", "cello")

		run := ana.CLI.Do("POST", "/api/enrichment/files", file("cv.md", sample(t, "cv.md"))).Str("profileRunId")
		scoped := ana.NewAgent(apitest.AgentSpec{Network: work})
		scoped.Do("GET", "/api/enrichment/runs/"+run, nil).Want(404)
		says(t, known(s, scoped, ana, work)+scoped.MustTool("read_premise_sharing", nil).Text, "tax", "!cello", "!quokka", "!Band")
		scoped.Tool("set_premise_sharing", M{"premiseId": tax, "networkId": band, "shared": false}).Refused("no such network")
		scoped.Tool("set_premise_sharing", M{"premiseId": cello, "networkId": work, "shared": true}).Refused("no such premise")

		shareByPrompt(ana, band, "Music and musical instruments")
		says(t, known(s, cy.Agent, ana, band), "cello", "!tax")
		ana.Agent.MustTool("update_premise", M{"premiseId": cello, "text": "I audit pension funds"})
		says(t, known(s, cy.Agent, ana, band), "!pension")
		shareByPrompt(ana, band, "Nothing about tax")
		says(t, known(s, cy.Agent, ana, band), "!tax returns")

		ana.CLI.Do("PATCH", "/api/auth/profile/update", M{"intro": "I prepare corporate tax returns. I like tea."}).Want(200)
		ana.Agent.MustTool("read_premise_sharing", nil).Is("premises.1.inBio", true).Is("premises.1.placements.1.decidedBy", "local")
		ana.Agent.MustTool("update_premise", M{"premiseId": tax, "private": true})
		says(t, known(s, ben.Agent, ana, work), "tea", "!tax")
	})
}

func TestAPremiseThatIsKeptBackLeavesOpenIntroductions(t *testing.T) {
	s := start(t)
	ana, ben := s.User("ana"), s.User("ben")
	town := network(ben, "Town", ana)
	fact := state(ana, "I am a plumber who repairs boilers in Zanzibar")
	ben.Agent.MustTool("create_intent", M{"description": "I need a plumber to repair my boiler"})
	s.Drain()
	offered := func() string { return ben.CLI.Do("GET", "/api/opportunities", nil).Want(200).Text }
	says(t, offered(), "Zanzibar")
	ana.Agent.MustTool("set_premise_sharing", M{"premiseId": fact, "networkId": town, "shared": false})
	s.Drain()
	says(t, offered()+ben.CLI.Do("GET", "/api/opportunities?status=expired", nil).Want(200).Text, "!Zanzibar")
}

func TestNothingPrivateReachesASharedContextThroughAModel(t *testing.T) {
	t.Parallel()
	for name, script := range map[string]func(llmtest.Prompt) llmtest.Answer{
		"copying": llmtest.Copying(scripted.Agreeable), "blabbing": llmtest.Blabbing(scripted.Agreeable, "quokka", "marimba"),
	} {
		t.Run(name, func(t *testing.T) {
			fake := llmtest.Start(t, script)
			s := start(t, apitest.NoEncoder, apitest.ModelTier(fake))
			ana, ben := s.User("ana"), s.User("ben")
			work := network(ben, "Work", ana)
			network(ana, "Band")
			ana.Agent.MustTool("create_premise", M{"text": "I have a quokka", "private": true})
			marimba := state(ana, "I play the marimba")
			state(ana, "I restore violins")
			says(t, known(s, ben.Agent, ana, work), "marimba")
			ana.Agent.MustTool("set_premise_sharing", M{"premiseId": marimba, "networkId": work, "shared": false})
			ana.Agent.MustTool("update_user_context", M{"action": "I keep bees"})
			says(t, known(s, ben.Agent, ana, work), "violins", "bees", "!quokka", "!marimba")
			own := ana.Agent.MustTool("read_premise_sharing", nil).Is("networks.0.writtenBy", "model").Is("writtenBy", "model")
			says(t, own.Str("context"), "quokka")

			calls := fake.Count()
			ana.CLI.Do("PATCH", "/api/auth/profile/update", M{"location": "Porto"}).Want(200)
			if s.Drain(); fake.Count() != calls {
				t.Errorf("%d calls when no premise had changed", fake.Count()-calls)
			}
		})
	}
}

func TestAModelsAnswersAboutAProfileAreChecked(t *testing.T) {
	answers := make(chan llmtest.Answer, 10)
	fake := llmtest.Start(t, func(p llmtest.Prompt) llmtest.Answer {
		if p.Shape == profiler.Describing || p.Shape == profiler.Asking {
			return scripted.Agreeable(p)
		}
		select {
		case answer := <-answers:
			return answer
		default:
			return llmtest.Answer{Status: http.StatusBadRequest, Text: "no"}
		}
	})
	s := start(t, apitest.NoEncoder, apitest.ModelTier(fake))
	ana, ben := s.User("ana"), s.User("ben")
	work := network(ben, "Work", ana)
	berlin := state(ana, "I live in Berlin")
	state(ben, "I row")
	draft := func(script ...any) *apitest.Reply {
		for _, answer := range script {
			answers <- llmtest.JSON(answer)
		}
		return ended(s, ana, ana.CLI.Do("POST", "/api/enrichment/files", file("cv.md", sample(t, "cv.md"))).Is("status", "queued"))
	}
	drafted := profiler.Draft{Name: "Someone Else", Bio: "I move data. Call me on 912 345 678.", Skills: []string{"Python", "Juggling"},
		Interests: []string{}, Wishes: []string{}, Facts: []profiler.Fact{
			{Quote: "built a streaming pipeline", Text: "I build streaming pipelines", Act: "assertive", Authority: 90, Sincerity: 90, Clarity: 60},
			{Quote: "won the Nobel prize", Text: "I won a Nobel prize", Act: "assertive"},
		}}
	run := draft(drafted, profiler.Contradictions{Premises: []int{1}}).Is("result.draftedBy", "model").Is("result.retracts.0.premiseId", berlin).
		Is("result.premises", []string{"I build streaming pipelines", "I am skilled in Python"}).Is("result.profile.name", "").Is("result.profile.bio", "I move data.")
	for _, p := range fake.Prompts() {
		says(t, p.Body, "!marta@", "!345 678", "!CB123", "!Rui", "!Flores")
	}

	invented := profiler.Contradictions{Premises: []int{7}}
	for _, script := range [][]any{{drafted, invented, invented}, {"broken"}, nil} {
		draft(script...).Is("result.draftedBy", "local").Is("result.premises", martasFacts).Is("result.retracts", []any{}).Is("result.notes.0", profile.ReadWithoutModel)
	}

	ana.Agent.MustTool("confirm_user_context", M{"profileRunId": run.Str("profileRunId")}).Is("premisesRetracted", []string{"I live in Berlin"})
	ana.Agent.MustTool("read_premises", nil).Is("premises.0.analysis.confidence", 0.8)
	says(t, known(s, ben.Agent, ana, work), "pipelines", "!confidence")

	// With no draft to see, the model words nothing: its one answer is read as contradictions.
	for tool, arguments := range map[string]M{
		"update_user_context": {"action": "I keep bees"}, "confirm_user_context": {"bioOrDescription": "I keep bees"},
		"create_user_context": {"bioOrDescription": "I keep bees", "confirm": true},
	} {
		answers <- llmtest.JSON(M{"contradicted": []int{}, "bio": "I adore wasps.", "facts": []profiler.Fact{{Quote: "keep bees", Text: "I adore wasps", Act: "assertive"}}})
		calls := fake.Count(profiler.Drafting)
		if says(t, ben.Agent.MustTool(tool, arguments).Text, "bees", "!wasps"); fake.Count(profiler.Drafting) != calls {
			t.Errorf("%s had the model draft", tool)
		}
	}

	// A missing score shares nothing, and is asked for again.
	answers <- llmtest.JSON(profiler.Scores{Scores: []profiler.Score{{N: 2, Score: 100}}})
	answers <- llmtest.JSON(profiler.Scores{Scores: []profiler.Score{{N: 1, Score: 70}, {N: 2, Score: 69}}})
	shareByPrompt(ana, work, "My engineering work")
	says(t, known(s, ben.Agent, ana, work), "pipelines", "!Python")

	ana.CLI.Do("POST", "/api/intents/from-file", file("brief.md", []byte(brief))).Is("foundBy", "local").Is("count", 2)
}

func TestAModelFindsIntentsAndGaps(t *testing.T) {
	fake := llmtest.Start(t, func(p llmtest.Prompt) llmtest.Answer {
		switch p.Shape {
		case profiler.Wishing:
			return llmtest.JSON(profiler.Wishes{Intents: []profiler.Wish{
				{Quote: "need a treasurer", Text: "I am looking for a treasurer"}, {Quote: "need a yacht", Text: "I am looking for a yacht"},
			}})
		case profiler.Asking:
			says(t, p.Body, "violins", "!quokka")
			return llmtest.JSON(profiler.Gap{Ask: true, Title: "Instruments", Prompt: "What else do you restore?", Options: []string{"I restore cellos", "I restore bows"}})
		}
		return scripted.Agreeable(p)
	})
	s := start(t, apitest.NoEncoder, apitest.ModelTier(fake))
	ana := s.User("ana")
	says(t, ana.CLI.Do("POST", "/api/intents/from-file", file("brief.md", []byte(brief))).Is("foundBy", "model").Is("count", 1).Text, "treasurer", "!yacht")

	state(ana, "I restore violins")
	ana.Agent.MustTool("create_premise", M{"text": "I have a quokka", "private": true})
	asked := ana.Agent.MustTool("ask_profile_question", nil).Is("question.title", "Instruments")
	ana.Agent.MustTool("answer_pending_question", M{"questionId": asked.Str("question.id"), "selectedOptions": []string{"I restore bows"}})
	s.Drain()
	ana.Agent.MustTool("read_premises", nil).Is("premises.2.assertion", "I restore bows")
	ana.Agent.MustTool("ask_profile_question", nil).Is("question.title", "Your work") // the model only repeats itself
}

func TestProfileQuestionsFillGapsAndDoNotNag(t *testing.T) {
	t.Parallel()
	apitest.Each(t, func(_ *testing.T, s *apitest.Server) {
		ana := s.User("ana")
		approve := func(text string) *apitest.Reply {
			ana.Agent.MustTool("confirm_user_context", M{"profileRunId": ana.Agent.MustTool("preview_user_context", M{"bioOrDescription": text}).Str("profileRunId")})
			s.Drain()
			return ana.Agent.MustTool("read_pending_questions", nil)
		}
		id := approve("I keep bees").Is("questions.0.title", "Your work").Is("questions.0.mode", "profile").Str("questions.0.id")
		approve("I ski").Is("questions.1", nil)
		ana.Agent.MustTool("answer_pending_question", M{"questionId": id, "freeText": "a luthier"})
		approve("I sail").Is("questions.0", nil)
		says(s.T, ana.Agent.MustTool("read_premises", nil).Text, "I work as a luthier")

		s.Advance(8 * 24 * time.Hour)
		id = approve("I row").Is("questions.0.title", "Your place").Str("questions.0.id")
		ana.CLI.Do("POST", "/api/questions/"+id+"/dismiss", nil).Want(200)
		s.Advance(8 * 24 * time.Hour)
		approve("I swim").Is("questions.0", nil)
		ana.CLI.Do("POST", "/api/enrichment/question", nil).Is("question.title", "Your skills")
	}, apitest.NoEncoder)
}
