package skill

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"parley/internal/core/skill/internal/query"
	"parley/internal/core/store"
)

// Standing is an approval as the work that waits for it needs it.
type Standing struct {
	ID string
	// Arguments is the JSON of the skill's input.
	Arguments string
	ExpiresAt int64

	state string
}

func (s Standing) Pending() bool  { return s.state == "pending" }
func (s Standing) Approved() bool { return s.state == approved }
func (s Standing) Denied() bool   { return s.state == denied }

// StandingOf checks no permission. An approval that is gone reads as one that has lapsed.
func (g *Gate) StandingOf(ctx context.Context, from store.Querier, id string) (Standing, error) {
	row, err := query.New(from).FindApproval(ctx, id)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return Standing{}, fmt.Errorf("read an approval: %w", err)
	}
	if row.State == "pending" && row.ExpiresAt <= g.DB.Now() {
		row.State = lapsed
	}
	return Standing{id, row.Arguments, row.ExpiresAt, row.State}, nil
}
