// Package acl holds access rules: a subject may or may not do an operation on
// an object. Rules inherit down the tree of objects, and the nearest one wins.
package acl

import (
	"context"

	"parley/internal/core/access"
	"parley/internal/core/acl/internal/query"
	"parley/internal/core/bus"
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

// Everyone, as a rule's subject, is whoever has no rule of their own, or of a group's, on that object.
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

// Allowed reports whether who may do an operation on an object.
func Allowed(ctx context.Context, from store.Querier, who access.Actor, operation Operation, object Object) (bool, error) {
	verdict, err := For(from, who).Judge(ctx, operation, object)
	return verdict.Allow, err
}

// Hears reports whether who, listening to an object that they may read, is told of an event. It may be about something within that.
func Hears(ctx context.Context, from store.Querier, who access.Actor, listened Object, event bus.Event) (bool, error) {
	if about := Object(event.Detail[bus.Object]); about != "" && about != listened {
		return Allowed(ctx, from, who, Read, about)
	}
	return true, nil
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

// Forget removes the rules and groups of a subject that is being deleted.
func Forget(ctx context.Context, tx *store.Tx, subjectID string) error {
	if err := changing(tx).LeaveAllGroups(ctx, subjectID); err != nil {
		return err
	}
	return changing(tx).DeleteRulesOf(ctx, subjectID)
}
