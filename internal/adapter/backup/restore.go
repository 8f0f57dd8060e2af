package backup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"parley/internal/adapter/vector"
	"parley/internal/core/fault"
	"parley/internal/core/store"
)

// ErrCopied is in each error that comes after the commit, when there is nothing to run again.
var ErrCopied = errors.New("the community was copied whole")

// Check reads a backup to its end, and refuses it as Restore would. Restore may by then have made the target's tables.
func Check(ctx context.Context, backup io.Reader) error {
	in, err := openBackup(backup)
	if err != nil {
		return err
	}
	return in.each(func(record) error { return ctx.Err() })
}

// Restore puts a backup into a place that holds no community, whole or not at all, and migrates it.
func Restore(ctx context.Context, backup io.Reader, to Place) (Summary, error) {
	in, err := openBackup(backup)
	if err != nil {
		return Summary{}, err
	}
	return restore(ctx, in, to)
}

func openBackup(backup io.Reader) (*reader, error) {
	stream, err := unpack(backup)
	if err != nil {
		return nil, err
	}
	return newReader(stream)
}

// Move copies the community in a place's data folder to that place's PostgreSQL database, and its files to the place's own.
// Nothing may have the folder open. It is only read.
func Move(ctx context.Context, to Place) (_ Summary, err error) {
	from := Place{Store: store.Config{Dir: to.Store.Dir}, SecretKey: to.SecretKey}
	db, err := store.Hold(ctx, from.Store)
	if err != nil {
		return Summary{}, err
	}
	defer func() { err = errors.Join(err, db.Close()) }()

	stream, feed := io.Pipe()
	dumped := make(chan error, 1)
	go func() {
		_, err := dump(ctx, db, from, feed)
		dumped <- err
		feed.CloseWithError(err)
	}()
	var summary Summary
	in, err := newReader(stream)
	if err == nil {
		summary, err = restore(ctx, in, to)
	}
	_ = stream.Close() // it never fails
	if cause := <-dumped; cause != nil && !errors.Is(cause, io.ErrClosedPipe) {
		return summary, cause
	}
	if err == nil && summary.Files == 0 && to.Files != nil { // the server on SQLite may have used the bucket already
		if err := eachUpload(ctx, to.Files, func(string) error { summary.Files++; return nil }); err != nil {
			return summary, fmt.Errorf("%w, but its uploads could not be counted: %w", ErrCopied, err)
		}
	}
	return summary, err
}

func restore(ctx context.Context, in *reader, to Place) (summary Summary, err error) {
	lacksKey, err := in.check(to)
	if err != nil {
		return summary, err
	}
	fresh := to.Store.URL == "" && store.Empty(ctx, to.Store)
	db, err := store.Hold(ctx, to.Store)
	if err != nil {
		return summary, err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	if err := checkVacant(ctx, db, to, in.Schema); err != nil {
		return summary, err
	}

	l := &loader{db: db, to: to, summary: in.summary()}
	// The rows go into the schema that they came from, so that the later migrations see them.
	if err = db.Migrate(ctx, in.Schema); err == nil {
		err = l.load(ctx, in, lacksKey)
	}
	if err != nil {
		if fresh { // or a server would take it for a new community
			err = errors.Join(err, db.Close(), os.Remove(filepath.Join(to.Store.Dir, store.File)))
		}
		return summary, err
	}
	if err := db.Migrate(ctx, store.Schema()); err != nil {
		return l.summary, fmt.Errorf("%w, but its upgrade stopped, and goes on when a server starts: %w", ErrCopied, err)
	}
	if err := vector.Prepare(ctx, db); err != nil {
		return l.summary, fmt.Errorf("%w, but its vector index was not built, which a server does when it next indexes someone: %w", ErrCopied, err)
	}
	return l.summary, nil
}

// chores are the tables in which migrations, or a server that nobody has used, put rows.
var chores = []string{"agents", "event_counter", "drift_runs", "retention_passes", jobTable}

func checkVacant(ctx context.Context, db *store.DB, to Place, schema int64) error {
	where, other := "--data "+to.Store.Dir, "folder"
	if db.Postgres() {
		where, other = "the database at --database-url", "database"
	}
	tables, err := tablesOf(ctx, db.Read(), db)
	if err != nil {
		return err
	}
	for _, t := range tables {
		var used bool
		err := db.Read().QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM `+quote(t.Name)+`)`).Scan(&used)
		if err != nil {
			return err
		} else if used && !slices.Contains(chores, t.Name) {
			return fault.New(fault.Conflict, "%s already holds data (in the table %s), and nothing is overwritten: name a new %s", where, t.Name, other)
		}
	}
	stored, err := db.StoredSchema(ctx, db.Read())
	if err == nil && stored > schema {
		return fault.New(fault.Conflict, "%s is empty, but already has schema %d, and the data is of schema %d: name a new %s", where, stored, schema, other)
	}
	return err
}
