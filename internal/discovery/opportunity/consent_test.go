package opportunity_test

import (
	"errors"
	"strings"
	"sync"
	"testing"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/discovery/intent"
	"parley/internal/discovery/opportunity"
	"parley/internal/discovery/roster"
	"parley/internal/surface/api/apitest"
)

const day = 24 * time.Hour

func TestTheSeekerAnswersFirstAndTheSecondYesOpensAConversation(t *testing.T) {
	inTown(t, func(t *testing.T, w town) {
		for _, c := range []*apitest.Client{w.bo.Browser, w.bo.Agent, w.cy.Browser, elsewhere(w.ana)} {
			listed(c, "", 0)
			c.MustTool("list_opportunities", nil).Is("found", false).Is("opportunities", "[]")
			c.Do("GET", "/api/opportunities/radar", nil).Is("items", "[]")
			c.Do("GET", "/api/notifications/snapshot", nil).Is("events", "[]")
			c.Do("GET", w.path, nil).Want(404)
			w.answer(c, "accepted").Want(404)
		}
		w.bo.Browser.Tool("update_opportunity", M{"opportunityId": w.id, "status": "accepted"}).Refused("no such")
		card := w.ana.Agent.MustTool("list_opportunities", nil).Is("count", 1).Is("opportunities.0.counterpart.name", "Bo").Str("message")
		if !strings.Contains(card, "\n   appUrl: "+w.URL+"/o/"+w.id+"\n") || !strings.HasSuffix(card, "\n   opportunityId: "+w.id) {
			t.Errorf("the card is %q", card)
		}
		w.ana.CLI.Do("GET", "/api/opportunities/"+w.id[:8], nil).Want(200).Is("myRole", "patient").Is("index.title", "Town")
		w.ana.CLI.Do("GET", "/api/opportunities/radar", nil).Is("items.0.name", "Bo")
		w.answer(w.ana.CLI, "expired").Want(400)

		for range 2 {
			w.answer(w.ana.CLI, "accepted").Want(200).Is("opportunity.status", "pending").Is("conversationId", nil)
		}
		wantRows(w.Server, "events WHERE type = 'opportunity.consented'", 1)
		w.ana.Browser.MustTool("list_opportunities", nil).Is("count", 0)
		w.ana.CLI.Do("POST", "/api/conversations/dm", M{"peerUserId": w.bo.ID}).Want(404)
		w.ana.CLI.Do("GET", "/api/conversations", nil).Is("conversations", "[]")
		listed(w.bo.CLI, "pending", 1).Is("opportunities.0.actors.0.role", "agent").Is("opportunities.0.actors.1.intent", nil)

		id := w.bo.Browser.Do("POST", w.path+"/start-chat", nil).Want(200).Is("opportunity.status", "accepted").Str("conversationId")
		w.ana.Agent.Do("POST", w.path+"/start-chat", nil).Want(200).Is("conversationId", id).Is("counterpartUserId", w.bo.ID)
		w.answer(w.ana.CLI, "rejected").Want(409)
		w.ana.Agent.Do("GET", "/api/conversations", nil).Is("conversations.0.id", id).Is("conversations.1", nil).
			Is("conversations.0.participants.1.participantType", "user").Is("conversations.0.participants.2", nil)
	})
}

