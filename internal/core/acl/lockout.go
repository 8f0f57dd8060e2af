package acl

import (
	"context"
	"slices"

	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/core/store"
)

// ruleSkill is the skill by which any rule is undone.
const ruleSkill = "set_access_rule"

// standing is what someone who changes a rule must not lose by it.
type standing struct{ anyAdmin, setsRules, manages, reads bool }

func standingOf(ctx context.Context, from store.Querier, who access.Actor, object Object) (now standing, err error) {
	viewer := For(from, who)
	for _, right := range []struct {
		held      *bool
		operation Operation
		on        Object
	}{{&now.setsRules, Use, Skill(ruleSkill)}, {&now.manages, ManageACL, object}, {&now.reads, Read, object}} {
		verdict, err := viewer.Judge(ctx, right.operation, right.on)
		if err != nil {
			return now, err
		}
		*right.held = verdict.Allow
	}
	admins, err := Admins(ctx, from)
	now.anyAdmin = len(admins) > 0
	return now, err
}

// check refuses a change, just made, that shuts its maker out. They may step down if someone else remains.
func (before standing) check(ctx context.Context, from store.Querier, who access.Actor, rule Rule, removed bool) error {
	after, err := standingOf(ctx, from, who, rule.Object)
	if err != nil {
		return err
	}
	steppingDown := rule.Subject == who.ID && (removed || rule.Operation == Admin)
	switch lost := before.manages && !after.manages; {
	case before.anyAdmin && !after.anyAdmin:
		return fault.New(fault.Conflict, "That would leave the server without an admin. Make another first.")
	case before.setsRules && !after.setsRules:
		return fault.New(fault.Conflict, "That would deny you %s, so you could never undo it.", ruleSkill)
	case !steppingDown && (lost || before.reads && !after.reads && rule.Object.placeable()):
		return fault.New(fault.Conflict, "That would shut you out too. Allow yourself admin here first, or deny others by name.")
	case lost && rule.Object.placeable():
		return needManager(ctx, from, rule.Object)
	}
	return nil
}

// needManager does not count the server's admins, who look after nobody's rooms.
func needManager(ctx context.Context, from store.Querier, object Object) error {
	path, _, err := For(from, access.System).Path(ctx, object)
	if err != nil {
		return err
	}
	for _, holder := range slices.DeleteFunc(path, atTop) {
		rules, err := On(ctx, from, holder)
		if err != nil {
			return err
		}
		for _, rule := range rules {
			if !rule.Allow || rule.Operation != Admin && rule.Operation != ManageACL {
				continue
			}
			if allowed, err := Allowed(ctx, from, access.Person(rule.Subject), ManageACL, object); err != nil || allowed {
				return err
			}
		}
	}
	return fault.New(fault.Conflict, "That would leave nobody in charge of this %s. Put someone else in charge first.", object.Kind())
}
