package store

import (
	"context"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"fmt"
	"io/fs"
	"log/slog"

	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/rivermigrate"

	"parley/internal/core/fault"
)

//go:generate go -C ../../../tools tool sqlc generate --file ../sqlc.yaml

// A migration serves both databases, unless its name ends in one of theirs.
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

func (db *DB) migrate(ctx context.Context) error {
	dialect, foreign := goose.DialectSQLite3, "*.postgres.sql"
	if db.Postgres() {
		dialect, foreign = goose.DialectPostgres, "*.sqlite.sql"
		// Nodes that start together take turns. The lock ends with this transaction.
		turn, err := db.writer.BeginTx(ctx, nil)
		if err != nil {
			return err
		}
		defer turn.Rollback() //nolint:errcheck // it wrote nothing
		if err := (&Tx{sql: turn}).Lock(ctx, "migrate"); err != nil {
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
	stored, known, err := provider.GetVersions(ctx)
	if err != nil {
		return fmt.Errorf("read the schema version: %w", err)
	}
	if stored > known {
		return fault.New(fault.Invalid, "this data was written by a newer Parley (schema %d; this one knows %d): upgrade Parley", stored, known)
	}
	if _, err := provider.Up(ctx); err != nil {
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
