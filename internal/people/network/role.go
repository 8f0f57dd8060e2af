package network

import (
	"context"
	"fmt"
	"slices"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/people/network/internal/query"
)

var (
	errNotJoined = fault.New(fault.Forbidden, "That is for the network's members. Join it first.")
	errNoMember  = fault.New(fault.NotFound, "The network has no such member or invitation.")
	errLastOwner = fault.New(fault.Invalid, "A network's last owner cannot leave, step down or be suspended. Make another owner, or delete the network.")
)

// Remove ends a membership or an invitation: who's own, or anyone's if who owns the network.
func (s *Service) Remove(ctx context.Context, who access.Actor, id, userID string) error {
	return s.write(ctx, func(tx *store.Tx) error {
		find := Owned
		if userID == who.Person {
			find = changeable
		}
		v, err := find(ctx, tx, who, id)
		if err != nil {
			return err
		}
		if ended, err := s.uninvite(ctx, tx, who, v.ID, userID); err != nil || ended {
			return err
		}
		if _, err := standing(ctx, tx, v, userID); err != nil {
			return err
		}
		if err := keepAnOwner(ctx, tx, v.ID, userID); err != nil {
			return err
		}
		return s.drop(ctx, tx, who, v.ID, userID)
	})
}

// keepAnOwner refuses if that user is the network's only owner.
func keepAnOwner(ctx context.Context, from store.Querier, networkID, userID string) error {
	owners, err := Owners(ctx, from, networkID)
	if err == nil && slices.Equal(owners, []string{userID}) {
		return errLastOwner
	}
	return err
}

// SetRole changes what a member is, or what an invitee will be.
func (s *Service) SetRole(ctx context.Context, who access.Actor, id, userID string, role Role) (member Member, err error) {
	err = s.write(ctx, func(tx *store.Tx) error {
		v, err := Owned(ctx, tx, who, id)
		if err != nil {
			return err
		}
		if role != RoleOwner {
			if err := keepAnOwner(ctx, tx, v.ID, userID); err != nil {
				return err
			}
		}
		if err := s.setRole(ctx, tx, who, v.ID, userID, role); err != nil {
			return err
		}
		member, err = standing(ctx, tx, v, userID)
		return err
	})
	return member, err
}

func (s *Service) setRole(ctx context.Context, tx *store.Tx, who access.Actor, networkID, userID string, role Role) error {
	change := query.SetRoleParams{NetworkID: networkID, UserID: userID, Role: string(role)}
	changed, err := query.New(tx).SetRole(ctx, change)
	if err == nil && changed == 0 {
		changed, err = query.New(tx).SetInvitedRole(ctx, query.SetInvitedRoleParams(change))
	}
	if err != nil {
		return fmt.Errorf("change role: %w", err)
	}
	if changed == 0 {
		return errNoMember
	}
	_, err = s.bus.Emit(ctx, tx, who, MemberChanged, userID, bus.Detail{"network": networkID, "role": string(role)})
	return err
}
