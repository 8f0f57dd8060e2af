package agent

import (
	"context"
	"fmt"
	"slices"

	"parley/internal/core/access"
	"parley/internal/core/store"
	"parley/internal/people/agent/internal/query"
)

// Reach is what an agent's permissions come to.
type Reach struct {
	Actions access.Actions
	// Network, if set, is the only one that it works in.
	Network string
}

// Reach adds up the agent's permissions.
func (a Agent) Reach() (reach Reach) {
	for _, permission := range a.Permissions {
		if permission.Scope != ScopeNode {
			actions, _ := access.ParseActions(permission.Actions) // they came from Names
			reach.Actions |= actions
		}
		if permission.Scope == ScopeNetwork {
			reach.Network = permission.ScopeID
		}
	}
	return reach
}

// SetReach replaces an agent's permissions in one step. An agent may stay bound
// to a network that its owner has left.
func (s *Service) SetReach(ctx context.Context, tx *store.Tx, who access.Actor, agentID string, reach Reach) error {
	agent, err := own(ctx, tx, who, agentID)
	if err != nil {
		return err
	}
	held, err := permissions(ctx, tx, agent)
	before := Agent{Permissions: held}.Reach()
	if err != nil || before == reach {
		return err
	}
	grant := Grant{Scope: ScopeGlobal}
	if reach.Network != "" {
		grant = Grant{Scope: ScopeNetwork, ScopeID: reach.Network}
	}
	if reach.Network != before.Network {
		if err := grant.check(ctx, tx, agent.OwnerID.String); err != nil {
			return err
		}
	}
	for _, old := range slices.DeleteFunc(held, func(p Permission) bool { return p.Scope == ScopeNode }) {
		if _, err := query.New(tx).DeletePermission(ctx, query.DeletePermissionParams{ID: old.ID, AgentID: agentID}); err != nil {
			return fmt.Errorf("revoke permission: %w", err)
		}
	}
	err = query.New(tx).SetPermission(ctx, query.SetPermissionParams{
		ID: store.NewID(), AgentID: agentID, Scope: grant.Scope, ScopeID: grant.ScopeID, Actions: int64(reach.Actions), CreatedAt: tx.Now,
	})
	if err != nil {
		return fmt.Errorf("grant permission: %w", err)
	}
	return s.changed(ctx, tx, who, agent, "permissions_set")
}
