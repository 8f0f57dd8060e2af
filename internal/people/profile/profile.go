// Package profile holds what people say is true of themselves: their premises,
// and the profile that others see.
package profile

import (
	"context"
	"fmt"

	"parley/internal/core/store"
	"parley/internal/people/profile/internal/query"
)

// Assertions returns the text of each person's active premises, in the order
// stated. It checks no permission: it is for services, which do.
func Assertions(ctx context.Context, from store.Querier, userIDs []string) (map[string][]string, error) {
	rows, err := query.New(from).ListAssertions(ctx, store.List(userIDs))
	if err != nil {
		return nil, fmt.Errorf("read premises: %w", err)
	}
	assertions := map[string][]string{}
	for _, row := range rows {
		assertions[row.UserID] = append(assertions[row.UserID], row.Text)
	}
	return assertions, nil
}