func TestAnAgentsAcceptIsNotItsOwners(t *testing.T) {
	inTown(t, func(t *testing.T, w town) {
		w.answer(w.ana.NewAgent(apitest.AgentSpec{Relays: true, Actions: access.Intents}), "accepted").Want(403)
		relay, yes := w.ana.NewAgent(apitest.AgentSpec{Relays: true}), M{"opportunityId": w.id, "status": "accepted"}
		for _, refused := range []*apitest.Reply{
			w.answer(w.ana.Agent, "accepted").Want(403),
			w.ana.Agent.Do("POST", "/api/opportunities/"+w.id[:8]+"/start-chat", nil).Want(403),
			w.ana.Agent.Tool("update_opportunity", yes),
			relay.Tool("update_opportunity", yes),
			relay.Do("POST", "/api/tools/update_opportunity", M{"query": yes}),
		} {
			refused.Is("approval.code", "owner_approval_required").Is("approval.opportunityId", w.id).Is("approval.action", "accept")
		}
		no := w.answer(w.ana.Agent, "rejected").Want(403).Is("approval.action", "reject").Str("approval.interactionId")
		relay.Do("POST", "/api/approvals/"+no+"/approve", nil).Want(403)
		if _, err := w.Opportunities.Decide(t.Context(), access.AgentOf(w.ana.ID), w.id, opportunity.Accepted); !fault.Is(err, fault.Forbidden) {
			t.Errorf("the built-in agent's accept gave %v", err)
		}
		listed(w.bo.CLI, "", 0)

		w.answer(relay, "accepted").Want(200)
		asked := w.bo.Agent.Tool("update_opportunity", yes).Str("approval.interactionId")
		proof := w.bo.Browser.Do("POST", w.path+"/owner-approvals", M{"interactionId": asked}).Want(200).Str("proof")
		w.bo.Agent.Tool("update_opportunity", M{"opportunityId": w.id, "status": "rejected", "ownerApprovalProof": proof}).Refused("proof")
		yes["ownerApprovalProof"] = proof
		w.bo.Agent.MustTool("update_opportunity", yes).Is("status", "accepted").Str("conversationId")
		w.bo.Agent.Tool("update_opportunity", yes).Refused("proof")
	})
}

func TestAnApprovalRunsOnceAfterARestart(t *testing.T) {
	inTown(t, func(t *testing.T, w town) {
		w.answer(w.ana.CLI, "accepted").Want(200)
		approve := "/api/approvals/" + w.answer(w.bo.Agent, "accepted").Want(403).Str("approval.interactionId") + "/approve"
		w.Restart()
		var clicks sync.WaitGroup
		statuses := make([]int, 4)
		for i := range statuses {
			clicks.Go(func() { statuses[i] = w.bo.Browser.Do("POST", approve, nil).Status })
		}
		clicks.Wait()
		if sum := statuses[0] + statuses[1] + statuses[2] + statuses[3]; sum != 200+3*409 {
			t.Errorf("got %v, want one 200 and three 409", statuses)
		}
		wantRows(w.Server, "events WHERE type = 'opportunity.accepted'", 1)
		wantRows(w.Server, "conversations WHERE kind = 'direct'", 1)
	})
}

func TestAMutualPairMeetsOnce(t *testing.T) {
	inTown(t, func(t *testing.T, w town) {
		listed(w.bo.CLI, "pending", 1)
		wantRows(w.Server, "opportunities WHERE status = 'latent'", 1)
		var both sync.WaitGroup
		for _, u := range []*apitest.User{w.ana, w.bo} {
			both.Go(func() { w.answer(u.CLI, "accepted") })
		}
		both.Wait()
		listed(w.bo.CLI, "accepted", 1)
		wantRows(w.Server, "opportunities WHERE status = 'expired'", 1)
		listed(w.ana.CLI, "expired", 0)

		w.searchAgain(w.ana, "Lives by the river.")
		w.searchAgain(w.bo, "Lives on the hill.")
		wantRows(w.Server, "negotiations", 1)
		wantRows(w.Server, "direct_conversations", 1)
	}, mutual...)
}

func TestAnAcceptedPairFreesItsPlaceAndServesItsIntent(t *testing.T) {
	ana := person("Ana", "I need a plumber", "")
	ana.LookingFor = append(ana.LookingFor, roster.Answer{Text: "Looking for piano lessons"})
	inTown(t, func(t *testing.T, w town) {
		first := listed(w.ana.CLI, "", 1).Str("opportunities.0.counterpartName")
		other := map[string]*apitest.User{"Bo": w.bo, "Cy": w.cy, "Di": w.User("Di"), "Ed": w.User("Ed")}[first]
		w.answer(w.ana.CLI, "accepted").Want(200)
		w.answer(other.CLI, "accepted").Want(200)
		w.Drain()
		// With a cap of one, her second wish had to wait. Her first needs nobody more.
		listed(w.ana.CLI, "pending", 1)
		wantRows(w.Server, "(SELECT DISTINCT seeker_intent_id FROM opportunities WHERE agreed_at > 0) AS served", 2)
	}, ana, provider, pianist, person("Di", "", "I am a plumber"), person("Ed", "", "I give piano lessons"))
}

