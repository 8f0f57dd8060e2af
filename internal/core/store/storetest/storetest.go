// Package storetest runs a test on both databases.
package storetest

import (
	"context"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"parley/internal/core/store"
	"parley/internal/testenv"
)

// Each runs test on an empty SQLite store and on an empty PostgreSQL database.
func Each(t *testing.T, test func(t *testing.T, config store.Config)) {
	t.Helper()
	t.Run("sqlite", func(t *testing.T) {
		t.Parallel()
		test(t, store.Config{Dir: t.TempDir()})
	})
	t.Run("postgres", func(t *testing.T) {
		t.Parallel()
		test(t, store.Config{URL: newDatabase(t)})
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

func newDatabase(t *testing.T) string {
	t.Helper()
	server := os.Getenv("PARLEY_TEST_POSTGRES")
	if server == "" {
		testenv.Missing(t, "set PARLEY_TEST_POSTGRES to the URL of a PostgreSQL server with pgvector")
	}
	address, err := url.Parse(server)
	if err != nil {
		t.Fatal(err)
	}
	run := func(statement string) {
		ctx := context.Background() // the test's own has ended by clean-up
		connection, err := pgx.Connect(ctx, server)
		if err != nil {
			t.Fatal(err)
		}
		defer connection.Close(ctx) //nolint:errcheck // nothing is left to lose
		if _, err := connection.Exec(ctx, statement); err != nil {
			t.Fatal(err)
		}
	}
	name := "parley_test_" + strings.ReplaceAll(store.NewID(), "-", "")
	run("CREATE DATABASE " + name)
	t.Cleanup(func() { run("DROP DATABASE " + name + " WITH (FORCE)") })
	address.Path = "/" + name
	return address.String()
}
