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

// mayLink returns an account's ties, or refuses if who cannot hand it out for that network.
func (s *Service) mayLink(ctx context.Context, from store.Querier, who access.Actor, networkID, userID string) (ties, error) {
	v, err := Owned(ctx, from, who, networkID)
	if err != nil {
		return ties{}, err
	}
	if _, err := standing(ctx, from, v, userID); err != nil {
		return ties{}, err
	}
	if err := s.mayBringIn(ctx, from, v.ID); err != nil {
		return ties{}, err
	}
	t, err := tiesOf(ctx, from, userID)
	if err == nil && !t.linkable(v.ID) {
		err = errNoLink
	}
	return t, err
}

// operatorsChoice returns the network for which the operator may hand an account out.
func operatorsChoice(ctx context.Context, from store.Querier, userID string) (string, error) {
	t, err := tiesOf(ctx, from, userID)
	if err != nil {
		return "", err
	}
	ids := t.networks()
	if at := slices.IndexFunc(ids, t.linkable); at >= 0 {
		return ids[at], nil
	}
	return "", errNoLink
}

// SignInLink returns, to a network's owner, the token with which a member or an
// invitee claims their account.
func (s *Service) SignInLink(ctx context.Context, who access.Actor, id, userID string) (token string, err error) {
	if err := access.Human.Check(who); err != nil {
		return "", err
	}
	err = s.write(ctx, func(tx *store.Tx) error {
		if _, err := s.mayLink(ctx, tx, who, id, userID); err != nil {
			return err
		}
		token, err = s.Accounts.NewSignInLink(ctx, tx, who, id, userID)
		return err
	})
	return token, err
}

// holds refuses a sign-in link that its issuer could no longer ask for. For the operator's, it returns no ties.
func (s *Service) holds(ctx context.Context, from store.Querier, link account.Link) (t ties, err error) {
	if link.Issuer() == access.System {
		_, err = operatorsChoice(ctx, from, link.UserID)
	} else {
		t, err = s.mayLink(ctx, from, link.Issuer(), link.NetworkID, link.UserID)
	}
	if _, refused := errors.AsType[*fault.Error](err); refused {
		return t, fault.New(fault.Forbidden, "This sign-in link no longer holds. Ask the organiser for help.")
	}
	return t, err
}

// Redeeming refuses a sign-in link that no longer holds. An organiser may have
// kept the link, so other networks' invitations end.
func (s *Service) Redeeming(ctx context.Context, tx *store.Tx, link account.Link) error {
	if err := lock(ctx, tx); err != nil {
		return err
	}
	t, err := s.holds(ctx, tx, link)
	if err != nil {
		return err
	}
	for _, invitation := range t.invitations {
		if invitation.ID == link.NetworkID {
			continue
		}
		if _, err := s.uninvite(ctx, tx, access.System, invitation.ID, link.UserID); err != nil {
			return err
		}
	}
	// With no roster, the name is the one that the first inviter gave.
	if len(t.rosters) == 0 && len(t.invitations) > 0 && t.invitations[0].ID != link.NetworkID {
		return s.Accounts.Update(ctx, tx, access.System, link.UserID, account.Profile{Name: nameFrom(t.Email)})
	}
	return nil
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
			id, err := operatorsChoice(ctx, tx, person.ID)
			if errors.Is(err, errNoLink) {
				skipped++
				continue
			} else if err != nil {
				return err
			}
			token, err := s.Accounts.NewSignInLink(ctx, tx, who, id, person.ID)
			if err != nil {
				return err
			}
			links = append(links, Link{person.Name, person.Email.String, token})
		}
		return nil
	})
	return links, skipped, err
}
