package account_test

import (
	"context"
	"strings"
	"testing"

	"parley/internal/app"
	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/people/account"
	"parley/internal/people/credential"
	"parley/internal/surface/api/apitest"
)

func TestCLIKeys(t *testing.T) {
	each(t, func(_ *testing.T, s *apitest.Server) {
		const mint, revoke = "/api/auth/cli-credential", "/api/auth/cli-credential/revoke"
		ana, bo := s.User("ana"), s.User("bo")
		ana.CLI.Do("POST", mint, M{"protocolVersion": 2}).Want(403)
		ana.Browser.Do("POST", mint, M{"protocolVersion": 1}).Want(400)
		made := ana.Browser.Do("POST", mint, M{"protocolVersion": 2}).Want(200)
		key, target := s.Client(made.Str("key")), M{"keyId": made.Str("id"), "targetKey": made.Str("key")}
		me(key).Want(200).Is("user.id", ana.ID)
		key.Tool("list_agents", nil).Want(403)

		bo.CLI.Do("POST", revoke, target).Want(403)
		key.Do("POST", revoke, M{"keyId": ana.CLI.KeyID, "targetKey": key.Secret}).Want(403)
		key.Do("POST", revoke, M{"keyId": ana.Agent.KeyID, "targetKey": ana.Agent.Secret}).Want(403)
		key.Do("POST", revoke, nil).Want(400)
		key.Do("POST", revoke, target).Want(200)
		me(key).Want(401)

		bo.Browser.Do("DELETE", "/api/auth/keys/"+ana.CLI.KeyID, nil).Want(404)
		ana.Browser.Do("DELETE", "/api/auth/keys/"+ana.CLI.KeyID, nil).Want(200)
		me(ana.CLI).Want(401)
		s.Advance(90 * credential.Day)
		me(bo.CLI).Want(401)
	})
}

func TestExportHoldsOwnDataAndNoSecret(t *testing.T) {
	each(t, func(t *testing.T, s *apitest.Server) {
		ana, bo := s.User("ana"), s.User("bo")
		s.Accounts.AddExport("extra", func(_ context.Context, who access.Actor) (any, error) { return who.Person, nil })
		ana.Agent.Do("GET", "/api/auth/export", nil).Want(403)
		root := s.Admin("root")
		for _, subject := range []string{ana.ID, ana.AgentID, bo.ID, "*"} {
			root.Browser.MustTool("set_access_rule", M{"subjectId": subject, "object": "skill:read_docs", "operation": "use", "effect": "deny"})
		}
		ana.CLI.Do("GET", "/api/auth/export", nil).Is("accessRules.0.subjectId", ana.ID).Is("accessRules.1.subjectId", ana.AgentID).Is("accessRules.2", nil)
		export := ana.CLI.Do("GET", "/api/auth/export", nil).Want(200).Is("user.email", ana.Email).Is("agents.0.id", ana.AgentID).Is("extra", ana.ID)
		if export.Len("keys") != 3 {
			t.Errorf("want three keys: %s", export.Text)
		}
		for _, text := range []string{"argon2", ana.Agent.Secret, store.HashSecret(ana.Agent.Secret), ana.Browser.Secret, bo.ID} {
			if strings.Contains(export.Text, text) {
				t.Errorf("the export holds %s", text)
			}
		}
	})
}

func TestDeletionLeavesNothingBehind(t *testing.T) {
	stillThere := func(a *app.App) {
		a.Bus.Subscribe(func(ctx context.Context, tx *store.Tx, event bus.Event) error {
			_, err := account.Details(ctx, tx, event.Subject)
			return err
		}, account.Deleting)
	}
	each(t, func(t *testing.T, s *apitest.Server) {
		root, ana := s.Admin("root"), s.User("ana")
		remove := func(c *apitest.Client, password string) *apitest.Reply {
			return c.Do("DELETE", "/api/auth/account", M{"password": password})
		}
		ana.NewAgent(apitest.AgentSpec{Autonomy: access.SuggestOnly}).Do("POST", "/api/auth/onboarding/confirm-profile", nil).Want(403).Str("approval.interactionId")
		ana.Browser.MustTool("set_access_rule", M{"subjectId": ana.AgentID, "object": "skill:read_docs", "operation": "use", "effect": "deny"})
		remove(root.Browser, apitest.Password).Want(409)
		root.Browser.MustTool("assign_access_profile", M{"subjectId": ana.ID, "profile": "superadmin", "object": "workspace"})

		remove(ana.CLI, apitest.Password).Want(403)
		remove(ana.Agent, apitest.Password).Want(403)
		remove(ana.Browser, "wrong").Want(403)
		remove(ana.Browser, apitest.Password).Want(200)
		for _, client := range []*apitest.Client{ana.Browser, ana.CLI, ana.Agent} {
			me(client).Want(401)
		}
		signIn(s, ana.Email, apitest.Password).Want(401)

		remove(root.Browser, apitest.Password).Want(200)
		s.Drain()
		for _, rows := range []string{"users", "credentials", "agents WHERE owner_id IS NOT NULL", "access_rules", "tasks", "approvals"} {
			var left int
			if err := s.DB().Read().QueryRowContext(t.Context(), "SELECT COUNT(*) FROM "+rows).Scan(&left); err != nil || left > 0 {
				t.Errorf("%d rows are left in %s: %v", left, rows, err)
			}
		}
	}, apitest.Wire(stillThere))
}

func TestDetailsAreCheckedAndKept(t *testing.T) {
	each(t, func(t *testing.T, s *apitest.Server) {
		ana := s.User("ana")
		set := func(who string, settings account.Settings) error {
			return s.DB().Write(t.Context(), func(tx *store.Tx) error {
				return s.Accounts.SetDetails(t.Context(), tx, access.Person(who), ana.ID, settings)
			})
		}
		for _, bad := range []account.Settings{{Timezone: "Mars/Olympus"}, {Avatar: "javascript:alert(1)"}, {Socials: make([]account.Social, 21)}} {
			if err := set(ana.ID, bad); !fault.Is(err, fault.Invalid) {
				t.Errorf("%+v: %v", bad, err)
			}
		}
		good := account.Settings{Timezone: "Europe/Lisbon", Socials: []account.Social{{Label: "github", Value: "ana"}}}
		if err := set("stranger", good); !fault.Is(err, fault.NotFound) {
			t.Errorf("a stranger: %v", err)
		}
		if err := set(ana.ID, good); err != nil {
			t.Fatal(err)
		}
		me(ana.Agent).Is("user.timezone", "Europe/Lisbon").Is("user.socials.0.value", "ana").Is("user.notificationPreferences.weeklyNewsletter", false)
	})
}
