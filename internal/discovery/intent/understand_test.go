package intent_test

import (
	"strings"
	"testing"

	"parley/internal/surface/api/apitest"
)

func propose(u *apitest.User, text string) *apitest.Reply {
	reply := u.Browser.MustTool("create_intent", M{"description": text, "autoApprove": false})
	reply.JSON = reply.Get("proposals.0")
	return reply
}

func TestAProposalSaysHowItWasRead(t *testing.T) {
	each(t, func(t *testing.T, s *apitest.Server) {
		ana, bo := s.User("ana"), s.User("bo")
		here := community(ana, bo)
		full := propose(ana, "I need a plumber in Leeds on Saturdays, budget £50 an hour").Is("side", "seeks").
			Is("reading.place", "Leeds").Is("reading.breadth", "narrow").Is("reading.flags", "[]").Is("reading.note", nil)
		if !strings.Contains(full.Str("reading.money"), "£50") || !strings.Contains(full.Str("reading.time"), "Saturdays") {
			t.Errorf("the terms are not in %s", full.Text)
		}
		id := ana.Browser.Do("POST", "/api/intents/confirm", M{"proposalId": full.Str("proposalId")}).Want(200).Str("intentId")
		ana.Browser.Do("GET", "/api/intents/"+id, nil).Is("intent.reading", full.Get("reading")).Is("intent.networkIds", []string{here})
		ana.Browser.Do("POST", "/api/intents/list", nil).Is("intents.0.reading", full.Get("reading"))
		bo.Browser.Do("GET", "/api/networks/"+here+"/overview", nil).Is("intents.0.id", id).Is("intents.0.reading", nil)
		ana.Browser.MustTool("update_intent", M{"intentId": id, "description": "I need a React developer, remote only"}).Is("reading.presence", "remote")

		bare := propose(ana, "I need a plumber").Is("reading.note", "It would help to say where and when.")
		if bare.Get("confidence").(float64) >= full.Get("confidence").(float64) {
			t.Errorf("%s is as sure as %s", bare.Text, full.Text)
		}
		propose(ana, "Looking for a mentor").Is("reading.flags", "[unclear broad]").Is("reading.missing", "[domain]")
		propose(ana, "Looking for a mentor in product design").Is("reading.flags", "[]")
		propose(ana, "Interested in astronomy").Is("reading.missing.0", "role")
		say(ana, "Maybe I need a roofer").Is("created", true).Is("intents.0.reading.flags", "[tentative]")
		ana.Browser.MustTool("create_intent", M{"description": "I need some help. I can teach piano.", "autoApprove": false}).
			Is("count", 1).Is("leftOut.0", "I need some help.")

		propose(ana, "I offer heart surgery").Is("side", "offers").Is("reading.authority", 70)
		ana.Browser.Do("PATCH", "/api/auth/profile/update", M{"intro": "Chartered accountant", "location": "Leeds"}).Want(200)
		say(ana, "I offer heart surgery").Is("created", true).Is("intents.0.reading.flags", "[unbacked]")
		if backed := propose(ana, "I can help with bookkeeping"); backed.Get("reading.authority").(float64) <= 70 {
			t.Errorf("the bio counts for nothing in %s", backed.Text)
		}
		propose(ana, "I can teach piano in Leeds").Is("reading.place", "Leeds")
		propose(ana, "I need a plumber").Is("reading.authority", 70).Is("reading.missing", "[time]")
	})
}

func TestWithoutAnEncoderNothingIsGuessed(t *testing.T) {
	each(t, func(_ *testing.T, s *apitest.Server) {
		ana := s.User("ana")
		ana.Browser.Do("PATCH", "/api/auth/profile/update", M{"intro": "Chartered accountant"}).Want(200)
		say(ana, "I offer piano lessons in Leeds").Is("intents.0.reading.authority", 70).Is("intents.0.reading.place", "Leeds")
		propose(ana, "Looking for a mentor").Is("reading.breadth", "broad")
		ana.Agent.MustTool("search_intents", M{"query": "music"}).Is("count", 0)
		ana.Agent.MustTool("search_intents", M{"query": "piano"}).Is("count", 1)
	}, apitest.NoEncoder)
}

