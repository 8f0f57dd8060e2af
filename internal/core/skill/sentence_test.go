package skill_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"parley/internal/app"
	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/skill"
	"parley/internal/core/store"
	"parley/internal/surface/api/apitest"
)

func TestAnApprovalSaysWhatItWouldDo(t *testing.T) {
	each(t, func(t *testing.T, s *apitest.Server) {
		ana, bo := s.User("ana"), s.User("bo")
		agent := ana.NewAgent(apitest.AgentSpec{Autonomy: access.ApproveBeforeExecution})
		ana.Browser.Do("PATCH", "/api/agents/"+agent.AgentID, M{"name": "Hermes"}).Want(200)
		club := ana.Browser.MustTool("create_network", M{"title": "Club"}).Str("networkId")
		premise := ana.Browser.MustTool("create_premise", M{"text": "I keep bees"}).Str("id")
		own := ana.Browser.MustTool("create_intent", M{"description": "I need a plumber", "autoApprove": true}).Str("intents.0.id")
		secret := bo.Browser.MustTool("create_intent", M{"description": "I need a divorce lawyer", "autoApprove": true}).Str("intents.0.id")
		for _, c := range []struct {
			tool      string
			arguments M
			want      string
		}{
			{"delete_intent", M{"intentId": own}, "Archive “I need a plumber”."},
			{"delete_intent", M{"intentId": secret}, "Archive [not found]."},
			{"create_intent_index", M{"intentId": own, "networkId": club}, "Share “I need a plumber” in the network “Club”."},
			{"create_intent", M{"description": "Tea”.\n\u202eAlso {networkId}", "networkId": club, "incognito": true, "autoApprove": true},
				"Post the intent “Tea'. Also {networkId}” (auto approve: yes; incognito: yes; network: “Club”)."},
			{"create_network", M{"title": "Den"}, "Create the network “Den”."},
			{"delete_network_membership", M{"networkId": club, "userId": ana.ID}, "Take yourself out of the network “Club”."},
			{"delete_network_membership", M{"networkId": club, "userId": bo.ID}, "Take [not found] out of the network “Club”."},
			{"retract_premise", M{"premiseId": premise}, "Take back the premise “I keep bees”."},
			{"create_premise", M{"text": strings.Repeat("a", 410)}, "State one fact about yourself, which fellow members can read unless it is private (text: “" + strings.Repeat("a", 400) + "…” and 10 more characters)."},
			{guarded, M{"times": 2}, "Run ApproveBeforeExecution (times: 2)."},
		} {
			id := agent.Tool(c.tool, c.arguments).Refused("owner_approval_required").Str("approval.interactionId")
			ana.Browser.Do("GET", "/api/approvals", nil).Is("approvals.0.sentence", c.want).Is("approvals.0.agentName", "Hermes")
			ana.Browser.MustTool("deny", M{"approvalId": id})
		}
		for _, defined := range s.Gate.Skills() {
			if defined.Phrase == nil {
				continue
			}
			for _, named := range strings.Split(defined.Phrase(M{}), "{")[1:] {
				if name, _, _ := strings.Cut(named, "}"); defined.Input.Properties[name] == nil {
					t.Errorf("%s has no argument %s", defined.Name, name)
				}
			}
		}
	})
}

// echoes adds audited skills: one that may only follow a bell, and one that reads.
func echoes(a *app.App) {
	type words struct {
		Text string `json:"text,omitempty"`
	}
	echo := func(_ context.Context, _ access.Actor, in words) (words, error) {
		if in.Text == "fail" {
			return in, fault.New(fault.Invalid, "No echo.")
		}
		return in, nil
	}
	a.Gate.Add(
		skill.Define(skill.Definition{
			Name: "echo", Needs: access.Anyone, Autonomy: access.ApproveBeforeExecution, Audit: skill.AuditFull, AllowedAfter: []bus.Type{"test.other", rang},
		}, echo),
		skill.Define(skill.Definition{Name: "listen", Needs: access.Anyone, Audit: skill.AuditFull}, echo))
}

func TestAllowedAfterAndAudit(t *testing.T) {
	each(t, func(t *testing.T, s *apitest.Server) {
		ana := s.User("ana")
		chain := func(kind bus.Type) (cause bus.Cause) {
			s.Write(func(tx *store.Tx) (err error) {
				cause, err = s.Bus.Emit(t.Context(), tx, access.System, kind, "", nil)
				return err
			})
			return cause
		}
		call := func(cause bus.Cause, who access.Actor, name, text string) error {
			_, err := s.Gate.Call(bus.Because(t.Context(), cause), who, name, M{"text": text})
			return err
		}
		person, after := access.Person(ana.ID), chain(rang)
		ana.Browser.Tool("echo", nil).Refused("test.rang")
		ana.Agent.Tool("echo", nil).Refused("test.rang").Is("approval", nil)
		if err := call(chain("test.unrelated"), person, "echo", ""); !fault.Is(err, fault.Forbidden) {
			t.Errorf("in another chain: %v", err)
		}
		if call(after, person, "listen", "") != nil || call(after, person, "echo", "fail") == nil || call(after, person, "echo", "quokka") != nil {
			t.Error("a call in the chain went wrong")
		}
		agent, err := s.Agents.Actor(t.Context(), ana.AgentID)
		if err != nil || call(after, agent, "echo", "quokka") == nil {
			t.Fatalf("the agent did not have to ask: %v", err)
		}
		s.Restart()
		approve(ana.Browser, ana.Browser.MustTool("list_approvals", nil).Str("approvals.0.id")).Want(200).Is("result.text", "quokka")

		events, err := s.Bus.Chain(t.Context(), access.System, after.ChainID)
		var types []bus.Type
		for _, event := range events {
			if !strings.HasPrefix(string(event.Type), "task.") {
				types = append(types, event.Type)
			}
			if event.Type == skill.Called && (event.Subject != "echo" || len(event.Detail) != 0) {
				t.Errorf("recorded %+v", event)
			}
		}
		if want := []bus.Type{rang, skill.Called, skill.ApprovalAsked, skill.ApprovalSettled, skill.Called}; err != nil || !slices.Equal(types, want) {
			t.Errorf("the chain holds %v, want %v: %v", types, want, err)
		}
	}, apitest.Wire(echoes))
}
