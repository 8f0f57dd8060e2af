package opportunity_test

import (
	"strings"
	"testing"
	"time"

	"parley/internal/core/access"
)

func TestOneIntentsDuplicateCheckNeverSwallowsAnothers(t *testing.T) {
	inClub(t, func(t *testing.T, c club) {
		c.says(c.bo, "I give piano lessons")
		plumber := c.plumbing()
		piano := c.says(c.ana, "Looking for piano lessons")
		listed(c.ana.CLI, "", 1).Is("opportunities.0.detection.triggeredBy", plumber)
		c.ana.Browser.MustTool("delete_intent", M{"intentId": plumber})
		c.Drain()
		listed(c.ana.CLI, "", 1).Is("opportunities.0.detection.triggeredBy", piano)
	})
}

func TestAPairRestsForThirtyDaysAndThenTheirOtherFindBegins(t *testing.T) {
	inClub(t, func(t *testing.T, c club) {
		c.says(c.bo, "I give piano lessons")
		c.plumbing()
		c.decide(c.ana, listed(c.ana.CLI, "", 1).Str("opportunities.0.id"), "rejected").Want(200)
		piano := c.says(c.ana, "Looking for piano lessons")
		c.cy.Browser.MustTool("introduce_people", M{"firstUserId": c.bo.ID, "secondUserId": c.ana.ID})
		c.wait(29 * 24 * time.Hour)
		listed(c.ana.CLI, "", 0)
		c.wait(2 * 24 * time.Hour)
		c.decide(c.ana, listed(c.ana.CLI, "", 1).Is("opportunities.0.actors.2.userId", c.cy.ID).Str("opportunities.0.id"), "rejected").Want(200)
		c.wait(month)
		listed(c.ana.CLI, "", 1).Is("opportunities.0.detection.triggeredBy", piano)
	})
}

func TestANeverPairListIsHiddenFromThePeopleOnIt(t *testing.T) {
	inClub(t, func(t *testing.T, c club) {
		const path = "/api/never-pairs"
		here := path + "?networkId=" + c.network
		add := func(person, other string) M { return M{"networkId": c.network, "person": person, "otherPerson": other} }
		for refusal, entry := range map[string]M{
			"No member is called": add("Ana", "Zed"), "different": add("ana", c.ana.Email), "your own": add("Olga", "Bo"), "or two": add("Ana", ""),
		} {
			c.olga.Browser.Tool("add_never_pair", entry).Refused(refusal)
		}
		c.cy.CLI.Do("POST", path, add("Ana", "Bo")).Want(403)
		c.olga.Agent.Do("GET", here, nil).Want(403)
		id := c.olga.CLI.Do("POST", path, add("ana", c.bo.Email)).Want(200).Is("second.name", "Bo").Str("entryId")
		c.olga.CLI.Do("POST", path, add(c.bo.ID, "Ana")).Is("entryId", id)

		wish := c.plumbing()
		listed(c.ana.CLI, "", 0)
		if progress, err := c.Matching.Progress(t.Context(), access.Person(c.ana.ID)); err != nil || progress[wish].Unplaced {
			t.Errorf("her progress shows that somebody was found: %+v, %v", progress, err)
		}
		c.cy.Browser.MustTool("introduce_people", M{"firstUserId": c.ana.ID, "secondUserId": c.bo.ID}).Is("status", "pending")
		c.Drain()
		listed(c.bo.CLI, "", 0)

		c.olga.Browser.Do("PATCH", "/api/networks/"+c.network+"/members/"+c.ana.ID, M{"permissions": []string{"owner"}}).Want(200)
		c.ana.CLI.Do("GET", here, nil).Want(200).Is("entries.0", nil)
		c.ana.CLI.Do("DELETE", path+"/"+id+"?networkId="+c.network, nil).Want(404)
		c.olga.CLI.Do("DELETE", path+"/"+id+"?networkId="+c.network, nil).Want(200)
		c.Drain()
		listed(c.ana.CLI, "", 1)
	})
}

func TestAnOwnListTakesAnAddressAndDoesNotSayWhoseItIs(t *testing.T) {
	inClub(t, func(t *testing.T, c club) {
		c.plumbing()
		for _, address := range []string{c.bo.Email, "nobody@example.org"} {
			c.ana.Browser.MustTool("add_never_pair", M{"person": address}).Is("second.email", address).Is("second.userId", nil)
		}
		listed(c.ana.CLI, "pending", 1)
		c.bo.Browser.MustTool("add_never_pair", M{"person": c.ana.Email})
		c.searchAgain(c.ana) // it stays on her list, like one that ran out
		listed(c.ana.CLI, "expired", 1)
		c.wait(month)
		c.searchAgain(c.ana)
		listed(c.ana.CLI, "", 0)
		if list := c.bo.CLI.Do("GET", "/api/never-pairs", nil); list.Len("entries") != 1 {
			t.Errorf("his list is %s", list.Text)
		}
	})
}

