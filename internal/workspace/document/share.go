package document

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"parley/internal/core/access"
	"parley/internal/core/acl"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/people/agent"
	"parley/internal/workspace/room"
)

// ErrNeedsPerson refuses an agent what only a person can decide. Through a skill, it becomes an approval for the agent's owner.
var ErrNeedsPerson = fault.New(fault.Forbidden, "Only a person can decide that about this document.")

// Sharing changes who sees a document. Each id that it names gets that place in the access block, and the rest keep theirs.
type Sharing struct {
	DocumentID   string     `json:"documentId" maxLength:"100"`
	Visibility   Visibility `json:"visibility,omitempty" enum:"internal,bureau,project,public" doc:"Its owner, its room, its room's project, or everyone on the server"`
	Readers      []string   `json:"readers,omitempty" maxItems:"100" doc:"The ids of people whom you know, of rooms, or of your agents"`
	Writers      []string   `json:"writers,omitempty" maxItems:"100"`
	Restrictions []string   `json:"restrictions,omitempty" maxItems:"100" doc:"Those who may not read it"`
	ReadOnly     []string   `json:"readOnly,omitempty" maxItems:"100" doc:"Those who may not change it"`
	Remove       []string   `json:"remove,omitempty" maxItems:"100" doc:"Those to take out of all four lists"`
}

func (s Sharing) named() []string {
	return slices.Concat(s.Readers, s.Writers, s.Restrictions, s.ReadOnly)
}

// Share changes a document's visibility and its access block.
func (s *Service) Share(ctx context.Context, tx *store.Tx, who access.Actor, sharing Sharing) error {
	d, st, err := holdRules(ctx, tx, who, sharing.DocumentID)
	if err != nil {
		return err
	}
	var home room.Room
	if d.RoomID != "" {
		if home, err = room.Find(ctx, tx, d.RoomID); err != nil {
			return err
		}
	}
	if err := s.checkSharing(ctx, tx, who, home, sharing); err != nil {
		return err
	}
	widens := len(sharing.Readers)+len(sharing.Writers) > 0 || wider(sharing.Visibility, st.visibility)
	for _, id := range slices.Concat(sharing.named(), sharing.Remove) {
		if id == st.ownerID {
			return fault.New(fault.Invalid, "A document's owner always has it, and is in none of its lists.")
		}
		if err := acl.MayOverrule(ctx, tx, who, id, d.Object()); err != nil {
			return err
		}
		lifts := slices.ContainsFunc(st.rules, func(rule acl.Rule) bool { return rule.Subject == id && !rule.Allow })
		widens = widens || lifts && !slices.Contains(sharing.Restrictions, id)
	}
	if widens && automated(who) && !who.Approved {
		return ErrNeedsPerson
	}
	if sharing.Visibility != "" {
		if err := show(ctx, tx, d, home, sharing.Visibility, st.ownerID == d.RoomID); err != nil {
			return err
		}
	}
	if err := name(ctx, tx, d, sharing); err != nil {
		return err
	}
	_, err = s.emit(ctx, tx, who, Shared, d, bus.Detail{"visibility": string(cmp.Or(sharing.Visibility, st.visibility))})
	return err
}

func holdRules(ctx context.Context, tx *store.Tx, who access.Actor, id string) (Document, standing, error) {
	d, err := hold(ctx, tx, who, id, acl.ManageACL)
	if err != nil {
		return d, standing{}, err
	}
	st, err := standingOf(ctx, acl.For(tx, who), d)
	return d, st, err
}

func wider(one, other Visibility) bool {
	return slices.Index(visibilities, one) > slices.Index(visibilities, other)
}

// confined reports whether who, at work on a document of that room, is kept within a sandbox.
func confined(who access.Actor, home room.Room) bool {
	return who.Sandboxed() || who.Room != "" && home.Sandbox
}

func (s *Service) checkSharing(ctx context.Context, tx *store.Tx, who access.Actor, home room.Room, sharing Sharing) error {
	switch v := sharing.Visibility; {
	case v != "" && !slices.Contains(visibilities, v):
		return fault.New(fault.Invalid, "%q is no visibility. Use internal, bureau, project or public.", v)
	case home.ID == "" && (v == Bureau || v == Project):
		return fault.New(fault.Invalid, "The visibility %s is for a document in a room. Put it in one first.", v)
	case confined(who, home) && (wider(v, Bureau) || len(sharing.Readers)+len(sharing.Writers) > 0):
		return fault.New(fault.Forbidden, "An agent in a sandbox cannot share a document beyond its room.")
	}
	named := sharing.named()
	for i, id := range named {
		if slices.Contains(named[:i], id) || slices.Contains(sharing.Remove, id) {
			return fault.New(fault.Invalid, "Name each person in one list only.")
		} else if id == who.Person {
			return fault.New(fault.Invalid, "You cannot put yourself in a document's lists.")
		}
		if known, err := s.knows(ctx, tx, who, id, i < len(sharing.Readers)+len(sharing.Writers)); err != nil {
			return err
		} else if !known {
			return fault.New(fault.NotFound, "You can name people who share a network or a room with you, rooms that you see, and your own agents.")
		}
	}
	return nil
}

