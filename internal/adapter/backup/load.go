package backup

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"parley/internal/adapter/blob"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/core/vault"
)

// loader puts a stream into a vacant store, whole or not at all.
type loader struct {
	db      *store.DB
	to      Place
	summary Summary

	tables  []*table
	given   map[*table]*tally
	into    *table // nil while the rows are of an unknown table
	waiting [][]any
	size    int // of those, roughly, in bytes
	added   []addedFile
}

type addedFile struct {
	to   blob.Store
	name string
}

func (l *loader) load(ctx context.Context, in *reader, lacksKey bool) (err error) {
	filled := false
	// A cancelled transaction is rolled back in the background, and the process could end first, leaving people's rows in SQLite's log.
	err = l.db.Write(context.WithoutCancel(ctx), func(tx *store.Tx) error {
		if lacksKey {
			if err := l.addFile(ctx, blob.Folder(l.to.Store.Dir), file{vault.File, []byte(in.KeyFile + "\n")}); err != nil {
				return err
			}
		}
		err := l.fill(ctx, tx, in)
		filled = err == nil
		return err
	})
	// A commit whose answer was lost may have happened, and then needs its files.
	if err != nil && (!filled || !l.db.Postgres()) {
		for _, f := range l.added {
			if left := f.to.Delete(context.WithoutCancel(ctx), f.name); left != nil {
				return errors.Join(err, left)
			}
		}
	}
	return err
}

func (l *loader) fill(ctx context.Context, tx *store.Tx, in *reader) (err error) {
	if err := liftTimeLimits(ctx, l.db, tx); err != nil {
		return err
	}
	if l.tables, err = tablesOf(ctx, tx, l.db); err != nil {
		return err
	}
	afterwards, err := deferReferences(ctx, l.db, tx)
	if err != nil {
		return err
	}
	l.given = map[*table]*tally{}
	if err := in.each(func(next record) error { return l.take(ctx, tx, next) }); err != nil {
		return err
	}
	if err := l.flush(ctx, tx); err != nil {
		return err
	}
	for _, t := range l.tables {
		if err := l.finish(ctx, tx, t); err != nil {
			return fmt.Errorf("table %s: %w", t.Name, err)
		}
	}
	for _, statement := range afterwards {
		if _, err := tx.ExecContext(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

// deferReferences lets rows come in any order. It returns what to run once they all have.
func deferReferences(ctx context.Context, db *store.DB, tx *store.Tx) (afterwards []string, err error) {
	if !db.Postgres() {
		_, err := tx.ExecContext(ctx, `PRAGMA defer_foreign_keys = ON`)
		return nil, err
	}
	// Only a superuser may turn the checks off, but a table's owner may drop them and add them again.
	var drop, add string
	err = tx.QueryRowContext(ctx, `SELECT
			coalesce(string_agg(format('ALTER TABLE %s DROP CONSTRAINT %I;', CAST(conrelid AS regclass), conname), ''), ''),
			coalesce(string_agg(format('ALTER TABLE %s ADD CONSTRAINT %I %s;', CAST(conrelid AS regclass), conname, pg_get_constraintdef(oid)), '' ORDER BY oid), '')
		FROM pg_constraint WHERE contype = 'f' AND conparentid = 0 AND connamespace = (SELECT oid FROM pg_namespace WHERE nspname = current_schema())`).Scan(&drop, &add)
	if err == nil {
		_, err = tx.ExecContext(ctx, drop)
	}
	return []string{add}, err
}

func (l *loader) take(ctx context.Context, tx *store.Tx, next record) error {
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case next.File != nil:
		l.summary.Files++
		return l.addFile(ctx, l.to.files(), *next.File)
	case next.Table != nil:
		if err := l.flush(ctx, tx); err != nil {
			return err
		}
		return l.begin(ctx, tx, *next.Table)
	case l.into == nil:
		return nil
	}
	if err := l.into.accept(next.row); err != nil {
		return fmt.Errorf("table %s: %w", l.into.Name, err)
	}
	l.into.count(l.given[l.into], next.row)
	if l.waiting, l.size = append(l.waiting, next.row), l.size+next.size; len(l.waiting) == l.into.batch() || l.size > 4<<20 {
		return l.flush(ctx, tx)
	}
	return nil
}

// addFile overwrites nothing. A bucket that has outlived its database has the file already.
func (l *loader) addFile(ctx context.Context, to blob.Store, f file) error {
	there, err := to.Get(ctx, f.Name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		l.added = append(l.added, addedFile{to, f.Name})
		return to.Put(ctx, f.Name, f.Content)
	case err == nil && !bytes.Equal(there, f.Content):
		return fault.New(fault.Conflict, "another file named %s is already there, and nothing is overwritten: move it away", f.Name)
	}
	return err
}

func (l *loader) begin(ctx context.Context, tx *store.Tx, given shape) error {
	at := slices.IndexFunc(l.tables, func(t *table) bool { return t.Name == given.Name })
	if at < 0 {
		l.into, l.summary.Unknown = nil, append(l.summary.Unknown, given.Name)
		return nil
	}
	if l.into = l.tables[at]; !l.into.fits(given) || l.given[l.into] != nil {
		return fault.New(fault.Invalid, "the table %s does not have the columns of Parley's schema %d", given.Name, l.summary.Schema)
	}
	l.into.Counter, l.given[l.into] = given.Counter, new(tally)
	if !slices.Contains(chores, given.Name) {
		return nil
	}
	_, err := tx.ExecContext(ctx, `DELETE FROM `+quote(given.Name))
	return err
}

func (l *loader) flush(ctx context.Context, tx *store.Tx) error {
	if len(l.waiting) > 0 {
		if err := l.into.insert(ctx, tx, l.waiting); err != nil {
			return fmt.Errorf("table %s: %w", l.into.Name, err)
		}
	}
	l.waiting, l.size = nil, 0
	return nil
}

// finish reads a table back, to compare it with what was given, and readies it for use.
func (l *loader) finish(ctx context.Context, tx *store.Tx, t *table) error {
	given := l.given[t]
	if given == nil {
		return fault.New(fault.Invalid, "the target has it, and the data does not: if it is your own, restore into a new database")
	}
	var stored tally
	if err := t.each(ctx, tx, func(row []any) error { t.count(&stored, row); return nil }); err != nil {
		return err
	} else if stored != *given {
		return fmt.Errorf("the %d rows that were read back differ from the %d that were copied", stored.rows, given.rows)
	}
	l.summary.Rows[t.Name] = stored.rows
	if t.counter != nil {
		for _, statement := range t.counter.raise {
			if _, err := tx.ExecContext(ctx, statement, t.Counter); err != nil {
				return err
			}
		}
	}
	if t.postgres && stored.rows > 0 {
		_, err := tx.ExecContext(ctx, `ANALYZE `+quote(t.Name))
		return err
	}
	return nil
}
