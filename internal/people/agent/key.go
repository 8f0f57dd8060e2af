package agent

import (
	"context"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/people/credential"
)

// KeyRequest asks for an agent's key.
type KeyRequest struct {
	Name       string `json:"name,omitempty" maxLength:"100"`
	Days       int    `json:"expiresInDays,omitempty" minimum:"1" maximum:"730" doc:"By default 365, or 90 for a negotiator key"`
	Negotiator bool   `json:"negotiator,omitempty" doc:"Limit the key to taking turns in negotiations"`
}

// NewKey issues a key that acts as the agent.
func (s *Service) NewKey(ctx context.Context, tx *store.Tx, who access.Actor, agentID string, in KeyRequest) (credential.Issued, error) {
	agent, err := own(ctx, tx, who, agentID)
	if err != nil {
		return credential.Issued{}, err
	}
	key := credential.Key{Kind: access.AgentKey, UserID: agent.OwnerID.String, AgentID: agentID, Name: in.Name}
	if in.Negotiator {
		key.Kind = access.NegotiatorKey
	}
	issued, err := credential.Issue(ctx, tx, key, time.Duration(in.Days)*credential.Day)
	if err != nil {
		return issued, err
	}
	return issued, s.changed(ctx, tx, who, agent, "key_issued")
}

// Keys returns an agent's live keys to its owner.
func (s *Service) Keys(ctx context.Context, who access.Actor, agentID string) ([]credential.Key, error) {
	if err := access.Human.Check(who); err != nil {
		return nil, err
	}
	if _, err := visible(ctx, s.db.Read(), who, agentID); err != nil {
		return nil, err
	}
	return credential.List(ctx, s.db.Read(), s.db.Now(), who.Person, func(key credential.Key) bool { return key.AgentID == agentID })
}

// RevokeKey ends one of an agent's keys.
func (s *Service) RevokeKey(ctx context.Context, tx *store.Tx, who access.Actor, agentID, keyID string) error {
	agent, err := own(ctx, tx, who, agentID)
	if err != nil {
		return err
	}
	revoked, err := credential.RevokeAll(ctx, tx, agent.OwnerID.String, func(key credential.Key) bool { return key.AgentID == agentID && key.ID == keyID })
	if err != nil {
		return err
	} else if revoked == 0 {
		return fault.New(fault.NotFound, "This agent has no such key.")
	}
	return s.changed(ctx, tx, who, agent, "key_revoked")
}