func TestARejectionIsUnseenAndBlocksFor30Days(t *testing.T) {
	inTown(t, func(t *testing.T, w town) {
		w.answer(w.ana.CLI, "rejected").Want(200)
		w.answer(w.ana.CLI, "accepted").Want(409)
		listed(w.ana.CLI, "rejected", 1)
		listed(w.bo.CLI, "rejected", 0)
		w.Advance(29 * day)
		w.searchAgain(w.ana, "Lives by the river.")
		listed(w.ana.CLI, "", 0)
		w.Advance(2 * day)
		w.searchAgain(w.ana, "Lives on the hill.")
		listed(w.ana.CLI, "pending", 1)
	})
}

func TestARejectionAlsoBlocksThePairsOtherFinds(t *testing.T) {
	inTown(t, func(t *testing.T, w town) {
		w.answer(w.ana.CLI, "accepted").Want(200)
		w.answer(w.bo.CLI, "rejected").Want(200)
		w.Drain()
		listed(w.ana.CLI, "rejected", 1)
		wantRows(w.Server, "negotiations", 1)
	}, mutual...)
}

func TestIdleIntroductionsExpireAndReopenWithoutConsents(t *testing.T) {
	inTown(t, func(t *testing.T, w town) {
		w.Advance(20 * day)
		w.answer(w.ana.CLI, "accepted").Want(200)
		w.Advance(29 * day)
		w.Sweep()
		listed(w.bo.CLI, "pending", 1)
		w.Advance(2 * day)
		w.Sweep()
		listed(w.bo.CLI, "expired", 1)
		w.answer(w.bo.CLI, "accepted").Want(409)

		w.Advance(29 * day)
		w.searchAgain(w.ana, "Lives on the hill.")
		listed(w.ana.CLI, "expired", 1)
		w.Advance(2 * day)
		w.searchAgain(w.ana, "Lives by the river.")
		listed(w.ana.CLI, "pending", 1).Is("opportunities.0.actors.0.actedAt", nil)
		w.answer(w.bo.CLI, "accepted").Want(404)
	})
}

func TestAStalledPairReopensAfterSevenDays(t *testing.T) {
	inTown(t, func(t *testing.T, w town) {
		w.Write(func(tx *store.Tx) error {
			_, err := tx.ExecContext(t.Context(), "UPDATE opportunities SET status = 'stalled', agreed_at = 0")
			return err
		})
		w.Advance(6 * day)
		w.searchAgain(w.ana, "Lives by the river.")
		listed(w.ana.CLI, "stalled", 0)
		listed(w.ana.CLI, "", 0)
		w.Advance(2 * day)
		w.searchAgain(w.ana, "Lives on the hill.")
		listed(w.ana.CLI, "pending", 1)
	})
}

func TestDiscoveriesRacingFromBothSidesMakeOneNegotiation(t *testing.T) {
	inTown(t, func(t *testing.T, w town) {
		finds, err := opportunity.Seeking(t.Context(), w.DB().Read(), []string{w.ana.ID, w.bo.ID})
		if err != nil || len(finds) != 2 {
			t.Fatalf("got %d finds, want one from each side: %v", len(finds), err)
		}
		const rounds = 3
		for range rounds {
			for range 2 { // it runs out, and then the pair rests
				w.Advance(31 * day)
				w.Sweep()
				w.Drain()
			}
			var searches sync.WaitGroup
			for _, find := range finds {
				searches.Go(func() {
					w.Write(func(tx *store.Tx) error {
						return errors.Join(opportunity.Lock(t.Context(), tx), w.Opportunities.Propose(t.Context(), tx, find))
					})
				})
			}
			searches.Wait()
			w.Drain()
			wantRows(w.Server, "opportunities WHERE status = 'pending'", 1)
		}
		wantRows(w.Server, "negotiations", 1+rounds)
	}, mutual...)
}

func TestAPauseExpiresOnlyLatentFinds(t *testing.T) {
	inTown(t, func(t *testing.T, w town) {
		finds, err := opportunity.Seeking(t.Context(), w.DB().Read(), []string{w.ana.ID, w.bo.ID})
		w.Write(func(tx *store.Tx) error {
			for _, find := range finds {
				_, paused := w.Bus.Emit(t.Context(), tx, access.Person(find.Seeker), intent.Paused, find.SeekerIntent, bus.Detail{"user": find.Seeker})
				err = errors.Join(err, paused)
			}
			return err
		})
		wantRows(w.Server, "opportunities WHERE status = 'expired'", 1)
		listed(w.ana.CLI, "pending", 1)
	}, mutual...)
}
