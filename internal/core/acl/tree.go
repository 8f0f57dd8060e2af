package acl

import (
	"context"
	"fmt"
	"slices"

	"parley/internal/core/access"
	"parley/internal/core/acl/internal/query"
	"parley/internal/core/fault"
	"parley/internal/core/store"
)

// The functions below check no permission and emit no event: they are for the services that own the objects.

// Place puts an object under a parent, whose rules it then inherits.
func Place(ctx context.Context, tx *store.Tx, object, parent Object) error {
	if err := tx.Lock(ctx, "access"); err != nil {
		return err
	}
	viewer := For(tx, access.System)
	if err := viewer.load(ctx, []Object{parent}); err != nil {
		return err
	}
	if slices.Contains(viewer.ancestry(parent), object) {
		return fault.New(fault.Invalid, "%s cannot lie under itself.", object)
	}
	return changing(tx).SetParent(ctx, query.SetParentParams{Object: string(object), Parent: string(parent)})
}

// Close sets whether an object that has been placed is closed: it then inherits nobody's rights, not even an admin's.
func Close(ctx context.Context, tx *store.Tx, object Object, closed bool) error {
	return changing(tx).SetClosed(ctx, query.SetClosedParams{Object: string(object), Closed: closed})
}

// Drop removes an object that is being deleted, with its rules.
func Drop(ctx context.Context, tx *store.Tx, object Object) error {
	if err := changing(tx).DeleteRulesOn(ctx, string(object)); err != nil {
		return fmt.Errorf("delete access rules: %w", err)
	}
	return changing(tx).DeletePlace(ctx, string(object))
}

// Grant allows a subject some operations on an object.
func Grant(ctx context.Context, tx *store.Tx, subject string, object Object, operations ...Operation) error {
	for _, operation := range operations {
		if err := Put(ctx, tx, Rule{subject, object, operation, true}); err != nil {
			return err
		}
	}
	return nil
}

// Put stores a rule in place of any earlier one.
func Put(ctx context.Context, tx *store.Tx, rule Rule) error {
	return changing(tx).SetRule(ctx, query.SetRuleParams{
		SubjectID: rule.Subject, Object: string(rule.Object), Operation: string(rule.Operation), Allow: rule.Allow,
	})
}

// Revoke removes all of a subject's rules on an object.
func Revoke(ctx context.Context, tx *store.Tx, subject string, object Object) error {
	return changing(tx).DeleteRulesOfOn(ctx, query.DeleteRulesOfOnParams{SubjectID: subject, Object: string(object)})
}

// Join puts a subject into groups, until it leaves their source. Groups do not nest.
func Join(ctx context.Context, tx *store.Tx, memberID, source string, groups ...string) error {
	for _, group := range groups {
		if err := changing(tx).JoinGroup(ctx, query.JoinGroupParams{MemberID: memberID, GroupID: group, Source: source}); err != nil {
			return fmt.Errorf("join a group: %w", err)
		}
	}
	return nil
}

// Leave undoes the Joins of one source.
func Leave(ctx context.Context, tx *store.Tx, memberID, source string) error {
	return changing(tx).LeaveGroups(ctx, query.LeaveGroupsParams{MemberID: memberID, Source: source})
}

const sandboxMark = "sandbox:"

// Sandbox returns the group of those who work within a sandbox. It confines sandboxed agents, and rooms.
func Sandbox(object Object) string { return sandboxMark + string(object) }
