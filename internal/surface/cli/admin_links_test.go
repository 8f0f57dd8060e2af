package cli_test

import (
	"encoding/csv"
	"strings"
	"testing"

	"parley/internal/core/access"
	"parley/internal/core/store"
	"parley/internal/discovery/roster"
	"parley/internal/surface/api/apitest"
	"parley/internal/surface/cli"
)

func TestSignInLinksAreWholeWithAPublicURL(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	s := apitest.Start(t, store.Config{Dir: dir}, apitest.NoEncoder)
	_, err := s.Enrolment.Enrol(t.Context(), access.System, "Club", 3, []roster.Person{{Name: "Bo", Email: "bo@example.org"}})
	must(t, err)
	links := func(want int, flags ...string) [][]string {
		t.Helper()
		var stdout, stderr strings.Builder
		if status := cli.Run(t.Context(), append([]string{"admin", "sign-in-links", "--data", dir}, flags...), nil, &stdout, &stderr); status != want {
			t.Fatalf("%v: exit status %d, want %d: %s", flags, status, want, &stderr)
		}
		rows, err := csv.NewReader(strings.NewReader(stdout.String())).ReadAll()
		must(t, err)
		return rows
	}
	wantList(t, links(0)[0], "name", "email", "token")
	rows := links(0, "--public-url", s.URL+"/")
	wantList(t, rows[0], "name", "email", "token", "link")
	links(2, "--public-url", "parley.example.org") // and so voids nothing
	wantText(t, s.Nobody.Do("GET", strings.TrimPrefix(rows[1][3], s.URL), nil).Want(200).Text, "Welcome, Bo", "Your place in Club")
}
