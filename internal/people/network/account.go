package network

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/store"
	"parley/internal/people/account"
)

// OnAccountDeleting takes a person out of every network.
func (s *Service) OnAccountDeleting(ctx context.Context, tx *store.Tx, event bus.Event) error {
	if err := lock(ctx, tx); err != nil {
		return err
	}
	ids, err := Of(ctx, tx, event.Subject)
	if err != nil {
		return fmt.Errorf("read memberships: %w", err)
	}
	for _, id := range ids {
		owners, err := Owners(ctx, tx, id)
		if err == nil {
			err = s.drop(ctx, tx, access.System, id, event.Subject)
		}
		if err == nil && slices.Equal(owners, []string{event.Subject}) {
			err = s.handOver(ctx, tx, id)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// handOver gives a network that has lost its owner to its oldest claimed member,
// or deletes it if it is empty. With only unclaimed members, it falls to the admins.
func (s *Service) handOver(ctx context.Context, tx *store.Tx, id string) error {
	members, err := roll(ctx, tx, id)
	if err != nil {
		return err
	}
	if len(members) == 0 {
		return s.dissolve(ctx, tx, access.System, id)
	}
	for _, member := range members {
		if claimed, err := account.Claimed(ctx, tx, member.UserID); err != nil {
			return err
		} else if claimed {
			return s.setRole(ctx, tx, access.System, id, member.UserID, RoleOwner)
		}
	}
	return nil
}

// Export returns a person's networks, invitations and suspensions, without the link codes, which are secrets.
func (s *Service) Export(ctx context.Context, who access.Actor) (any, error) {
	views, viewsErr := s.Mine(ctx, who)
	invitations, invitationsErr := s.Invitations(ctx, who)
	suspensions, suspensionsErr := s.Suspensions(ctx, who)
	for i := range views {
		views[i].LinkCode = ""
	}
	return map[string]any{"memberOf": views, "invitations": invitations, "suspensions": suspensions},
		errors.Join(viewsErr, invitationsErr, suspensionsErr)
}
