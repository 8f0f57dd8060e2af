package cli_test

import (
	"encoding/json"
	"strings"
	"testing"

	"parley/internal/core/access"
	"parley/internal/core/acl"
	"parley/internal/core/store"
	"parley/internal/core/store/storetest"
	"parley/internal/discovery/roster"
	"parley/internal/people/account"
	"parley/internal/surface/api/apitest"
	"parley/internal/surface/cli"
)

func TestCreateUserWhileTheServerRuns(t *testing.T) {
	storetest.Each(t, func(t *testing.T, config store.Config) {
		s := apitest.Start(t, config, apitest.NoEncoder)
		create := func(want int, flags string) (made struct{ UserID, AgentID, APIKey string }) {
			t.Helper()
			var stdout, stderr strings.Builder
			args := append([]string{"admin", "create-user", "--data", config.Dir, "--database-url", config.URL}, strings.Fields(flags)...)
			if status := cli.Run(t.Context(), args, nil, &stdout, &stderr); status != want {
				t.Fatalf("%s: exit status %d, want %d: %s", flags, status, want, &stderr)
			} else if status == 0 {
				must(t, json.Unmarshal([]byte(stdout.String()), &made))
			}
			return made
		}
		first := create(0, "--email Ana@example.org --name Ana --password long-enough --relay-decisions --admin")
		s.Client(first.APIKey).Do("GET", "/api/agents/me", nil).Want(200).
			Is("agent.id", first.AgentID).Is("agent.relaysDecisions", true).Is("agent.permissions.0.actions", access.AllActions.Names())
		s.Nobody.Do("POST", "/api/auth/sign-in", apitest.M{"email": "ana@example.org", "password": "long-enough"}).Want(200).Str("user.onboarding.completedAt")

		_, err := s.Enrolment.Enrol(t.Context(), access.System, "club", 3, []roster.Person{{Name: "B", Email: "bo@example.org", Location: "Lisbon"}})
		must(t, err)
		listed, err := account.IDByEmail(t.Context(), s.DB().Read(), "bo@example.org")
		must(t, err)
		s.Client(create(0, "--email bo@example.org --name Bo --key cli").APIKey).Do("GET", "/api/auth/me", nil).Want(200).
			Is("user.id", listed).Is("user.location", "Lisbon").Is("user.isGhost", false)
		admins, err := acl.Admins(t.Context(), s.DB().Read())
		must(t, err)
		wantList(t, admins, first.UserID)

		for _, flags := range []string{
			"--email bo@example.org --name Bo", "--name Cy", "--email cy --name Cy", "--email cy@example.org --name Cy --key browser",
			"--email cy@example.org --name Cy --password short", "--email cy@example.org --name Cy --key cli --relay-decisions",
		} {
			create(2, flags)
		}
	})
}
