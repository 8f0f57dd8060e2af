package intent_test

import (
	"errors"
	"strings"
	"testing"

	"parley/internal/core/access"
	"parley/internal/core/store"
	"parley/internal/discovery/question"
	"parley/internal/surface/api/apitest"
)

func pending(u *apitest.User) *apitest.Reply { return u.Agent.MustTool("read_pending_questions", nil) }

func tap(u *apitest.User, option string) {
	asked := pending(u)
	u.Agent.MustTool("answer_pending_question", M{"questionId": asked.Str("questions.0.id"), "selectedOptions": []string{asked.Str("questions.0.options." + option + ".label")}})
}

func TestAVagueTextIsAnsweredInOneTap(t *testing.T) {
	each(t, func(t *testing.T, s *apitest.Server) {
		ana, bo, stranger := s.User("ana"), s.User("bo"), s.User("cy")
		community(bo, ana)
		community(stranger)
		say(bo, "I can fix leaking pipes and blocked drains")
		bo.Browser.MustTool("create_intent", M{"description": "I am a locksmith", "incognito": true})
		say(stranger, "I am a roofer")

		refusal := ana.Agent.Tool("create_intent", M{"description": "I need some help"}).Is("question.options.0.label", "I need a plumber")
		if text := refusal.Text; strings.Count(text, "networks offers") != strings.Count(text, "I need a plumber") || strings.Contains(text, "leaking") {
			t.Errorf("the question tells of more than ana can read, or in bo's words: %s", text)
		}
		tap(ana, "0")
		s.Drain()
		ana.Agent.MustTool("read_intents", nil).Is("count", 1).Is("intents.0.description", "I need a plumber").Is("intents.0.side", "seeks")
		pending(ana).Is("questions", "[]")
	})
}

func TestWithNothingToSuggestTheQuestionAsksForTheSide(t *testing.T) {
	each(t, func(_ *testing.T, s *apitest.Server) {
		ana := s.User("ana")
		id := ana.Agent.Tool("create_intent", M{"description": "I need some help"}).Str("questionId")
		ana.Agent.MustTool("answer_pending_question", M{"questionId": id, "freeText": "Tax returns", "selectedOptions": []string{"I offer it"}})
		s.Drain()
		ana.Agent.MustTool("read_intents", nil).Is("intents.0.description", "Tax returns").Is("intents.0.side", "offers")
	}, apitest.NoEncoder)
}

func TestABroadIntentIsAskedAboutOnceForEachWording(t *testing.T) {
	each(t, func(_ *testing.T, s *apitest.Server) {
		ana, bo := s.User("ana"), s.User("bo")
		here := community(bo, ana)
		say(bo, "I am a plumber")
		say(bo, "I am an auditor")
		id := idOf(say(ana, "Looking for a mentor"))
		reword := func(text string) {
			ana.Agent.MustTool("update_intent", M{"intentId": id, "description": text})
			s.Drain()
		}
		s.Drain()
		pending(ana).Is("questions.0.kind", "refine").Is("questions.0.sourceId", id)
		ana.Browser.Do("GET", "/api/intents/"+id, nil).Is("intent.pendingQuestionCount", 1).Is("intent.reading.tier", "local")
		reword("I need a roofer")
		reword("Looking for a mentor")
		pending(ana).Is("questions", "[]")

		reword("Looking for an advisor")
		asked := ana.Browser.Do("GET", "/api/questions?scopeType=intent&scopeId="+id, nil).Str("questions.0.id")
		// A key of one network cannot reword what is shared in two.
		there := community(ana)
		ana.Agent.MustTool("create_intent_index", M{"intentId": id, "networkId": there})
		answer := M{"questionId": asked, "freeText": "in fundraising"}
		ana.NewAgent(apitest.AgentSpec{Network: here}).Tool("answer_pending_question", answer).Refused("limited to one network")
		ana.Agent.MustTool("answer_pending_question", answer)
		s.Drain()
		ana.Agent.MustTool("read_intents", nil).Is("intents.0.description", "Looking for an advisor, in fundraising")
		pending(ana).Is("questions", "[]")
	}, apitest.NoEncoder)
}

func TestAnIntentHasThreeOpenQuestionsAtMost(t *testing.T) {
	each(t, func(t *testing.T, s *apitest.Server) {
		ana := s.User("ana")
		id := idOf(say(ana, "I need a roofer"))
		q := question.Question{
			Person: ana.ID, Kind: question.Refine, SourceID: id, Intent: id, Title: "Day", Prompt: "Which day?",
			Options: []question.Option{{Label: "Monday", Description: "Early"}, {Label: "Friday", Description: "Late"}},
		}
		for asked := range 4 {
			s.Write(func(tx *store.Tx) error {
				if _, err := s.Questions.Ask(t.Context(), tx, access.System, q); errors.Is(err, question.ErrEnough) != (asked == 3) {
					t.Errorf("with %d open, asking gives %v", asked, err)
				}
				return nil
			})
		}
		ana.Agent.MustTool("fulfil_intent", M{"intentId": id})
		pending(ana).Is("questions", "[]")
	}, apitest.NoEncoder)
}

func TestARewordedProposalStaysIncognito(t *testing.T) {
	each(t, func(t *testing.T, s *apitest.Server) {
		ana := s.User("ana")
		here := community(ana)
		first := ana.Agent.MustTool("create_intent", M{"description": "I need a lawyer", "incognito": true, "networkId": here, "autoApprove": false})
		made, err := s.Intents.Propose(t.Context(), access.Person(ana.ID), "I need a divorce lawyer", []string{first.Str("proposals.0.proposalId")})
		if err != nil || !made.Proposals[0].Incognito || made.Proposals[0].NetworkID != here {
			t.Errorf("it became %+v: %v", made.Proposals, err)
		}
	}, apitest.NoEncoder)
}
