package agent

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/people/agent/internal/query"
	"parley/internal/people/network"
)

// The scopes of a permission.
const (
	ScopeGlobal = "global"
	// ScopeNetwork binds the whole agent, whatever else it holds.
	ScopeNetwork = "network"
	// ScopeNode is stored for Index's clients, and grants nothing.
	ScopeNode = "node"
)

const mostPermissions = 20

// Permission is the actions that an agent holds in one scope.
type Permission struct {
	ID        string    `json:"id"`
	AgentID   string    `json:"agentId"`
	UserID    string    `json:"userId"`
	Scope     string    `json:"scope"`
	ScopeID   string    `json:"scopeId"`
	Actions   []string  `json:"actions"`
	CreatedAt time.Time `json:"createdAt"`
}

// Grant asks for a permission.
type Grant struct {
	Actions []string `json:"actions" minItems:"1" maxItems:"12" enum:"manage:identity,manage:premises,manage:intents,manage:networks,manage:opportunities,manage:negotiations"`
	Scope   string   `json:"scope,omitempty" enum:"global,node,network"`
	ScopeID string   `json:"scopeId,omitempty" maxLength:"100"`
}

func permissionOf(agent query.Agent, row query.AgentPermission) Permission {
	return Permission{row.ID, agent.ID, agent.OwnerID.String, row.Scope, row.ScopeID, access.Actions(row.Actions).Names(), store.Time(row.CreatedAt)}
}

func permissions(ctx context.Context, from store.Querier, agent query.Agent) ([]Permission, error) {
	rows, err := query.New(from).ListPermissions(ctx, agent.ID)
	found := make([]Permission, len(rows))
	for i, row := range rows {
		found[i] = permissionOf(agent, row)
	}
	return found, err
}

func (g Grant) check(ctx context.Context, from store.Querier, ownerID string) error {
	switch {
	case g.Scope == ScopeGlobal && g.ScopeID != "":
		return fault.New(fault.Invalid, "A global permission has no scope id. To bind the agent to a network, set the scope to network.")
	case g.Scope != ScopeGlobal && g.ScopeID == "":
		return fault.New(fault.Invalid, "The scope %s needs a scope id.", g.Scope)
	case g.Scope != ScopeNetwork:
		return nil
	}
	memberships, err := network.MembershipsOf(ctx, from, ownerID)
	if err == nil && !slices.ContainsFunc(memberships, func(m network.Membership) bool { return m.Network == g.ScopeID }) {
		return fault.New(fault.NotFound, "You are in no such network.")
	}
	return err
}

// Grant adds actions to what an agent holds in a scope.
func (s *Service) Grant(ctx context.Context, tx *store.Tx, who access.Actor, agentID string, grant Grant) (Permission, error) {
	agent, err := own(ctx, tx, who, agentID)
	if err != nil {
		return Permission{}, err
	}
	actions, err := access.ParseActions(grant.Actions)
	if err != nil {
		return Permission{}, err
	}
	grant.Scope = cmp.Or(grant.Scope, ScopeGlobal)
	if err := grant.check(ctx, tx, agent.OwnerID.String); err != nil {
		return Permission{}, err
	}
	held, err := query.New(tx).ListPermissions(ctx, agentID)
	if err != nil {
		return Permission{}, err
	}
	row := query.AgentPermission{ID: store.NewID(), AgentID: agentID, Scope: grant.Scope, ScopeID: grant.ScopeID, CreatedAt: tx.Now}
	for _, earlier := range held {
		if earlier.Scope == grant.Scope && earlier.ScopeID == grant.ScopeID {
			row = earlier
		} else if earlier.Scope == ScopeNetwork && grant.Scope == ScopeNetwork {
			return Permission{}, fault.New(fault.Conflict, "This agent is bound to another network. Revoke that permission, or register a second agent.")
		}
	}
	if len(held) >= mostPermissions && !slices.Contains(held, row) {
		return Permission{}, fault.New(fault.Conflict, "An agent has at most %d permissions. Revoke one first.", mostPermissions)
	}
	row.Actions |= int64(actions)
	if err := query.New(tx).SetPermission(ctx, query.SetPermissionParams(row)); err != nil {
		return Permission{}, fmt.Errorf("grant permission: %w", err)
	}
	return permissionOf(agent, row), s.changed(ctx, tx, who, agent, "permission_granted")
}

// Revoke takes a permission away.
func (s *Service) Revoke(ctx context.Context, tx *store.Tx, who access.Actor, agentID, permissionID string) error {
	agent, err := own(ctx, tx, who, agentID)
	if err != nil {
		return err
	}
	if removed, err := query.New(tx).DeletePermission(ctx, query.DeletePermissionParams{ID: permissionID, AgentID: agentID}); err != nil {
		return fmt.Errorf("revoke permission: %w", err)
	} else if removed == 0 {
		return fault.New(fault.NotFound, "This agent has no such permission.")
	}
	return s.changed(ctx, tx, who, agent, "permission_revoked")
}
