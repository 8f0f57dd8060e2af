package acl

import (
	"context"
	"fmt"

	"parley/internal/core/access"
	"parley/internal/core/acl/internal/query"
	"parley/internal/core/store"
)

// Restricted reports whether any rule denies who anything. If none does, they may use every skill.
func Restricted(ctx context.Context, from store.Querier, who access.Actor) (bool, error) {
	rows, err := query.New(from).RulesOf(ctx, query.RulesOfParams{ActorID: who.ID, PersonID: who.Person})
	if err != nil {
		return false, fmt.Errorf("read access rules: %w", err)
	}
	for _, row := range rows {
		if !row.Allow {
			return true, nil
		}
	}
	return false, nil
}
