// Package backup copies a whole community: into a file, out of one, and from SQLite to PostgreSQL.
// All three go through one stream, which is the same for both databases and takes its tables from the schema.
package backup

import (
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"parley/internal/adapter/blob"
	"parley/internal/core/fault"
	"parley/internal/core/store"
)

// Place is where a community lives, as its server is told.
type Place struct {
	Store store.Config
	// Files holds the uploads. If it is nil, the data folder does.
	Files blob.Store
	// SecretKey is that of a flag. It is never written anywhere.
	SecretKey string
}

func (p Place) files() blob.Store {
	if p.Files == nil {
		return blob.Within(p.Store.Dir)
	}
	return p.Files
}

// Summary says what was copied.
type Summary struct {
	Schema int64
	// Rows counts them by table.
	Rows  map[string]int64
	Files int64
	// KeyFile says that the data folder's key came along, and KeyApart that the community uses another.
	KeyFile, KeyApart bool
	// Unknown names the tables that were left out, as Parley's schema has none such.
	Unknown []string
}

// summary has yet to count anything.
func (h header) summary() Summary {
	return Summary{Schema: h.Schema, Rows: map[string]int64{}, KeyFile: h.KeyFile != "", KeyApart: !h.opensWith(h.KeyFile)}
}

// People counts the accounts, and Jobs those that are unfinished.
func (s Summary) People() int64 { return s.Rows["users"] }
func (s Summary) Jobs() int64   { return s.Rows[jobTable] }

// LacksFiles reports whether the rows speak of pictures, and not one came along.
func (s Summary) LacksFiles() bool { return s.Files == 0 && s.Rows["avatars"]+s.Rows["emblems"] > 0 }

// Write writes a backup of the community as it stands, while any server goes on. It migrates nothing.
func Write(ctx context.Context, from Place, to io.Writer) (_ Summary, err error) {
	db, err := store.Inspect(ctx, from.Store)
	if err != nil {
		return Summary{}, err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	packed, _ := gzip.NewWriterLevel(to, gzip.BestSpeed) // a level that exists
	summary, err := dump(ctx, db, from, packed)
	if err != nil {
		return summary, err
	}
	return summary, packed.Close()
}

func dump(ctx context.Context, db *store.DB, from Place, to io.Writer) (summary Summary, err error) {
	out := newWriter(to)
	err = db.Snapshot(ctx, func(tx store.Querier) error {
		if err := liftTimeLimits(ctx, db, tx); err != nil {
			return err
		}
		schema, err := db.StoredSchema(ctx, tx)
		if err != nil {
			return err
		} else if schema == 0 {
			return fault.New(fault.Invalid, "the database holds no community")
		}
		tables, err := tablesOf(ctx, tx, db)
		if err != nil {
			return err
		}
		if err := keepShapes(ctx, db, tx, tables); err != nil {
			return err
		}
		head := header{Parley: "backup", Format: format, Schema: schema, Made: store.Time(db.Now())}
		if head.keys, err = keysOf(from); err != nil {
			return err
		}
		summary = head.summary()
		if err := out.put(head); err != nil {
			return err
		}
		// Files are outside the snapshot, so they come as soon after its start as can be.
		if summary.Files, err = dumpFiles(ctx, from.files(), out); err != nil {
			return err
		}
		for _, t := range tables {
			if summary.Rows[t.Name], err = dumpTable(ctx, tx, t, out); err != nil {
				return fmt.Errorf("table %s: %w", t.Name, err)
			}
		}
		return out.end()
	})
	return summary, err
}

func eachUpload(ctx context.Context, files blob.Store, visit func(name string) error) error {
	return files.List(ctx, func(name string) error {
		if name == blob.Mark {
			return nil
		}
		return visit(name)
	})
}

func dumpFiles(ctx context.Context, files blob.Store, out *writer) (count int64, err error) {
	err = eachUpload(ctx, files, func(name string) error {
		content, err := files.Get(ctx, name)
		if errors.Is(err, fs.ErrNotExist) {
			return nil // erased since it was listed
		} else if err != nil {
			return err
		}
		count++
		if err := out.put(record{File: &file{name, content}}); err != nil {
			return fmt.Errorf("file %s: %w", name, err)
		}
		return nil
	})
	return count, err
}

func dumpTable(ctx context.Context, tx store.Querier, t *table, out *writer) (count int64, err error) {
	if t.counter != nil {
		if err := tx.QueryRowContext(ctx, t.counter.read).Scan(&t.Counter); err != nil {
			return 0, err
		}
	}
	if err := out.put(record{Table: &t.shape}); err != nil {
		return 0, err
	}
	err = t.each(ctx, tx, func(row []any) error {
		count++
		return out.put(forJSON(row))
	})
	return count, err
}

// liftTimeLimits keeps a PostgreSQL server's own limits from ending a long copy.
func liftTimeLimits(ctx context.Context, db *store.DB, tx store.Querier) (err error) {
	if db.Postgres() {
		_, err = tx.ExecContext(ctx, store.NoTimeLimits)
	}
	return err
}

// keepShapes makes a migration wait. A table that PostgreSQL rewrote would read as empty in an earlier snapshot.
func keepShapes(ctx context.Context, db *store.DB, tx store.Querier, tables []*table) error {
	if !db.Postgres() {
		return nil
	}
	for _, t := range tables {
		if _, err := tx.ExecContext(ctx, `LOCK TABLE `+quote(t.Name)+` IN ACCESS SHARE MODE`); err != nil {
			return err
		}
	}
	return nil
}
