package room

import (
	"context"
	"fmt"
	"slices"

	"parley/internal/core/access"
	"parley/internal/core/acl"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/people/agent"
	"parley/internal/workspace/room/internal/query"
)

type seat = query.RoomMember

func isPerson(member seat) bool { return member.Joined && member.Kind == string(access.KindPerson) }

func seatsIn(ctx context.Context, from store.Querier, roomIDs ...string) ([]seat, error) {
	seats, err := query.New(from).ListMembers(ctx, store.List(roomIDs))
	if err != nil {
		return nil, fmt.Errorf("read a room's members: %w", err)
	}
	return seats, nil
}

// seatOf returns someone's place in a room, or the zero seat.
func seatOf(ctx context.Context, from store.Querier, roomID, memberID string) (seat, error) {
	seats, err := seatsIn(ctx, from, roomID)
	if i := slices.IndexFunc(seats, func(member seat) bool { return member.MemberID == memberID }); i >= 0 {
		return seats[i], nil
	}
	return seat{}, err
}

func chiefsOf(ctx context.Context, from store.Querier, r Room) (chiefs []string, err error) {
	rules, err := acl.On(ctx, from, r.Object())
	for _, rule := range rules {
		if rule.Operation == acl.Admin && rule.Allow {
			chiefs = append(chiefs, rule.Subject)
		}
	}
	return chiefs, err
}

// appoint gives a person what the profiles project_owner and bureau_chief hold.
func appoint(ctx context.Context, tx *store.Tx, r Room, personID string) error {
	return acl.Grant(ctx, tx, personID, r.Object(), acl.Admin, acl.ManageACL)
}

func enter(ctx context.Context, tx *store.Tx, r Room, memberID string, kind access.Kind, addedBy string) error {
	err := query.New(tx).PutMember(ctx, query.PutMemberParams{RoomID: r.ID, MemberID: memberID, Kind: string(kind), AddedBy: addedBy, Joined: true, CreatedAt: tx.Now})
	if err != nil {
		return fmt.Errorf("add a member: %w", err)
	}
	if kind == access.KindBureau { // as a guest, it has no part in the project
		return acl.Join(ctx, tx, memberID, r.ID, r.ID)
	}
	return acl.Join(ctx, tx, memberID, r.ID, append(r.groups(), r.ID)...)
}

// seat makes someone a member, unless they are one.
func (s *Service) seat(ctx context.Context, tx *store.Tx, who access.Actor, r Room, memberID string, kind access.Kind, addedBy string) error {
	held, err := s.roomFor(ctx, tx, r, memberID)
	if err != nil || held.Joined {
		return err
	}
	if err := enter(ctx, tx, r, memberID, kind, addedBy); err != nil {
		return err
	}
	return s.announce(ctx, tx, who, Joined, r, memberID, string(kind))
}

// roomFor returns someone's seat, or the zero one if the room has space for another.
func (s *Service) roomFor(ctx context.Context, tx *store.Tx, r Room, memberID string) (seat, error) {
	seats, err := seatsIn(ctx, tx, r.ID)
	if i := slices.IndexFunc(seats, func(member seat) bool { return member.MemberID == memberID }); i >= 0 {
		return seats[i], nil
	}
	if len(seats) >= s.Limits.Members {
		err = fault.New(fault.Conflict, "A room holds at most %d members and invitations.", s.Limits.Members)
	}
	return seat{}, err
}

func (s *Service) announce(ctx context.Context, tx *store.Tx, who access.Actor, kind bus.Type, r Room, memberID, memberKind string) error {
	tx.Wake(memberID)
	_, err := s.emit(ctx, tx, who, kind, r, bus.Detail{"member": memberID, "kind": memberKind})
	return err
}

// Bring adds one of the person's own agents to a room, or a bureau that they may use.
func (s *Service) Bring(ctx context.Context, tx *store.Tx, who access.Actor, roomID, memberID string) error {
	r, err := Hold(ctx, tx, who, roomID, acl.Deploy)
	if err != nil {
		return err
	}
	// Whoever answers for a member is one, so that the room sees them and they leave together.
	if _, err := s.Join(ctx, tx, who, Entry{RoomID: r.ID}); err != nil {
		return err
	}
	if own, err := agent.Owns(ctx, tx, who.Person, memberID); err != nil {
		return err
	} else if own {
		if err := mayEnter(ctx, tx, r, memberID); err != nil {
			return err
		}
		return s.seat(ctx, tx, who, r, memberID, access.KindAgent, who.Person)
	}
	bureau, err := Get(ctx, tx, who, memberID, acl.Use)
	switch {
	case fault.Is(err, fault.NotFound) || err == nil && bureau.Kind != Bureau:
		return fault.New(fault.NotFound, "That is neither an agent of yours nor a bureau that you can see.")
	case err != nil:
		return err
	case bureau.ID == r.ID:
		return fault.New(fault.Invalid, "A bureau cannot be its own member.")
	case bureau.SandboxID() != r.SandboxID():
		return fault.New(fault.Forbidden, "A bureau cannot be brought into a sandbox, or out of one.")
	}
	return s.seat(ctx, tx, who, r, memberID, access.KindBureau, who.Person)
}

// mayEnter refuses a room to an agent whose sandbox would keep it from reading there.
func mayEnter(ctx context.Context, tx *store.Tx, r Room, agentID string) error {
	if sandboxed, err := agent.Sandboxed(ctx, tx, agentID); err != nil || !sandboxed {
		return err
	}
	seats, err := query.New(tx).ListSeats(ctx, agentID)
	fits := r.Sandbox
	for i := 0; i < len(seats) && err == nil; i++ {
		var other Room
		other, err = Find(ctx, tx, seats[i].RoomID)
		fits = fits && (!other.Sandbox || other.SandboxID() == r.SandboxID())
	}
	if err == nil && !fits {
		return fault.New(fault.Forbidden, "An agent at FullAutoSandbox works in one sandbox, and nowhere else.")
	}
	return err
}

// SetChief puts a person who is a member in charge of a room, or takes them off it.
func (s *Service) SetChief(ctx context.Context, tx *store.Tx, who access.Actor, roomID, personID string, chief bool) error {
	r, err := Hold(ctx, tx, who, roomID, acl.ManageACL)
	if err != nil {
		return err
	}
	if held, err := seatOf(ctx, tx, r.ID, personID); err != nil {
		return err
	} else if !isPerson(held) {
		return fault.New(fault.Invalid, "Only a person who has joined the %s can be in charge of it.", r.Kind)
	}
	if chief {
		err = appoint(ctx, tx, r, personID)
	} else if err = acl.MayOverrule(ctx, tx, who, personID, r.Object()); err == nil {
		err = acl.Revoke(ctx, tx, personID, r.Object())
	}
	if err != nil {
		return err
	}
	if chiefs, err := chiefsOf(ctx, tx, r); err != nil {
		return err
	} else if len(chiefs) == 0 && (r.ParentID == "" || r.Private) {
		return fault.New(fault.Conflict, "That would leave nobody in charge. Put someone else in charge first.")
	}
	_, err = s.emit(ctx, tx, who, Changed, r, bus.Detail{"member": personID, "chief": fmt.Sprint(chief)})
	return err
}

func ids(rooms []Room) []string {
	found := make([]string, len(rooms))
	for i, r := range rooms {
		found[i] = r.ID
	}
	return found
}
