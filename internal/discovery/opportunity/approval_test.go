package opportunity_test

import (
	"strings"
	"testing"

	"parley/internal/core/access"
	"parley/internal/core/store"
	"parley/internal/discovery/question"
	"parley/internal/people/network"
	"parley/internal/surface/api/apitest"
)

func TestAnApprovalNamesOnlyWhomItsOwnerMaySee(t *testing.T) {
	t.Parallel()
	inTown(t, func(t *testing.T, w town) {
		const notices = "/api/notifications/stream"
		ana, agent := listen(t, w.ana.CLI, notices), listen(t, w.ana.Agent, notices)
		accept := M{"opportunityId": w.id, "status": "accepted"}
		w.bo.Agent.Tool("update_opportunity", accept).Refused("owner_approval_required")
		w.bo.CLI.Do("GET", "/api/approvals", nil).Is("approvals.0.sentence", "Accept the introduction to [not found].")

		id := w.ana.Agent.Tool("update_opportunity", accept).Str("approval.interactionId")
		ana("Accept the introduction to Bo.")
		w.ana.CLI.Do("GET", "/api/notifications/snapshot", nil).Is("events.1.type", "approval.new").Is("events.1.id", id)
		w.ana.Agent.Do("GET", "/api/notifications/snapshot", nil).Is("events.1", nil)
		w.ana.Browser.MustTool("approve", M{"approvalId": id})
		ana("Request approved")
		w.bo.CLI.Do("GET", "/api/approvals", nil).Is("approvals.0.sentence", "Accept the introduction to Ana.")

		w.answer(w.ana.Agent, "rejected").Want(403)
		ana("Reject the introduction to Bo.")
		w.bo.Browser.MustTool("delete_network_membership", M{"networkId": w.network, "userId": w.bo.ID})
		ana("Request lapsed")
		w.Live.Close()
		agent("")
	})
}

func TestAPersonsNoIsNotListedAsAnAgents(t *testing.T) {
	t.Parallel()
	inTown(t, func(t *testing.T, w town) {
		w.answer(w.ana.CLI, "rejected").Want(200)
		w.Drain()
		summary, err := w.Summaries.Of(t.Context(), access.System, network.Network{ID: w.network, Cap: 1})
		if err != nil || len(summary.Declined)+len(summary.Introductions) > 0 || !strings.Contains(summary.Unmatched[0].Why, "did not go ahead") {
			t.Errorf("got %+v: %v", summary, err)
		}
	})
}

func TestAnApprovalShowsAMessageAQuestionAndADraft(t *testing.T) {
	t.Parallel()
	inTown(t, func(t *testing.T, w town) {
		agent := w.ana.NewAgent(apitest.AgentSpec{Autonomy: access.ApproveBeforeExecution})
		want := func(asked *apitest.Reply, sentence string) {
			t.Helper()
			w.ana.CLI.Do("GET", "/api/approvals", nil).Is("approvals.0.sentence", sentence)
			w.ana.Browser.MustTool("deny", M{"approvalId": asked.Str("approval.interactionId")})
		}
		want(say(agent, w.meet(), "hello"), "Send Bo the message “hello”.")
		for owner, shown := range map[string]string{w.ana.ID: "“Which day?”", w.bo.ID: "[not found]"} {
			var id string
			w.Write(func(tx *store.Tx) (err error) {
				id, err = w.Questions.Ask(t.Context(), tx, access.System, question.Question{Person: owner, Kind: question.Clarify, Title: "Day", Prompt: "Which day?",
					Options: []question.Option{{Label: "Monday", Description: "Early"}, {Label: "Friday", Description: "Late"}}})
				return err
			})
			want(agent.Tool("answer_pending_question", M{"questionId": id, "freeText": "Monday"}), "Answer the question "+shown+" (free text: “Monday”).")
		}
		run := w.ana.Browser.MustTool("preview_user_context", M{"name": "Ana", "bioOrDescription": "I keep bees."}).Str("profileRunId")
		want(agent.Tool("confirm_user_context", M{"profileRunId": run}), "Save your profile (profile run: “Ana: I keep bees.”).")
	})
}
