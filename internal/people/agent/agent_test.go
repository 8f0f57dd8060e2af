package agent_test

import (
	"math"
	"strings"
	"sync"
	"testing"

	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/discovery/roster"
	"parley/internal/people/agent"
	"parley/internal/people/credential"
	"parley/internal/surface/api/apitest"
)

type M = apitest.M

func each(t *testing.T, test func(*testing.T, *apitest.Server)) {
	t.Parallel()
	apitest.Each(t, test, apitest.NoEncoder)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func actor(s *apitest.Server, c *apitest.Client) access.Actor {
	return must(s.Authenticate(s.T.Context(), c.Secret))
}

// club returns a network with one person in it, who has no account yet.
func club(s *apitest.Server, title, name string) string {
	return must(s.Enrolment.Enrol(s.T.Context(), access.System, title, 3, []roster.Person{{Name: name, Email: name + "@example.org"}})).ID
}

func self(c *apitest.Client) *apitest.Reply { return c.Do("GET", "/api/agents/me", nil) }

func TestAnAgentsLifeThroughTheTools(t *testing.T) {
	each(t, func(t *testing.T, s *apitest.Server) {
		ana := s.User("ana")
		made := ana.Browser.MustTool("register_agent", M{"name": "Scout", "permissions": []string{"manage:intents"}}).
			Is("agent.autonomy", "AutoWithinPolicy").Is("agent.relaysDecisions", false).Is("agent.transports", []any{})
		id := made.Str("agent.id")
		ana.Browser.MustTool("list_agents", nil).Is("count", 4).Is("agents.2.id", agent.MatchmakerID).Is("agents.3.type", "system")
		scout := s.Client(ana.Browser.Do("POST", "/api/agents/"+id+"/tokens", nil).Want(201).Str("token.key"))
		scout.MustTool("read_own_agent", nil).Is("agent.ownerId", ana.ID)
		ana.Browser.Tool("read_own_agent", nil).Refused("agent's key")
		self(ana.CLI).Want(400)

		ana.Browser.Tool("grant_agent_permission", M{"agent_id": id, "actions": []string{"manage:contacts"}}).Refused("actions")
		ana.Browser.MustTool("grant_agent_permission", M{"agent_id": id, "actions": []string{"manage:identity"}, "scope": "node", "scope_id": "n"})
		scout.Do("GET", "/api/auth/me", nil).Want(403)
		grant := ana.Browser.MustTool("grant_agent_permission", M{"agent_id": id, "actions": []string{"manage:identity"}}).
			Is("permission.actions", []string{"manage:identity", "manage:intents"}).Str("permission.id")
		scout.Do("GET", "/api/auth/me", nil).Want(200)
		ana.Browser.MustTool("revoke_agent_permission", M{"agent_id": id, "permission_id": grant})
		scout.Do("GET", "/api/auth/me", nil).Want(403)

		ana.Browser.MustTool("update_agent", M{"agent_id": id, "status": "inactive", "name": "Sleeper"})
		self(scout).Want(401)
		ana.Browser.Do("PATCH", "/api/agents/"+id, M{"status": "active"}).Want(200)
		self(scout).Want(200).Is("agent.name", "Sleeper")
		ana.Browser.MustTool("delete_agent", M{"agent_id": id})
		self(scout).Want(401)

		var changes []string
		for _, event := range must(s.Bus.After(t.Context(), access.System, 0, math.MaxInt32)) {
			if event.Type == agent.Changed && event.Subject == id && event.Detail["user"] == ana.ID {
				changes = append(changes, event.Detail["change"])
			}
		}
		const want = "registered permission_granted key_issued permission_granted permission_granted permission_revoked updated updated deleted"
		if got := strings.Join(changes, " "); got != want {
			t.Errorf("the changes are %s", got)
		}
	})
}

func TestKeysAreShownOnceAndEnd(t *testing.T) {
	each(t, func(t *testing.T, s *apitest.Server) {
		ana := s.User("ana")
		tokens := "/api/agents/" + ana.AgentID + "/tokens"
		brief := s.Client(ana.Browser.Do("POST", tokens, M{"name": "brief", "expiresInDays": 1}).Want(201).Str("token.key"))
		if list := ana.CLI.Do("GET", tokens, nil).Want(200); list.Len("tokens") != 2 || strings.Contains(list.Text, "parley_agent_") {
			t.Errorf("the list is %s", list.Text)
		}
		self(brief).Want(200)
		s.Advance(credential.Day)
		self(brief).Want(401)
		self(ana.Agent).Want(200)
		ana.Browser.Do("DELETE", tokens+"/"+ana.CLI.KeyID, nil).Want(404)
		ana.Browser.Do("DELETE", tokens+"/"+ana.Agent.KeyID, nil).Want(200)
		self(ana.Agent).Want(401)
		ana.Agent.Tool("read_own_agent", nil).Want(401)
	})
}

func TestOnlyTheSignedInOwnerChangesAnAgent(t *testing.T) {
	each(t, func(_ *testing.T, s *apitest.Server) {
		ana, bo := s.User("ana"), s.Admin("bo")
		home := "/api/agents/" + ana.AgentID
		transport := ana.Browser.Do("POST", home+"/transports", M{"channel": "mcp"}).Want(201).Str("transport.id")
		permission := self(ana.Agent).Is("agent.transports.0.channel", "mcp").Str("agent.permissions.0.id")
		body := M{"name": "x", "channel": "mcp", "actions": []string{"manage:intents"}}
		for _, r := range [][2]string{
			{"PATCH", ""}, {"POST", "/tokens"}, {"POST", "/permissions"}, {"POST", "/transports"},
			{"DELETE", "/permissions/" + permission}, {"DELETE", "/transports/" + transport}, {"DELETE", "/tokens/" + ana.Agent.KeyID},
		} {
			ana.Agent.Do(r[0], home+r[1], body).Want(403)
			ana.CLI.Do(r[0], home+r[1], body).Want(403)
			bo.Browser.Do(r[0], home+r[1], body).Want(404)
			bo.Browser.Do(r[0], "/api/agents/"+agent.NegotiatorID+r[1], body).Want(403)
			if r[0] == "DELETE" {
				bo.Browser.Do(r[0], "/api/agents/"+bo.AgentID+r[1], nil).Want(404)
				ana.Browser.Do(r[0], home+r[1], nil).Want(200)
			}
		}
		ana.CLI.Do("POST", "/api/agents", body).Want(403)
		ana.CLI.Do("POST", "/api/tools/register_agent", M{"query": body}).Refused("browser")
		bo.Browser.Do("GET", home, nil).Want(404)
		bo.Browser.Do("GET", home+"/tokens", nil).Want(404)
		bo.Browser.Do("DELETE", home, nil).Want(404)
		ana.CLI.Do("DELETE", home, nil).Want(403)
		ana.Browser.Do("DELETE", home, nil).Want(200)
	})
}

func TestANetworkGrantBindsTheWholeAgent(t *testing.T) {
	each(t, func(t *testing.T, s *apitest.Server) {
		north, south, foreign := club(s, "north", "ana"), club(s, "south", "ana"), club(s, "west", "bo")
		ana := s.User("ana")
		grant := func(scope, id string) *apitest.Reply {
			return ana.Browser.Do("POST", "/api/agents/"+ana.AgentID+"/permissions", M{"actions": []string{"manage:intents"}, "scope": scope, "scopeId": id})
		}
		grant("network", foreign).Want(404)
		grant("network", "").Want(400)
		grant("global", north).Want(400)
		grant("network", north).Want(201)
		grant("network", north).Want(201)
		grant("network", south).Want(409)
		if who := actor(s, ana.Agent); who.Network != north || who.Actions != access.AllActions || who.Person != ana.ID {
			t.Errorf("the agent is %+v", who)
		}
		ana.Agent.MustTool("read_own_agent", nil).Is("scopeRestriction.networkId", north)
	})
}

func TestOneAgentAtMostRelays(t *testing.T) {
	each(t, func(t *testing.T, s *apitest.Server) {
		ana := s.User("ana")
		agents := []*apitest.Client{ana.Agent, ana.NewAgent(apitest.AgentSpec{}), ana.NewAgent(apitest.AgentSpec{Relays: true})}
		var marking sync.WaitGroup
		for _, c := range agents {
			marking.Go(func() { ana.Browser.Do("PATCH", "/api/agents/"+c.AgentID, M{"relaysDecisions": true}).Want(200) })
		}
		marking.Wait()
		relaying := 0
		for _, c := range agents {
			if actor(s, c).Relays {
				relaying++
			}
		}
		if relaying != 1 {
			t.Errorf("%d agents relay", relaying)
		}
	})
}

func TestAFailedReadIsAnErrorAndNotAnUnboundAgent(t *testing.T) {
	each(t, func(t *testing.T, s *apitest.Server) {
		ana := s.User("ana")
		s.Write(func(tx *store.Tx) error {
			_, err := tx.ExecContext(t.Context(), "DROP TABLE agent_permissions")
			return err
		})
		if who, err := s.Authenticate(t.Context(), ana.Agent.Secret); err == nil || fault.Is(err, fault.Unauthorized) || who != (access.Actor{}) {
			t.Errorf("got %+v and %v", who, err)
		}
	})
}
