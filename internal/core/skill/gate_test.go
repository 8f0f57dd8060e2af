package skill_test

import (
	"context"
	"strings"
	"sync"
	"testing"
	"time"

	"parley/internal/app"
	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/skill"
	"parley/internal/core/store"
	"parley/internal/surface/api/apitest"
)

type M = apitest.M

const rang bus.Type = "test.rang"

// bells adds a skill for each level of autonomy, which leaves an event each time it runs.
func bells(a *app.App) {
	type bell struct {
		OpportunityID string `json:"opportunityId,omitempty"`
		Times         int    `json:"times,omitempty"`
	}
	for level := access.ManualOnly; level <= access.FullAutoSandbox; level++ {
		a.Gate.Add(skill.Define(skill.Definition{Name: level.String(), Needs: access.Holding(access.Intents), Autonomy: level},
			func(ctx context.Context, who access.Actor, in bell) (M, error) {
				return M{"by": who.ID, "times": in.Times}, a.Gate.DB.Write(ctx, func(tx *store.Tx) error {
					if in.Times < 0 {
						return fault.New(fault.Invalid, "The bell is cracked.")
					}
					_, err := a.Bus.Emit(ctx, tx, who, rang, "bell", nil)
					return err
				})
			}))
	}
}

const guarded = "ApproveBeforeExecution"

func each(t *testing.T, test func(*testing.T, *apitest.Server), options ...apitest.Option) {
	t.Parallel()
	apitest.Each(t, test, append(options, apitest.NoEncoder, apitest.Wire(bells))...)
}

func wantRings(s *apitest.Server, want int) {
	s.T.Helper()
	var got int
	err := s.DB().Read().QueryRowContext(s.T.Context(), "SELECT COUNT(*) FROM events WHERE type = $1", string(rang)).Scan(&got)
	if err != nil || got != want {
		s.T.Fatalf("the skill ran %d times, want %d: %v", got, want, err)
	}
}

func ask(c *apitest.Client, arguments M) string {
	return c.Tool(guarded, arguments).Refused("owner_approval_required").Str("approval.interactionId")
}

func approve(c *apitest.Client, id string) *apitest.Reply {
	return c.Do("POST", "/api/approvals/"+id+"/approve", nil)
}

func TestTheLowerOfTheSkillsAndTheAgentsAutonomyHolds(t *testing.T) {
	each(t, func(_ *testing.T, s *apitest.Server) {
		ana, rings := s.User("ana"), 0
		for own := access.ManualOnly; own <= access.AutoWithinPolicy; own++ {
			agent := ana.NewAgent(apitest.AgentSpec{Autonomy: own})
			agent.MustTool("read_own_agent", nil)
			agent.Tool("FullAutoSandbox", nil).Refused("sandbox")
			for level := access.ManualOnly; level <= access.AutoWithinPolicy; level++ {
				reply := agent.Tool(level.String(), nil)
				if min(own, level) < access.AutoWithinPolicy {
					wantRings(s, rings)
				}
				switch min(own, level) {
				case access.ManualOnly:
					reply.Refused("may not").Is("approval", nil)
					continue
				case access.SuggestOnly:
					approve(ana.Browser, reply.Str("approval.interactionId")).Want(200).Is("result.by", ana.ID)
				case access.ApproveBeforeExecution:
					approve(ana.CLI, reply.Str("approval.interactionId")).Want(200).Is("result.by", agent.AgentID)
				}
				rings++
			}
		}
		ana.NewAgent(apitest.AgentSpec{Autonomy: access.FullAutoSandbox}).Tool("AutoWithinPolicy", nil).Refused("nothing outside its sandbox")
		ana.Browser.MustTool("ManualOnly", nil)
		ana.Browser.Tool("FullAutoSandbox", nil).Refused("sandbox")
		ana.NewAgent(apitest.AgentSpec{Actions: access.Identity}).Tool(guarded, nil).Refused("manage:intents").Is("approval", nil)
		wantRings(s, rings+1)
	})
}

func TestOnlyTheOwnerApprovesAndOnlyOnce(t *testing.T) {
	each(t, func(t *testing.T, s *apitest.Server) {
		ana, bo := s.User("ana"), s.Admin("bo")
		id := ask(ana.Agent, M{"times": 1, "approved": true})
		if ask(ana.Agent, M{"times": 1}) != id || ask(ana.Agent, M{"times": 2}) == id {
			t.Error("approvals are not one for each set of arguments")
		}
		approve(ana.Agent, id).Want(403)
		approve(ana.NewAgent(apitest.AgentSpec{Relays: true}), id).Want(403)
		ana.Agent.Tool("approve", M{"approvalId": id}).Refused("Only a person")
		approve(bo.Browser, id).Want(404)
		approve(ana.Browser, store.NewID()).Want(404)
		wantRings(s, 0)

		s.Restart()
		var approvers sync.WaitGroup
		replies := make([]*apitest.Reply, 12)
		for i := range replies {
			approvers.Go(func() { replies[i] = approve(ana.Browser, id) })
		}
		approvers.Wait()
		won := 0
		for _, reply := range replies {
			if reply.Status != 409 {
				reply.Want(200).Is("result.times", 1)
				won++
			}
		}
		s.Restart()
		approve(ana.Browser, id).Want(409)
		if won != 1 || ask(ana.Agent, M{"times": 1}) == id {
			t.Errorf("%d approvals went through, or the used one still stands", won)
		}
		wantRings(s, 1)
	})
}

