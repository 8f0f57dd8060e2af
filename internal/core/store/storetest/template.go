package storetest

import (
	"context"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"

	"parley/internal/core/store"
	"parley/internal/testenv"
)

// Migrating takes longer than most tests do, so they start from a copy of a store that has been through it.

func migrate(config store.Config) error {
	db, err := store.Open(context.Background(), config)
	if err != nil {
		return err
	}
	return db.Close()
}

var sqliteTemplate = sync.OnceValues(func() (content []byte, err error) {
	folder, err := os.MkdirTemp("", "parley-template")
	if err != nil {
		return nil, err
	}
	if err = migrate(store.Config{Dir: folder, Throwaway: true}); err == nil {
		content, err = os.ReadFile(filepath.Join(folder, store.File))
	}
	return content, errors.Join(err, os.RemoveAll(folder))
})

func newFolder(t *testing.T, migrated bool) string {
	t.Helper()
	folder := t.TempDir()
	if migrated {
		content, err := sqliteTemplate()
		if err == nil {
			err = os.WriteFile(filepath.Join(folder, store.File), content, 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

var server = os.Getenv("PARLEY_TEST_POSTGRES")

// onServer has its own context, as a test's has ended by clean-up.
func onServer(work func(context.Context, *pgx.Conn) error) error {
	ctx := context.Background()
	connection, err := pgx.Connect(ctx, server)
	if err != nil {
		return err
	}
	return errors.Join(work(ctx, connection), connection.Close(ctx))
}

func run(statement string) error {
	return onServer(func(ctx context.Context, connection *pgx.Conn) error {
		_, err := connection.Exec(ctx, statement)
		return err
	})
}

func newName() string { return "parley_test_" + strings.ReplaceAll(store.NewID(), "-", "") }

func addressOf(name string) string {
	address, _ := url.Parse(server) // the driver has already taken it
	address.Path = "/" + name
	return address.String()
}

// postgresTemplate stays on the server, for other packages and later runs. It gets its name only once it is whole.
var postgresTemplate = sync.OnceValues(func() (string, error) {
	name := "parley_template_" + store.SchemaDigest()[:16]
	return name, onServer(func(ctx context.Context, connection *pgx.Conn) error {
		if _, err := connection.Exec(ctx, `SELECT pg_advisory_lock(hashtext($1))`, name); err != nil {
			return err
		}
		var made bool
		if err := connection.QueryRow(ctx, `SELECT EXISTS (SELECT 1 FROM pg_database WHERE datname = $1)`, name).Scan(&made); err != nil || made {
			return err
		}
		draft := newName()
		if err := run("CREATE DATABASE " + draft); err != nil {
			return err
		}
		if err := migrate(store.Config{URL: addressOf(draft)}); err != nil {
			return errors.Join(err, run("DROP DATABASE "+draft+" WITH (FORCE)"))
		}
		return run("ALTER DATABASE " + draft + " RENAME TO " + name)
	})
})

func newDatabase(t *testing.T, migrated bool) string {
	t.Helper()
	if server == "" {
		testenv.Missing(t, "set PARLEY_TEST_POSTGRES to the URL of a PostgreSQL server with pgvector")
	}
	name, template := newName(), "template1"
	var err error
	if migrated {
		template, err = postgresTemplate()
	}
	if err == nil {
		err = run("CREATE DATABASE " + name + " TEMPLATE " + template)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := run("DROP DATABASE " + name + " WITH (FORCE)"); err != nil {
			t.Error(err)
		}
	})
	return addressOf(name)
}
