package intent_test

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/store"
	"parley/internal/discovery/intent"
	"parley/internal/surface/api/apitest"
)

type M = apitest.M

const (
	need  = "Looking for a senior React developer to build our web app"
	offer = "I am a senior React developer offering to build your web app"
)

func each(t *testing.T, test func(*testing.T, *apitest.Server), options ...apitest.Option) {
	t.Parallel()
	apitest.Each(t, test, options...)
}

// community makes an open network of the users. The first owns it.
func community(users ...*apitest.User) string {
	id := users[0].Browser.MustTool("create_network", M{"title": "Makers", "joinPolicy": "anyone"}).Str("networkId")
	for _, u := range users[1:] {
		u.Browser.MustTool("create_network_membership", M{"networkId": id})
	}
	return id
}

func say(u *apitest.User, text string) *apitest.Reply {
	return u.Browser.MustTool("create_intent", M{"description": text})
}

func idOf(made *apitest.Reply) string { return made.Str("intents.0.id") }

func TestATextIsSplitVerifiedAndReconciled(t *testing.T) {
	each(t, func(_ *testing.T, s *apitest.Server) {
		ana := s.User("ana")
		here := community(ana)
		made := say(ana, "I need a plumber. I can teach piano.").Is("created", true).Is("count", 2).
			Is("intents.0.side", "seeks").Is("intents.1.side", "offers").Is("intents.0.networkIds", []string{here})
		plumber := idOf(made)
		say(ana, "i need a  plumber.").Is("intents.0.id", plumber).Is("intents.0.outcome", "duplicate")
		say(ana, "I need a plumber on Saturdays").Is("intents.0.id", plumber).Is("intents.0.outcome", "updated")
		ana.Agent.MustTool("create_intent", M{"description": "I need a plumber on Saturdays", "incognito": true}).Is("intents.0.outcome", "created")
		for _, text := range []string{"I need a React developer", "I need a React Native developer", "I need a lift from York to Hull", "I need a lift from Hull to York", "Looking for IT support"} {
			say(ana, text).Is("intents.0.outcome", "created")
		}
		ana.Agent.Tool("create_intent", M{"description": "I no longer need a plumber"}).Refused("could mean 2")
		ana.Agent.Tool("create_intent", M{"description": "I no longer need a piano"}).Refused("none of your intents")
		say(ana, "I don't teach piano anymore").Is("created", false).Is("closed.0.id", made.Str("intents.1.id"))
		say(ana, "I no longer need a React Native developer, but I need a roofer").Is("closed.0.status", "EXPIRED").Is("intents.0.side", "seeks")
		ana.Agent.MustTool("search_intents", M{"query": "react"}).Is("count", 1)
		ana.Agent.MustTool("read_intents", M{"limit": 4, "page": 2}).Is("count", 3).Is("totalPages", 2)
	})
}

