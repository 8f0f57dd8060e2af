package agent

import (
	"context"
	"fmt"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/people/agent/internal/query"
	"parley/internal/people/credential"
)

// actorOf returns an agent with all that bounds it.
func actorOf(ctx context.Context, from store.Querier, row query.Agent) (access.Actor, error) {
	grants, err := query.New(from).ListPermissions(ctx, row.ID)
	if err != nil {
		return access.Actor{}, fmt.Errorf("read an agent's permissions: %w", err)
	}
	actor := access.Actor{
		ID: row.ID, Kind: access.KindAgent, Person: row.OwnerID.String, Via: access.AgentKey,
		Autonomy: access.Autonomy(row.Autonomy), Relays: row.Relays,
	}
	for _, grant := range grants {
		if grant.Scope != ScopeNode {
			actor.Actions |= access.Actions(grant.Actions)
		}
		if grant.Scope == ScopeNetwork {
			actor.Network = grant.ScopeID
		}
	}
	return actor, nil
}

// standing is Active for an agent that must also have a live key.
func standing(ctx context.Context, from store.Querier, now int64, agentID string) (access.Actor, error) {
	if keyed, err := credential.AgentHasKey(ctx, from, now, agentID); err != nil || !keyed {
		return access.Actor{}, err
	}
	return Active(ctx, from, agentID)
}

// Active returns a personal agent as an actor, whether or not it has a key, or nobody if it is gone or inactive.
func Active(ctx context.Context, from store.Querier, agentID string) (access.Actor, error) {
	row, err := get(ctx, from, agentID)
	if fault.Is(err, fault.NotFound) || err == nil && (!row.Active || !row.OwnerID.Valid) {
		return access.Actor{}, nil
	} else if err != nil {
		return access.Actor{}, err
	}
	return actorOf(ctx, from, row)
}

// Authenticate returns the actor that an agent's live key stands for.
func (s *Service) Authenticate(ctx context.Context, key credential.Key) (access.Actor, error) {
	row, err := get(ctx, s.db.Read(), key.AgentID)
	if fault.Is(err, fault.NotFound) {
		return access.Actor{}, credential.ErrUnknown
	} else if err != nil {
		return access.Actor{}, err
	}
	if !row.Active {
		return access.Actor{}, fault.New(fault.Unauthorized, "This agent is inactive. Its owner can set it active again.")
	}
	actor, err := actorOf(ctx, s.db.Read(), row)
	if err != nil {
		return access.Actor{}, err
	}
	if actor.Via, actor.CredentialID = key.Kind, key.ID; key.Kind == access.NegotiatorKey {
		actor.Actions, actor.Relays = actor.Actions&access.Negotiations, false
	}
	s.noteUse(ctx, row)
	return actor, nil
}

// noteUse records that an agent has called. It is not worth failing the call for, or a long wait.
func (s *Service) noteUse(ctx context.Context, row query.Agent) {
	const rest, patience = time.Minute, 2 * time.Second
	if s.db.Now()-row.LastUsedAt < rest.Milliseconds() {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	_ = s.db.Write(ctx, func(tx *store.Tx) error { // the next call tries again
		return query.New(tx).SetUse(ctx, query.SetUseParams{ID: row.ID, At: tx.Now})
	})
}

// Actor returns an agent as it stands now, or a refusal if it can no longer act.
func (s *Service) Actor(ctx context.Context, agentID string) (access.Actor, error) {
	actor, err := standing(ctx, s.db.Read(), s.db.Now(), agentID)
	if err == nil && actor.ID == "" {
		err = fault.New(fault.Conflict, "The agent that asked is deleted, inactive or without a key, so its call cannot run.")
	}
	return actor, err
}

// Owns reports whether an agent is that person's.
func Owns(ctx context.Context, from store.Querier, personID, agentID string) (bool, error) {
	if personID != "" && agentID == access.AgentOf(personID).ID {
		return true, nil
	}
	row, err := get(ctx, from, agentID)
	if fault.Is(err, fault.NotFound) {
		return false, nil
	}
	return err == nil && row.OwnerID.Valid && row.OwnerID.String == personID, err
}

// Sandboxed reports whether an agent is at FullAutoSandbox.
func Sandboxed(ctx context.Context, from store.Querier, agentID string) (bool, error) {
	row, err := get(ctx, from, agentID)
	if fault.Is(err, fault.NotFound) { // a built-in one
		return false, nil
	}
	return access.Autonomy(row.Autonomy) == access.FullAutoSandbox, err
}
