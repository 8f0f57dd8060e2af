package backup_test

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"time"

	"parley/internal/adapter/backup"
	"parley/internal/adapter/blob"
	"parley/internal/adapter/blob/blobtest"
	"parley/internal/app"
	"parley/internal/core/store"
	"parley/internal/core/store/storetest"
	"parley/internal/core/vault"
	"parley/internal/surface/api/apitest"
)

// interrupting is a store of files that does something else while a backup is under way.
type interrupting struct {
	blob.Store
	with func()
}

func (i interrupting) List(ctx context.Context, visit func(string) error) error {
	i.with()
	return i.Store.List(ctx, visit)
}

// This also fails if a migration leaves the two databases with tables that a backup cannot carry from one to the other.
func TestABackupTakenWhileServingCarriesOnInEitherDatabase(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, from store.Config) {
		from = withFolder(t, from)
		s, n := begin(t, from)
		var made bytes.Buffer
		_, err := backup.Write(t.Context(), backup.Place{Store: from, Files: interrupting{s.Files, func() { s.User("Late") }}}, &made)
		must(t, err)
		path := filepath.Join(t.TempDir(), "backup")
		must(t, os.WriteFile(path, made.Bytes(), 0o600))

		storetest.Each(t, func(t *testing.T, to store.Config) {
			to = withFolder(t, to)
			if said := succeeds(t, to, "restore", path); !strings.Contains(said, "people 6,") || strings.Contains(said, "Warning") {
				t.Error("want the six who were there at the start, and no warning:", said)
			}
			if to.URL != "" {
				run(t, to, `SELECT CAST('passages_vector_384' AS regclass)`) // before any job could make that index
			}
			finish(t, to, n)
		})
	})
}

func run(t *testing.T, config store.Config, statement string, args ...any) {
	t.Helper()
	db, err := store.Inspect(t.Context(), config)
	must(t, err)
	storetest.Write(t, db, func(tx *store.Tx) error {
		_, err := tx.ExecContext(t.Context(), statement, args...)
		return err
	})
	must(t, db.Close())
}

func addFutureTable(t *testing.T, config store.Config) {
	id := "INTEGER PRIMARY KEY AUTOINCREMENT"
	if config.URL != "" {
		id = "BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY"
	}
	run(t, config, `CREATE TABLE future (id `+id+`, parent BIGINT REFERENCES future (id), "order" TEXT, n BIGINT, x DOUBLE PRECISION, yes BOOLEAN, content BYTEA)`)
}

func TestAFutureTableIsCopiedExactlyOrNothingIs(t *testing.T) {
	t.Parallel()
	want := [][]any{
		{nil, nil, nil, nil, nil},
		{"", int64(math.MinInt64), math.Inf(1), false, []byte{}},
		{"it's \"東京\"\r\n\\ $1 %s \u2028", int64(math.MaxInt64), 0.1 + 0.2, true, []byte{0, 0xff, '\n'}},
	}
	storetest.Each(t, func(t *testing.T, to store.Config) {
		to, from := withFolder(t, to), store.Config{Dir: t.TempDir(), Throwaway: true}
		must(t, storetest.Open(t, from).Close())
		addFutureTable(t, from)
		addFutureTable(t, to)
		for _, row := range append(want, want[0]) {
			run(t, from, `INSERT INTO future ("order", n, x, yes, content) VALUES ($1, $2, $3, $4, $5)`, row...)
		}
		run(t, from, `UPDATE future SET parent = 3; DELETE FROM future WHERE id = 4; CREATE TABLE theirs (note TEXT); INSERT INTO theirs VALUES ('')`)
		must(t, vault.Vault{Dir: from.Dir}.Ready())
		must(t, blob.Within(from.Dir).Put(t.Context(), "a/b", []byte("b")))
		path := filepath.Join(t.TempDir(), "backup")

		spoil, why := `UPDATE future SET parent = 99 WHERE id = 1`, "FOREIGN KEY"
		if to.URL != "" {
			spoil, why = `UPDATE future SET "order" = CAST(x'ff' AS TEXT) WHERE id = 1`, "table future: order holds a NUL or is not valid UTF-8"
		}
		run(t, from, `COMMIT; PRAGMA foreign_keys = OFF; BEGIN; `+spoil)
		succeeds(t, from, "backup", path)
		refuses(t, to, why, "restore", path)
		for _, name := range []string{vault.File, "files/a/b"} {
			if _, err := os.Stat(filepath.Join(to.Dir, name)); err == nil {
				t.Error("a restore that failed left", name)
			}
		}

		run(t, from, `UPDATE future SET parent = 3, "order" = NULL WHERE id = 1`)
		succeeds(t, from, "backup", path)
		if to.URL != "" {
			run(t, to, `ALTER TABLE future ALTER x TYPE REAL`) // which rounds without a word
			refuses(t, to, "read back differ", "restore", path)
			run(t, to, `ALTER TABLE future ALTER x TYPE DOUBLE PRECISION`)
		}
		if said := succeeds(t, to, "restore", path); !strings.Contains(said, "theirs is not Parley's") {
			t.Error("no word of the table that was left out:", said)
		}
		db := storetest.Open(t, to)
		for i, row := range want {
			got := struct {
				order   *string
				n       *int64
				x       *float64
				yes     *bool
				content *[]byte
			}{}
			must(t, db.Read().QueryRowContext(t.Context(), `SELECT "order", n, x, yes, content FROM future WHERE id = $1 AND parent = 3`, i+1).
				Scan(&got.order, &got.n, &got.x, &got.yes, &got.content))
			for j, pointer := range []any{got.order, got.n, got.x, got.yes, got.content} {
				if value := reflect.ValueOf(pointer); value.IsNil() != (row[j] == nil) || row[j] != nil && fmt.Sprint(value.Elem()) != fmt.Sprint(row[j]) {
					t.Errorf("row %d has %v, want %v", i, value.Elem(), row[j])
				}
			}
		}
		storetest.Write(t, db, func(tx *store.Tx) error {
			var next int
			err := tx.QueryRowContext(t.Context(), `INSERT INTO future (n) VALUES (0) RETURNING id`).Scan(&next)
			if next != 5 {
				t.Errorf("the next id is %d, want the one after the deleted row's", next)
			}
			return err
		})
		if db.Write(t.Context(), func(tx *store.Tx) error {
			_, err := tx.ExecContext(t.Context(), `UPDATE future SET parent = 99`)
			return err
		}) == nil {
			t.Error("the foreign keys no longer hold")
		}
	})
}

