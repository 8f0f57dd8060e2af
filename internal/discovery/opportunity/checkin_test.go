package opportunity_test

import (
	"strings"
	"testing"
	"time"

	"parley/internal/surface/api/apitest"
)

// asked returns a person's waiting questions of one kind.
func asked(t *testing.T, u *apitest.User, kind string, want int) (found []M) {
	t.Helper()
	all, _ := u.Browser.MustTool("read_pending_questions", M{}).Get("questions").([]any)
	for _, q := range all {
		if q.(M)["kind"] == kind {
			found = append(found, q.(M))
		}
	}
	if len(found) != want {
		t.Fatalf("%s has %v, want %d of kind %s", u.Name, all, want, kind)
	}
	return found
}

func TestAnUnbackedOfferGetsOneAdvisoryQuestionThatNamesNobody(t *testing.T) {
	inClubWith(t, func(t *testing.T, c club) { // without an encoder, no offer is doubted
		c.bo.CLI.Do("PATCH", "/api/auth/profile/update", M{"intro": "Chartered accountant"}).Want(200)
		c.cy.CLI.Do("PATCH", "/api/auth/profile/update", M{"intro": "I give piano lessons."}).Want(200)
		c.says(c.cy, "I give piano lessons")
		c.says(c.ana, "Looking for piano lessons")
		listed(c.ana.CLI, "", 1)
		asked(t, c.ana, "uptake", 0)

		c.bo.Agent.MustTool("create_intent", M{"description": "I offer heart surgery", "networkId": c.network}).Is("intents.0.reading.flags", "[unbacked]")
		c.says(c.ana, "I need heart surgery")
		q := asked(t, c.ana, "uptake", 1)[0]
		path := "/api/opportunities/" + q["sourceId"].(string) + "/status"
		advice := c.ana.CLI.Do("PATCH", path, M{"status": "accepted", "acknowledgedUptakeQuestionIds": []string{}}).Want(409).
			Is("advisory.code", "unresolved_uptake_questions").Is("advisory.acknowledgedUptakeQuestionIds.0", q["id"])
		lacks(t, advice.Text, "Bo", c.bo.ID, "surgery", "accountant")
		c.ana.CLI.Do("PATCH", path, M{"status": "accepted", "acknowledgedUptakeQuestionIds": []any{q["id"]}}).Want(200)
		c.Drain()
		asked(t, c.ana, "uptake", 0)

		c.says(c.olga, "I need heart surgery")
		q = asked(t, c.olga, "uptake", 1)[0]
		c.olga.Browser.MustTool("answer_pending_question", M{"questionId": q["id"], "selectedOptions": []string{"It does not matter"}})
		listed(c.olga.CLI, "", 1).Is("opportunities.0.actors.0.actedAt", nil)
		c.says(c.olga, "Looking for piano lessons")
		asked(t, c.olga, "uptake", 0)
	})
}

func TestDidYouMeetIsAskedAfterTwoYesesAndFeedsTheDashboard(t *testing.T) {
	inClub(t, func(t *testing.T, c club) {
		const week = 7 * 24 * time.Hour
		c.plumbing()
		id := listed(c.ana.CLI, "", 1).Str("opportunities.0.id")
		c.decide(c.ana, id, "accepted").Want(200)
		c.ana.CLI.Do("PUT", "/api/meetings/"+id, M{"answer": "met"}).Want(409)
		c.decide(c.bo, id, "accepted").Want(200)
		c.cy.CLI.Do("PUT", "/api/meetings/"+id, M{"answer": "met"}).Want(404)
		c.wait(week - time.Hour)
		asked(t, c.ana, "met", 0)
		c.wait(2 * time.Hour)
		c.Sweep()
		tap := func(u *apitest.User, label string) {
			u.Browser.MustTool("answer_pending_question", M{"questionId": asked(t, u, "met", 1)[0]["id"], "selectedOptions": []string{label}})
		}
		tap(c.ana, "Not yet")
		c.bo.CLI.Do("PUT", "/api/meetings/"+id, M{"answer": "no"}).Want(200)
		asked(t, c.bo, "met", 0)
		if export := c.olga.Browser.Do("GET", "/networks/"+c.network+"/export/introductions.csv", nil).Want(200).Text; !strings.HasSuffix(strings.TrimSpace(export), ",") {
			t.Errorf("two yeses were taken for a meeting: %s", export)
		}

		c.wait(2*week + time.Hour)
		asked(t, c.bo, "met", 0)
		tap(c.ana, "We met")
		c.olga.CLI.Do("GET", "/api/dashboards/"+c.network, nil).Is("accepted", 1).Is("met", 1)
		c.ana.CLI.Do("GET", "/api/dashboards/"+c.network, nil).Want(403)
		c.bo.CLI.Do("GET", "/api/meetings", nil).Is("meetings.0.answer", "no").Is("meetings.1", nil)

		answered := func() string { return c.ana.CLI.Do("GET", "/api/questions?status=answered", nil).Text }
		if !strings.Contains(answered(), "You and Bo") {
			t.Fatalf("the question does not say whom: %s", answered())
		}
		c.bo.Browser.Do("DELETE", "/api/auth/account", M{"password": apitest.Password}).Want(200)
		lacks(t, answered(), "You and Bo")
	})
}
