package acl

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"parley/internal/core/access"
	"parley/internal/core/acl/internal/query"
	"parley/internal/core/store"
)

// Viewer judges for one actor. Checks, lists, searches and explanations all go through it, and
// so agree. It keeps what it has read, so it is for one call and one goroutine.
type Viewer struct {
	from store.Querier
	who  access.Actor
	// principal is the person or the room whose rights who has.
	principal string
	groups    map[string][]string // of who and of the principal; nil until read
	members   []string            // of a principal that is a room
	nodes     map[Object]*node
	// shelf, if set, shares with other calls the nodes that hold others.
	shelf shelf
}

type node struct {
	parent         Object
	placed, closed bool
	rules          []Rule
}

// For returns a Viewer.
func For(from store.Querier, who access.Actor) *Viewer {
	return &Viewer{from: from, who: who, principal: cmp.Or(who.Person, who.Room), nodes: map[Object]*node{}}
}

// As returns a Viewer for another actor, which need not read again the objects that this one has.
func (v *Viewer) As(ctx context.Context, who access.Actor) (*Viewer, error) {
	other := For(v.from, who)
	for object, known := range v.nodes {
		if !atTop(object) { // there, only one actor's rules were read
			other.nodes[object] = known
		}
	}
	if err := other.loadTop(ctx, Workspace); err != nil {
		return nil, err
	}
	return other, other.loadGroups(ctx)
}

// gone reports whether a loaded project, room, bureau or document was deleted or never made.
func (v *Viewer) gone(object Object) bool { return object.placeable() && !v.nodes[object].placed }

// Ground is why a Verdict is as it is.
type Ground string

const (
	// ByRule comes with the rule that decided.
	ByRule Ground = "rule"
	// ByDefault lets skills be used and nothing else be done, where no rule speaks.
	ByDefault Ground = "default"
	// NotBroughtIn stops a guest agent where only its owner may go.
	NotBroughtIn Ground = "not_brought_in"
	// OutsideSandbox stops whoever is confined to one.
	OutsideSandbox Ground = "outside_sandbox"
)

// Verdict answers whether an actor may do something.
type Verdict struct {
	Allow  bool
	Ground Ground
	Rule   Rule
}

// Judge decides on one object. An agent may do what its owner may, less what its own rules deny.
func (v *Viewer) Judge(ctx context.Context, operation Operation, object Object) (Verdict, error) {
	if v.who.Kind == access.KindSystem {
		return Verdict{Allow: true, Ground: ByDefault}, nil
	}
	if err := v.load(ctx, []Object{object}); err != nil {
		return Verdict{}, err
	}
	return v.decide(operation, object), nil
}

// Filter returns, in their order, the objects on which the operation is allowed.
func (v *Viewer) Filter(ctx context.Context, operation Operation, objects []Object) ([]Object, error) {
	if v.who.Kind == access.KindSystem {
		return objects, nil
	}
	if err := v.load(ctx, objects); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Clone(objects), func(object Object) bool { return !v.decide(operation, object).Allow }), nil
}

// Reach returns every object of some kinds on which a rule allows the operation.
func (v *Viewer) Reach(ctx context.Context, operation Operation, kinds ...string) ([]Object, error) {
	objects, err := v.Candidates(ctx, operation, kinds...)
	if err != nil {
		return nil, err
	}
	return v.Filter(ctx, operation, objects)
}

// Candidates is the cheap half of Reach: all that it returns, and some that Filter would drop.
func (v *Viewer) Candidates(ctx context.Context, operation Operation, kinds ...string) ([]Object, error) {
	if err := v.loadGroups(ctx); err != nil {
		return nil, err
	}
	subjects := slices.Concat(v.tiers(v.principal)...)
	names, err := query.New(v.from).Beneath(ctx, query.BeneathParams{Subjects: store.List(subjects), Operation: string(operation)})
	if err != nil {
		return nil, fmt.Errorf("read what is in reach: %w", err)
	}
	var objects []Object
	for _, name := range names {
		if slices.Contains(kinds, Object(name).Kind()) {
			objects = append(objects, Object(name))
		}
	}
	return objects, nil
}

