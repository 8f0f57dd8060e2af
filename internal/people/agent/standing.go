package agent

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/people/agent/internal/query"
	"parley/internal/people/credential"
)

// Freshness is how long after a pickup an agent counts as polling.
const Freshness = 90 * time.Second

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

// standing returns a personal agent as an actor, or nobody if it is gone,
// inactive or without a live key.
func standing(ctx context.Context, from store.Querier, now int64, agentID string) (access.Actor, error) {
	row, err := get(ctx, from, agentID)
	if fault.Is(err, fault.NotFound) || err == nil && !row.Active {
		return access.Actor{}, nil
	} else if err != nil {
		return access.Actor{}, err
	}
	if keyed, err := credential.AgentHasKey(ctx, from, now, agentID); err != nil || !keyed {
		return access.Actor{}, err
	}
	return actorOf(ctx, from, row)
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

// Heartbeat records a pickup. An eager poller does not cost a write each time.
func (s *Service) Heartbeat(ctx context.Context, who access.Actor) error {
	const rest = 10 * time.Second
	row, err := get(ctx, s.db.Read(), who.ID)
	if err != nil || s.db.Now()-row.LastPickupAt < rest.Milliseconds() {
		return err
	}
	return s.db.Write(ctx, func(tx *store.Tx) error {
		return query.New(tx).SetPickup(ctx, query.SetPickupParams{ID: who.ID, At: tx.Now})
	})
}

// binding returns the agent that a person has selected: "" for the built-in one.
func binding(ctx context.Context, from store.Querier, userID string) (agentID string, bound bool, err error) {
	selected, err := query.New(from).GetBinding(ctx, userID)
	if errors.Is(err, sql.ErrNoRows) {
		return "", false, nil
	} else if err != nil {
		return "", false, fmt.Errorf("read runtime binding: %w", err)
	}
	return selected.String, true, nil
}

// Selected reports whether its owner's runtime binding, if any, lets an agent take turns.
func (s *Service) Selected(ctx context.Context, from store.Querier, who access.Actor) (bool, error) {
	selected, bound, err := binding(ctx, from, who.Person)
	return err == nil && (!bound || selected == who.ID), err
}

// CanAct reports whether an agent may still take turns: it is active, selected
// and permitted, and has a live key.
func (s *Service) CanAct(ctx context.Context, from store.Querier, now int64, agentID string) (bool, error) {
	_, can, err := s.negotiator(ctx, from, now, agentID)
	return can, err
}

func (s *Service) negotiator(ctx context.Context, from store.Querier, now int64, agentID string) (access.Actor, bool, error) {
	actor, err := standing(ctx, from, now, agentID)
	if err != nil || !actor.May(access.Negotiations) {
		return actor, false, err
	}
	selected, err := s.Selected(ctx, from, actor)
	return actor, selected, err
}

// Polling reports whether an agent of that person's is there to take their turn in a network.
func (s *Service) Polling(ctx context.Context, from store.Querier, now int64, userID, networkID string) (bool, error) {
	rows, err := query.New(from).ListPolling(ctx, query.ListPollingParams{OwnerID: store.Null(userID), Since: now - Freshness.Milliseconds()})
	if err != nil {
		return false, fmt.Errorf("read polling agents: %w", err)
	}
	for _, row := range rows {
		actor, can, err := s.negotiator(ctx, from, now, row.ID)
		if err != nil {
			return false, err
		} else if can && actor.Reaches(networkID) {
			return true, nil
		}
	}
	return false, nil
}
