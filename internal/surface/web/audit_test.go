package web_test

import (
	"net/url"
	"testing"

	"parley/internal/core/access"
	"parley/internal/core/store"
	"parley/internal/discovery/roster"
	"parley/internal/surface/api/apitest"
	"parley/internal/surface/web/webtest"
)

func TestFollowingATrailAndAskingWhoCanSeeItInABrowser(t *testing.T) {
	type M = apitest.M
	s := start(t, apitest.NoEncoder)
	_, err := s.Enrolment.Enrol(t.Context(), access.System, "Town", 3, []roster.Person{
		{Name: "Ana", Email: "ana@example.org", LookingFor: []roster.Answer{{Text: "I need a plumber"}}},
		{Name: "Bo", Email: "bo@example.org", Offering: []roster.Answer{{Text: "I am a plumber"}}},
		{Name: "Cy", Email: "cy@example.org", Offering: []roster.Answer{{Text: "I teach the cello"}}},
	})
	if err != nil {
		t.Fatal(err)
	}
	s.Drain()
	ana, bo, cy := s.User("Ana"), s.User("Bo"), s.User("Cy")
	s.Drain()
	yes := M{"opportunityId": ana.CLI.Do("GET", "/api/opportunities", nil).Str("opportunities.0.id"), "status": "accepted"}
	ana.Browser.MustTool("update_opportunity", yes)
	bo.Browser.MustTool("update_opportunity", yes)
	room := ana.Browser.MustTool("list_rooms", nil).Str("rooms.0.id")
	plan := ana.Browser.MustTool("create_document", M{"title": "Kitchen <b>plan</b>", "markdown": "# Pipes\n\nKeep the old ones.", "roomId": room}).Str("documentId")
	section := ana.Browser.MustTool("read_document", M{"documentId": plan}).Str("sections.0.sectionId")
	scribe := bo.NewAgent(apitest.AgentSpec{})
	bo.Browser.Do("PATCH", "/api/agents/"+scribe.AgentID, M{"name": "Scribe"}).Want(200)
	bo.Browser.MustTool("add_room_agent", M{"roomId": room, "memberId": scribe.AgentID})

	trail, who := "/documents/"+plan+"/sections/"+section+"/trail", "/access/document/"+plan
	tab := webtest.Open(s, ana).Go(trail).See("Ana made “Kitchen <b>plan</b>”.").See("I need a plumber")
	ana.Browser.MustTool("post_room_message", M{"roomId": room, "text": "@Scribe the old pipes are lead. Can you fix the plan?"})
	proposal := scribe.MustTool("edit_document", M{
		"documentId": plan, "sectionId": section, "baseVersion": 1, "handlingTaskId": scribe.MustTool("poll_bus", nil).Str("delivery.taskId"),
		"markdown": "Replace them with copper.\n\n- Shut the main\n- Drain the riser\n- Test for a day", "note": "Lead is not safe to drink from.",
	}).Str("proposalId")
	ana.Browser.MustTool("review_document_proposal", M{"documentId": plan, "proposalId": proposal, "approve": true})
	tab.See("Ana approved a change").See("Scribe picked up the call").Check("trail")
	tab.Press("Whole chain of version 2").See("oldest first").See("Verified").Check("chain")

	cy.Browser.Do("GET", trail, nil).Want(404)
	cy.Browser.Do("GET", who, nil).Want(404)
	tab.Go(who).See("Bo can read this as someone in charge of “Ana & Bo”, which holds it.")
	tab.Fill("Or their email", cy.Email).Press("Explain").See("Cy cannot read this")
	tab.Press("Set rule").See("Cy can read this since a rule on it allows them.").Check("access")
	agentsPage(t, cy.Browser.Do("GET", trail, nil).Want(200), "not yours to see")
	tab.Press("Remove Read for Cy").See("Cy cannot read this")
	tab.Choose("Rule for", "Ana").Choose("Effect", "Deny").Press("Set rule").See("That would shut you out too.")

	root := s.Admin("Root")
	garden := root.Browser.MustTool("create_room", M{"title": "Garden", "kind": "project"}).Str("roomId")
	for profile, status := range map[string]int{"project_owner": 303, "superadmin@workspace": 303, "bureau_chief": 400} {
		root.Browser.Do("POST", "/access/project/"+garden+"/profile", url.Values{"subject": {cy.ID}, "profile": {profile}}).Want(status)
	}
	agentsPage(t, cy.Browser.Do("GET", "/access/project/"+garden, nil).Want(200), "Cy can read this as someone in charge of it.", "Superadmin")

	s.Write(func(tx *store.Tx) error {
		_, err := tx.ExecContext(t.Context(), `UPDATE events SET created_at = created_at - 1 WHERE type = 'document.edit_approved'`)
		return err
	})
	tab.Go(trail).See("This record was changed after it was written.")
}