// Path returns an object and those whose rights it inherits, nearest first, and whether the last of them is closed.
func (v *Viewer) Path(ctx context.Context, object Object) (path []Object, closed bool, err error) {
	if err := v.load(ctx, []Object{object}); err != nil {
		return nil, false, err
	}
	path = v.inherited(v.ancestry(object))
	return path, path[len(path)-1] != Workspace, nil
}

func (v *Viewer) decide(operation Operation, object Object) Verdict {
	if v.gone(object) { // it has lost its rules, and would be an admin's even if it was private
		return Verdict{Ground: ByDefault}
	}
	ancestry := v.ancestry(object)
	if v.who.Kind == access.KindAgent {
		if rule, ruled := v.nearest(ancestry, operation, []string{v.who.ID}); ruled && !rule.Allow {
			return Verdict{false, ByRule, rule}
		}
	}
	path, isSkill := v.inherited(ancestry), object.Kind() == "skill"
	rule, ruled := v.nearest(path, operation, v.tiers(v.principal)...)
	switch {
	case !ruled:
		return Verdict{Allow: isSkill && operation == Use, Ground: ByDefault}
	case !rule.Allow || isSkill:
		return Verdict{rule.Allow, ByRule, rule}
	}
	if sandbox, confined := v.sandbox(); confined && !slices.Contains(ancestry, sandbox) {
		return Verdict{Ground: OutsideSandbox}
	}
	if v.who.Guest() {
		if own, _ := v.nearest(path, operation, v.tiers(v.who.ID)...); !own.Allow {
			return Verdict{Ground: NotBroughtIn}
		}
	}
	// What a room's agents read, they may repeat to all its members.
	if operation == Read && object.Kind() == "document" {
		if veto, _ := v.nearest(path[:1], Read, v.members); veto.Object != "" && !veto.Allow {
			return Verdict{false, ByRule, veto}
		}
	}
	return Verdict{true, ByRule, rule}
}

// tiers orders the subjects whose rules hold for one: its own, then its groups', then everyone's.
func (v *Viewer) tiers(subject string) [][]string {
	return [][]string{{subject}, v.groups[subject], {Everyone}}
}

// nearest returns the first rule along path, trying at each object the tiers in order. Within a tier, a denial wins.
func (v *Viewer) nearest(path []Object, operation Operation, tiers ...[]string) (found Rule, ruled bool) {
	for _, object := range path {
		for _, tier := range tiers {
			for _, rule := range v.nodes[object].rules {
				// Being denied Admin is only not being an admin.
				if rule.Operation != operation && !(rule.Operation == Admin && rule.Allow) || !slices.Contains(tier, rule.Subject) {
					continue
				}
				if !rule.Allow {
					return rule, true
				}
				found, ruled = rule, true
			}
			if ruled {
				return found, true
			}
		}
	}
	return Rule{}, false
}

// sandbox returns the one sandbox to which who is confined. A sandboxed agent that is in none reaches nothing.
func (v *Viewer) sandbox() (sandbox Object, confined bool) {
	if !v.who.Sandboxed() && v.who.Room == "" {
		return "", false
	}
	for _, group := range v.groups[cmp.Or(v.who.Room, v.who.ID)] {
		if name, is := strings.CutPrefix(group, sandboxMark); is && (sandbox == "" || Object(name) < sandbox) {
			sandbox = Object(name)
		}
	}
	return sandbox, sandbox != "" || v.who.Sandboxed()
}

// ancestry returns a loaded object, its parent and so on, up to the workspace.
func (v *Viewer) ancestry(object Object) []Object {
	path := []Object{object}
	for object != Workspace {
		object = v.nodes[object].parent
		path = append(path, object)
	}
	return path
}

func (v *Viewer) inherited(ancestry []Object) []Object {
	if i := slices.IndexFunc(ancestry, func(object Object) bool { return v.nodes[object].closed }); i >= 0 {
		return ancestry[:i+1]
	}
	return ancestry
}

// Rules returns those on the object itself.
func (v *Viewer) Rules(ctx context.Context, object Object) ([]Rule, error) {
	if err := v.load(ctx, []Object{object}); err != nil {
		return nil, err
	}
	return v.nodes[object].rules, nil
}
