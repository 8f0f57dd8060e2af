package network

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/people/account"
	"parley/internal/people/network/internal/query"
)

// One sentence for every cause, so that it does not tell of other networks.
var errNoLink = fault.New(fault.Conflict, "A sign-in link is only for an account that nobody has claimed, and that is known to this network alone.")

// soleNetwork returns the one network that may vouch for an unclaimed account.
func soleNetwork(ctx context.Context, from store.Querier, userID string) (string, error) {
	claimed, claimedErr := account.Claimed(ctx, from, userID)
	ids, idsErr := Of(ctx, from, userID)
	invitations, invitationsErr := query.New(from).ListInvitationsOf(ctx, userID)
	rosters, rostersErr := query.New(from).ListRostersOf(ctx, userID)
	if err := errors.Join(claimedErr, idsErr, invitationsErr, rostersErr); err != nil {
		return "", err
	}
	// Otherwise anyone could invite someone whom a roster has dropped, and read what it wrote.
	if len(ids) == 0 && len(invitations) > 0 {
		ids = rosters
	}
	for _, invitation := range invitations {
		ids = append(ids, invitation.ID)
	}
	if ids = slices.Compact(ids); claimed || len(ids) != 1 {
		return "", errNoLink
	}
	return ids[0], nil
}

// SignInLink returns, to a network's owner, the token with which a member or an
// invitee claims their account.
func (s *Service) SignInLink(ctx context.Context, who access.Actor, id, userID string) (token string, err error) {
	if err := access.Human.Check(who); err != nil {
		return "", err
	}
	err = s.write(ctx, func(tx *store.Tx) error {
		v, err := owned(ctx, tx, who, id)
		if err != nil {
			return err
		}
		if _, err := standing(ctx, tx, v, userID); err != nil {
			return err
		}
		if _, err := soleNetwork(ctx, tx, userID); err != nil {
			return err
		}
		token, err = s.Accounts.NewSignInLink(ctx, tx, who, userID)
		return err
	})
	return token, err
}

// CheckLink refuses a sign-in link that its issuer could no longer ask for.
func CheckLink(ctx context.Context, tx *store.Tx, issuerID, userID string) error {
	if err := lock(ctx, tx); err != nil {
		return err
	}
	id, err := soleNetwork(ctx, tx, userID)
	if err == nil && issuerID != access.System.ID {
		_, err = owned(ctx, tx, access.Person(issuerID), id)
	}
	if _, refused := errors.AsType[*fault.Error](err); refused {
		return fault.New(fault.Forbidden, "This sign-in link no longer holds. Ask the organiser for help.")
	}
	return err
}

// Link is a sign-in link's token, and whom it is for.
type Link struct{ Name, Email, Token string }

// SignInLinks returns, to the operator, a new link for every unclaimed account
// that can have one, and the number of those that cannot.
func (s *Service) SignInLinks(ctx context.Context, who access.Actor) (links []Link, skipped int, err error) {
	if who != access.System {
		return nil, 0, errOperatorOnly
	}
	err = s.write(ctx, func(tx *store.Tx) error {
		waiting, err := query.New(tx).ListUnclaimed(ctx)
		if err != nil {
			return fmt.Errorf("read accounts: %w", err)
		}
		for _, person := range waiting {
			if _, err := soleNetwork(ctx, tx, person.ID); errors.Is(err, errNoLink) {
				skipped++
				continue
			} else if err != nil {
				return err
			}
			token, err := s.Accounts.NewSignInLink(ctx, tx, who, person.ID)
			if err != nil {
				return err
			}
			links = append(links, Link{person.Name, person.Email.String, token})
		}
		return nil
	})
	return links, skipped, err
}
