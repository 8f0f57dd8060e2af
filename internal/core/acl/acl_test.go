package acl_test

import (
	"context"
	"testing"

	"parley/internal/core/access"
	"parley/internal/core/acl"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/core/store/storetest"
)

const project, bureau, document, elsewhere acl.Object = "project:p", "bureau:b", "document:d", "project:q"

var ana, bo = access.Person("ana"), access.Person("bo")

// tree holds a document in a bureau in a project.
type tree struct {
	t     *testing.T
	db    *store.DB
	rules *acl.Service
}

func eachTree(t *testing.T, test func(*testing.T, tree)) {
	t.Parallel()
	storetest.EachOpen(t, func(t *testing.T, db *store.DB) {
		owns := func(context.Context, store.Querier, string, string) (bool, error) { return false, nil }
		storetest.Write(t, db, func(tx *store.Tx) error { return acl.Place(t.Context(), tx, document, bureau) })
		storetest.Write(t, db, func(tx *store.Tx) error { return acl.Place(t.Context(), tx, bureau, project) })
		storetest.Write(t, db, func(tx *store.Tx) error { return acl.Place(t.Context(), tx, project, acl.Workspace) })
		test(t, tree{t, db, &acl.Service{Bus: bus.New(db), Owns: owns}})
	})
}

func (r tree) set(subject string, operation acl.Operation, object acl.Object, allow bool) {
	r.t.Helper()
	storetest.Write(r.t, r.db, func(tx *store.Tx) error {
		return r.rules.Set(r.t.Context(), tx, access.System, acl.Rule{Subject: subject, Object: object, Operation: operation, Allow: allow})
	})
}

// assign checks that giving a profile is refused with that code, or with "" that it works.
func (r tree) assign(who, subject access.Actor, profile acl.Profile, object acl.Object, want fault.Code) {
	r.t.Helper()
	err := r.db.Write(r.t.Context(), func(tx *store.Tx) error { return r.rules.Assign(r.t.Context(), tx, who, subject.ID, profile, object) })
	if want == "" && err != nil || want != "" && !fault.Is(err, want) {
		r.t.Fatalf("%s on %s: got %v, want %q", profile, object, err, want)
	}
}

func (r tree) want(who access.Actor, operation acl.Operation, object acl.Object, want bool) {
	r.t.Helper()
	if got, err := acl.Allowed(r.t.Context(), r.db.Read(), who, operation, object); err != nil || got != want {
		r.t.Fatalf("%s may %s %s: got %v, %v", who.ID, operation, object, got, err)
	}
}

func TestTheNearestRuleWins(t *testing.T) {
	eachTree(t, func(t *testing.T, r tree) {
		r.want(ana, acl.Read, document, false)
		r.want(ana, acl.Use, acl.Skill("any"), true)
		r.set(ana.ID, acl.Read, project, true)
		r.want(ana, acl.Read, document, true)
		r.want(ana, acl.Write, document, false)
		r.want(ana, acl.Read, elsewhere, false)
		r.want(bo, acl.Read, document, false)
		r.set(acl.Everyone, acl.Read, bureau, false)
		r.want(ana, acl.Read, document, false)
		r.want(ana, acl.Read, project, true)
		r.set(ana.ID, acl.Read, bureau, true)
		r.want(ana, acl.Read, document, true)

		agent := access.AgentOf(ana.ID)
		r.want(agent, acl.Read, document, true)
		r.set(agent.ID, acl.Read, project, false)
		r.want(agent, acl.Read, document, false)
		r.set(agent.ID, acl.Write, document, true)
		r.want(agent, acl.Write, document, false)

		err := r.db.Write(t.Context(), func(tx *store.Tx) error { return acl.Place(t.Context(), tx, project, document) })
		if !fault.Is(err, fault.Invalid) {
			t.Errorf("a cycle: %v", err)
		}
	})
}

func TestProfilesReachDownAndNeverUp(t *testing.T) {
	eachTree(t, func(_ *testing.T, r tree) {
		root := access.Person("root")
		r.assign(access.System, root, acl.Superadmin, acl.Workspace, "")
		r.want(root, acl.Read, document, true)
		r.want(root, acl.Read, "document:deleted", false)
		r.assign(root, ana, acl.ProjectOwner, bureau, fault.Invalid)
		r.assign(root, ana, acl.ProjectOwner, project, "")
		r.want(ana, acl.Delete, document, true)
		r.want(ana, acl.Read, elsewhere, false)
		r.assign(ana, ana, acl.Superadmin, acl.Workspace, fault.Forbidden)

		r.assign(ana, bo, acl.BureauChief, bureau, "")
		r.want(bo, acl.Write, document, true)
		r.want(bo, acl.Write, project, false)
		r.assign(bo, ana, acl.Employee, project, fault.NotFound)
		r.assign(ana, bo, acl.Employee, bureau, "")
		r.want(bo, acl.Write, document, false)

		r.assign(root, root, acl.Employee, acl.Workspace, fault.Conflict)
		r.assign(root, bo, acl.Superadmin, acl.Workspace, "")
		r.assign(root, root, acl.Employee, acl.Workspace, "")
		r.want(root, acl.Read, document, false)
	})
}
