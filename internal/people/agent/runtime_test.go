package agent_test

import (
	"testing"
	"time"

	"parley/internal/core/access"
	"parley/internal/people/agent"
	"parley/internal/surface/api/apitest"
)

func beat(s *apitest.Server, c *apitest.Client) {
	s.T.Helper()
	if err := s.Agents.Heartbeat(s.T.Context(), actor(s, c)); err != nil {
		s.T.Fatal(err)
	}
}

func wantCanAct(s *apitest.Server, agentID string, want bool) {
	s.T.Helper()
	if must(s.Agents.CanAct(s.T.Context(), s.DB().Read(), s.DB().Now(), agentID)) != want {
		s.T.Fatalf("CanAct is not %v", want)
	}
}

func TestPollingTakesAFreshHeartbeatFromAnAgentThatMayPlay(t *testing.T) {
	each(t, func(t *testing.T, s *apitest.Server) {
		north := club(s, "north", "ana")
		ana := s.User("ana")
		want := func(network string, want bool) {
			t.Helper()
			if must(s.Agents.Polling(t.Context(), s.DB().Read(), s.DB().Now(), ana.ID, network)) != want {
				t.Fatalf("Polling is not %v", want)
			}
		}
		beat(s, ana.NewAgent(apitest.AgentSpec{Actions: access.Intents}))
		want(north, false)
		scoped := ana.NewAgent(apitest.AgentSpec{Network: north})
		beat(s, scoped)
		want(north, true)
		want("south", false)

		first := self(scoped).Str("agent.lastNegotiationPickupAt")
		beat(s, scoped)
		self(scoped).Is("agent.lastNegotiationPickupAt", first)
		s.Advance(agent.Freshness)
		want(north, false)
		wantCanAct(s, scoped.AgentID, true)

		beat(s, scoped)
		home := "/api/agents/" + scoped.AgentID
		for _, status := range []string{"inactive", "active"} {
			ana.Browser.Do("PATCH", home, M{"status": status}).Want(200)
			want(north, status == "active")
		}
		ana.Browser.Do("DELETE", home+"/tokens/"+scoped.KeyID, nil).Want(200)
		want(north, false)
		wantCanAct(s, scoped.AgentID, false)
		wantCanAct(s, "gone", false)
	})
}

func TestRuntimeBinding(t *testing.T) {
	each(t, func(_ *testing.T, s *apitest.Server) {
		const home = "/api/agent-runtime"
		ana, bo := s.User("ana"), s.User("bo")
		view := func() *apitest.Reply { return ana.CLI.Do("GET", home+"?installationId=laptop", nil).Want(200) }
		prepare := func(attempt string) (*apitest.Client, M) {
			body := M{"installationId": "laptop", "setupAttemptId": attempt}
			ana.Agent.Do("POST", home+"/hermes/prepare", body).Want(403)
			made := ana.Browser.Do("POST", home+"/hermes/prepare", body).Want(201).Is("binding.selectedRuntime", "index")
			body["runtime"], body["executorId"], body["agentId"] = "hermes", made.Str("executorId"), made.Str("executorId")
			return s.Client(made.Str("credential.key")), body
		}
		view().Is("selectedRuntime", "index").Is("executor", nil).Is("installation", nil).Is("indexCovering", true)
		ana.Agent.Do("GET", home, nil).Want(403)

		oldKey, stale := prepare("one")
		key, latest := prepare("two")
		self(oldKey).Want(401)
		executor := self(key).Want(200).Is("agent.id", stale["executorId"]).Str("agent.id")
		key.Do("GET", "/api/tools", nil).Want(403)
		key.Tool("read_own_agent", nil).Want(403)

		ana.Browser.Do("PUT", home, stale).Want(409).Str("detail")
		bo.Browser.Do("PUT", home, latest).Want(409)
		ana.Browser.Do("PUT", home, M{"runtime": "hermes"}).Want(400)
		wantCanAct(s, ana.AgentID, true)
		ana.Browser.Do("PUT", home, latest).Want(200).Is("selectedRuntime", "hermes").Is("health", "never-seen")
		wantCanAct(s, ana.AgentID, false)
		wantCanAct(s, executor, true)
		beat(s, key)
		view().Is("health", "active").Is("indexCovering", false).Is("installation.setupAttemptId", "two")
		s.Advance(2 * time.Minute)
		view().Is("health", "stale").Is("indexCovering", true)

		ana.Browser.Do("POST", home+"/reconcile-index", stale).Want(200).Is("outcome", "preserved")
		ana.Browser.Do("POST", home+"/reconcile-index", latest).Want(200).Is("outcome", "selected").Is("binding.selectedRuntime", "index")
		ana.Browser.Do("POST", home+"/reconcile-index", latest).Want(200).Is("outcome", "already_index")
		wantCanAct(s, executor, false)

		ana.Browser.Do("POST", home+"/rollback", stale).Want(200).Is("rolledBack", false)
		ana.Browser.Do("POST", home+"/rollback", latest).Want(200).Is("rolledBack", true)
		self(key).Want(401)
		key, _ = prepare("three")
		ana.Browser.Do("DELETE", home+"/hermes/laptop", nil).Want(200).Is("installation", nil)
		self(key).Want(401)

		wantCanAct(s, ana.AgentID, false)
		beat(s, ana.Agent)
		ana.Browser.Do("PUT", home, M{"runtime": "external"}).Want(200).Is("selectedRuntime", "external").Is("executor.id", ana.AgentID)
		wantCanAct(s, ana.AgentID, true)
	})
}
