package store

import (
	"context"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"strconv"
	"strings"
	"sync"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"

	"parley/internal/core/fault"
)

//go:generate go -C ../../../tools tool sqlc generate --file ../sqlc.yaml

// A migration serves both databases, unless its name ends in one of theirs. One that has been released never changes.
//
//go:embed migrations/*.sql
var migrations embed.FS

// SchemaDigest changes whenever a migration does.
func SchemaDigest() string {
	digest := sha256.New()
	names, _ := fs.Glob(migrations, "migrations/*") // they are embedded, and so can be read
	for _, name := range names {
		content, _ := migrations.ReadFile(name)
		digest.Write(content)
	}
	return hex.EncodeToString(digest.Sum(nil))
}

// Schema is the number of this Parley's last migration.
func Schema() int64 {
	files, _ := migrations.ReadDir("migrations") // embedded, and sorted
	number, _, _ := strings.Cut(files[len(files)-1].Name(), "_")
	newest, _ := strconv.ParseInt(number, 10, 64)
	return newest
}

// queueSchema is the number of River's last migration, which is the same on both databases.
var queueSchema = sync.OnceValue(func() int64 {
	queue, _ := rivermigrate.New(riversqlite.New(nil), nil) // they are embedded too
	all := queue.AllVersions()
	return int64(all[len(all)-1].Version)
})

// version says how far a store's migrations have run, Parley's and River's.
type version struct{ schema, queue int64 }

func readVersion(ctx context.Context, from Querier, postgres bool) (v version, err error) {
	if v.schema, err = highest(ctx, from, postgres, "goose_db_version", "version_id"); err == nil {
		v.queue, err = highest(ctx, from, postgres, "river_migration", "version")
	}
	return v, err
}

// highest returns a column's greatest value, or zero if there is no such table.
func highest(ctx context.Context, from Querier, postgres bool, table, column string) (value int64, err error) {
	statement := `SELECT count(*) > 0 FROM sqlite_master WHERE name = $1`
	if postgres {
		statement = `SELECT to_regclass($1) IS NOT NULL`
	}
	var exists bool
	if err = from.QueryRowContext(ctx, statement, table).Scan(&exists); err == nil && exists {
		err = from.QueryRowContext(ctx, `SELECT coalesce(max(`+column+`), 0) FROM `+table).Scan(&value)
	}
	return value, err
}

// newer says in what the store is ahead of this Parley, if it is.
func (v version) newer() string {
	switch {
	case v.schema > Schema():
		return fmt.Sprintf("schema %d; this one knows %d", v.schema, Schema())
	case v.queue > queueSchema():
		return fmt.Sprintf("job queue schema %d; this one knows %d", v.queue, queueSchema())
	}
	return ""
}

// knownVersion is readVersion that refuses the data of a newer Parley.
func (db *DB) knownVersion(ctx context.Context, from Querier) (version, error) {
	stored, err := readVersion(ctx, from, db.Postgres())
	if err != nil {
		return stored, fmt.Errorf("read the schema version: %w", err)
	}
	if stored.newer() != "" {
		return stored, fault.New(fault.Invalid, "this data was written by a newer Parley (%s): upgrade Parley", stored.newer())
	}
	return stored, nil
}

// StoredSchema returns the number of the last migration that from sees, which is zero in a blank store.
func (db *DB) StoredSchema(ctx context.Context, from Querier) (int64, error) {
	stored, err := db.knownVersion(ctx, from)
	return stored.schema, err
}

// Migrate runs Parley's migrations up to schema, and all of River's. Open does so itself: this is for a store from Hold.
// Each migration is one transaction, so a run that is killed goes on from the last whole one.
func (db *DB) Migrate(ctx context.Context, schema int64) error {
	dialect, foreign := goose.DialectSQLite3, "*.postgres.sql"
	if db.Postgres() {
		dialect, foreign = goose.DialectPostgres, "*.sqlite.sql"
		if err := db.addPgvector(ctx); err != nil {
			return err
		}
	}
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	excluded, err := fs.Glob(files, foreign)
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(dialect, db.writer, files, goose.WithExcludeNames(excluded))
	if err != nil {
		return err
	}
	if _, err := provider.UpTo(ctx, schema); err != nil {
		return fmt.Errorf("migrate: %w", err)
	}
	queue, err := rivermigrate.New(db.JobDriver(), &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return err
	}
	if _, err := queue.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
		return fmt.Errorf("migrate the job queue: %w", err)
	}
	return nil
}

// addPgvector comes before the first table, since it is the step that an operator must often take.
func (db *DB) addPgvector(ctx context.Context) error {
	_, err := db.writer.ExecContext(ctx, `CREATE EXTENSION IF NOT EXISTS vector`)
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return fault.New(fault.Invalid, "PostgreSQL says: %s. Install pgvector there, and run CREATE EXTENSION vector in this database as a superuser", refusal.Message)
	}
	return err
}
