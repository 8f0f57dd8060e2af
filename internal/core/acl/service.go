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
	// Vet, if set, refuses a rule whose subject does not exist, is unknown to who, or does not belong there.
	Vet func(ctx context.Context, from store.Querier, who access.Actor, rule Rule) error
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

// placeable holds for the kinds that their services always Place.
func (o Object) placeable() bool {
	return slices.Contains([]string{"project", "bureau", "room", "document"}, o.Kind())
}

func (o Object) check() error {
	if kind := o.Kind(); o == Workspace || slices.Contains(objectTypes, kind) && len(o) > len(kind)+1 {
		return nil
	}
	return fault.New(fault.Invalid, "An object is \"workspace\" or \"TYPE:ID\", where TYPE is one of %s.", strings.Join(objectTypes, ", "))
}

// Set stores a rule in place of any earlier one.
func (s *Service) Set(ctx context.Context, tx *store.Tx, who access.Actor, rule Rule) error {
	return s.change(ctx, tx, who, rule, false)
}

// Remove deletes a rule, whichever its answer, so that the object inherits again.
func (s *Service) Remove(ctx context.Context, tx *store.Tx, who access.Actor, rule Rule) error {
	return s.change(ctx, tx, who, rule, true)
}

func (s *Service) change(ctx context.Context, tx *store.Tx, who access.Actor, rule Rule, remove bool) error {
	if !slices.Contains(operations, rule.Operation) {
		return fault.New(fault.Invalid, "%q is no operation.", rule.Operation)
	}
	if err := tx.Lock(ctx, "access"); err != nil {
		return err
	}
	if err := s.mayChange(ctx, tx, who, rule, remove); err != nil {
		return err
	}
	before, err := standingOf(ctx, tx, who, rule.Object)
	if err != nil {
		return err
	}
	answer := strconv.FormatBool(rule.Allow)
	if remove {
		answer = "inherit"
		err = changing(tx).DeleteRule(ctx, query.DeleteRuleParams{SubjectID: rule.Subject, Object: string(rule.Object), Operation: string(rule.Operation)})
	} else {
		err = Put(ctx, tx, rule)
	}
	if err != nil {
		return err
	}
	if err := before.check(ctx, tx, who, rule, remove); err != nil {
		return err
	}
	_, err = s.Bus.Emit(ctx, tx, who, RuleSet, string(rule.Object),
		bus.Detail{bus.Object: string(rule.Object), "subject": rule.Subject, "operation": string(rule.Operation), "allow": answer})
	return err
}

// manages reports whether who holds manage_acl on an object. One that is hidden from them is missing.
func manages(ctx context.Context, viewer *Viewer, object Object) (bool, error) {
	if err := object.check(); err != nil {
		return false, err
	}
	if err := viewer.load(ctx, []Object{object}); err != nil {
		return false, err
	}
	managing, err := viewer.Judge(ctx, ManageACL, object)
	if err != nil {
		return false, err
	}
	reading, err := viewer.Judge(ctx, Read, object)
	if err == nil && (viewer.gone(object) || object.placeable() && !managing.Allow && !reading.Allow) {
		return false, fault.New(fault.NotFound, "There is no such %s.", object.Kind())
	}
	return managing.Allow, err
}

func (s *Service) mayChange(ctx context.Context, from store.Querier, who access.Actor, rule Rule, remove bool) error {
	viewer := For(from, who)
	manager, err := manages(ctx, viewer, rule.Object)
	if err == nil && !manager {
		err = s.mayLimit(ctx, viewer, rule, remove)
	}
	if err != nil {
		return err
	}
	if err := MayOverrule(ctx, from, who, rule.Subject, rule.Object); err != nil || remove || s.Vet == nil || who == access.System {
		return err
	}
	return s.Vet(ctx, from, who, rule)
}

// mayLimit lets anyone limit their own agents. To allow one anything but a skill is to bring it in, which takes more.
func (s *Service) mayLimit(ctx context.Context, viewer *Viewer, rule Rule, remove bool) error {
	if own, err := s.Owns(ctx, viewer.from, viewer.who.Person, rule.Subject); err != nil {
		return err
	} else if !own {
		return fault.New(fault.Forbidden, "You can set rules for your own agents, and on objects where you hold manage_acl.")
	}
	if remove || !rule.Allow || rule.Operation == Use && atTop(rule.Object) {
		return nil
	}
	if deploys, err := viewer.Judge(ctx, Deploy, rule.Object); err != nil || deploys.Allow {
		return err
	}
	return fault.New(fault.Forbidden, "Letting an agent in needs deploy or manage_acl there. You can always deny your own agents.")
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
	manager, err := manages(ctx, For(from, who), object)
	if err != nil {
		return nil, err
	}
	all, err := On(ctx, from, object)
	if err != nil || manager {
		return all, err
	}
	rules := []Rule{}
	for _, rule := range all {
		if own, err := s.Owns(ctx, from, who.Person, rule.Subject); err != nil {
			return nil, err
		} else if own {
			rules = append(rules, rule)
		}
	}
	return rules, nil
}
