package audit_test

import (
	"fmt"
	"testing"

	"parley/internal/core/access"
	"parley/internal/discovery/opportunity"
	"parley/internal/discovery/roster"
	"parley/internal/surface/api/apitest"
)

func TestASectionLeadsBackToItsIntroduction(t *testing.T) {
	each(t, func(t *testing.T, s *apitest.Server) {
		_, err := s.Enrolment.Enrol(t.Context(), access.System, "Town", 3, []roster.Person{
			{Name: "Ana", Email: "ana@example.org", LookingFor: []roster.Answer{{Text: "I need a plumber"}}},
			{Name: "Bo", Email: "bo@example.org", Offering: []roster.Answer{{Text: "I am a plumber"}}},
			{Name: "Eve", Email: "eve@example.org", Offering: []roster.Answer{{Text: "I am a plumber"}}},
		})
		if err != nil {
			t.Fatal(err)
		}
		s.Drain()
		ana, bo, cy, dee := s.User("Ana"), s.User("Bo"), s.User("Cy"), s.User("Dee")
		s.Drain()
		found, err := opportunity.Providing(t.Context(), s.DB().Read(), []string{bo.ID})
		if err != nil || len(found) != 1 {
			t.Fatalf("%v: %v", found, err)
		}
		introduction, search := found[0].ID, M{"chainId": found[0].Cause.ChainID}
		bo.Browser.Tool("read_chain", search).Refused("no such chain") // although his agent has negotiated in it
		for _, u := range []*apitest.User{ana, bo} {
			u.Browser.MustTool("update_opportunity", M{"opportunityId": introduction, "status": "accepted"})
		}
		want(t, column(bo.Browser.MustTool("read_chain", search), "events", "sentence"), "Bo said yes to an introduction.")
		lacks(t, ana.Browser.MustTool("read_chain", search), "Eve", bo.ID, "opportunity.begun", "opportunity.agreed", "task.", "message.posted")

		room := ana.Browser.MustTool("list_rooms", nil).Str("rooms.0.id")
		admit(ana, room, cy)
		rule(ana.Browser, "*", "allow", "read", "room:"+room).Refused("members alone")
		plan := ana.Browser.MustTool("create_document", M{"title": "Plan", "markdown": "# Pipes\n\nLead.", "roomId": room, "visibility": "public"}).Str("documentId")
		section := ana.Browser.MustTool("read_document", M{"documentId": plan}).Str("sections.0.sectionId")
		scribe := bo.NewAgent(apitest.AgentSpec{})
		bo.Browser.Do("PATCH", "/api/agents/"+scribe.AgentID, M{"name": "Scribe"}).Want(200)
		bo.Browser.MustTool("add_room_agent", M{"roomId": room, "memberId": scribe.AgentID})
		ana.Browser.MustTool("post_room_message", M{"roomId": room, "text": "@Scribe use copper"})
		task := scribe.MustTool("poll_bus", nil).Str("delivery.taskId")
		edit := M{"documentId": plan, "sectionId": section, "baseVersion": 1, "markdown": "Copper.", "handlingTaskId": task}
		proposal := scribe.MustTool("edit_document", edit).Str("proposalId")
		ana.Browser.MustTool("review_document_proposal", M{"documentId": plan, "proposalId": proposal, "approve": true})

		path := "/api/documents/" + plan + "/sections/" + section + "/trail"
		trail := ana.Agent.Do("GET", path, nil).Want(200).Is("revisions.0.version", 2).Is("revisions.0.verified", true).Is("revisions.1.steps.1.event.sentence", "Ana made “Plan”.")
		const inRoom = " in “Ana & Bo & Cy”."
		want(t, column(trail, "revisions.0.steps", "event.sentence"), "Scribe wrote a part of “Plan”. | Ana approved a change to “Plan”. | Scribe proposed a change to “Plan”. | "+
			"Scribe picked up the call"+inRoom+" | Ana called on Scribe"+inRoom+" | Ana wrote"+inRoom)
		trail.Is("revisions.0.steps.0.event.text", "Pipes\n\nCopper.").Is("revisions.0.steps.5.event.text", "@Scribe use copper").Is("rooms.0.type", "room.opened")
		trail.Is("introduction.opportunityId", introduction).Is("introduction.moments.3.text", "I need a plumber")
		bo.Browser.Do("GET", path, nil).Is("introduction.opportunityId", introduction).Is("introduction.moments.3.text", "I am a plumber")
		for _, member := range []*apitest.Client{cy.Browser, guestIn(ana, room)} {
			lacks(t, member.Do("GET", path, nil).Is("introduction.moments.0.sentence", "Two people were introduced, and both said yes."), "plumber", introduction)
		}
		outside := dee.Browser.Do("GET", path, nil).Is("rooms", "[]").Is("introduction", nil).Is("revisions.0.steps.2.event.parentId", nil)
		want(t, column(outside, "revisions.0.steps", "hidden"), "- | - | - | true")
		lacks(t, outside, "use copper", room, "Bo & Cy")
		ana.Browser.Tool("trace_section", M{"documentId": plan, "sectionId": "none"}).Refused("such a section")

		// An agent that must ask its owner first, in a document of the owner's alone.
		diary := dee.Browser.MustTool("create_document", M{"title": "Diary", "markdown": "# Monday\n\nRain."}).Str("documentId")
		monday := M{"documentId": diary, "sectionId": dee.Browser.MustTool("read_document", M{"documentId": diary}).Str("sections.0.sectionId")}
		write := func(c *apitest.Client, base int) *apitest.Reply {
			return c.Tool("edit_document", M{"documentId": diary, "sectionId": monday["sectionId"], "baseVersion": base, "markdown": fmt.Sprint("Day ", base)})
		}
		for base := 1; base <= 10; base++ {
			write(dee.Browser, base).Is("success", true)
		}
		write(dee.NewAgent(apitest.AgentSpec{Autonomy: access.ApproveBeforeExecution}), 11).Is("success", false)
		dee.Browser.MustTool("approve", M{"approvalId": dee.Browser.MustTool("list_approvals", nil).Str("approvals.0.id")})
		latest := dee.Browser.MustTool("trace_section", monday).Is("next", 3)
		want(t, column(latest, "revisions.0.steps", "event.type"), "document.section_written | approval.settled | approval.asked")
		ana.Browser.Tool("trace_section", monday).Refused("no such document")
		monday["before"] = 3
		want(t, column(dee.Browser.MustTool("trace_section", monday).Is("next", nil), "revisions", "version"), "2 | 1")

		bo.Browser.Do("DELETE", "/api/auth/account", M{"password": apitest.Password}).Want(200)
		lacks(t, ana.Browser.Do("GET", path, nil).Want(200).Is("revisions.0.verified", true).Is("revisions.1.verified", true), "Copper.", "Scribe wrote", `"Bo"`)
		if tally, harms := verify(s); harms != "" || tally.Erased < 2 {
			t.Errorf("erasure left %+v: %s", tally, harms)
		}
	})
}

func guestIn(owner *apitest.User, room string) *apitest.Client {
	guest := owner.NewAgent(apitest.AgentSpec{Actions: access.Networks})
	owner.Browser.MustTool("add_room_agent", M{"roomId": room, "memberId": guest.AgentID})
	return guest
}
