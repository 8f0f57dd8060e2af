package cli_test

import (
	"regexp"
	"strings"
	"testing"

	"parley/internal/core/store"
	"parley/internal/core/store/storetest"
	"parley/internal/surface/cli"
)

func TestAuditVerifyFindsAChangedRow(t *testing.T) {
	storetest.EachBlank(t, func(t *testing.T, config store.Config) {
		folder := t.TempDir()
		where := []string{"--data", config.Dir}
		if config.URL != "" {
			where = []string{"--data", folder, "--database-url", config.URL}
		}
		run := func(status int, args ...string) string {
			t.Helper()
			var output strings.Builder
			if got := cli.Run(t.Context(), append(args, where...), nil, &output, &output); got != status {
				t.Fatalf("%v: exit status %d: %s", args, got, output.String())
			}
			return output.String()
		}
		for range 2 { // the first made none
			wantText(t, run(2, "audit", "verify"), "holds no community")
		}
		run(0, "admin", "create-user", "--email", "ana@example.org", "--name", "Ana")
		head := regexp.MustCompile(`\d+:[0-9a-f]{64}`).FindString(run(0, "audit", "verify"))
		run(0, "admin", "create-user", "--email", "bo@example.org", "--name", "Bo")

		db := storetest.Open(t, config) // and it stays open, as a server's would
		wantText(t, run(0, "audit", "verify", "--head", head), "intact")
		wantText(t, run(1, "audit", "verify", "--head", "1:"+strings.Repeat("0", 64)), "rewritten")
		wantText(t, run(2, "audit", "verify", "--head", "yesterday"), "64 hexadecimal digits")
		wantText(t, run(1, "audit", "verify", "--chain", "none"), "no event is in the chain")
		storetest.Write(t, db, func(tx *store.Tx) error {
			_, err := tx.ExecContext(t.Context(), `UPDATE events SET actor_id = 'bo' WHERE seq = 1`)
			return err
		})
		found := run(1, "audit", "verify")
		wantText(t, found, "changed event 1 (user.created")
		wantNoText(t, found, "intact", "head ")
	})
}
