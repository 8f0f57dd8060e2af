// Package inbox holds the page of what waits for a person's word, and its cards, which other pages show too.
package inbox

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/a-h/templ"

	"parley/internal/core/fault"
	"parley/internal/discovery/question"
	"parley/internal/surface/web/site"
)

// Mount adds the page.
func Mount(s *site.Site) {
	s.Link(site.Link{
		Label: "Inbox", Path: "/inbox", Icon: "inbox", Order: 40, Tab: true,
		Count: func(v *site.Visit) (int, error) { return s.Questions.CountWaiting(v, v.Who) },
	})
	s.Handle("GET /inbox", s.As("list_approvals"), showInbox)
	s.Handle("POST /inbox/approvals/{id}/approve", s.As("approve"), func(v *site.Visit) error {
		_, err := s.Gate.Approve(v, v.Who, v.Path("id"))
		return v.Back("Approved, and done.", err)
	})
	s.Handle("POST /inbox/approvals/{id}/deny", s.As("deny"), func(v *site.Visit) error {
		return v.Back("Denied. Nothing has changed.", s.Gate.Deny(v, v.Who, v.Path("id")))
	})
	// Two forms, or Enter in the text field would press the first option.
	s.Handle("POST /inbox/questions/{id}/choose", s.As("answer_pending_question"), answer)
	s.Handle("POST /inbox/questions/{id}/answer", s.As("answer_pending_question"), answer)
	s.Handle("POST /inbox/questions/{id}/dismiss", s.As("dismiss_question"), func(v *site.Visit) error {
		_, err := site.Invoke[question.Question](v, "dismiss_question", question.Target{QuestionID: v.Path("id")})
		return v.Back("Dismissed.", err)
	})
}

// waiting is a card in the inbox.
type waiting struct {
	since time.Time
	card  templ.Component
}

func showInbox(v *site.Visit) error {
	approvals, approvalsErr := v.Site.Gate.Approvals(v, v.Who, false)
	questions, questionsErr := v.Site.Questions.List(v, v.Who, question.Pending)
	invitations, invitationsErr := v.Site.Networks.Invitations(v, v.Who)
	if err := errors.Join(approvalsErr, questionsErr, invitationsErr); err != nil {
		return err
	}
	var all []waiting
	for _, a := range approvals {
		all = append(all, waiting{a.CreatedAt, ApprovalCard(a)})
	}
	for _, q := range questions {
		all = append(all, waiting{q.CreatedAt, QuestionCard(q)})
	}
	for _, i := range invitations {
		all = append(all, waiting{i.CreatedAt, invitationCard(i)})
	}
	// Oldest first, so that an arrival never moves another Approve button under the pointer.
	slices.SortStableFunc(all, func(a, b waiting) int { return a.since.Compare(b.since) })
	return v.Show("Inbox", inboxPage(all, v.Paging("page", 20)))
}

func answer(v *site.Visit) error {
	if len(v.All("option")) == 0 && v.Text("text") == "" {
		return fault.New(fault.Invalid, "Write an answer first.")
	}
	arguments := map[string]any{"questionId": v.Path("id"), "selectedOptions": append([]string{}, v.All("option")...), "freeText": v.Text("text")}
	return v.Back("Thanks. Your agent has your answer.", v.Call("answer_pending_question", arguments, nil))
}

// occasions say why each kind of question is asked.
var occasions = map[question.Kind]struct{ icon, why string }{
	question.Clarify:  {"message", "Your agent asks what you meant"},
	question.Refine:   {"target", "Your agent asks, to find better matches"},
	question.Pool:     {"people", "Your agent asks, to put its finds in order"},
	question.Profile:  {"spark", "Your agent asks, to fill in your profile"},
	question.Consult:  {"agent", "Your agent asks, and a negotiation waits"},
	question.FollowUp: {"agent", "Your agent asks, after a negotiation stalled"},
	question.Uptake:   {"meet", "Your agent asks, before you say yes"},
	question.Met:      {"meet", "Your agent asks how it went"},
}

// subjectOf links to what a question is about, if its person may see that. A negotiation's introduction is still hidden.
func subjectOf(q question.Question) (label, path string) {
	switch {
	case q.Kind == question.Uptake || q.Kind == question.Met:
		return "See the introduction", "/o/" + q.SourceID
	case q.Intent != "":
		return "See the intent", "/intents/" + q.Intent
	}
	return "", ""
}

// exactly gives a call's arguments whole, which the sentence may shorten.
func exactly(arguments map[string]any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false) // the template does
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(arguments) // they came from JSON
	return strings.TrimSpace(text.String())
}
