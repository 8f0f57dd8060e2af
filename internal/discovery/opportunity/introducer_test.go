package opportunity_test

import (
	"strings"
	"testing"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/store"
	"parley/internal/discovery/hearsay"
	"parley/internal/discovery/opportunity"
	"parley/internal/surface/api/apitest"
)

const month = 31 * 24 * time.Hour

// club is a network that Olga owns. Its members have said nothing yet.
type club struct {
	*apitest.Server
	olga, ana, bo, cy *apitest.User
	network           string
}

func inClub(t *testing.T, test func(t *testing.T, c club)) {
	t.Helper()
	inClubWith(t, test, apitest.NoEncoder)
}

func inClubWith(t *testing.T, test func(t *testing.T, c club), options ...apitest.Option) {
	t.Helper()
	t.Parallel()
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		c := club{Server: s, olga: s.User("Olga"), ana: s.User("Ana"), bo: s.User("Bo"), cy: s.User("Cy")}
		c.network = c.olga.Browser.MustTool("create_network", M{"title": "Lisbon Summit", "joinPolicy": "anyone"}).Str("networkId")
		for _, member := range []*apitest.User{c.ana, c.bo, c.cy} {
			member.Browser.MustTool("create_network_membership", M{"networkId": c.network})
		}
		test(t, c)
	}, options...)
}

func (c club) says(u *apitest.User, text string) string {
	defer c.Drain()
	return u.Agent.MustTool("create_intent", M{"description": text, "networkId": c.network}).Str("intents.0.id")
}

// plumbing has Ana need what Bo offers.
func (c club) plumbing() string {
	c.says(c.bo, "I am a plumber")
	return c.says(c.ana, "I need a plumber")
}

func (c club) decide(u *apitest.User, id, status string) *apitest.Reply {
	defer c.Drain()
	return u.CLI.Do("PATCH", "/api/opportunities/"+id+"/status", M{"status": status})
}

// wait lets time pass for the sweeps. Sessions run out meanwhile, and CLI keys after 90 days.
func (c club) wait(d time.Duration) {
	c.Advance(d)
	c.Sweep()
}

// suggest holds Ana's find of Bo back with a break, and puts it to Cy instead.
func (c club) suggest() string {
	c.ana.Browser.MustTool("snooze_introductions", M{"until": c.Now().Add(month).Format(time.DateOnly)})
	c.plumbing()
	c.Write(func(tx *store.Tx) error {
		finds, err := opportunity.Seeking(c.T.Context(), tx, []string{c.ana.ID})
		if err != nil {
			return err
		}
		if _, err := tx.ExecContext(c.T.Context(), "DELETE FROM snoozes"); err != nil {
			return err
		}
		if err := c.Opportunities.Apply(c.T.Context(), tx, access.System, finds[0], opportunity.Expire, ""); err != nil {
			return err
		}
		return c.Opportunities.Suggest(c.T.Context(), tx, c.cy.ID, finds[0])
	})
	c.Drain()
	return listed(c.cy.CLI, "latent", 1).Str("opportunities.0.id")
}

func lacks(t *testing.T, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if strings.Contains(text, word) {
			t.Errorf("%q is in %s", word, text)
		}
	}
}