func TestASnoozeHoldsNewIntroductionsUntilItsDay(t *testing.T) {
	inClub(t, func(t *testing.T, c club) {
		until := func(d time.Duration) M { return M{"until": c.Now().Add(d).Format(time.DateOnly)} }
		for refusal, in := range map[string]M{"not a date": {"until": "soon"}, "after today": until(-month), "a year": until(13 * month)} {
			c.bo.Browser.Tool("snooze_introductions", in).Refused(refusal)
		}
		limited := elsewhere(c.ana)
		limited.Do("PUT", "/api/snoozes", until(3*month)).Want(200) // there alone
		limited.Do("PUT", "/api/snoozes", M{"until": until(month)["until"], "networkId": c.network}).Want(404)
		c.bo.Agent.Do("PUT", "/api/snoozes", until(40*24*time.Hour)).Want(200)
		c.plumbing()
		c.wait(month)
		listed(c.ana.CLI, "", 0)
		c.wait(10 * 24 * time.Hour)
		listed(c.ana.CLI, "pending", 1)
		c.bo.CLI.Do("GET", "/api/snoozes", nil).Is("snoozes.0", nil)

		c.ana.CLI.Do("PUT", "/api/snoozes", until(2*month)).Want(200)
		c.wait(month)
		listed(c.ana.CLI, "pending", 1)
		c.says(c.cy, "I give piano lessons")
		c.says(c.ana, "Looking for piano lessons")
		c.ana.CLI.Do("DELETE", "/api/snoozes", nil).Want(200)
		c.Drain()
		listed(c.ana.CLI, "pending", 2)
	})
}

func TestAReviewHoldsMatchesAndShowsNothingPrivate(t *testing.T) {
	inClub(t, func(t *testing.T, c club) {
		path := "/api/match-reviews/" + c.network
		c.ana.CLI.Do("PUT", path, M{"enabled": true}).Want(403)
		c.olga.CLI.Do("PUT", path, M{"enabled": true}).Want(200)
		c.plumbing()
		c.says(c.cy, "I give piano lessons")
		c.says(c.bo, "Looking for piano lessons")
		c.says(c.olga, "I am a divorce lawyer")
		c.says(c.ana, "I am a tax adviser")
		c.says(c.bo, "I need a divorce lawyer")
		c.cy.Agent.MustTool("create_intent", M{"description": "I need a tax adviser", "networkId": c.network, "incognito": true})
		c.Drain()
		c.wait(month)
		wantRows(c.Server, "opportunities WHERE status = 'latent' AND queued_at > 0", 4)

		held := c.olga.CLI.Do("GET", path, nil).Is("total", 2)
		lacks(t, held.Text, "tax", "divorce", "score")
		plumber, piano := held.Str("matches.0.opportunityId"), held.Str("matches.1.opportunityId")
		if strings.Contains(held.Str("matches.0.parties.0.intent"), "piano") {
			plumber, piano = piano, plumber
		}
		c.olga.CLI.Do("POST", path+"/release", M{"opportunityIds": []string{plumber, "other"}}).Want(404)
		c.olga.CLI.Do("POST", path+"/release", M{}).Want(400)
		c.olga.CLI.Do("POST", path+"/drop", M{"opportunityId": piano}).Want(200)
		c.Drain()
		listed(c.ana.CLI, "", 0)
		c.olga.CLI.Do("POST", path+"/release", M{"opportunityIds": []string{plumber}}).Is("released", 1)
		c.Drain()
		listed(c.ana.CLI, "", 1)
		listed(c.cy.CLI, "", 0)

		c.olga.CLI.Do("POST", path+"/release", M{"asOf": c.Now().Add(-2 * month)}).Want(200)
		c.Drain()
		listed(c.cy.CLI, "", 0)
		c.olga.CLI.Do("POST", path+"/release", M{"asOf": held.Str("asOf")}).Is("released", 0)
		c.Drain()
		listed(c.cy.CLI, "", 1).Is("opportunities.0.counterpartName", "Ana")
		listed(c.bo.CLI, "", 1).Is("opportunities.0.counterpartName", "Olga")
		listed(c.bo.CLI, "rejected", 0)

		c.says(c.cy, "I repair bicycles")
		c.says(c.olga, "I need someone to repair bicycles")
		listed(c.olga.CLI, "", 0)
		c.olga.CLI.Do("PUT", path, M{"enabled": false}).Want(200)
		c.Drain()
		listed(c.olga.CLI, "", 1).Is("opportunities.0.counterpartName", "Cy")
	})
}
