package network

import (
	"context"
	"errors"

	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/people/account"
)

// Preview returns the network of a link code, to anyone who holds it, and whether
// the code lets someone sign up. Wrong codes count against peer, the caller's network address.
func (s *Service) Preview(ctx context.Context, who access.Actor, peer, code string) (v View, newcomers bool, err error) {
	if code == "" {
		return View{}, false, errBadCode
	}
	if v, err = enterable(ctx, s.DB.Read(), who, Entry{Code: code}); errors.Is(err, errBadCode) {
		if throttled := s.Guesses.Take("peer " + peer); throttled != nil {
			return View{}, false, throttled
		}
	}
	if err != nil {
		return View{}, false, err
	}
	if err = s.mayBringIn(ctx, s.DB.Read(), v.ID); errors.Is(err, errClosed) {
		return v, false, nil
	}
	return v, err == nil, err
}

// Arrival is whom a sign-in link is for, and where it leads.
type Arrival struct {
	User account.User
	// Network is as that person sees it, and zero if they no longer can.
	Network View
}

// Greet tells the holder of a sign-in link whose it is, and does not use it up.
// Wrong tokens count against peer.
func (s *Service) Greet(ctx context.Context, peer, token string) (arrival Arrival, err error) {
	link, err := s.Accounts.PeekLink(ctx, peer, token)
	if err != nil {
		return arrival, err
	}
	if _, err := s.holds(ctx, s.DB.Read(), link); err != nil {
		return arrival, err
	}
	if arrival.User, err = account.Details(ctx, s.DB.Read(), link.UserID); err != nil {
		return arrival, err
	}
	arrival.Network, err = s.Get(ctx, access.Person(link.UserID), link.NetworkID)
	if _, hidden := errors.AsType[*fault.Error](err); hidden {
		err = nil
	}
	return arrival, err
}
