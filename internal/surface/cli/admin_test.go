package cli_test

import (
	"context"
	"encoding/json"
	"io"
	"slices"
	"strings"
	"testing"

	"parley/internal/app"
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

func TestOperatorSettlesWhoseAnAddressIs(t *testing.T) {
	storetest.Each(t, func(t *testing.T, config store.Config) {
		s := apitest.Start(t, config, apitest.NoEncoder, apitest.Configure(func(c *app.Config) { c.OpenSignUp = true }))
		s.Admin("root")
		form := apitest.M{"email": "ana@example.org", "name": "Ana", "password": apitest.Password}
		ana := s.Session(s.Nobody.Do("POST", "/api/auth/sign-up", form).Want(201).Str("token"))
		admin := func(want int, line string) string {
			t.Helper()
			var output strings.Builder
			args := slices.Concat([]string{"admin"}, strings.Fields(line), []string{"--data", config.Dir, "--database-url", config.URL})
			if status := cli.Run(t.Context(), args, nil, &output, &output); status != want {
				t.Fatalf("%s: exit status %d, want %d: %s", line, status, want, &output)
			}
			return output.String()
		}
		admin(2, "vouch")
		admin(2, "release-address --email nobody@example.org")
		admin(0, "vouch --email ana@example.org")
		ana.Do("GET", "/api/auth/me", nil).Is("user.emailVouched", true)
		wantText(t, admin(0, "release-address --email ana@example.org --new-email mal@example.org"), `"email":"mal@example.org"`)
		admin(0, "create-user --email ana@example.org --name Ana")
	})
}

// cancelOn ends a command once it has written some text.
type cancelOn struct {
	strings.Builder
	text   string
	cancel context.CancelFunc
}

func (c *cancelOn) Write(p []byte) (int, error) {
	if strings.Contains(string(p), c.text) {
		c.cancel()
	}
	return c.Builder.Write(p)
}

func TestMatchAndServeTellTheOperatorWhatIsLeftToDo(t *testing.T) {
	d := newDesk(t)
	d.write("club.csv", "name,email,looking_for\nAna,ana@example.org,A plumber\nBo,bo@example.org,A roofer\nCy,cy@example.org,A vet\n")
	succeeded(t, d.try("admin", "create-user", "--data", "kept", "--email", "ana@example.org", "--name", "Ana"))
	succeeded(t, d.try("admin", "create-user", "--data", "kept", "--email", "other@example.org", "--name", "Other"))
	succeeded(t, d.try("admin", "release-address", "--data", "kept", "--email", "other@example.org", "--new-email", "bo@example.org"))
	told := d.match("club.csv", "--data", "kept").stderr
	wantText(t, told, "Only invited: Ana ana@example.org", "Held back: Bo bo@example.org", "parley admin vouch")
	wantNoText(t, told, "Held back: Cy", "Only invited: Cy")

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	stderr := &cancelOn{text: "is serving", cancel: cancel}
	cli.Run(ctx, []string{"serve", "--data", "kept", "--addr", "127.0.0.1:0", "--closed-sign-up"}, nil, io.Discard, stderr)
	wantText(t, stderr.String(), "parley admin create-user --admin", "is serving")
	wantText(t, d.try("serve", "--open-sign-up", "--closed-sign-up").stderr, "not both")
}

func TestAMistypedFolderDoesNotBecomeACommunity(t *testing.T) {
	d := newDesk(t)
	for _, args := range [][]string{{"sign-in-links"}, {"vouch", "--email", "ana@example.org"}} {
		got := d.try(append([]string{"admin", args[0], "--data", "typo"}, args[1:]...)...)
		wantText(t, got.stderr, "typo holds no community")
	}
	wantFiles(t, ".", "guests.csv")
}
