package jobs

import "context"

// Idle reports whether a lane has no job that waits or runs, on any node.
func (q *Queue) Idle(ctx context.Context, lane string) (idle bool, err error) {
	err = q.db.Read().QueryRowContext(ctx, `SELECT NOT EXISTS (SELECT 1 FROM river_job
		WHERE state IN ('available', 'running', 'retryable') AND queue = $1)`, lane).Scan(&idle)
	return idle, err
}