func TestAnApprovalLapses(t *testing.T) {
	each(t, func(_ *testing.T, s *apitest.Server) {
		ana := s.User("ana")
		denied := ask(ana.Agent, nil)
		ana.Browser.Do("POST", "/api/approvals/"+denied+"/deny", nil).Want(200)
		approve(ana.Browser, denied).Want(409)

		withdrawn := ask(ana.Agent, nil)
		s.Write(func(tx *store.Tx) error { return s.Gate.Withdraw(s.T.Context(), tx, ana.ID, withdrawn) })
		s.Advance(-time.Minute) // as on a node whose clock is behind
		approve(ana.Browser, withdrawn).Want(409)

		failing := ask(ana.Agent, M{"times": -1})
		approve(ana.Browser, failing).Want(400)
		ana.Browser.MustTool("list_approvals", nil).Is("approvals.0.id", failing)
		s.Advance(7 * 24 * time.Hour)
		approve(ana.Browser, failing).Want(409)

		for reason, weaken := range map[string]func(*apitest.Client) *apitest.Reply{
			"deleted": func(c *apitest.Client) *apitest.Reply { return ana.Browser.Do("DELETE", "/api/agents/"+c.AgentID, nil) },
			"inactive": func(c *apitest.Client) *apitest.Reply {
				return ana.Browser.Do("PATCH", "/api/agents/"+c.AgentID, M{"status": "inactive"})
			},
			"without a key": func(c *apitest.Client) *apitest.Reply {
				return ana.Browser.Do("DELETE", "/api/agents/"+c.AgentID+"/tokens/"+c.KeyID, nil)
			},
			"may not": func(c *apitest.Client) *apitest.Reply {
				return ana.Browser.Do("PATCH", "/api/agents/"+c.AgentID, M{"autonomy": "ManualOnly"})
			},
			"access rule": func(c *apitest.Client) *apitest.Reply {
				return ana.Browser.MustTool("set_access_rule", M{"subjectId": c.AgentID, "object": "workspace", "operation": "use", "effect": "deny"})
			},
		} {
			agent := ana.NewAgent(apitest.AgentSpec{})
			id := ask(agent, nil)
			weaken(agent).Want(200)
			approve(ana.Browser, id).Refused(reason)
		}
		wantRings(s, 0)
	})
}

func TestAProofIsForOneCallByOneAgent(t *testing.T) {
	each(t, func(_ *testing.T, s *apitest.Server) {
		ana := s.User("ana")
		id := ask(ana.Agent, M{"opportunityId": "o1", "times": 1})
		prove := func(c *apitest.Client, opportunity string) *apitest.Reply {
			return c.Do("POST", "/api/opportunities/"+opportunity+"/owner-approvals", M{"interactionId": id})
		}
		with := func(proof string, times int) M {
			return M{"opportunityId": "o1", "times": times, "ownerApprovalProof": proof}
		}
		prove(ana.Agent, "o1").Want(403)
		prove(ana.Browser, "o2").Want(409)
		ana.Agent.Tool(guarded, with(id, 1)).Refused("proof")
		old := prove(ana.Browser, "o1").Str("proof")
		s.Advance(10 * time.Minute)
		ana.Agent.Tool(guarded, with(old, 1)).Refused("proof")

		proof := prove(ana.Browser, "o1").Str("proof")
		ana.Agent.Tool(guarded, with(proof, 2)).Refused("proof")
		ana.Agent.Tool("SuggestOnly", with(proof, 1)).Refused("proof")
		ana.NewAgent(apitest.AgentSpec{}).Tool(guarded, with(proof, 1)).Refused("proof")
		wantRings(s, 0)
		ana.Agent.MustTool(guarded, with(proof, 1))
		ana.Agent.Tool(guarded, with(proof, 1)).Refused("proof")
		approve(ana.Browser, id).Want(409)
		wantRings(s, 1)
	})
}

func TestRulesHideAndRefuseATool(t *testing.T) {
	each(t, func(t *testing.T, s *apitest.Server) {
		const tool = "AutoWithinPolicy"
		root, ana := s.Admin("root"), s.User("ana")
		rule := func(subject, effect string) M {
			return M{"subjectId": subject, "object": "skill:" + tool, "operation": "use", "effect": effect}
		}
		want := func(c *apitest.Client, allowed bool) {
			t.Helper()
			listed := strings.Contains(c.Do("GET", "/api/tools", nil).Want(200).Text, `"name":"`+tool+`"`)
			if ran := c.Tool(tool, nil).Get("success") == true; ran != allowed || listed != allowed {
				t.Fatalf("ran: %v, listed: %v, want %v", ran, listed, allowed)
			}
		}
		ana.Browser.Tool("set_access_rule", rule(root.AgentID, "deny")).Refused("manage_acl")
		ana.Browser.MustTool("set_access_rule", rule(ana.AgentID, "deny"))
		want(ana.Agent, false)
		want(ana.Browser, true)

		root.Browser.MustTool("set_access_rule", rule("*", "deny"))
		ana.Browser.Tool("set_access_rule", rule(ana.ID, "allow")).Refused("manage_acl")
		ana.Browser.MustTool("set_access_rule", rule(ana.AgentID, "allow"))
		want(ana.Agent, false)
		want(ana.Browser, false)
		root.Browser.MustTool("set_access_rule", rule(ana.ID, "allow"))
		want(ana.Agent, true)
	})
}

func TestCallsAreLimitedForEachCaller(t *testing.T) {
	each(t, func(_ *testing.T, s *apitest.Server) {
		ana := s.User("ana")
		for range 3 {
			ana.Agent.MustTool("read_own_agent", nil)
		}
		ana.Agent.Tool("read_own_agent", nil).Refused("retryAfterSec")
		ana.Agent.Do("GET", "/api/agents/me", nil).Want(429)
		ana.Browser.MustTool("list_agents", nil)
	}, apitest.Configure(func(c *app.Config) { c.Limits.CallsPerMinute = 3 }))
}
