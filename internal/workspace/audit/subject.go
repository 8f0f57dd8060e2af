package audit

import (
	"context"
	"slices"
	"strings"

	"parley/internal/core/access"
	"parley/internal/core/acl"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/people/safety"
	"parley/internal/workspace/room"
)

// projectMark begins the name of a room.ProjectGroup.
var projectMark = room.Room{}.ProjectGroup()

// group returns the room whose members a subject stands for, if the reader may read it.
func (r *reader) group(ctx context.Context, subject string) (*Thing, error) {
	if known, asked := r.groups[subject]; asked {
		return known, nil
	}
	found, err := room.Find(ctx, r.from, strings.TrimPrefix(subject, projectMark))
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
		if strings.HasPrefix(group, projectMark) { // which does not say in which room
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

// Vet is the acl.Service's: it refuses a rule that names a stranger, or that would go round a wall.
func (s *Service) Vet(ctx context.Context, from store.Querier, who access.Actor, rule acl.Rule) error {
	r := s.reader(from, who)
	group, err := r.group(ctx, rule.Subject)
	if err != nil {
		return err
	}
	on, err := s.find(ctx, from, rule.Object)
	isThing := err == nil
	if !isThing && !fault.Is(err, fault.NotFound) {
		return err
	}
	named, err := r.name(ctx, rule.Subject)
	if err != nil {
		return err
	}
	many := group != nil || rule.Subject == acl.Everyone
	if !many {
		if err := r.vetOne(ctx, named, rule); err != nil {
			return err
		}
	}
	switch {
	case group != nil && !isThing:
		return fault.New(fault.Invalid, "A rule for a room's members goes on a project, a room, a bureau or a document.")
	case !rule.Allow:
		return nil
	case (rule.Operation == acl.Admin || rule.Operation == acl.ManageACL) && (many || named.Kind != access.KindPerson):
		return fault.New(fault.Invalid, "Only a person can be allowed %s. Name one.", rule.Operation)
	case group != nil && group.room.SandboxID() != on.room.SandboxID():
		// A room's id is also that of its agents at work, which would carry words across.
		return fault.New(fault.Forbidden, "A room or a bureau cannot be let into a sandbox, or out of one. Name its people instead.")
	case on.room.IntroductionID != "" && on.isRoom() && rule.Subject != on.room.ID:
		return needMember(ctx, from, on.room, rule.Subject)
	}
	return nil
}

func (r *reader) vetOne(ctx context.Context, named room.Participant, rule acl.Rule) error {
	known, err := r.knows(ctx, named.ID)
	switch {
	case err != nil:
	case !rule.Allow && !known:
		known, err = safety.HasBlocked(ctx, r.from, r.who.Person, named.ID)
	case rule.Allow && known && named.Kind == access.KindPerson:
		// To give someone what they cannot read yet is to put it before them, which a block forbids.
		if known, err = acl.Allowed(ctx, r.from, access.Person(named.ID), acl.Read, rule.Object); err == nil && !known {
			known, err = r.Rooms.Knows(ctx, r.from, r.who, named.ID)
		}
	}
	if err == nil && !known {
		return errNoSubject
	}
	return err
}

func needMember(ctx context.Context, from store.Querier, in room.Room, subject string) error {
	members, err := acl.Members(ctx, from, in.ID)
	if err != nil || slices.Contains(members, subject) {
		return err
	}
	return fault.New(fault.Conflict, "The room of an introduction is seen by its members alone. Invite those who should see it.")
}