func TestAnIntroductionByHandTellsItsMakerOnlyOfTwoYeses(t *testing.T) {
	inClub(t, func(t *testing.T, c club) {
		pairing := M{"firstUserId": c.ana.ID, "secondUserId": c.bo.ID, "note": "You both keep <b>bees</b>"}
		for other, refusal := range map[string]string{c.ana.ID: "different", c.cy.ID: "yourself", c.User("Di").ID: "members of a network"} {
			c.cy.Browser.Tool("introduce_people", M{"firstUserId": c.ana.ID, "secondUserId": other}).Refused(refusal)
		}
		approval := c.cy.Agent.Tool("introduce_people", pairing).Refused("owner_approval_required").Str("approval.interactionId")
		c.cy.Browser.MustTool("approve", M{"approvalId": approval})
		id := c.cy.CLI.Do("POST", "/api/introductions", pairing).Want(200).Str("opportunityId")
		c.Drain()
		wantRows(c.Server, "opportunities", 1)

		seen := listed(c.bo.CLI, "", 1).Is("opportunities.0.actors.2.userId", c.cy.ID).Is("opportunities.0.actors.2.role", "introducer")
		page := c.ana.Browser.Do("GET", "/o/"+id, nil).Want(200).Text
		if !strings.Contains(page, "Introduced by Cy") || !strings.Contains(page, "&lt;b&gt;bees") || !strings.Contains(page, "Made by hand") {
			t.Errorf("the page lacks its introducer: %s", page)
		}
		reason := seen.Str("opportunities.0.interpretation.reasoning")
		if lacks(t, reason, "Lisbon", "Summit"); hearsay.In(reason) {
			t.Errorf("sharing a network gave a claim: %s", reason)
		}
		elsewhere(c.cy).Do("GET", "/api/introductions", nil).Is("total", 0)
		c.olga.CLI.Do("GET", "/api/opportunities/"+id, nil).Want(404)

		c.ana.Browser.MustTool("block_person", M{"userId": c.cy.ID})
		lacks(t, listed(c.ana.CLI, "", 1).Text, "bees")
		c.ana.Browser.MustTool("unblock_person", M{"userId": c.cy.ID})
		if export := c.olga.Browser.Do("GET", "/networks/"+c.network+"/export/introductions.csv", nil).Want(200).Text; strings.Contains(export, "Ana") {
			t.Errorf("an owner, who may be the introducer, learns that the agents agreed: %s", export)
		}

		before := c.cy.CLI.Do("GET", "/api/opportunities/"+id, nil).Is("myRole", "introducer").Is("status", "pending").Text
		c.decide(c.ana, id, "accepted").Want(200)
		c.decide(c.cy, id, "rejected").Want(409)
		if after := c.cy.CLI.Do("GET", "/api/opportunities/"+id, nil).Text; after != before {
			t.Errorf("a first yes changed %s to %s", before, after)
		}
		c.decide(c.bo, id, "accepted").Want(200)
		c.cy.CLI.Do("GET", "/api/introductions", nil).Is("introductions.0.status", "accepted")
		c.olga.CLI.Do("GET", "/api/dashboards/"+c.network, nil).Is("introductions", 1)

		refused := c.cy.Browser.MustTool("introduce_people", M{"firstUserId": c.ana.ID, "secondUserId": c.olga.ID}).Str("opportunityId")
		c.Drain()
		c.decide(c.olga, refused, "rejected").Want(200)
		c.cy.CLI.Do("GET", "/api/opportunities/"+refused, nil).Is("status", "pending")
		c.wait(month)
		c.cy.CLI.Do("GET", "/api/opportunities/"+refused, nil).Is("status", "expired")
	})
}

func TestASuggestionWaitsForItsIntroducerAndIsNobodysConsent(t *testing.T) {
	inClub(t, func(t *testing.T, c club) {
		id := c.suggest()
		c.cy.CLI.Do("GET", "/api/introductions", nil).Is("introductions.0.parties.0.intent", "I need a plumber")
		listed(c.ana.CLI, "", 0)
		listed(c.ana.CLI, "latent", 0)
		c.ana.Browser.Tool("decide_suggestion", M{"suggestionId": id, "approved": true}).Refused("no such")
		c.cy.Agent.Tool("update_opportunity", M{"opportunityId": id, "status": "pending"}).Refused("owner_approval_required")
		c.cy.CLI.Do("GET", "/api/approvals", nil).Is("approvals.0.sentence", "Accept the introduction to each other of Ana and Bo.")
		c.cy.Browser.Do("GET", "/o/"+id, nil).Want(303)
		c.ana.Browser.Do("GET", "/o/"+id, nil).Want(404)

		c.decide(c.cy, id, "pending").Want(200).Is("opportunity.actors.2.approved", true)
		c.cy.CLI.Do("GET", "/api/approvals", nil).Is("approvals.0", nil)
		c.cy.CLI.Do("GET", "/api/introductions", nil).Is("introductions.0.parties.0.intent", nil)
		listed(c.ana.CLI, "", 1).Is("opportunities.0.actors.0.actedAt", nil).Is("opportunities.0.detection.tier", "local")
		listed(c.bo.CLI, "", 0)
		c.decide(c.ana, id, "pending").Want(400)
	})
}

func TestTheTwoNeverLearnOfARejectedSuggestion(t *testing.T) {
	inClub(t, func(t *testing.T, c club) {
		id := c.suggest()
		c.cy.CLI.Do("POST", "/api/introductions/"+id+"/decision", M{"approved": false}).Want(200).Is("status", "rejected")
		c.cy.Browser.Tool("decide_suggestion", M{"suggestionId": id, "approved": true}).Refused("already")
		c.Drain()
		for _, party := range []*apitest.User{c.ana, c.bo} {
			listed(party.CLI, "rejected", 0)
			party.Browser.MustTool("list_negotiations", M{"status": "all"}).Is("count", 0)
		}
		c.searchAgain(c.ana) // nor does it stand in the way of a search
		listed(c.ana.CLI, "", 1)
	})
}

func (c club) searchAgain(u *apitest.User) {
	u.CLI.Do("PATCH", "/api/auth/profile/update", M{"intro": "Up since " + c.Now().Format(time.RFC3339Nano)}).Want(200)
	c.Drain()
}
