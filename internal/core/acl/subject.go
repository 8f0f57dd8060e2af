package acl

import (
	"context"
	"fmt"
	"strings"

	"parley/internal/core/access"
	"parley/internal/core/acl/internal/query"
	"parley/internal/core/store"
)

// Of returns the rules whose subject is one person or agent. It checks no permission.
func Of(ctx context.Context, from store.Querier, subjectID string) ([]Rule, error) {
	return decode(query.New(from).RulesOf(ctx, subjectID))
}

// On returns the rules on one object. It checks no permission.
func On(ctx context.Context, from store.Querier, object Object) ([]Rule, error) {
	return decode(query.New(from).RulesOn(ctx, string(object)))
}

// Members returns who is in a group. It checks no permission.
func Members(ctx context.Context, from store.Querier, group string) ([]string, error) {
	return query.New(from).MembersOf(ctx, group)
}

// Groups returns those that a subject is in. It checks no permission.
func Groups(ctx context.Context, from store.Querier, subjectID string) (groups []string, err error) {
	rows, err := query.New(from).GroupsOf(ctx, query.GroupsOfParams{ActorID: subjectID, PrincipalID: subjectID})
	for _, row := range rows {
		groups = append(groups, strings.Fields(row.Ids)...)
	}
	return groups, err
}

// Restricted reports whether any rule denies who the use of anything. If none does, they may use every skill.
func Restricted(ctx context.Context, from store.Querier, who access.Actor) (bool, error) {
	denied, err := query.New(from).IsDeniedUse(ctx, query.IsDeniedUseParams{ActorID: who.ID, PersonID: who.Person})
	if err != nil {
		return false, fmt.Errorf("read access rules: %w", err)
	}
	return denied, nil
}

func decode(rows []query.AccessRule, err error) ([]Rule, error) {
	if err != nil {
		return nil, fmt.Errorf("read access rules: %w", err)
	}
	rules := make([]Rule, len(rows))
	for i, row := range rows {
		rules[i] = Rule{row.SubjectID, Object(row.Object), Operation(row.Operation), row.Allow}
	}
	return rules, nil
}