func TestAVagueTextIsAskedAbout(t *testing.T) {
	each(t, func(t *testing.T, s *apitest.Server) {
		ana, bo := s.User("ana"), s.User("bo")
		vague := func(text string) *apitest.Reply {
			return ana.Agent.Tool("create_intent", M{"description": text, "incognito": true}).Refused("too general").Is("needsClarification", true)
		}
		answer := func(c *apitest.Client, id string, body M) *apitest.Reply {
			defer s.Drain()
			return c.Do("POST", "/api/questions/"+id+"/answer", body)
		}
		id := vague("I need some help").Str("questionId")
		answer(bo.Agent, id, M{"freeText": "A roofer"}).Want(404)
		answer(ana.NewAgent(apitest.AgentSpec{Actions: access.Identity}), id, M{"freeText": "A roofer"}).Want(404)
		answer(ana.NewAgent(apitest.AgentSpec{Network: community(ana)}), id, M{"freeText": "A roofer"}).Want(404)
		answer(ana.Agent, id, M{}).Want(400)
		answer(ana.Agent, id, M{"selectedOptions": []string{"No such"}}).Want(400)
		answer(ana.Agent, id, M{"freeText": "Just stuff"}).Want(200)
		answer(ana.Agent, id, M{"freeText": "A roofer"}).Want(404)
		ana.Agent.MustTool("read_intents", nil).Is("count", 0)

		again := ana.Agent.MustTool("read_pending_questions", nil).Str("questions.0.id")
		answer(ana.Agent, again, M{"freeText": "I can do tax returns"}).Want(200)
		ana.Agent.MustTool("read_intents", nil).Is("intents.0.description", "I can do tax returns").Is("intents.0.side", "offers").Is("intents.0.incognito", true)
		ana.Browser.Do("GET", "/api/questions?status=answered", nil).Is("questions.0.detection.mode", "intent")

		ana.Browser.Do("POST", "/api/questions/"+vague("hello").Str("questionId")+"/dismiss", nil).Want(200)
		for _, text := range []string{"Looking to meet interesting people", "Open to new opportunities", "Happy to help with anything", "Not sure yet", " "} {
			vague(text)
		}
		if n := ana.Browser.Do("GET", "/api/questions", nil).Len("questions"); n != 3 {
			t.Errorf("%d questions wait, want 3", n)
		}
		s.Advance(7 * 24 * time.Hour)
		s.Sweep()
		ana.Browser.Do("GET", "/api/questions", nil).Is("questions", "[]")
		ana.Browser.Do("GET", "/api/questions?status=lapsed", nil).Is("questions.2.status", "lapsed")
	})
}

func TestAProposalIsConfirmedOnceWithinADay(t *testing.T) {
	each(t, func(t *testing.T, s *apitest.Server) {
		ana, bo := s.User("ana"), s.User("bo")
		here := community(bo, ana)
		propose := func(text string) (block M) {
			reply := ana.Agent.Do("POST", "/api/tools/create_intent", M{"query": M{"description": text, "networkId": here}}).Is("data.proposed", true)
			fenced := regexp.MustCompile("```intent_proposal\n([^`]*)\n```").FindStringSubmatch(reply.Str("data.message"))
			if fenced == nil || json.Unmarshal([]byte(fenced[1]), &block) != nil {
				t.Fatalf("no block in %s", reply.Text)
			}
			return block
		}
		confirm := func(u *apitest.User, block M) *apitest.Reply { return u.CLI.Do("POST", "/api/intents/confirm", block) }
		first, left, late := propose("I need a ```Rust``` tutor"), propose("I need a roofer"), propose("I need a baker")
		ana.Agent.MustTool("read_intents", nil).Is("count", 0)
		confirm(bo, first).Want(404)
		confirm(ana, M{"proposalId": first["proposalId"], "description": "Another"}).Want(409)
		var confirming sync.WaitGroup
		for range 8 {
			confirming.Go(func() { confirm(ana, first) })
		}
		confirming.Wait()
		ana.Agent.MustTool("read_intents", nil).Is("count", 1).Is("intents.0.id", confirm(ana, first).Want(200).Str("intentId"))

		ana.Browser.Do("POST", "/api/networks/"+here+"/leave", nil).Want(200)
		ana.Agent.MustTool("read_intents", nil).Is("intents.0.status", "ACTIVE").Is("intents.0.networkIds", "[]")
		confirm(ana, left).Want(403)
		s.Advance(25 * time.Hour)
		s.Sweep()
		confirm(ana, late).Want(410)
		s.Advance(7 * 24 * time.Hour)
		s.Sweep()
		confirm(ana, late).Want(404)
	}, apitest.NoEncoder)
}

