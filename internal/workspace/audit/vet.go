package audit

import (
	"context"
	"slices"

	"parley/internal/core/access"
	"parley/internal/core/acl"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/people/safety"
	"parley/internal/workspace/room"
)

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
