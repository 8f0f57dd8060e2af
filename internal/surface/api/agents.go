package api

import (
	"context"

	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/core/skill"
	"parley/internal/core/store"
	"parley/internal/people/agent"
	"parley/internal/people/credential"
)

// agentPart is the input of a route about one key, permission or transport.
type agentPart struct {
	ID     string `path:"id"`
	PartID string `path:"partId"`
}

func (a *API) agentRoutes() {
	route(a, "GET /api/agents", "List your agents and the system's", a.as("list_agents"),
		func(ctx context.Context, who access.Actor, _ *struct{}) (*reply[agent.Many], error) {
			return ok(skill.Invoke[agent.Many](ctx, a.Gate, who, "list_agents", struct{}{}))
		})
	route(a, "POST /api/agents", "Register an agent", a.as("register_agent"),
		func(ctx context.Context, who access.Actor, in *struct{ Body agent.Registration }) (*reply[agent.One], error) {
			return ok(skill.Invoke[agent.One](ctx, a.Gate, who, "register_agent", in.Body))
		}, created)
	// A person gets past the gate, as Index's clients expect a 400 for a key with no agent.
	route(a, "GET /api/agents/me", "Read the agent whose key this is", only(access.Need{Browser: true, CLI: true, Agent: true, Negotiator: true}, "read_own_agent"),
		func(ctx context.Context, who access.Actor, _ *struct{}) (*reply[agent.One], error) {
			if who.Kind != access.KindAgent {
				return nil, fault.New(fault.Invalid, "This credential is yours, not an agent's. Send an agent's key.")
			}
			found, err := a.Agents.Get(ctx, who, who.ID)
			return ok(agent.One{Agent: found}, err)
		})
	route(a, "GET /api/agents/{id}", "Read an agent", a.as("list_agents"),
		func(ctx context.Context, who access.Actor, in *byID) (*reply[agent.One], error) {
			found, err := a.Agents.Get(ctx, who, in.ID)
			return ok(agent.One{Agent: found}, err)
		})
	route(a, "PATCH /api/agents/{id}", "Rename or pause an agent, or set how far it may go alone", a.as("update_agent"),
		func(ctx context.Context, who access.Actor, in *toID[agent.Edit]) (*reply[agent.One], error) {
			return transact(ctx, a, func(tx *store.Tx) (agent.One, error) {
				edited, err := a.Agents.Update(ctx, tx, who, in.ID, in.Body)
				return agent.One{Agent: edited}, err
			})
		})
	route(a, "DELETE /api/agents/{id}", "Delete an agent, and end its keys", a.as("delete_agent"),
		func(ctx context.Context, who access.Actor, in *byID) (*reply[success], error) {
			return transact(ctx, a, func(tx *store.Tx) (success, error) { return success{true}, a.Agents.Delete(ctx, tx, who, in.ID) })
		})
	a.agentPartRoutes()
}

func (a *API) agentPartRoutes() {
	type (
		tokenList struct {
			Tokens []credential.Key `json:"tokens"`
		}
		newToken struct {
			Token credential.Issued `json:"token"`
		}
		newTransport struct {
			Transport agent.Transport `json:"transport"`
		}
	)
	route(a, "GET /api/agents/{id}/tokens", "List an agent's keys", only(access.Human, "list_agent_keys"),
		func(ctx context.Context, who access.Actor, in *byID) (*reply[tokenList], error) {
			keys, err := a.Agents.Keys(ctx, who, in.ID)
			return ok(tokenList{keys}, err)
		})
	route(a, "POST /api/agents/{id}/tokens", "Make a key for an agent, which is shown once", only(access.SignedIn, "create_agent_key"),
		func(ctx context.Context, who access.Actor, in *toID[agent.KeyRequest]) (*reply[newToken], error) {
			return transact(ctx, a, func(tx *store.Tx) (newToken, error) {
				key, err := a.Agents.NewKey(ctx, tx, who, in.ID, in.Body)
				return newToken{key}, err
			})
		}, created)
	route(a, "POST /api/agents/{id}/permissions", "Grant an agent a permission", a.as("grant_agent_permission"),
		func(ctx context.Context, who access.Actor, in *toID[agent.Grant]) (*reply[agent.Granted], error) {
			return transact(ctx, a, func(tx *store.Tx) (agent.Granted, error) {
				permission, err := a.Agents.Grant(ctx, tx, who, in.ID, in.Body)
				return agent.Granted{Permission: permission}, err
			})
		}, created)
	route(a, "POST /api/agents/{id}/transports", "Record how an agent connects", only(access.SignedIn, "add_agent_transport"),
		func(ctx context.Context, who access.Actor, in *toID[agent.Channel]) (*reply[newTransport], error) {
			return transact(ctx, a, func(tx *store.Tx) (newTransport, error) {
				transport, err := a.Agents.AddTransport(ctx, tx, who, in.ID, in.Body)
				return newTransport{transport}, err
			})
		}, created)

	removal := func(pattern, summary string, guard skill.Definition, remove func(context.Context, *store.Tx, access.Actor, string, string) error) {
		route(a, pattern, summary, guard, func(ctx context.Context, who access.Actor, in *agentPart) (*reply[success], error) {
			return transact(ctx, a, func(tx *store.Tx) (success, error) { return success{true}, remove(ctx, tx, who, in.ID, in.PartID) })
		})
	}
	removal("DELETE /api/agents/{id}/tokens/{partId}", "End an agent's key", only(access.SignedIn, "revoke_agent_key"), a.Agents.RevokeKey)
	removal("DELETE /api/agents/{id}/permissions/{partId}", "Take a permission from an agent", a.as("revoke_agent_permission"), a.Agents.Revoke)
	removal("DELETE /api/agents/{id}/transports/{partId}", "Remove a transport", only(access.SignedIn, "remove_agent_transport"), a.Agents.RemoveTransport)
}