func TestIntentsGoWhereTheirPersonChose(t *testing.T) {
	each(t, func(_ *testing.T, s *apitest.Server) {
		ana, bo := s.User("ana"), s.User("bo")
		first, quiet, later, sporty := community(bo, ana), community(bo), community(bo), community(bo)
		ana.Agent.Tool("create_intent", M{"description": need, "networkId": later}).Refused("have joined")
		ana.Browser.MustTool("create_network_membership", M{"networkId": quiet, "autoAssign": false})
		ana.Agent.MustTool("create_intent", M{"description": "I need a roofer", "networkId": first})
		tax := idOf(say(ana, "I need an accountant for my tax return").Is("intents.0.networkIds", []string{first}))
		say(ana, "Looking for a tennis coach")
		ana.Browser.MustTool("create_network_membership", M{"networkId": later, "autoAssign": true})
		ana.Browser.MustTool("create_network_membership", M{"networkId": sporty, "autoAssign": true, "memberPrompt": "Sports and fitness"})
		s.Drain()
		for id, want := range map[string]int{first: 3, quiet: 0, later: 2, sporty: 1} {
			bo.Agent.MustTool("read_intents", M{"networkId": id}).Is("count", want)
		}
		ana.Agent.MustTool("create_intent_index", M{"intentId": tax, "networkId": quiet}).Is("created", true)
		ana.Agent.MustTool("delete_intent_index", M{"intentId": tax, "networkId": first}).Is("deleted", true)
		ana.Agent.MustTool("read_intent_indexes", M{"intentId": tax}).Is("count", 2)
		bo.Agent.Tool("create_intent_index", M{"intentId": tax, "networkId": first}).Refused("no such intent")
		s.User("cy").Agent.Do("GET", "/api/networks/"+first+"/overview", nil).Want(404)
	})
}

func TestAScopedKeyLearnsNothingOutsideItsNetwork(t *testing.T) {
	each(t, func(t *testing.T, s *apitest.Server) {
		ana := s.User("ana")
		here, there := community(ana), community(ana)
		key := ana.NewAgent(apitest.AgentSpec{Network: here})
		both := idOf(say(ana, need))
		outside := idOf(ana.Agent.MustTool("create_intent", M{"description": "I need a roofer", "networkId": there}))
		ended := idOf(ana.Agent.MustTool("create_intent", M{"description": "I need a baker", "networkId": there}))
		ana.Agent.MustTool("fulfil_intent", M{"intentId": ended})
		for _, reply := range []*apitest.Reply{
			key.MustTool("read_intents", nil), key.MustTool("read_intents", M{"userId": ana.ID}), key.MustTool("read_intent_indexes", nil),
			key.MustTool("search_intents", M{"query": "a"}), key.Do("POST", "/api/intents/list", nil).Want(200),
		} {
			if !strings.Contains(reply.Text, both) || slices.ContainsFunc([]string{there, outside, ended}, func(id string) bool { return strings.Contains(reply.Text, id) }) {
				t.Errorf("the key read %s", reply.Text)
			}
		}
		key.Tool("read_intents", M{"networkId": there}).Refused("no such network")
		key.Do("GET", "/api/intents/"+outside, nil).Want(404)
		key.Do("PATCH", "/api/intents/"+both+"/archive", nil).Want(403)
		key.Tool("create_intent", M{"description": "I no longer need a roofer"}).Refused("none of your intents")
		key.Tool("create_intent", M{"description": offer, "networkId": there}).Refused("this key reaches")
		key.MustTool("create_intent", M{"description": "I need a roofer"}).Is("intents.0.outcome", "created").Is("intents.0.networkIds", []string{here})
	}, apitest.NoEncoder)
}

func TestARosterEndsOnlyWhatItGave(t *testing.T) {
	each(t, func(t *testing.T, s *apitest.Server) {
		ana := s.User("ana")
		here := community(ana)
		mine := idOf(say(ana, need))
		replace := func(statements ...intent.Statement) {
			s.Write(func(tx *store.Tx) error {
				return s.Intents.Replace(t.Context(), tx, access.System, ana.ID, here, statements)
			})
		}
		replace(intent.Statement{Text: "A roofer", Side: intent.Seeks})
		replace()
		ana.Agent.MustTool("read_intents", M{"networkId": here}).Is("count", 1).Is("intents.0.id", mine)
		ana.Agent.Do("POST", "/api/intents/list", M{"sourceType": "roster"}).Is("intents.0.status", "EXPIRED")
	}, apitest.NoEncoder)
}
