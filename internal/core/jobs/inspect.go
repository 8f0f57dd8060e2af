package jobs

import (
	"context"
	"database/sql"
	"regexp"

	"github.com/riverqueue/river"

	"parley/internal/core/store"
)

// Backlog is the jobs of one kind in one of River's states.
type Backlog struct {
	Kind, State string
	Jobs        int64
	// Seconds is how long the oldest has been due.
	Seconds float64
}

// Backlog returns what is not done, on any node.
func (q *Queue) Backlog(ctx context.Context) (all []Backlog, err error) {
	age := `(julianday('now') - julianday(min(scheduled_at))) * 86400`
	if q.db.Postgres() {
		age = `CAST(extract(epoch FROM now() - min(scheduled_at)) AS DOUBLE PRECISION)`
	}
	rows, err := q.db.Read().QueryContext(ctx, `SELECT kind, CAST(state AS TEXT), count(*), `+age+` FROM river_job
		WHERE state IN ('available', 'running', 'retryable', 'discarded') GROUP BY kind, state`)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var b Backlog
		if err := rows.Scan(&b.Kind, &b.State, &b.Jobs, &b.Seconds); err != nil {
			return nil, err
		}
		b.Seconds = max(0, b.Seconds)
		all = append(all, b)
	}
	return all, rows.Err()
}

// cause finds a bus.Cause in a job's items.
var cause = regexp.MustCompile(`"chain": ?"([^"]+)"`)

// Chains yields each chain that a job has yet to continue, even one that has failed for good.
func (q *Queue) Chains(ctx context.Context, yield func(chainID string)) error {
	args := `json(args)`
	if q.db.Postgres() {
		args = `CAST(args AS TEXT)`
	}
	rows, err := q.db.Read().QueryContext(ctx, `SELECT `+args+` FROM river_job WHERE state IN ('available', 'running', 'retryable', 'scheduled', 'discarded')`)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		var items string
		if err := rows.Scan(&items); err != nil {
			return err
		}
		for _, found := range cause.FindAllStringSubmatch(items, -1) {
			yield(found[1])
		}
	}
	return rows.Err()
}

// Unfinished returns those of some kinds of job that wait or run, on any node.
func (q *Queue) Unfinished(ctx context.Context, among ...string) ([]string, error) {
	return column[string](ctx, q.db, `SELECT DISTINCT kind FROM river_job
		WHERE state IN ('available', 'running', 'retryable') AND kind IN (SELECT value FROM json_each(CAST($1 AS TEXT)))`, store.List(among))
}

// Working returns the kind of a job that is running, if any, and how many of that kind are unfinished.
func (q *Queue) Working(ctx context.Context) (kind string, left int, err error) {
	err = q.db.Read().QueryRowContext(ctx, `
		SELECT coalesce(max(kind), ''), count(*) FROM river_job WHERE state IN ('available', 'running')
		AND kind = (SELECT max(kind) FROM river_job WHERE state = 'running')`).Scan(&kind, &left)
	return kind, left, err
}

// Client returns River's client once connected, for River UI. Admins see every
// job's items there, so those hold ids and never people's text.
func (q *Queue) Client() *river.Client[*sql.Tx] { return q.client }

// column returns what a query of one column finds.
func column[T any](ctx context.Context, db *store.DB, query string, args ...any) (values []T, err error) {
	rows, err := db.Read().QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var value T
		if err := rows.Scan(&value); err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, rows.Err()
}