func TestFilesGoToAndFromS3AndAFlagsKeyStaysOut(t *testing.T) {
	t.Parallel()
	const key = "a key that only a flag has ever held"
	bucket := blobtest.Config(t)
	in := func(prefix string, args ...string) []string {
		return append(args, "--s3-url", bucket.URL+"/"+prefix, "--s3-access-key", bucket.AccessKey, "--s3-secret-key", bucket.SecretKey)
	}
	fixture, path := fixtures(t)[0], filepath.Join(t.TempDir(), "backup")
	first, second := store.Config{Dir: t.TempDir()}, store.Config{Dir: t.TempDir()}
	succeeds(t, first, in("club", "restore", filepath.Join(fixture, backupFile))...)
	must(t, os.Remove(filepath.Join(first.Dir, vault.File)))

	if said := succeeds(t, first, in("clu", "backup", path)...); !strings.Contains(said, "none was copied") {
		t.Error("no warning of the wrong prefix:", said)
	}
	if said := succeeds(t, first, in("club", "backup", path, "--secret-key", key)...); !strings.Contains(said, "not in the backup") {
		t.Error("no word of the key:", said)
	}
	if info, err := os.Stat(path); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 || strings.Contains(streamOf(t, path), key) {
		t.Error("the backup holds the key, or is open to others:", err)
	}
	refuses(t, second, "not the key", "restore", path, "--secret-key", key+"!")
	if said := succeeds(t, second, "restore", path, "--secret-key", key); !strings.Contains(said, "--secret-key that it had") {
		t.Error("no word of the key:", said)
	}
	t.Run("migrate-db", func(t *testing.T) {
		to := store.Config{Dir: first.Dir, URL: storetest.Postgres(t).URL}
		if said := succeeds(t, to, in("club", "migrate-db")...); !strings.Contains(said, "files 1,") {
			t.Error("it misses the upload that the bucket has already:", said)
		}
	})
	n := notesOf(t, fixture)
	if digest(read(t, second.Dir, "files/avatars", filepath.Base(n.Avatar))) != n.AvatarSum {
		t.Error("the avatar changed on its way through S3")
	}
}

func TestAStoreThatIsInUseOrHoldsDataIsLeftAlone(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, config store.Config) {
		config = withFolder(t, config)
		path := filepath.Join(t.TempDir(), "backup")
		serve := []string{"serve", "--addr=127.0.0.1:0", "--encoder=none"}
		t.Run("idle", func(t *testing.T) {
			s := apitest.Start(t, store.Config{Dir: config.Dir, URL: config.URL, Serving: true}, apitest.NoEncoder,
				apitest.Configure(func(c *app.Config) { c.Keep.History = 48 * time.Hour }))
			s.Sweep()
			succeeds(t, config, "backup", path)
			for leaders := 0; leaders == 0; {
				must(t, s.DB().Read().QueryRowContext(t.Context(), `SELECT count(*) FROM river_leader`).Scan(&leaders))
			}
			if refuses(t, config, "in use", "restore", path); config.URL == "" {
				refuses(t, store.Config{Dir: config.Dir, URL: "postgres://127.0.0.1:no-port"}, "in use", "migrate-db")
				refuses(t, config, "already running", serve...)
			}
		})
		succeeds(t, config, "restore", path) // since nobody has used it
		succeeds(t, config, "admin", "create-user", "--email", "ana@example.org", "--name", "Ana")
		refuses(t, config, "already holds data", "restore", path)
		if said := succeeds(t, config, "backup", path); !strings.Contains(said, "people 1,") {
			t.Error("Ana is gone:", said)
		}

		earlier := read(t, path)
		run(t, config, `INSERT INTO river_migration (line, version) VALUES ('main', 999)`)
		for _, args := range [][]string{{"backup", path}, {"restore", path}, {"audit", "verify"}, serve} {
			refuses(t, config, "newer Parley", args...)
		}
		if left, _ := os.ReadDir(filepath.Dir(path)); len(left) != 1 || !bytes.Equal(earlier, read(t, path)) {
			t.Error("a backup that failed left its mark:", left)
		}
	})
}
