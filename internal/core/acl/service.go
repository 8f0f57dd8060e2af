package acl

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"parley/internal/core/access"
	"parley/internal/core/acl/internal/query"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
)

// Service changes rules.
type Service struct {
	Bus *bus.Bus
	// Owns reports whether an agent is that person's.
	Owns func(ctx context.Context, from store.Querier, personID, agentID string) (bool, error)
}

var objectTypes = []string{"project", "bureau", "room", "document", "binding", "skill", "agent"}

// Kind returns the part of an object's name before the colon.
func (o Object) Kind() string {
	kind, _, _ := strings.Cut(string(o), ":")
	return kind
}

// ID returns the part after it.
func (o Object) ID() string {
	_, id, _ := strings.Cut(string(o), ":")
	return id
}

func (o Object) check() error {
	if kind := o.Kind(); o == Workspace || slices.Contains(objectTypes, kind) && len(o) > len(kind)+1 {
		return nil
	}
	return fault.New(fault.Invalid, "An object is \"workspace\" or \"TYPE:ID\", where TYPE is one of %s.", strings.Join(objectTypes, ", "))
}

// Set stores a rule in place of any earlier one.
func (s *Service) Set(ctx context.Context, tx *store.Tx, who access.Actor, rule Rule) error {
	return s.change(ctx, tx, who, rule, strconv.FormatBool(rule.Allow), func() error { return Put(ctx, tx, rule) })
}

// Remove deletes a rule, whichever its answer, so that the object inherits again.
func (s *Service) Remove(ctx context.Context, tx *store.Tx, who access.Actor, rule Rule) error {
	return s.change(ctx, tx, who, rule, "inherit", func() error {
		return query.New(tx).DeleteRule(ctx, query.DeleteRuleParams{
			SubjectID: rule.Subject, Object: string(rule.Object), Operation: string(rule.Operation),
		})
	})
}

func (s *Service) change(ctx context.Context, tx *store.Tx, who access.Actor, rule Rule, answer string, write func() error) error {
	if err := rule.Object.check(); err != nil {
		return err
	}
	if !slices.Contains(operations, rule.Operation) {
		return fault.New(fault.Invalid, "%q is no operation.", rule.Operation)
	}
	if err := tx.Lock(ctx, "access"); err != nil {
		return err
	}
	if err := s.mayRule(ctx, tx, who, rule.Subject, rule.Object); err != nil {
		return err
	}
	if err := MayOverrule(ctx, tx, who, rule.Subject, rule.Object); err != nil {
		return err
	}
	before, err := Admins(ctx, tx)
	if err != nil {
		return err
	}
	if err := write(); err != nil {
		return err
	}
	if after, err := Admins(ctx, tx); err != nil {
		return err
	} else if len(before) > 0 && len(after) == 0 {
		return fault.New(fault.Conflict, "That would leave the server without an admin. Make another first.")
	}
	_, err = s.Bus.Emit(ctx, tx, who, RuleSet, string(rule.Object),
		bus.Detail{bus.Object: string(rule.Object), "subject": rule.Subject, "operation": string(rule.Operation), "allow": answer})
	return err
}

// mayRule lets anyone rule their own agents, whose rules can only take away.
func (s *Service) mayRule(ctx context.Context, from store.Querier, who access.Actor, subject string, object Object) error {
	if allowed, err := Allowed(ctx, from, who, ManageACL, object); err != nil || allowed {
		return err
	}
	if own, err := s.Owns(ctx, from, who.Person, subject); err != nil || own {
		return err
	}
	return fault.New(fault.Forbidden, "You can set rules for your own agents, and on objects where you hold manage_acl.")
}

// MayOverrule keeps equals from shutting each other out: the rights of whoever holds admin
// on an object are changed only by themselves, or from above it. The server's admins have nobody above.
func MayOverrule(ctx context.Context, from store.Querier, who access.Actor, subject string, object Object) error {
	if who.ActsFor(subject) || object == Workspace {
		return nil
	}
	rules, err := On(ctx, from, object)
	if err != nil || !slices.Contains(rules, Rule{subject, object, Admin, true}) {
		return err
	}
	viewer := For(from, who)
	path, _, err := viewer.Path(ctx, object)
	if err != nil {
		return err
	}
	if len(path) > 1 {
		if above, err := viewer.Judge(ctx, ManageACL, path[1]); err != nil || above.Allow {
			return err
		}
	}
	return fault.New(fault.Forbidden, "They are in charge of this, so only they, or someone in charge of what holds it, can change their rights.")
}

// Assign gives a subject a profile on an object, in place of any other.
func (s *Service) Assign(ctx context.Context, tx *store.Tx, who access.Actor, subject string, profile Profile, object Object) error {
	preset, known := profiles[profile]
	if !known {
		return fault.New(fault.Invalid, "%q is no profile.", profile)
	}
	if preset.on != "" && preset.on != object.Kind() {
		return fault.New(fault.Invalid, "The profile %s is held on a %s.", profile, preset.on)
	}
	// Admin comes last, as taking it away may end the caller's own right to go on.
	for _, operation := range []Operation{ManageACL, Admin} {
		change := s.Remove
		if slices.Contains(preset.allows, operation) {
			change = s.Set
		}
		if err := change(ctx, tx, who, Rule{subject, object, operation, true}); err != nil {
			return err
		}
	}
	return nil
}

// Rules returns those on an object that who could change.
func (s *Service) Rules(ctx context.Context, from store.Querier, who access.Actor, object Object) ([]Rule, error) {
	if err := object.check(); err != nil {
		return nil, err
	}
	all, err := On(ctx, from, object)
	if err != nil {
		return nil, err
	}
	rules := []Rule{}
	for _, rule := range all {
		if err := s.mayRule(ctx, from, who, rule.Subject, object); err == nil {
			rules = append(rules, rule)
		} else if !fault.Is(err, fault.Forbidden) {
			return nil, err
		}
	}
	return rules, nil
}