func TestSearchFindsOwnIntentsByMeaning(t *testing.T) {
	each(t, func(_ *testing.T, s *apitest.Server) {
		ana, bo := s.User("ana"), s.User("bo")
		community(ana, bo)
		sheets, piano := idOf(say(ana, "I need a printer for music")), idOf(say(ana, "I can teach piano"))
		say(ana, "I need an accountant")
		say(bo, "I can teach music")
		ana.Agent.MustTool("search_intents", M{"query": "music"}).Is("count", 2).Is("intents.0.id", sheets).Is("intents.1.id", piano)
		ana.Agent.MustTool("search_intents", M{"query": "music", "limit": 1}).Is("count", 1)
		ana.Agent.MustTool("search_intents", M{"query": "volcanoes"}).Is("count", 0)
	})
}

func TestAPurposeScoresAnIntentAndKeepsNothingOut(t *testing.T) {
	each(t, func(t *testing.T, s *apitest.Server) {
		ana := s.User("ana")
		found := func(prompt string) string {
			return ana.Browser.MustTool("create_network", M{"title": "Club", "prompt": prompt}).Str("networkId")
		}
		founders, both, plain := found("Founders in Berlin"), found("Founders in Berlin"), community(ana)
		ana.Browser.MustTool("create_network_membership", M{"networkId": both, "memberPrompt": "Accountants"})
		id := idOf(say(ana, "I need an accountant"))
		link := func(networkID string) *apitest.Reply {
			return ana.Agent.MustTool("read_intent_indexes", M{"intentId": id, "networkId": networkID}).Is("count", 1)
		}
		score := func(networkID string) float64 { return link(networkID).Get("links.0.relevancyScore").(float64) }
		if alone, off := score(founders), score(both)-(0.6*score(founders)+0.4); alone >= 0.5 || max(off, -off) > 0.011 || score(plain) != 1 {
			t.Errorf("the scores are %v, %v and %v", alone, score(both), score(plain))
		}
		ana.Agent.MustTool("delete_intent_index", M{"intentId": id, "networkId": founders})
		ana.Agent.MustTool("create_intent_index", M{"intentId": id, "networkId": founders})
		link(founders).Is("links.0.relevancyScore", 1)
	})
}

func TestAnIntentCountsItsQuestions(t *testing.T) {
	each(t, func(_ *testing.T, s *apitest.Server) {
		ana, bo := s.User("ana"), s.User("bo")
		community(ana, bo)
		turns := "/api/agents/" + bo.AgentID + "/negotiations/"
		bo.Agent.Do("POST", turns+"pickup", nil).Want(204)
		wish, offered := idOf(say(ana, need)), idOf(say(bo, offer))
		s.Drain()
		turn := bo.Agent.Do("POST", turns+"pickup", nil).Want(200).Str("negotiationId")
		asked := bo.Agent.Do("POST", turns+turn+"/consult", M{"reason": "repeated_non_convergence"}).Want(200).Str("settlementId")
		bo.Browser.Do("POST", "/api/intents/list", nil).Is("intents.0.pendingQuestionCount", 1)
		ana.Browser.Do("GET", "/api/intents/"+wish, nil).Is("intent.pendingQuestionCount", 0)
		bo.Browser.Do("POST", "/api/questions/"+asked+"/dismiss", nil).Want(200)
		bo.Browser.Do("GET", "/api/intents/"+offered, nil).Is("intent.pendingQuestionCount", 0)
	}, apitest.NoEncoder)
}

func TestAJobSearchIsMatchedByItsWritersBio(t *testing.T) {
	each(t, func(t *testing.T, s *apitest.Server) {
		ana, bo := s.User("ana"), s.User("bo")
		community(ana, bo)
		ana.Browser.Do("PATCH", "/api/auth/profile/update", M{"intro": "Senior React developer"}).Want(200)
		made := say(ana, "Looking for a job in Berlin").Is("intents.0.side", "offers").Is("intents.0.reading.missing.0", "domain")
		if !strings.Contains(made.Str("intents.0.reading.note"), "counts as an offer") {
			t.Errorf("the side is not explained in %s", made.Text)
		}
		say(bo, "We are hiring a React developer in Berlin")
		s.Drain()
		bo.Browser.Do("GET", "/api/opportunities", nil).Is("opportunities.0.status", "pending")
	})
}
