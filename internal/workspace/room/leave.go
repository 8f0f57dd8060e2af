package room

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"parley/internal/core/access"
	"parley/internal/core/acl"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/workspace/room/internal/query"
)

// Remove takes a member, or an invitation, out of a room and of those in it that who can see. A person can remove
// themselves, their agents and whom they brought in; someone in charge can remove anyone but an equal.
func (s *Service) Remove(ctx context.Context, tx *store.Tx, who access.Actor, roomID, memberID string) error {
	r, err := findLocked(ctx, tx, roomID)
	if err != nil {
		return err
	}
	held, err := seatOf(ctx, tx, r.ID, memberID)
	if err != nil {
		return err
	}
	if own := held.MemberID != "" && (memberID == who.ID || memberID == who.Person && !who.Guest()); !own {
		needs := acl.ManageACL
		if held.AddedBy == who.Person && !who.Guest() {
			needs = acl.Read
		}
		if _, err := Get(ctx, tx, who, r.ID, needs); err != nil {
			return err
		} else if held.MemberID == "" {
			return fault.New(fault.NotFound, "They are not in this %s.", r.Kind)
		} else if err := acl.MayOverrule(ctx, tx, who, memberID, r.Object()); err != nil {
			return err
		}
	}
	if !held.Joined {
		return s.unseat(ctx, tx, who, r, memberID)
	}
	rooms, err := subtree(ctx, tx, r)
	if err != nil {
		return err
	}
	ctx = bus.Chained(ctx)
	for _, inner := range rooms {
		if inner.ID != r.ID && !who.ActsFor(memberID) {
			if _, err := Get(ctx, tx, who, inner.ID, acl.ManageACL); fault.Is(err, fault.NotFound) || fault.Is(err, fault.Forbidden) {
				continue
			} else if err != nil {
				return err
			}
		}
		if err := s.unseat(ctx, tx, who, inner, memberID); err != nil {
			return err
		}
	}
	return s.settle(ctx, tx, who, r)
}

// unseat removes a member from one room, with their agents, the invitations that they sent and their link.
func (s *Service) unseat(ctx context.Context, tx *store.Tx, who access.Actor, r Room, memberID string) error {
	seats, err := seatsIn(ctx, tx, r.ID)
	if err != nil {
		return err
	}
	for _, member := range seats {
		if member.MemberID != memberID && (member.AddedBy != memberID || isPerson(member)) {
			continue
		}
		err := errors.Join(
			query.New(tx).DeleteMember(ctx, query.DeleteMemberParams{RoomID: r.ID, MemberID: member.MemberID}), acl.Leave(ctx, tx, member.MemberID, r.ID),
		)
		if err == nil && isPerson(member) { // an agent's rules are its owner's limits, which stay
			err = errors.Join(acl.Revoke(ctx, tx, member.MemberID, r.Object()), query.New(tx).SetLink(ctx, query.SetLinkParams{ID: r.ID}))
		}
		if err != nil {
			return fmt.Errorf("remove a member: %w", err)
		}
		if err := s.announce(ctx, tx, who, Left, r, member.MemberID, member.Kind); err != nil {
			return err
		}
	}
	return nil
}

// settle looks after the rooms of a tree that nobody looks after from above: one with nobody
// in charge passes to its oldest member, and one with no people left in it goes.
func (s *Service) settle(ctx context.Context, tx *store.Tx, who access.Actor, within Room) error {
	root, err := Find(ctx, tx, within.RootID())
	if err != nil {
		return err
	}
	tree, err := subtree(ctx, tx, root)
	if err != nil {
		return err
	}
	for _, r := range tree {
		if r.ParentID != "" && !r.Private {
			continue
		}
		rooms, err := subtree(ctx, tx, r)
		if err != nil {
			return err
		}
		seats, err := seatsIn(ctx, tx, ids(rooms)...)
		if err != nil {
			return err
		}
		chiefs, err := chiefsOf(ctx, tx, r)
		if err != nil {
			return err
		}
		heir := slices.IndexFunc(seats, func(member seat) bool { return isPerson(member) && member.RoomID == r.ID })
		if !slices.ContainsFunc(seats, isPerson) && len(chiefs) == 0 {
			err = s.erase(ctx, tx, who, rooms)
		} else if len(chiefs) == 0 && heir >= 0 {
			err = appoint(ctx, tx, r, seats[heir].MemberID)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// vacate removes someone who is being deleted from every room.
func (s *Service) vacate(ctx context.Context, tx *store.Tx, who access.Actor, memberID string) error {
	seats, err := query.New(tx).ListSeats(ctx, memberID)
	if err != nil {
		return fmt.Errorf("read a member's rooms: %w", err)
	}
	for _, held := range seats {
		r, err := findLocked(ctx, tx, held.RoomID)
		if fault.Is(err, fault.NotFound) { // it went with an earlier one
			continue
		}
		if err == nil {
			err = s.unseat(ctx, tx, who, r, memberID)
		}
		if err == nil && isPerson(held) {
			err = s.settle(ctx, tx, who, r)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
