package question

import (
	"fmt"
	"unicode/utf8"

	"parley/internal/core/access"
	"parley/internal/core/fault"
)

// Kind says why a question is asked, and so who acts on its answer.
type Kind string

const (
	// Clarify is about a text too vague to be an intent, and its source is the proposal.
	Clarify Kind = "clarify"
	// These are about an intent.
	Refine Kind = "refine"
	Pool   Kind = "pool"
	// Profile is about its person.
	Profile Kind = "profile"
	// These are about an opportunity.
	Consult  Kind = "consult"
	FollowUp Kind = "follow_up"
	Uptake   Kind = "uptake"
	Met      Kind = "met"
)

// kinds gives the words of Index Network's clients, and the permission of what the answer changes.
var kinds = map[Kind]struct {
	mode, sourceType string
	needs            access.Actions
}{
	Clarify:  {"intent", "intent", access.Intents},
	Refine:   {"intent", "intent", access.Intents},
	Pool:     {"intent", "intent", access.Intents},
	Profile:  {"profile", "profile", access.Premises},
	Consult:  {"negotiation", "opportunity", access.Negotiations},
	FollowUp: {"negotiation", "opportunity", access.Negotiations},
	Uptake:   {"negotiation", "opportunity", access.Opportunities},
	Met:      {"negotiation", "opportunity", access.Opportunities},
}

// The bounds of a question, in characters and options.
const (
	MostTitle, MostPrompt, MostLabel, MostDescription = 12, 400, 80, 200
	LeastOptions, MostOptions                         = 2, 4
	mostPerIntent                                     = 3
)

// ErrEnough means that an intent has as many open questions as it may.
var ErrEnough = fault.New(fault.Conflict, "This intent has %d open questions already.", mostPerIntent)

// Check reports what keeps a question from being asked, in words that a model can act on.
func (q Question) Check() error {
	within := func(text string, most int) bool { return text != "" && utf8.RuneCountInString(text) <= most }
	if _, known := kinds[q.Kind]; !known {
		return fmt.Errorf("%q is no kind of question", q.Kind)
	}
	if !within(q.Title, MostTitle) || !within(q.Prompt, MostPrompt) {
		return fmt.Errorf("a question has a title of up to %d characters, and a prompt of up to %d", MostTitle, MostPrompt)
	}
	if len(q.Options) < LeastOptions || len(q.Options) > MostOptions {
		return fmt.Errorf("a question has %d to %d options", LeastOptions, MostOptions)
	}
	seen := map[string]bool{}
	for _, option := range q.Options {
		if seen[option.Label] || !within(option.Label, MostLabel) || !within(option.Description, MostDescription) {
			return fmt.Errorf("each option has its own label of up to %d characters, and a description of up to %d", MostLabel, MostDescription)
		}
		seen[option.Label] = true
	}
	return nil
}
