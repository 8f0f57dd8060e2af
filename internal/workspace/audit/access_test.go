package audit_test

import (
	"testing"

	"parley/internal/core/access"
	"parley/internal/surface/api/apitest"
)

func rule(c *apitest.Client, subject, effect, operation, object string) *apitest.Reply {
	return c.Tool("set_access_rule", M{"subjectId": subject, "object": object, "operation": operation, "effect": effect})
}

func TestAccessIsExplainedWithoutNamingWhatIsHidden(t *testing.T) {
	each(t, func(t *testing.T, s *apitest.Server) {
		ana, bo, cy, dee, admin := s.User("Ana"), s.User("Bo"), s.User("Cy"), s.User("Dee"), s.Admin("Root")
		garden := open(ana, M{"title": "Garden", "kind": "project"})
		beds := open(ana, M{"title": "Beds", "parentId": garden})
		admit(ana, garden, bo)
		admit(ana, beds, cy)
		aside := open(bo, M{"title": "Surprise", "parentId": garden, "private": true})
		admit(bo, aside, dee)
		plan := "document:" + cy.Browser.MustTool("create_document", M{"title": "Plan", "markdown": "Dig.", "roomId": beds, "visibility": "project"}).Str("documentId")
		why := func(asker *apitest.User, subject, operation, object string) string {
			return asker.Browser.MustTool("explain_access", M{"object": object, "subjectId": subject, "operation": operation}).Str("sentence")
		}

		listed := ana.Browser.Do("GET", "/api/access/room:"+beds, nil).Want(200).Is("manages", true).Is("everyone", false).Is("others", true)
		want(t, column(listed, "readers", "sentence"),
			"Ana can read this as someone in charge of it. | Bo can read this as a member of “Garden”, which holds it. | Cy can read this as a member of it.")
		lacks(t, ana.Browser.MustTool("who_can_access", M{"object": plan}), "Dee", dee.ID, "Surprise", aside, "Root")
		lacks(t, cy.Agent.MustTool("who_can_access", M{"object": plan}), "Garden", garden, "Bo", bo.ID)
		lacks(t, dee.Agent.MustTool("who_can_access", M{"object": plan}), "Garden", garden, "Beds", beds, "Ana")
		want(t, why(bo, dee.ID, "read", plan), "Dee can read this as someone who works in “Garden”, which holds it.")
		want(t, why(dee, dee.ID, "read", plan), "Dee can read this.")
		want(t, why(bo, ana.ID, "read", "room:"+aside), "Ana cannot read this: nothing gives them that right. Rights from above do not reach “Surprise”, not even an admin’s.")
		want(t, why(admin, admin.ID, "delete", plan), "Root can delete this as an admin of this server.")
		want(t, why(bo, "agent:"+bo.ID, "write", plan), "Bo’s agent can write in this because its owner can, as a member of “Garden”, which holds it.")
		guest := bo.NewAgent(apitest.AgentSpec{Actions: access.Networks})
		bo.Browser.MustTool("explain_access", M{"object": plan, "subjectId": guest.AgentID}).Is("allowed", false)
		ana.Browser.MustTool("explain_access", M{"object": plan, "email": cy.Email}).Is("subject.id", cy.ID)

		// What is hidden answers as what is not there.
		for _, tool := range []string{"who_can_access", "explain_access", "list_access_rules", "set_access_rule", "assign_access_profile"} {
			for _, asker := range []*apitest.User{ana, admin} {
				ask := func(id string) string {
					return asker.Browser.Tool(tool, M{"object": "room:" + id, "subjectId": asker.AgentID, "operation": "read", "effect": "deny", "profile": "employee"}).Refused("no such").Text
				}
				want(t, ask(aside), ask("none"))
			}
		}
		for _, stranger := range []M{{"subjectId": dee.ID}, {"subjectId": "none"}, {"subjectId": aside}, {"subjectId": bo.AgentID}, {"email": dee.Email}, {"email": "none@example.org"}} {
			stranger["object"] = plan
			ana.Browser.Tool("explain_access", stranger).Refused("that you know of")
		}

		// A block changes nothing between two who share a room, and a denial is for whoever may lift it.
		before := cy.Browser.MustTool("who_can_access", M{"object": plan}).Text
		block(s, ana, cy)
		want(t, cy.Browser.MustTool("who_can_access", M{"object": plan}).Text, before)
		rule(ana.Browser, cy.ID, "deny", "write", "room:"+beds).Is("success", true)
		want(t, why(ana, cy.ID, "write", "room:"+beds), "Cy cannot write in this: a rule on it denies that to them.")
		want(t, why(bo, cy.ID, "write", "room:"+beds), "Cy cannot write in this: nothing gives them that right.")
		lacks(t, bo.Browser.MustTool("who_can_access", M{"object": "room:" + beds}), `"allow":false`)
	})
}

