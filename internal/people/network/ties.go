package network

import (
	"context"
	"errors"
	"slices"

	"parley/internal/core/acl"
	"parley/internal/core/store"
	"parley/internal/people/account"
	"parley/internal/people/network/internal/query"
)

// ties are an account and all that networks have done to it. They decide who may
// write to it, invite it by address and hand it out.
type ties struct {
	account.User
	memberOf    []string
	rosters     []query.ListRostersOfRow
	invitations []query.ListInvitationsOfRow
	suspensions []query.ListSuspensionsOfRow
	// byAdmins are the networks to which an admin has invited it.
	byAdmins []string
}

func tiesOf(ctx context.Context, from store.Querier, userID string) (t ties, err error) {
	if t.User, err = account.Details(ctx, from, userID); err != nil {
		return t, err
	}
	var membersErr, rostersErr, invitationsErr, suspensionsErr error
	t.memberOf, membersErr = Of(ctx, from, userID)
	t.rosters, rostersErr = query.New(from).ListRostersOf(ctx, userID)
	t.invitations, invitationsErr = query.New(from).ListInvitationsOf(ctx, userID)
	t.suspensions, suspensionsErr = query.New(from).ListSuspensionsOf(ctx, userID)
	if err := errors.Join(membersErr, rostersErr, invitationsErr, suspensionsErr); err != nil || len(t.invitations) == 0 {
		return t, err
	}
	admins, err := acl.Admins(ctx, from)
	for _, invitation := range t.invitations {
		if slices.Contains(admins, invitation.InvitedBy.String) {
			t.byAdmins = append(t.byAdmins, invitation.ID)
		}
	}
	return t, err
}

// doubtful means that whoever holds the account may not own its address.
func (t ties) doubtful() bool { return !t.Unclaimed && !t.Vouched }

func (t ties) listedBy(networkID string) bool {
	return slices.ContainsFunc(t.rosters, func(r query.ListRostersOfRow) bool { return r.NetworkID == networkID })
}

func (t ties) suspendedFrom(networkID string) bool {
	return slices.ContainsFunc(t.suspensions, func(s query.ListSuspensionsOfRow) bool { return s.ID == networkID })
}

// networks returns those that it is in, and then those that it is invited to.
func (t ties) networks() []string {
	ids := slices.Clone(t.memberOf)
	for _, invitation := range t.invitations {
		ids = append(ids, invitation.ID)
	}
	return ids
}

func (t ties) inOrInvited(networkID string) bool { return slices.Contains(t.networks(), networkID) }

// reserved means that an admin's invitation elsewhere comes before this network.
func (t ties) reserved(networkID string) bool {
	return len(t.byAdmins) > 0 && !slices.Contains(t.byAdmins, networkID)
}

// linkable reports whether a network may hand the account out. Another network's
// roster forbids it, even one that has dropped the person, since what it wrote is
// still there. A member's invitation does not: it ends when the link is redeemed.
func (t ties) linkable(networkID string) bool {
	switch {
	case !t.Unclaimed || !t.inOrInvited(networkID):
		return false
	case len(t.rosters) == 0:
		return !t.reserved(networkID)
	}
	return len(t.rosters) == 1 && t.listedBy(networkID)
}
