package store

import (
	"context"
	"database/sql"
	"sync"
)

// readers keeps SQLite's reading statements prepared, since parsing one costs more
// than a look-up by key. Queries are constants, so there are only so many.
type readers struct {
	*sql.DB
	prepared sync.Map
}

// statement returns nil to leave the query, and any error, to the driver.
func (r *readers) statement(ctx context.Context, query string) *sql.Stmt {
	if known, ok := r.prepared.Load(query); ok {
		return known.(*sql.Stmt)
	}
	statement, err := r.PrepareContext(ctx, query) // closes with the pool
	if err != nil {
		return nil
	}
	known, late := r.prepared.LoadOrStore(query, statement)
	if late {
		_ = statement.Close() // it was never used
	}
	return known.(*sql.Stmt)
}

func (r *readers) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	if statement := r.statement(ctx, query); statement != nil {
		return statement.QueryContext(ctx, args...)
	}
	return r.DB.QueryContext(ctx, query, args...)
}

func (r *readers) QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row {
	if statement := r.statement(ctx, query); statement != nil {
		return statement.QueryRowContext(ctx, args...)
	}
	return r.DB.QueryRowContext(ctx, query, args...)
}
