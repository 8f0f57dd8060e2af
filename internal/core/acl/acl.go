// Package acl holds access rules: a subject may or may not do an operation on
// an object. Rules inherit down the tree of objects, and the nearest one wins.
package acl

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"

	"parley/internal/core/access"
	"parley/internal/core/acl/internal/query"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
)

// RuleSet is the event of a rule being set or removed; its subject is the object.
const RuleSet bus.Type = "access_rule.set"

// Object names a thing as "type:id".
type Object string

// Workspace is the whole server, and the root of the tree.
const Workspace Object = "workspace"

// Skill returns the object on which "use" lets a caller through the gate.
func Skill(name string) Object { return Object("skill:" + name) }

// Operation is something done to an object. Admin stands for all of them.
type Operation string

const (
	Read      Operation = "read"
	Write     Operation = "write"
	Delete    Operation = "delete"
	Use       Operation = "use"
	Create    Operation = "create"
	Deploy    Operation = "deploy"
	ManageACL Operation = "manage_acl"
	Admin     Operation = "admin"
)

var operations = []Operation{Read, Write, Delete, Use, Create, Deploy, ManageACL, Admin}

// Everyone, as a rule's subject, is whoever has no rule of their own on that object.
const Everyone = "*"

// Rule is the one answer for a subject, an object and an operation.
type Rule struct {
	Subject   string    `json:"subjectId"`
	Object    Object    `json:"object"`
	Operation Operation `json:"operation"`
	Allow     bool      `json:"allow"`
}

// Profile is a named set of operations, allowed together on one object.
type Profile string

const (
	Superadmin   Profile = "superadmin"
	ProjectOwner Profile = "project_owner"
	BureauChief  Profile = "bureau_chief"
	Employee     Profile = "employee"
)

var profiles = map[Profile]struct {
	// on is the type of object that it is held on; empty for any.
	on     string
	allows []Operation
}{
	Superadmin:   {"workspace", []Operation{Admin}},
	ProjectOwner: {"project", []Operation{Admin, ManageACL}},
	BureauChief:  {"bureau", []Operation{Admin, ManageACL}},
	Employee:     {},
}

// Allowed reports whether who may do an operation on an object. An agent may do
// what its owner may, less what its own rules deny. Where no rule speaks, skills
// may be used and nothing else may be done.
func Allowed(ctx context.Context, from store.Querier, who access.Actor, operation Operation, object Object) (bool, error) {
	if who.Kind == access.KindSystem {
		return true, nil
	}
	rows, err := query.New(from).RulesOf(ctx, query.RulesOfParams{ActorID: who.ID, PersonID: who.Person})
	if err != nil {
		return false, fmt.Errorf("read access rules: %w", err)
	}
	path := []Object{object}
	if len(rows) > 0 {
		if path, err = ancestry(ctx, from, object); err != nil {
			return false, err
		}
	}
	rules := decode(rows)
	if allow, ruled := nearest(rules, path, operation, who.ID); ruled && !allow {
		return false, nil
	}
	allow, ruled := nearest(rules, path, operation, who.Person, Everyone)
	return allow || !ruled && operation == Use && object.kind() == "skill", nil
}

// nearest returns the first rule along path, trying at each object the subjects in order.
func nearest(rules []Rule, path []Object, operation Operation, subjects ...string) (allow, ruled bool) {
	for _, object := range path {
		for _, subject := range subjects {
			if slices.Contains(rules, Rule{subject, object, operation, false}) {
				return false, true
			}
			// Being denied Admin is only not being an admin.
			if slices.Contains(rules, Rule{subject, object, operation, true}) || slices.Contains(rules, Rule{subject, object, Admin, true}) {
				return true, true
			}
		}
	}
	return false, false
}

// ancestry returns an object, its parent and so on, up to the workspace.
func ancestry(ctx context.Context, from store.Querier, object Object) ([]Object, error) {
	path := []Object{object}
	for object != Workspace {
		parent, err := query.New(from).GetParent(ctx, string(object))
		if errors.Is(err, sql.ErrNoRows) {
			parent = string(Workspace)
		} else if err != nil {
			return nil, fmt.Errorf("read the parent of %s: %w", object, err)
		}
		object = Object(parent)
		path = append(path, object)
	}
	return path, nil
}

// Place puts an object under a parent, whose rules it then inherits.
func Place(ctx context.Context, tx *store.Tx, object, parent Object) error {
	if err := tx.Lock(ctx, "access"); err != nil {
		return err
	}
	above, err := ancestry(ctx, tx, parent)
	if err != nil {
		return err
	}
	if slices.Contains(above, object) {
		return fault.New(fault.Invalid, "%s cannot lie under itself.", object)
	}
	return query.New(tx).SetParent(ctx, query.SetParentParams{Object: string(object), Parent: string(parent)})
}

// IsAdmin reports whether who is a person who administers the server, or its operator.
func IsAdmin(ctx context.Context, from store.Querier, who access.Actor) (bool, error) {
	if who.Kind == access.KindAgent || who.Kind == "" {
		return false, nil
	}
	return Allowed(ctx, from, who, Admin, Workspace)
}

// Admins returns the ids of the server's admins.
func Admins(ctx context.Context, from store.Querier) ([]string, error) {
	return query.New(from).Admins(ctx)
}

// Forget removes the rules of a person or an agent who is being deleted.
func Forget(ctx context.Context, tx *store.Tx, subjectID string) error {
	return query.New(tx).DeleteRulesOf(ctx, subjectID)
}

func decode(rows []query.AccessRule) []Rule {
	rules := make([]Rule, len(rows))
	for i, row := range rows {
		rules[i] = Rule{row.SubjectID, Object(row.Object), Operation(row.Operation), row.Allow}
	}
	return rules
}