// knows reports whether who may name an id. A block forbids letting someone in, but not keeping them out.
func (s *Service) knows(ctx context.Context, from store.Querier, who access.Actor, id string, letsIn bool) (bool, error) {
	if _, err := room.Get(ctx, from, who, id, acl.Read); !fault.Is(err, fault.NotFound) {
		return err == nil, err
	}
	if own, err := agent.Owns(ctx, from, who.Person, id); err != nil || own {
		return own, err
	}
	if letsIn {
		return s.Rooms.Knows(ctx, from, who, id)
	}
	return s.Rooms.HasMet(ctx, from, who, id)
}

// place puts a document under its room in the tree of access rules.
func place(ctx context.Context, tx *store.Tx, d Document, home room.Room) error {
	if home.ID == "" {
		return acl.Place(ctx, tx, d.Object(), acl.Workspace)
	}
	return acl.Place(ctx, tx, d.Object(), home.Object())
}

// show writes a visibility as rules, in place of the last one.
func show(ctx context.Context, tx *store.Tx, d Document, home room.Room, visibility Visibility, roomOwns bool) error {
	denials, err := unshow(ctx, tx, d, home)
	if err != nil {
		return err
	}
	if err := acl.Close(ctx, tx, d.Object(), visibility == Internal); err != nil {
		return err
	}
	switch {
	case visibility == Public:
		return acl.Grant(ctx, tx, acl.Everyone, d.Object(), acl.Read)
	case visibility == Project:
		return acl.Grant(ctx, tx, home.ProjectGroup(), d.Object(), acl.Read)
	case visibility == Internal && home.ID != "" && (roomOwns || d.Binding != ""):
		return acl.Grant(ctx, tx, home.ID, d.Object(), slices.DeleteFunc([]acl.Operation{acl.Read, acl.Write}, func(operation acl.Operation) bool {
			return slices.Contains(subjects(denials, operation, false), home.ID)
		})...)
	}
	return nil
}

// unshow takes away what a visibility allows. What was denied to the same groups stays, and is returned.
func unshow(ctx context.Context, tx *store.Tx, d Document, home room.Room) ([]acl.Rule, error) {
	groups := []string{acl.Everyone, home.ProjectGroup(), home.ID}
	rules, err := acl.On(ctx, tx, d.Object())
	if err != nil {
		return nil, err
	}
	for _, group := range groups {
		if err := acl.Revoke(ctx, tx, group, d.Object()); err != nil {
			return nil, fmt.Errorf("change a visibility: %w", err)
		}
	}
	denials := slices.DeleteFunc(rules, func(rule acl.Rule) bool { return rule.Allow || !slices.Contains(groups, rule.Subject) })
	for _, rule := range denials {
		if err := acl.Put(ctx, tx, rule); err != nil {
			return nil, fmt.Errorf("keep a denial: %w", err)
		}
	}
	return denials, nil
}

// name writes the lists of a Sharing as rules.
func name(ctx context.Context, tx *store.Tx, d Document, sharing Sharing) error {
	type answers map[acl.Operation]bool
	before, err := acl.On(ctx, tx, d.Object())
	if err != nil {
		return err
	}
	for _, list := range []struct {
		ids   []string
		rules answers
	}{
		{sharing.Remove, nil},
		{sharing.Readers, answers{acl.Read: true}},
		{sharing.Writers, answers{acl.Read: true, acl.Write: true}},
		{sharing.Restrictions, answers{acl.Read: false, acl.Write: false}},
		{sharing.ReadOnly, answers{acl.Write: false}},
	} {
		for _, id := range list.ids {
			if err := acl.Revoke(ctx, tx, id, d.Object()); err != nil {
				return err
			}
			for operation, allow := range list.rules {
				if err := acl.Put(ctx, tx, acl.Rule{Subject: id, Object: d.Object(), Operation: operation, Allow: allow}); err != nil {
					return err
				}
			}
		}
	}
	// Whoever read it by name, and is now to change nothing, still reads it.
	for _, id := range subjects(before, acl.Read, true) {
		if slices.Contains(sharing.ReadOnly, id) {
			if err := acl.Grant(ctx, tx, id, d.Object(), acl.Read); err != nil {
				return err
			}
		}
	}
	return nil
}
