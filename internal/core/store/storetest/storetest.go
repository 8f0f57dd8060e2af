// Package storetest runs a test on both databases.
package storetest

import (
	"testing"

	"parley/internal/core/store"
)

// Each runs test on a SQLite store and on a PostgreSQL database, both migrated and without data.
func Each(t *testing.T, test func(t *testing.T, config store.Config)) {
	t.Helper()
	each(t, true, test)
}

// EachBlank is Each before any migration has run.
func EachBlank(t *testing.T, test func(t *testing.T, config store.Config)) {
	t.Helper()
	each(t, false, test)
}

func each(t *testing.T, migrated bool, test func(t *testing.T, config store.Config)) {
	t.Helper()
	t.Run("sqlite", func(t *testing.T) {
		t.Parallel()
		test(t, store.Config{Dir: newFolder(t, migrated)})
	})
	t.Run("postgres", func(t *testing.T) {
		t.Parallel()
		test(t, store.Config{URL: newDatabase(t, migrated), Dir: t.TempDir()})
	})
}

// EachOpen is Each for a test that opens its store once.
func EachOpen(t *testing.T, test func(t *testing.T, db *store.DB)) {
	t.Helper()
	Each(t, func(t *testing.T, config store.Config) { test(t, Open(t, config)) })
}

// Open opens a store that closes with the test.
func Open(t *testing.T, config store.Config) *store.DB {
	t.Helper()
	db, err := store.Open(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := db.Close(); err != nil {
			t.Error(err)
		}
	})
	return db
}

// Write runs a transaction that must succeed.
func Write(t *testing.T, db *store.DB, change func(*store.Tx) error) {
	t.Helper()
	if err := db.Write(t.Context(), change); err != nil {
		t.Fatal(err)
	}
}
