package jobs

import (
	"context"

	"parley/internal/core/store"
)

// Unfinished returns those of some kinds of job that wait or run, on any node.
func (q *Queue) Unfinished(ctx context.Context, among ...string) (kinds []string, err error) {
	rows, err := q.db.Read().QueryContext(ctx, `SELECT DISTINCT kind FROM river_job
		WHERE state IN ('available', 'running', 'retryable') AND kind IN (SELECT value FROM json_each(CAST($1 AS TEXT)))`, store.List(among))
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var kind string
		if err := rows.Scan(&kind); err != nil {
			return nil, err
		}
		kinds = append(kinds, kind)
	}
	return kinds, rows.Err()
}
