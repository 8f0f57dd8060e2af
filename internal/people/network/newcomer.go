package network

import (
	"cmp"
	"context"
	"strings"

	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/people/account"
	"parley/internal/people/network/internal/query"
)

// Hosting is Owned for someone who is about to bring newcomers in.
func (s *Service) Hosting(ctx context.Context, tx *store.Tx, who access.Actor, id string) (View, error) {
	if err := lock(ctx, tx); err != nil {
		return View{}, err
	}
	v, err := Owned(ctx, tx, who, id)
	if err == nil {
		err = s.mayBringIn(ctx, tx, v.ID)
	}
	return v, err
}

// Expecting returns a network as a person sees it, and whether they are in it or invited to it.
func Expecting(ctx context.Context, from store.Querier, userID, id string) (View, bool, error) {
	views, err := describe(ctx, from, access.Person(userID), id)
	if err != nil || len(views) == 0 {
		return View{}, false, err
	}
	return views[0], views[0].joined() || views[0].Invited(), nil
}

// Arrive is Expecting for someone who has come by a mail's link or key. With join, it takes up their invitation.
func (s *Service) Arrive(ctx context.Context, tx *store.Tx, userID, id string, join bool) (expected bool, err error) {
	if err := lock(ctx, tx); err != nil {
		return false, err
	}
	v, expected, err := Expecting(ctx, tx, userID, id)
	if err == nil && join && v.Invited() {
		err = s.admit(ctx, tx, access.Person(userID), id, userID, v.invitedAs, Sharing{})
	}
	return expected, err
}

var errNotEnlisted = fault.New(fault.Conflict,
	"That address has an account that is not this network's to hand out. Invite it instead, and its person makes their own key.")

// Enlist is a roster of one row, for an account that an owner could get a sign-in link to.
// It makes a member of it, and writes the parts of the profile that are given.
func (s *Service) Enlist(ctx context.Context, tx *store.Tx, who access.Actor, id, email string, given account.Profile) (userID string, created bool, err error) {
	v, err := s.Hosting(ctx, tx, who, id)
	if err != nil {
		return "", false, err
	}
	if userID, created, err = s.identify(ctx, tx, v, Guest{Email: email, Name: given.Name}); fault.Is(err, fault.Conflict) {
		return "", false, errNotEnlisted
	} else if err != nil {
		return "", false, err
	}
	if err := invitable(ctx, tx, v, userID); err != nil {
		return "", false, err
	}
	t, err := tiesOf(ctx, tx, userID)
	if err != nil {
		return "", false, err
	}
	if t.memberOf = append(t.memberOf, v.ID); !t.linkable(v.ID) {
		return "", false, errNotEnlisted
	}
	if !t.listedBy(v.ID) { // the name may be another inviter's
		t.Name = nameFrom(t.Email)
	}
	err = s.Accounts.Update(ctx, tx, access.System, userID, account.Profile{
		Name: cmp.Or(strings.TrimSpace(given.Name), t.Name), Bio: cmp.Or(given.Bio, t.Bio), Location: cmp.Or(given.Location, t.Location), Organisation: t.Organisation,
	})
	if err != nil {
		return "", false, err
	}
	return userID, created, s.Join(ctx, tx, access.System, v.ID, userID)
}

var errClosed = fault.New(fault.Forbidden, "On this server, only a network that an admin made can bring in someone who has no account. Ask an admin.")

// mayBringIn refuses if a network cannot be the way to an account.
func (s *Service) mayBringIn(ctx context.Context, from store.Querier, networkID string) error {
	if !s.ClosedSignUp {
		return nil
	}
	maker, err := query.New(from).GetMaker(ctx, networkID)
	if err == nil && !maker.ByAdmin {
		return errClosed
	}
	return err
}

// EnterNewcomer makes a member of someone who signs up with a network's link code.
func (s *Service) EnterNewcomer(ctx context.Context, tx *store.Tx, code, userID string) error {
	if err := lock(ctx, tx); err != nil {
		return err
	}
	id, err := byCode(ctx, tx, code)
	if err != nil {
		return err
	}
	if err := s.mayBringIn(ctx, tx, id); err != nil {
		return err
	}
	return s.admit(ctx, tx, access.Person(userID), id, userID, RoleMember, Sharing{})
}
