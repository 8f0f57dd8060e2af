package audit

import (
	"cmp"
	"errors"
	"net/url"
	"slices"
	"strings"

	"parley/internal/core/acl"
	"parley/internal/core/fault"
	"parley/internal/surface/web/site"
	"parley/internal/surface/web/ui"
	"parley/internal/workspace/audit"
)

func mountAccess(s *site.Site) {
	s.Handle("GET /access/{kind}/{id}", s.As("who_can_access"), showAccess)
	s.Handle("POST /access/{kind}/{id}/rule", s.As("set_access_rule"), func(v *site.Visit) error {
		return setRule(v, v.Text("subject"), v.Text("operation"), v.Text("effect"))
	})
	s.Handle("POST /access/{kind}/{id}/inherit", s.As("set_access_rule"), func(v *site.Visit) error {
		return setRule(v, v.Query("subject"), v.Query("operation"), "inherit")
	})
	s.Handle("POST /access/{kind}/{id}/profile", s.As("assign_access_profile"), assignProfile)
}

func objectOf(v *site.Visit) acl.Object { return acl.Object(v.Path("kind") + ":" + v.Path("id")) }

func accessPath(object acl.Object) string { return "/access/" + object.Kind() + "/" + object.ID() }

func inheritPath(grant audit.Grant, operation acl.Operation) string {
	return accessPath(grant.On.Object) + "/inherit?" + url.Values{"subject": {grant.SubjectID}, "operation": {string(operation)}}.Encode()
}

// accessView is all that the page shows.
type accessView struct {
	audit.Access
	paging ui.Paging
	admin  bool
	// question has been asked if it has an answer or a problem.
	question audit.Question
	answer   *audit.Explanation
	problem  string
}

func showAccess(v *site.Visit) (err error) {
	view := accessView{paging: v.Paging("page", audit.ReadersPerPage)}
	if view.Access, err = v.Site.Audit.WhoCan(v, v.Who, audit.Listing{Object: objectOf(v), Page: view.paging.Number}); err != nil {
		return err
	}
	if view.admin, err = acl.IsAdmin(v, v.Site.Gate.DB.Read(), v.Who); err != nil {
		return err
	}
	view.question = audit.Question{Object: view.Object, SubjectID: v.Query("subject"), Email: v.Query("email"), Operation: acl.Operation(v.Query("operation"))}
	if q := view.question; q.SubjectID != "" || q.Email != "" {
		err := v.Call("explain_access", map[string]any{"object": q.Object, "subjectId": q.SubjectID, "email": q.Email, "operation": cmp.Or(q.Operation, acl.Read)}, &view.answer)
		if refusal, is := errors.AsType[*fault.Error](err); is {
			view.problem = refusal.Message
		} else if err != nil {
			return err
		}
	}
	if view.answer != nil { // so that a rule can be set for someone who was found by address
		asked := view.answer.Subject
		view.question.SubjectID, view.question.Email = asked.ID, ""
		if !slices.ContainsFunc(view.Subjects, func(s audit.Subject) bool { return s.ID == asked.ID }) {
			view.Subjects = append([]audit.Subject{{ID: asked.ID, Name: asked.Name}}, view.Subjects...)
		}
	}
	return v.Show("Who can see "+view.Title, accessPage(view))
}

func setRule(v *site.Visit, subject, operation, effect string) error {
	return saved(v, v.Call("set_access_rule", map[string]any{"subjectId": subject, "object": objectOf(v), "operation": operation, "effect": effect}, nil))
}

// serverWide follows a profile that is to be held on the workspace.
const serverWide = "@workspace"

func assignProfile(v *site.Visit) error {
	object := objectOf(v)
	profile, isServerWide := strings.CutSuffix(v.Text("profile"), serverWide)
	if isServerWide {
		object = acl.Workspace
	}
	return saved(v, v.Call("assign_access_profile", map[string]any{"subjectId": v.Text("subject"), "profile": profile, "object": object}, nil))
}

// saved leads home if the visitor has just stepped down from their only way in.
func saved(v *site.Visit, err error) error {
	if err != nil {
		return err
	}
	reads, err := acl.Allowed(v, v.Site.Gate.DB.Read(), v.Who, acl.Read, objectOf(v))
	if err == nil && !reads {
		return v.Go("/", "Saved. You can no longer see it.")
	}
	return v.Back("Saved.", err)
}

func (view accessView) subjects(groups bool) (options []ui.Option) {
	for _, subject := range view.Subjects {
		if groups || !subject.Group {
			options = append(options, ui.Option{Value: subject.ID, Label: ui.Capital(subject.Name)})
		}
	}
	return options
}

func (view accessView) profiles() (options []ui.Option) {
	switch view.Object.Kind() {
	case "project":
		options = append(options, ui.Option{Value: string(acl.ProjectOwner), Label: "Project owner: in charge of it"})
	case "bureau":
		options = append(options, ui.Option{Value: string(acl.BureauChief), Label: "Bureau chief: in charge of it"})
	}
	options = append(options, ui.Option{Value: string(acl.Employee), Label: "Employee: not in charge of it"})
	if view.admin {
		options = append(options,
			ui.Option{Value: string(acl.Superadmin) + serverWide, Label: "Superadmin: an admin of the whole server"},
			ui.Option{Value: string(acl.Employee) + serverWide, Label: "Employee: no admin of the server"},
		)
	}
	return options
}

var (
	operations = []ui.Option{
		{Value: "read", Label: "Read"}, {Value: "write", Label: "Write"}, {Value: "create", Label: "Add to it"}, {Value: "use", Label: "Use"},
		{Value: "deploy", Label: "Bring in agents"}, {Value: "delete", Label: "Delete"}, {Value: "manage_acl", Label: "Manage access"},
		{Value: "admin", Label: "Do everything"},
	}
	effects = []ui.Option{{Value: "allow", Label: "Allow"}, {Value: "deny", Label: "Deny"}, {Value: "inherit", Label: "Inherit"}}
)

// labelled returns a grant's operations in the order of the form.
func labelled(grant audit.Grant) []ui.Option {
	return slices.DeleteFunc(slices.Clone(operations), func(o ui.Option) bool { return !slices.Contains(grant.Operations, acl.Operation(o.Value)) })
}
