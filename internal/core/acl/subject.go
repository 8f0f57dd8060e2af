package acl

import (
	"context"
	"fmt"
	"slices"

	"parley/internal/core/acl/internal/query"
	"parley/internal/core/store"
)

// Of returns the rules whose subject is one person or agent. It checks no permission.
func Of(ctx context.Context, from store.Querier, subjectID string) ([]Rule, error) {
	rows, err := query.New(from).RulesOf(ctx, query.RulesOfParams{ActorID: subjectID, PersonID: subjectID})
	if err != nil {
		return nil, fmt.Errorf("read access rules: %w", err)
	}
	return slices.DeleteFunc(decode(rows), func(rule Rule) bool { return rule.Subject != subjectID }), nil
}
