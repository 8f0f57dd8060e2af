package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"
)

// Tx is one write transaction.
type Tx struct {
	// Now is the transaction's one reading of the clock, in Unix milliseconds.
	Now int64

	db  *DB
	sql *sql.Tx
	// prepared is nil on PostgreSQL, whose driver keeps its own cache.
	prepared map[string]*sql.Stmt
	gathered map[any]any
	// flushes and lastFlushes are those that have yet to run.
	flushes, lastFlushes []func(context.Context) error
	after                []func()
	woken                []string
}

// Write runs change in a transaction, and commits unless it returns an error.
// On SQLite there is one writer, so change must not call Write itself, nor wait
// on a model or the network.
func (db *DB) Write(ctx context.Context, change func(*Tx) error) error {
	begun, err := db.writer.BeginTx(ctx, nil)
	if err != nil {
		return fmt.Errorf("begin: %w", err)
	}
	defer begun.Rollback() //nolint:errcheck // does nothing after a commit

	tx := &Tx{Now: db.clock().UnixMilli(), db: db, sql: begun, gathered: map[any]any{}}
	if !db.Postgres() {
		tx.prepared = map[string]*sql.Stmt{}
	}
	if err := waitingIn(ctx).apply(tx); err != nil {
		return err
	}
	if err := change(tx); err != nil {
		return err
	}
	if err := tx.flush(ctx); err != nil {
		return err
	}
	if err := begun.Commit(); err != nil {
		// It may yet go through, as when ctx ends meanwhile, and a node does not hear its own notifications.
		time.AfterFunc(time.Second, func() { db.WakeHere(tx.woken...) })
		return fmt.Errorf("%w: %w", errCommit, err)
	}
	select {
	case db.committed <- struct{}{}:
	default: // the listener has yet to hear of the last one
	}
	for _, call := range tx.after {
		call()
	}
	return nil
}

// Retry runs work again if it loses a deadlock on PostgreSQL. It is for work that takes locks in
// another order than some other does, and that can start over when its transaction is undone.
func Retry(work func() error) error {
	const mostTries = 4
	err := work()
	for try := 1; try < mostTries && sqlState(err) == deadlock; try++ {
		err = work()
	}
	return err
}

// Returning is Write for a change that has a result.
func Returning[T any](ctx context.Context, db *DB, change func(*Tx) (T, error)) (result T, err error) {
	err = db.Write(ctx, func(tx *Tx) error {
		result, err = change(tx)
		return err
	})
	return result, err
}

var errCommit = errors.New("commit")

type (
	firstKey   struct{}
	firstWrite struct {
		change func(*Tx) error
		done   bool
		outer  *firstWrite
	}
)

func waitingIn(ctx context.Context) *firstWrite {
	first, _ := ctx.Value(firstKey{}).(*firstWrite)
	return first
}

// apply makes the changes that have not yet committed, the outermost first.
func (w *firstWrite) apply(tx *Tx) error {
	if w == nil || w.done {
		return nil
	}
	if err := w.outer.apply(tx); err != nil {
		return err
	}
	tx.AfterCommit(func() { w.done = true })
	return w.change(tx)
}

// Along returns a context whose first transaction to commit also makes change,
// so that the two happen together or not at all. Calls may nest. It is for one goroutine.
func Along(ctx context.Context, change func(*Tx) error) context.Context {
	return context.WithValue(ctx, firstKey{}, &firstWrite{change: change, outer: waitingIn(ctx)})
}

// Gather sets item aside under key. Just before the commit, flush receives all
// the items of that key at once, in order.
func Gather[T any](tx *Tx, key any, item T, flush func(context.Context, *Tx, []T) error) {
	gather(tx, &tx.flushes, key, item, flush)
}

// GatherLast is Gather for a flush that locks the event counter. It runs after all the others, and those that they add.
// Every writer waits for that lock, so one that held it while waiting for another would deadlock.
func GatherLast[T any](tx *Tx, key any, item T, flush func(context.Context, *Tx, []T) error) {
	gather(tx, &tx.lastFlushes, key, item, flush)
}

func gather[T any](tx *Tx, line *[]func(context.Context) error, key any, item T, flush func(context.Context, *Tx, []T) error) {
	items, ok := tx.gathered[key].(*[]T)
	if !ok {
		items = new([]T)
		tx.gathered[key] = items
		*line = append(*line, func(ctx context.Context) error {
			delete(tx.gathered, key)
			return flush(ctx, tx, *items)
		})
	}
	*items = append(*items, item)
}

func (tx *Tx) flush(ctx context.Context) error {
	for len(tx.flushes)+len(tx.lastFlushes) > 0 { // a flush may add another
		line := &tx.flushes
		if len(*line) == 0 {
			line = &tx.lastFlushes
		}
		next := (*line)[0]
		*line = (*line)[1:]
		if err := next(ctx); err != nil {
			return err
		}
	}
	return nil
}

type localKey struct{ key any }

// Local returns a variable that lasts as long as the transaction, the same one for the same key.
func Local[T any](tx *Tx, key any) *T {
	value, ok := tx.gathered[localKey{key}].(*T)
	if !ok {
		value = new(T)
		tx.gathered[localKey{key}] = value
	}
	return value
}

// AfterCommit runs call once the transaction has committed, and never otherwise.
func (tx *Tx) AfterCommit(call func()) { tx.after = append(tx.after, call) }

// SQL returns the transaction itself, for libraries that need it.
func (tx *Tx) SQL() *sql.Tx { return tx.sql }

// Lock holds a named lock until the transaction ends.
func (tx *Tx) Lock(ctx context.Context, name string) error {
	if tx.prepared != nil {
		return nil // SQLite's one writer already excludes everyone else.
	}
	_, err := tx.ExecContext(ctx, `SELECT pg_advisory_xact_lock(hashtextextended($1, 0))`, name)
	return err
}

// statement returns query prepared, or nil to leave that, and any error, to the
// driver. Parsing costs SQLite more than a small write does.
func (tx *Tx) statement(ctx context.Context, query string) *sql.Stmt {
	if tx.prepared == nil {
		return nil
	}
	statement, ok := tx.prepared[query]
	if !ok {
		statement, _ = tx.sql.PrepareContext(ctx, query) // closes with the transaction
		tx.prepared[query] = statement
	}
	return statement
}

// The SQLite driver starts a goroutine for each statement that can be
// cancelled. Cancelling still ends the transaction, between statements.

func (tx *Tx) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	if statement := tx.statement(ctx, query); statement != nil {
		return statement.ExecContext(context.WithoutCancel(ctx), args...)
	}
	return tx.sql.ExecContext(ctx, query, args...)
}

func (tx *Tx) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	if statement := tx.statement(ctx, query); statement != nil {
		return statement.QueryContext(context.WithoutCancel(ctx), args...)
	}
	return tx.sql.QueryContext(ctx, query, args...)
}

func (tx *Tx) QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row {
	if statement := tx.statement(ctx, query); statement != nil {
		return statement.QueryRowContext(context.WithoutCancel(ctx), args...)
	}
	return tx.sql.QueryRowContext(ctx, query, args...)
}

func (tx *Tx) PrepareContext(ctx context.Context, query string) (*sql.Stmt, error) {
	return tx.sql.PrepareContext(ctx, query)
}
