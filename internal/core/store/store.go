// Package store opens Parley's database, SQLite or PostgreSQL, and runs its
// transactions. Other packages bring their own queries.
package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/riverdriver/riversqlite"
)

// File is the SQLite database, within a data folder.
const File = "parley.db"

// Config says where the data lives.
type Config struct {
	// Dir is the data folder. It holds the SQLite file, unless URL is set.
	Dir string
	// URL names a PostgreSQL database that has pgvector available.
	URL string
	// Throwaway gives up durability, for a store that is deleted after one run.
	Throwaway bool
	// Serving is for a process that runs jobs, of which a SQLite store may have only one.
	Serving bool
	// Clock replaces time.Now.
	Clock func() time.Time
}

// Querier runs statements, in a transaction or on the readers.
type Querier interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	PrepareContext(ctx context.Context, query string) (*sql.Stmt, error)
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// DB is an open database.
type DB struct {
	name      string
	writer    *sql.DB
	readers   *sql.DB
	reading   Querier
	committed chan struct{}
	listeners listeners
	queuePool *pgxpool.Pool // on which River listens; PostgreSQL only
	clock     func() time.Time
	locks     []func() // that Close releases
}

// Now reads the clock outside a transaction, in Unix milliseconds.
func (db *DB) Now() int64 { return db.clock().UnixMilli() }

// Postgres reports whether the database is PostgreSQL.
func (db *DB) Postgres() bool { return db.queuePool != nil }

// Read returns a Querier for reading outside any transaction.
func (db *DB) Read() Querier { return db.reading }

// JobDriver connects River to this database.
func (db *DB) JobDriver() riverdriver.Driver[*sql.Tx] {
	if db.Postgres() {
		return riverdatabasesql.NewWithPgxListener(db.writer, db.queuePool)
	}
	return quietDriver{riversqlite.New(db.writer), db}
}

// Close releases every connection.
func (db *DB) Close() error {
	if db.queuePool != nil {
		db.queuePool.Close()
	}
	var err error
	for _, pool := range []*sql.DB{db.readers, db.writer} {
		if pool != nil {
			err = errors.Join(err, pool.Close())
		}
	}
	for _, release := range db.locks {
		release()
	}
	return err
}

// Ping reports whether the database answers a query.
func (db *DB) Ping(ctx context.Context) error {
	var seq int64
	return db.Read().QueryRowContext(ctx, `SELECT last_seq FROM event_counter`).Scan(&seq)
}

// Pools returns the state of each pool of connections, by name.
func (db *DB) Pools() map[string]sql.DBStats {
	return map[string]sql.DBStats{"writer": db.writer.Stats(), "readers": db.readers.Stats()}
}
