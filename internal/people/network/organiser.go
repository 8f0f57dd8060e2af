package network

import (
	"context"
	"errors"
	"fmt"

	"parley/internal/core/access"
	"parley/internal/core/store"
	"parley/internal/people/network/internal/query"
)

// Organised returns a network to an owner of it who asks in person.
func Organised(ctx context.Context, from store.Querier, who access.Actor, id string) (View, error) {
	if err := access.Human.Check(who); err != nil {
		return View{}, err
	}
	return Owned(ctx, from, who, id)
}

// Organised is the function of that name, for a surface.
func (s *Service) Organised(ctx context.Context, who access.Actor, id string) (View, error) {
	return Organised(ctx, s.DB.Read(), who, id)
}

// SignInLinksIn is SignInLink for every member and invitee who has not claimed
// their account. Whoever cannot have a link comes back without a token.
func (s *Service) SignInLinksIn(ctx context.Context, who access.Actor, id string) (links []Link, err error) {
	err = s.write(ctx, func(tx *store.Tx) error {
		v, err := Organised(ctx, tx, who, id)
		if err != nil {
			return err
		}
		if err := s.mayBringIn(ctx, tx, v.ID); err != nil {
			return err
		}
		waiting, waitingErr := query.New(tx).ListUnclaimed(ctx)
		members, membersErr := Members(ctx, tx, v.ID)
		invited, invitedErr := invitees(ctx, tx, v.ID)
		if err := errors.Join(waitingErr, membersErr, invitedErr); err != nil {
			return fmt.Errorf("read accounts: %w", err)
		}
		here := map[string]bool{}
		for _, id := range members {
			here[id] = true
		}
		// An invitee is known here only as the inviter named them.
		guests := map[string]Link{}
		for _, guest := range invited {
			here[guest.UserID], guests[guest.UserID] = true, Link{Name: guest.Name, Email: guest.Email}
		}
		for _, person := range waiting {
			if !here[person.ID] {
				continue
			}
			link, isGuest := guests[person.ID]
			if !isGuest {
				link = Link{Name: person.Name, Email: person.Email.String}
			}
			t, err := tiesOf(ctx, tx, person.ID)
			if err == nil && t.linkable(v.ID) {
				link.Token, err = s.Accounts.NewSignInLink(ctx, tx, who, v.ID, person.ID)
			} else if err == nil && isGuest {
				continue // listing them would tell who has claimed an account
			}
			if err != nil {
				return err
			}
			links = append(links, link)
		}
		return nil
	})
	return links, err
}
