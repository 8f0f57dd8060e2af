package acl

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"parley/internal/core/access"
	"parley/internal/core/acl/internal/query"
	"parley/internal/core/store"
)

// atTop holds for the objects that every call asks about. They are never placed, no group
// has rules on them that count, and they may hold a rule for every member of the server.
func atTop(object Object) bool { return object == Workspace || object.Kind() == "skill" }

// load reads the objects, all that they lie under, and the rules on them.
func (v *Viewer) load(ctx context.Context, objects []Object) error {
	var placed []string
	below := false
	for _, object := range objects {
		if !atTop(object) {
			placed, below = v.note(placed, object), true
		} else if err := v.loadTop(ctx, object); err != nil {
			return err
		}
	}
	if !below {
		return nil
	}
	for len(placed) > 0 {
		rows, err := query.New(v.from).Nodes(ctx, store.List(placed))
		if err != nil {
			return fmt.Errorf("read the tree of objects: %w", err)
		}
		placed = nil
		for _, row := range rows {
			at := v.nodes[Object(row.Object)]
			if at.rules = unpackRules(Object(row.Object), row.Rules); row.Place == "" {
				continue
			}
			if at.parent, at.placed, at.closed = Object(row.Place[1:]), true, row.Place[0] == '1'; at.parent != Workspace {
				placed = v.note(placed, at.parent)
			}
			if Object(row.Object).Kind() != "document" {
				v.shelf.put(Object(row.Object), at)
			}
		}
	}
	if err := v.loadTop(ctx, Workspace); err != nil {
		return err
	}
	return v.loadGroups(ctx)
}

// unpackRules reads rules as the query Nodes packs them.
func unpackRules(object Object, packed string) (rules []Rule) {
	for packed != "" {
		operation, rest, _ := strings.Cut(packed[1:], " ")
		digits, rest, _ := strings.Cut(rest, " ")
		length, _ := strconv.Atoi(digits) // the database wrote it
		rules, packed = append(rules, Rule{rest[:length], object, Operation(operation), packed[0] == '1'}), rest[length:]
	}
	return rules
}

// note adds an object to those still to be read, unless it is known.
func (v *Viewer) note(unread []string, object Object) []string {
	if v.nodes[object] != nil {
		return unread
	}
	if kept := v.shelf.get(object); kept != nil {
		if v.nodes[object] = kept; kept.parent == Workspace {
			return unread
		}
		return v.note(unread, kept.parent)
	}
	v.nodes[object] = &node{parent: Workspace}
	return append(unread, string(object))
}

func (v *Viewer) loadTop(ctx context.Context, object Object) error {
	if v.nodes[object] != nil {
		return nil
	}
	rules, err := decode(query.New(v.from).RulesAtTop(ctx, query.RulesAtTopParams{ActorID: v.who.ID, PersonID: v.principal, Object: string(object)}))
	v.nodes[object], v.nodes[Workspace] = &node{parent: Workspace}, &node{}
	for _, rule := range rules {
		v.nodes[rule.Object].rules = append(v.nodes[rule.Object].rules, rule)
	}
	return err
}

func (v *Viewer) loadGroups(ctx context.Context) error {
	if v.groups != nil {
		return nil
	}
	queries, whose := query.New(v.from), query.GroupsOfParams{ActorID: v.who.ID, PrincipalID: v.principal}
	if v.who.Kind == access.KindAgent { // a bureau's seats in other rooms are not its members', and so not its agents'
		whose.Source = v.who.Room
	}
	rows, err := queries.GroupsOf(ctx, whose)
	if err == nil && v.who.Room != "" {
		v.members, err = queries.MembersOf(ctx, v.who.Room)
	}
	if err != nil {
		return fmt.Errorf("read groups: %w", err)
	}
	v.groups = map[string][]string{}
	for _, row := range rows {
		v.groups[row.MemberID] = slices.Compact(slices.Sorted(strings.FieldsSeq(row.Ids)))
	}
	return nil
}
