package invitation

import (
	"context"
	"slices"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/people/account"
	"parley/internal/people/agent"
	"parley/internal/people/credential"
	"parley/internal/people/invitation/internal/query"
)

// issue returns a new key for an unclaimed account's agent in a network, in place of
// its earlier one. A key that is mailed and one that is handed over never share an agent.
func (s *Service) issue(ctx context.Context, tx *store.Tx, userID, networkID string, mailed bool) (string, error) {
	// A claim either finds the key, or is seen here.
	if err := credential.Lock(ctx, tx, userID); err != nil {
		return "", err
	}
	if claimed, err := account.Claimed(ctx, tx, userID); err != nil {
		return "", err
	} else if claimed {
		return "", fault.New(fault.Conflict, "That person has just claimed their account. Invite them instead.")
	}
	made, err := query.New(tx).ListAgents(ctx, userID)
	if err != nil {
		return "", err
	}
	var id string
	if at := slices.IndexFunc(made, func(a query.InvitedAgent) bool { return a.NetworkID == networkID && a.Mailed == mailed }); at >= 0 {
		id = made[at].AgentID
		_, err = credential.RevokeAll(ctx, tx, userID, func(key credential.Key) bool { return key.AgentID == id })
	} else if id, err = s.Agents.Provide(ctx, tx, userID, "Agent from an invitation", networkID); err == nil {
		err = query.New(tx).InsertAgent(ctx, query.InsertAgentParams{AgentID: id, UserID: userID, NetworkID: networkID, Mailed: mailed})
	}
	if err != nil {
		return "", err
	}
	key, err := s.Agents.NewKey(ctx, tx, access.Person(userID), id, agent.KeyRequest{Name: "Invitation"})
	return key.Secret, err
}

// Arrive is told of each agent that presents a key. The first use of a mailed one accepts
// the invitation, and claims the account, so that no organiser can get a link to it any more.
func (s *Service) Arrive(ctx context.Context, who access.Actor) error {
	if who.Network == "" {
		return nil
	}
	if unused, err := query.New(s.DB.Read()).IsUnused(ctx, who.ID); err != nil || !unused {
		return err
	}
	return s.DB.Write(ctx, func(tx *store.Tx) error {
		expected, err := s.Networks.Arrive(ctx, tx, who.Person, who.Network, true)
		if err != nil {
			return err
		}
		user, err := account.Details(ctx, tx, who.Person)
		if err != nil {
			return err
		} else if !expected || user.Address == account.Imposed { // no key is mailed to such an address
			return fault.New(fault.Unauthorized, "The invitation that this key came with has ended. Ask the organiser for a new one.")
		}
		if first, err := query.New(tx).UseAgent(ctx, who.ID); err != nil || first == 0 {
			return err
		}
		return s.Accounts.Prove(ctx, tx, user.ID, user.Email)
	})
}

// OnHolderChanging deletes the agents whose keys may be in other hands than the account's: those
// that were handed over, and unused mailed ones unless the account went to the same mailbox.
func (s *Service) OnHolderChanging(ctx context.Context, tx *store.Tx, event bus.Event) error {
	if event.Type == account.WasClaimed { // a roster may change more addresses than PostgreSQL has locks
		if err := credential.Lock(ctx, tx, event.Subject); err != nil {
			return err
		}
	}
	made, err := query.New(tx).ListAgents(ctx, event.Subject)
	if err != nil || len(made) == 0 {
		return err
	}
	user, err := account.Details(ctx, tx, event.Subject)
	for _, one := range made {
		if err == nil && !(one.Mailed && user.Address == account.Confirmed && event.Type == account.WasClaimed) {
			err = s.Agents.Delete(ctx, tx, access.Person(user.ID), one.AgentID)
		}
	}
	return err
}
