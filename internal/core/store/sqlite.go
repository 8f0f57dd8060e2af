package store

import (
	"context"
	"database/sql"
	"fmt"

	_ "modernc.org/sqlite" // registers the "sqlite" driver
)

func (db *DB) openSQLite(ctx context.Context, config Config) error {
	path, err := privateFile(config.Dir, File)
	if err != nil {
		return err
	}
	synchronous := "FULL"
	if config.Throwaway {
		synchronous = "OFF"
	}
	source := fileURL(path) + "?_pragma=busy_timeout(60000)&_pragma=temp_store(MEMORY)"
	db.writer, err = sql.Open("sqlite", source+"&_txlock=immediate&_pragma=journal_mode(WAL)"+
		"&_pragma=foreign_keys(ON)&_pragma=secure_delete(ON)&_pragma=cache_size(-131072)&_pragma=synchronous("+synchronous+")")
	if err != nil {
		return err
	}
	db.writer.SetMaxOpenConns(1)
	if err := db.writer.PingContext(ctx); err != nil {
		return fmt.Errorf("open %s: %w", path, err)
	}
	db.readers, err = sql.Open("sqlite", source+"&_pragma=query_only(ON)&_pragma=cache_size(-32768)")
	if err != nil {
		return err
	}
	db.readers.SetMaxOpenConns(8)
	db.readers.SetMaxIdleConns(8)
	db.reading = &readers{DB: db.readers}
	return nil
}

// Scrub empties SQLite's write-ahead log, the last place in its files that holds what has been deleted.
// As it holds up every write, it gives way to a long read; the log is then overwritten in the usual course.
func (db *DB) Scrub(ctx context.Context) (err error) {
	if !db.Postgres() {
		_, err = db.writer.ExecContext(context.WithoutCancel(ctx), `PRAGMA busy_timeout = 2000; PRAGMA wal_checkpoint(TRUNCATE); PRAGMA busy_timeout = 60000`)
	}
	return err
}
