package audit

import (
	"context"
	"strings"

	"parley/internal/core/access"
	"parley/internal/core/acl"
	"parley/internal/core/fault"
	"parley/internal/workspace/room"
)

// group returns the room whose members a subject stands for, if the reader may read it.
func (r *reader) group(ctx context.Context, subject string) (*Thing, error) {
	if known, asked := r.groups[subject]; asked {
		return known, nil
	}
	found, err := room.Find(ctx, r.from, strings.TrimPrefix(subject, room.ProjectMark))
	if fault.Is(err, fault.NotFound) || err == nil && subject != found.ID && subject != found.ProjectGroup() {
		r.groups[subject] = nil
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	r.groups[subject], err = r.thing(ctx, found.Object())
	return r.groups[subject], err
}

// knows reports whether the reader may know of a person, an agent or a bureau. Those in a
// room that they can read come first, so that a block there changes nothing.
func (r *reader) knows(ctx context.Context, id string) (bool, error) {
	named, err := r.name(ctx, id)
	if err != nil || id == r.who.ID || id == r.who.Person || !r.who.Guest() && named.OwnerID != "" && named.OwnerID == r.who.Person {
		return err == nil, err
	}
	groups, err := acl.Groups(ctx, r.from, id)
	if err != nil {
		return false, err
	}
	if named.Kind == access.KindBureau {
		groups = append(groups, id)
	}
	for _, group := range groups {
		if strings.HasPrefix(group, room.ProjectMark) { // which does not say in which room
			continue
		}
		if shared, err := r.group(ctx, group); err != nil || shared != nil {
			return err == nil, err
		}
	}
	switch {
	case r.who.Person == "" || r.who.Guest():
		return false, nil
	case named.Kind == access.KindAgent && named.OwnerID != "":
		if admin, err := acl.IsAdmin(ctx, r.from, r.who); err != nil || !admin {
			return false, err
		}
		id = named.OwnerID
	}
	return r.Rooms.Knows(ctx, r.from, r.who, id)
}

// actor returns a subject as it would call. It is a Conflict for an agent that cannot.
func (r *reader) actor(ctx context.Context, named room.Participant) (access.Actor, error) {
	switch {
	case named.ID == r.who.ID:
		return r.who, nil
	case named.Kind == access.KindPerson:
		return access.Person(named.ID), nil
	case named.Kind == access.KindBureau:
		return access.Bureau(named.ID), nil
	case named.ID == access.AgentOf(named.OwnerID).ID:
		return access.AgentOf(named.OwnerID), nil
	}
	return r.Agent(ctx, named.ID)
}

var errNoSubject = fault.New(fault.NotFound, "That is no person, agent or room that you know of.")
