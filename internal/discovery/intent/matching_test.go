package intent_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"parley/internal/core/access"
	"parley/internal/discovery/opportunity"
	"parley/internal/people/network"
	"parley/internal/surface/api/apitest"
)

// wantStatuses checks the unexpired opportunities in which a user seeks.
func wantStatuses(s *apitest.Server, seeker *apitest.User, want ...opportunity.Status) {
	s.T.Helper()
	s.Drain()
	found, err := opportunity.Seeking(s.T.Context(), s.DB().Read(), []string{seeker.ID})
	if err != nil || !slices.EqualFunc(found, want, func(o opportunity.Opportunity, status opportunity.Status) bool { return o.Status == status }) {
		s.T.Fatalf("got %+v, want %v: %v", found, want, err)
	}
}

func TestChangesToAnIntentReachItsIntroductions(t *testing.T) {
	each(t, func(_ *testing.T, s *apitest.Server) {
		ana, bo, cy := s.User("ana"), s.User("bo"), s.User("cy")
		here := community(ana, bo, cy)
		wish, offered := idOf(say(ana, need)), idOf(say(bo, offer))
		wantStatuses(s, ana, opportunity.Pending)
		ana.Browser.Do("GET", "/api/intents/"+wish, nil).Is("intent.waitingOpportunityCount", 1)

		set := func(u *apitest.User, status string) *apitest.Reply {
			return u.Agent.Do("PATCH", "/api/intents/"+offered+"/status", M{"status": status})
		}
		set(ana, "PAUSED").Want(404)
		set(bo, "FULFILLED").Want(400)
		set(bo, "PAUSED").Is("changed", true)
		set(bo, "PAUSED").Is("changed", false)
		theirs := idOf(say(cy, need))
		wantStatuses(s, ana, opportunity.Pending)
		wantStatuses(s, cy)
		set(bo, "ACTIVE").Is("intent.status", "ACTIVE")
		wantStatuses(s, cy, opportunity.Pending)

		cy.Agent.Tool("update_intent", M{"intentId": theirs, "description": "Some help"}).Refused("needsClarification")
		cy.Agent.MustTool("update_intent", M{"intentId": theirs, "description": "I need a roofer"}).Is("description", "I need a roofer")
		wantStatuses(s, cy)
		bo.Agent.MustTool("fulfil_intent", M{"intentId": offered}).Is("intent.status", "FULFILLED")
		wantStatuses(s, ana)
		set(bo, "ACTIVE").Want(409)
		ana.Agent.Do("PATCH", "/api/intents/"+wish+"/archive", nil).Want(200)
		ana.Agent.Do("POST", "/api/intents/list", nil).Is("intents", "[]")
		ana.Agent.Do("POST", "/api/intents/list", M{"archived": true}).Is("intents.0.payload", need)

		bo.Agent.MustTool("create_premise", M{"text": "I am a roofer"})
		bo.Agent.MustTool("create_premise", M{"text": "I was born in Zanzibar"})
		wantStatuses(s, cy, opportunity.Pending)
		wantNoSecrets(s, cy, bo, here)
	})
}

// The planted word, price and time.
var secrets = []string{"zanzibar", "$73", "thursday"}

// wantNoSecrets reads all that could carry an intent to someone else.
func wantNoSecrets(s *apitest.Server, reader, owner *apitest.User, networkID string) {
	s.T.Helper()
	summary, err := s.Summaries.Of(s.T.Context(), access.System, network.Network{ID: networkID, Cap: 3})
	encoded, _ := json.Marshal(summary)
	seen := []string{string(encoded), fmt.Sprint(err)}
	for _, reply := range []*apitest.Reply{
		reader.Agent.MustTool("read_intents", M{"networkId": networkID}), reader.Agent.MustTool("read_intents", M{"userId": owner.ID}),
		reader.Agent.MustTool("read_intent_indexes", M{"networkId": networkID}), reader.Agent.MustTool("search_intents", M{"query": "a"}),
		reader.Agent.MustTool("list_opportunities", nil), reader.Browser.Do("GET", "/api/opportunities", nil).Want(200),
		reader.Browser.Do("GET", "/api/networks/"+networkID+"/overview", nil).Want(200),
	} {
		seen = append(seen, reply.Text)
	}
	for _, text := range seen {
		if err != nil || slices.ContainsFunc(secrets, func(secret string) bool { return strings.Contains(strings.ToLower(text), secret) }) {
			s.T.Errorf("%s can read %s: %v", reader.Name, text, err)
		}
	}
}

