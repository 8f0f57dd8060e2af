package jobs

import "context"

// Unfinished returns the kinds of job that wait or run in a lane, on any node.
func (q *Queue) Unfinished(ctx context.Context, lane string) (kinds []string, err error) {
	rows, err := q.db.Read().QueryContext(ctx, `SELECT DISTINCT kind FROM river_job
		WHERE state IN ('available', 'running', 'retryable') AND queue = $1`, lane)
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
