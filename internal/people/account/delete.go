package account

import (
	"context"
	"fmt"
	"slices"

	"parley/internal/core/access"
	"parley/internal/core/acl"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/core/task"
	"parley/internal/people/account/internal/query"
)

// Delete erases a person's account, once they have given their password.
func (s *Service) Delete(ctx context.Context, who access.Actor, password string) error {
	hash, err := s.confirm(ctx, who, password)
	if err != nil {
		return err
	}
	err = s.DB.Write(ctx, func(tx *store.Tx) error {
		if err := mayLeave(ctx, tx, who.Person); err != nil {
			return err
		}
		if err := swapPassword(ctx, tx, who.Person, hash, hash, errWrongPassword); err != nil {
			return err
		}
		if _, err := s.bus.Emit(ctx, tx, who, Deleting, who.Person, nil); err != nil {
			return err
		}
		if err := acl.Forget(ctx, tx, who.Person); err != nil {
			return fmt.Errorf("delete access rules: %w", err)
		}
		if err := task.Forget(ctx, tx, who.Person); err != nil {
			return fmt.Errorf("delete tasks: %w", err)
		}
		if err := useAvatar(ctx, tx, who.Person, ""); err != nil {
			return fmt.Errorf("delete avatar: %w", err)
		}
		if err := query.New(tx).DeleteUser(ctx, who.Person); err != nil {
			return fmt.Errorf("delete user: %w", err)
		}
		return nil
	})
	if err == nil {
		_ = s.DB.Scrub(ctx) // the account is gone, whether or not this works
	}
	return err
}

// mayLeave keeps the last admin, as only the operator could make another.
func mayLeave(ctx context.Context, tx *store.Tx, userID string) error {
	admins, err := lockAdmins(ctx, tx)
	if err != nil || !slices.Equal(admins, []string{userID}) {
		return err
	}
	others, err := query.New(tx).CountOtherClaimed(ctx, userID)
	if err == nil && others > 0 {
		return fault.New(fault.Conflict, "You are this server's only admin. Make someone else one first.")
	}
	return err
}