func TestARuleNamesNoStrangerCrossesNoWallAndLocksNobodyOut(t *testing.T) {
	each(t, func(_ *testing.T, s *apitest.Server) {
		ana, bo, cy, admin := s.User("Ana"), s.User("Bo"), s.User("Cy"), s.Admin("Root")
		garden, far := open(ana, M{"title": "Garden", "kind": "project"}), open(cy, M{"title": "Far"})
		beds, box := open(ana, M{"title": "Beds", "parentId": garden}), open(ana, M{"title": "Box", "sandbox": true})
		admit(ana, garden, bo)
		own, room := ana.Browser, "room:"+beds

		for _, stranger := range []string{cy.ID, cy.AgentID, "agent:" + cy.ID, far, "within:" + far, "sandbox:room:" + box, "staff:secretary", "none"} {
			rule(own, stranger, "allow", "read", room).Refused("that you know of")
			rule(own, stranger, "deny", "read", room).Refused("that you know of")
		}
		for _, notOnePerson := range []string{"*", garden, ana.AgentID} {
			rule(own, notOnePerson, "allow", "admin", room).Refused("Only a person")
		}
		admin.Browser.Tool("assign_access_profile", M{"subjectId": "*", "profile": "superadmin", "object": "workspace"}).Refused("Only a person")
		admin.Browser.Tool("assign_access_profile", M{"subjectId": "none", "profile": "superadmin", "object": "workspace"}).Refused("that you know of")
		rule(admin.Browser, garden, "deny", "use", "skill:read_docs").Refused("goes on a project")
		rule(own, garden, "allow", "write", "room:"+box).Refused("sandbox")
		rule(own, box, "allow", "read", room).Refused("sandbox")
		rule(own, "within:"+garden, "allow", "read", room).Is("success", true)

		diary := "document:" + own.MustTool("create_document", M{"title": "Diary", "markdown": "Dear."}).Str("documentId")
		rule(own, bo.ID, "allow", "read", diary).Is("success", true)
		guest := bo.NewAgent(apitest.AgentSpec{Actions: access.Networks})
		rule(bo.Browser, guest.AgentID, "allow", "read", diary).Refused("needs deploy")
		rule(bo.Browser, guest.AgentID, "allow", "read", "workspace").Refused("needs deploy")
		rule(bo.Browser, guest.AgentID, "deny", "read", diary).Is("success", true)
		rule(own, bo.ID, "inherit", "read", diary).Is("success", true)
		block(s, bo, ana)
		rule(own, bo.ID, "allow", "read", diary).Refused("that you know of")

		rule(own, ana.ID, "deny", "manage_acl", diary).Refused("shut you out")
		rule(own, ana.ID, "deny", "read", diary).Refused("shut you out")
		rule(own, ana.ID, "inherit", "admin", diary).Refused("nobody in charge")
		own.Tool("assign_access_profile", M{"subjectId": ana.ID, "profile": "employee", "object": "project:" + garden}).Refused("nobody in charge")
		own.MustTool("assign_access_profile", M{"subjectId": ana.ID, "profile": "employee", "object": room})
		rule(own, "*", "deny", "manage_acl", room).Refused("shut you out")
		rule(admin.Browser, "*", "deny", "use", "skill:set_access_rule").Refused("never undo")
		own.MustTool("assign_access_profile", M{"subjectId": bo.ID, "profile": "project_owner", "object": "project:" + garden})
		own.MustTool("assign_access_profile", M{"subjectId": ana.ID, "profile": "employee", "object": "project:" + garden})
		rule(own, bo.ID, "deny", "read", room).Refused("manage_acl")
	})
}
