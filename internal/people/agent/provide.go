package agent

import (
	"context"
	"fmt"

	"parley/internal/core/access"
	"parley/internal/core/store"
	"parley/internal/people/agent/internal/query"
)

// Provide registers an agent that holds every action in one network, which its
// owner may have yet to join. Its caller decides whether there may be one.
func (s *Service) Provide(ctx context.Context, tx *store.Tx, ownerID, name, networkID string) (string, error) {
	made, err := s.Register(ctx, tx, access.Person(ownerID), Registration{Name: name})
	if err != nil {
		return "", err
	}
	err = query.New(tx).SetPermission(ctx, query.SetPermissionParams{
		ID: store.NewID(), AgentID: made.ID, Scope: ScopeNetwork, ScopeID: networkID, Actions: int64(access.AllActions), CreatedAt: tx.Now,
	})
	if err != nil {
		return "", fmt.Errorf("grant permission: %w", err)
	}
	return made.ID, nil
}
