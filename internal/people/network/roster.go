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
	"parley/internal/people/network/internal/query"
)

// Treatment is what a roster may do with one of its rows.
type Treatment int

const (
	// Create makes an account for it, and Write writes to the unclaimed one that it has.
	Create Treatment = iota
	Write
	// Keep leaves a member who speaks for themselves as they are.
	Keep
	// These two only invite the account.
	InviteClaimed
	InviteListedElsewhere
	// These three do nothing.
	HoldUnvouched
	HoldNewcomer
	HoldSuspended
)

// Upload is one roster on its way into a network.
type Upload struct {
	service *Service
	tx      *store.Tx
	who     access.Actor
	network string

	byOperator, byAdmin, closed bool
}

// BeginUpload lets the operator, or an owner of the network, put a roster there.
// The context that it returns ties what follows to who.
func (s *Service) BeginUpload(ctx context.Context, tx *store.Tx, who access.Actor, id string) (context.Context, *Upload, error) {
	if err := lock(ctx, tx); err != nil {
		return ctx, nil, err
	}
	if who != access.System {
		if err := access.Holding(access.Networks).Check(who); err != nil {
			return ctx, nil, err
		}
		v, err := Owned(ctx, tx, who, id)
		if err != nil {
			return ctx, nil, err
		}
		id = v.ID
		cause, err := s.bus.Emit(ctx, tx, who, RosterUploaded, id, nil)
		if err != nil {
			return ctx, nil, err
		}
		ctx = bus.Because(ctx, cause)
	}
	maker, makerErr := query.New(tx).GetMaker(ctx, id)
	byAdmin, adminErr := forAdmin(ctx, tx, who)
	return ctx, &Upload{
		service: s, tx: tx, who: who, network: id,
		byOperator: maker.ByOperator, byAdmin: byAdmin, closed: s.ClosedSignUp && !maker.ByAdmin,
	}, errors.Join(makerErr, adminErr)
}

// Continue takes the upload into another transaction, if its owner still is one.
func (u *Upload) Continue(ctx context.Context, tx *store.Tx) error {
	u.tx = tx
	if err := lock(ctx, tx); err != nil || u.who == access.System {
		return err
	}
	_, err := Owned(ctx, tx, u.who, u.network)
	return err
}

// Network returns the network's id.
func (u *Upload) Network() string { return u.network }

// Listed is someone whom an earlier roster of the network wrote to.
type Listed struct {
	// Name is as the roster had it.
	UserID, Name, Email string
	Claimed, Suspended  bool
}

// Earlier returns those whom a network's rosters have listed, members or not. It checks no permission.
func Earlier(ctx context.Context, from store.Querier, networkID string) ([]Listed, error) {
	rows, err := query.New(from).ListRosterEntries(ctx, networkID)
	if err != nil {
		return nil, fmt.Errorf("read earlier rosters: %w", err)
	}
	listed := make([]Listed, len(rows))
	for i, row := range rows {
		listed[i] = Listed{row.UserID, row.Name, row.Email.String, row.ClaimedAt != 0, row.SuspendedAt.Valid}
	}
	return listed, nil
}

// Place decides on a row, whose userID is empty if it has no account. It sends
// the invitation if one is due, and frees the address if the row is to be created.
func (u *Upload) Place(ctx context.Context, userID, email string) (treatment Treatment, err error) {
	if userID != "" {
		t, err := tiesOf(ctx, u.tx, userID)
		if err != nil {
			return treatment, err
		}
		treatment = u.treat(t)
	}
	switch {
	case u.closed && (treatment == Create || treatment == Write):
		return HoldNewcomer, nil
	case treatment == Create && userID != "":
		err = u.service.Accounts.SetAddress(ctx, u.tx, u.who, userID, account.StandIn())
	case treatment == InviteClaimed || treatment == InviteListedElsewhere:
		_, err = u.service.invite(ctx, u.tx, u.who, u.network, Guest{UserID: userID, Email: email, Role: RoleMember})
	}
	return treatment, err
}

// treat keeps an unclaimed account to one organiser's rosters. Another could
// otherwise read its profile, overwrite it, and block its sign-in link.
func (u *Upload) treat(t ties) Treatment {
	notOperators := func(r query.ListRostersOfRow) bool { return !r.ByOperator.Bool }
	switch {
	case t.suspendedFrom(u.network):
		return HoldSuspended
	case t.doubtful() && !t.listedBy(u.network):
		return HoldUnvouched
	case !t.Unclaimed && slices.Contains(t.memberOf, u.network):
		return Keep
	case !t.Unclaimed:
		return InviteClaimed
	case t.listedBy(u.network):
		return Write
	case t.reserved(u.network) && !u.byAdmin:
		return InviteListedElsewhere
	case len(t.rosters) == 0 || u.byOperator && u.byAdmin && !slices.ContainsFunc(t.rosters, notOperators):
		return Write
	case len(t.memberOf) == 0 && len(t.suspensions) == 0:
		return Create // every roster has dropped them, and what those wrote stays behind
	}
	return InviteListedElsewhere
}