func TestIncognitoTextReachesNobodyElse(t *testing.T) {
	each(t, func(t *testing.T, s *apitest.Server) {
		for i, pair := range []struct {
			private, open string
			introduced    bool
		}{
			{need + " for Zanzibar, on Thursdays, budget $73 an hour", offer, true},
			{offer + " like Zanzibar, on Thursdays, $73 an hour", need, true},
			{"Looking for a tennis partner at the Zanzibar courts", "Looking for a tennis partner", true},
			{offer + " like Zanzibar, Thursdays only", need + ", Mondays only", false},
		} {
			ana, bo := s.User(fmt.Sprint("ana", i)), s.User(fmt.Sprint("bo", i))
			here := community(ana, bo)
			ana.Agent.MustTool("create_intent", M{"description": pair.private, "incognito": true})
			say(bo, pair.open)
			s.Drain()
			found, err := opportunity.Negotiated(t.Context(), s.DB().Read(), here)
			if err != nil || len(found) != 1 || (found[0].Status == opportunity.Pending) != pair.introduced {
				t.Fatalf("%q led to %+v: %v", pair.private, found, err)
			}
			wantNoSecrets(s, bo, ana, here)
			bo.Agent.MustTool("read_network_memberships", M{"networkId": here}).Is("members.0.intentCount", 0).Is("members.1.intentCount", 1)
		}
		var said string
		rows, err := s.DB().Read().QueryContext(t.Context(), "SELECT parts FROM messages UNION ALL SELECT reason FROM opportunities UNION ALL SELECT detail FROM events")
		if err != nil {
			t.Fatal(err)
		}
		defer rows.Close()
		for rows.Next() && rows.Scan(&said) == nil {
			if slices.ContainsFunc(secrets, func(secret string) bool { return strings.Contains(strings.ToLower(said), secret) }) {
				t.Errorf("a turn, a reason or an event holds %s", said)
			}
		}
		if rows.Err() != nil || said == "" {
			t.Errorf("read no turns: %v", rows.Err())
		}
	})
}

func TestRewordingTakesTheCardBack(t *testing.T) {
	each(t, func(t *testing.T, s *apitest.Server) {
		ana, bo := s.User("ana"), s.User("bo")
		community(ana, bo)
		offered := idOf(say(ana, offer+" like Zanzibar"))
		say(bo, need)
		wantStatuses(s, bo, opportunity.Pending)
		ana.Agent.MustTool("update_intent", M{"intentId": offered, "description": offer + " like Mombasa"})
		wantStatuses(s, bo, opportunity.Pending)
		if card := bo.Agent.MustTool("list_opportunities", nil).Text; strings.Contains(card, "Zanzibar") || !strings.Contains(card, "Mombasa") {
			t.Errorf("the card is not of the new words: %s", card)
		}
		ana.Agent.MustTool("update_intent", M{"intentId": offered, "description": "I offer falconry displays"})
		s.Drain()
		if cards := bo.CLI.Do("GET", "/api/opportunities?status=expired", nil); cards.Len("opportunities") != 1 || strings.Contains(cards.Text, "Mombasa") {
			t.Errorf("the expired card: %s", cards.Text)
		}
	})
}

func TestAnIncognitoSeekerHasNoBioToLookUp(t *testing.T) {
	each(t, func(t *testing.T, s *apitest.Server) {
		ana, bo := s.User("ana"), s.User("bo")
		ana.CLI.Do("PATCH", "/api/auth/profile/update", M{"intro": "Harbour pilot"}).Want(200)
		community(ana, bo)
		pickup := "/api/agents/" + bo.AgentID + "/negotiations/pickup"
		bo.Agent.Do("POST", pickup, nil).Want(204)
		say(bo, offer)
		ana.Agent.MustTool("create_intent", M{"description": need, "incognito": true})
		s.Drain()
		if turn := bo.Agent.Do("POST", pickup, nil).Want(200); strings.Contains(turn.Text, "Harbour") {
			t.Errorf("the turn tells who is asking: %s", turn.Text)
		}
	})
}

func TestAnUnsharedIncognitoIntentStaysHiddenFromScopedKeys(t *testing.T) {
	each(t, func(t *testing.T, s *apitest.Server) {
		ana := s.User("ana")
		one, two := community(ana), community(ana)
		id := idOf(ana.Agent.MustTool("create_intent", M{"description": need, "incognito": true, "networkId": one}))
		ana.Agent.MustTool("delete_intent_index", M{"intentId": id, "networkId": one})
		ana.Agent.Do("GET", "/api/intents/"+id, nil).Want(200)
		ana.NewAgent(apitest.AgentSpec{Network: two}).Do("GET", "/api/intents/"+id, nil).Want(404)
	})
}

func TestTurningIncognitoOnTakesTheCardBack(t *testing.T) {
	each(t, func(t *testing.T, s *apitest.Server) {
		ana, bo := s.User("ana"), s.User("bo")
		here := community(ana, bo)
		offered := idOf(say(ana, offer+" like Zanzibar"))
		say(bo, need)
		wantStatuses(s, bo, opportunity.Pending)
		if card := bo.Agent.MustTool("list_opportunities", nil).Text; !strings.Contains(card, "Zanzibar") {
			t.Fatalf("the open card does not quote the offer: %s", card)
		}
		id := bo.CLI.Do("GET", "/api/opportunities", nil).Str("opportunities.0.id")
		approval := bo.Agent.Tool("update_opportunity", M{"opportunityId": id, "status": "accepted"}).Str("approval.interactionId")
		ana.Agent.MustTool("update_intent", M{"intentId": offered, "incognito": true})
		wantStatuses(s, bo, opportunity.Pending)
		wantNoSecrets(s, bo, ana, here)
		bo.CLI.Do("POST", "/api/approvals/"+approval+"/approve", nil).Want(409) // it was for the old card

		ana.Agent.MustTool("delete_intent", M{"intentId": offered})
		s.Drain()
		if turns := bo.CLI.Do("GET", "/api/users/"+bo.ID+"/negotiations", nil); turns.Len("negotiations") == 0 || strings.Contains(turns.Text, "Zanzibar") {
			t.Errorf("after archiving: %s", turns.Text)
		}
	})
}
