package intent

import (
	"cmp"
	"context"
	"slices"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/discovery/intent/internal/query"
	"parley/internal/people/network"
)

var errNotMember = fault.New(fault.Forbidden, "You can share an intent only in a network that you have joined, and that this key reaches.")

func in(userID, networkID string) bus.Detail { return bus.Detail{"user": userID, "network": networkID} }

func (s *Service) share(ctx context.Context, tx *store.Tx, who access.Actor, id string, detail bus.Detail, fit Fit) error {
	added, err := query.New(tx).Assign(ctx, query.AssignParams{IntentID: id, NetworkID: detail["network"], Score: fit.Score, Reason: fit.Reason, SharedAt: tx.Now})
	if err != nil || added == 0 {
		return err
	}
	_, err = s.bus.Emit(ctx, tx, who, Shared, id, detail)
	return err
}

// withdraw takes an intent out of a network, and reports whether it was there.
func (s *Service) withdraw(ctx context.Context, tx *store.Tx, who access.Actor, id string, detail bus.Detail) (bool, error) {
	removed, err := query.New(tx).Unassign(ctx, query.UnassignParams{IntentID: id, NetworkID: detail["network"]})
	if err != nil || removed == 0 {
		return false, err
	}
	_, err = s.bus.Emit(ctx, tx, who, Withdrawn, id, detail)
	return true, err
}

// mayShare refuses a network that who is not in. No network, and the personal one, are fine.
func mayShare(ctx context.Context, from store.Querier, who access.Actor, networkID string) error {
	if networkID == "" || networkID == who.Person {
		return nil
	}
	networks, err := network.Of(ctx, from, who.Person)
	if err == nil && !(who.Reaches(networkID) && slices.Contains(networks, networkID)) {
		return errNotMember
	}
	return err
}

// joined is a member who has chosen to share the intents that they already have.
type joined struct {
	User    string    `json:"user"`
	Network string    `json:"network"`
	Cause   bus.Cause `json:"cause"`
}

// OnSharingChosen shares a member's existing intents, if they asked for that.
func (s *Service) OnSharingChosen(ctx context.Context, tx *store.Tx, event bus.Event) error {
	if event.Detail["existing"] == "true" {
		s.sharing.Add(tx, joined{event.Subject, event.Detail["network"], bus.CauseOf(ctx)})
	}
	return nil
}

func (s *Service) shareExisting(ctx context.Context, member joined) error {
	who := access.AgentOf(member.User)
	// eligible runs again under the lock, since either may change while the judge works.
	eligible := func(from store.Querier) ([]View, []network.Membership, error) {
		memberships, err := network.MembershipsOf(ctx, from, member.User)
		memberships = slices.DeleteFunc(memberships, func(m network.Membership) bool { return m.Network != member.Network || !m.AutoAssign })
		if err != nil || len(memberships) == 0 {
			return nil, nil, err
		}
		views, err := own(ctx, from, who)
		return slices.DeleteFunc(views, func(v View) bool { return v.pinned || !v.Live() }), memberships, err
	}
	views, memberships, err := eligible(s.DB.Read())
	if err != nil || len(views) == 0 {
		return err
	}
	statements := make([]Statement, len(views))
	for i, v := range views {
		statements[i] = v.statement()
	}
	found, err := s.score(ctx, who, statements, memberships[0])
	if err != nil {
		return err
	}
	all, err := s.fit(ctx, statements, found, memberships)
	if err != nil {
		return err
	}
	return s.write(ctx, member.User, func(tx *store.Tx) error {
		views, _, err := eligible(tx)
		for _, v := range views {
			at := slices.IndexFunc(all, func(p placed) bool { return p.Statement == v.statement() && len(p.networks) > 0 })
			if err == nil && at >= 0 {
				err = s.share(bus.Because(ctx, member.Cause), tx, who, v.ID, in(member.User, member.Network), all[at].networks[member.Network])
			}
		}
		return err
	})
}

// OnLeft withdraws all that a person shared in the network that they left. It
// stays theirs, unless a roster gave it and has now dropped them.
func (s *Service) OnLeft(ctx context.Context, tx *store.Tx, event bus.Event) error {
	userID, networkID := event.Subject, event.Detail["network"]
	err := Lock(ctx, tx, userID)
	if err == nil && event.ActorID == access.System.ID {
		err = s.Replace(ctx, tx, access.System, userID, networkID, nil)
	}
	if err != nil {
		return err
	}
	rows, err := query.New(tx).ListActive(ctx, userID)
	for _, row := range rows {
		if err == nil {
			_, err = s.withdraw(ctx, tx, access.System, row.ID, in(userID, networkID))
		}
	}
	return err
}

// Link is an intent in a network.
type Link struct {
	Target
	NetworkID string `json:"networkId,omitempty" maxLength:"100" doc:"An agent that is limited to one network may leave it out"`
}

// SetShared puts an intent in a network or takes it out, and reports whether that changed anything.
func (s *Service) SetShared(ctx context.Context, who access.Actor, link Link, shared bool) (changed bool, err error) {
	networkID := cmp.Or(link.NetworkID, who.Network)
	if networkID == "" || networkID == who.Person {
		return false, fault.New(fault.Invalid, "Give the networkId of a community from read_networks. The personal network holds what is shared nowhere.")
	}
	_, err = s.change(ctx, who, link.IntentID, func(tx *store.Tx, v *View) error {
		if err := mayShare(ctx, tx, who, networkID); err != nil {
			return err
		}
		if !v.Live() {
			return errEnded
		}
		if changed = slices.Contains(v.Networks, networkID) != shared; !changed {
			return nil
		}
		if shared {
			return s.share(ctx, tx, who, v.ID, in(v.UserID, networkID), chosen)
		}
		v.pinned = true // so that it is not shared there again unasked
		cause, err := s.save(ctx, tx, who, v, Edited, nil)
		if err == nil {
			_, err = s.withdraw(bus.Because(ctx, cause), tx, who, v.ID, in(v.UserID, networkID))
		}
		return err
	})
	return changed, err
}
