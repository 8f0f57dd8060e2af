package intent

import (
	"context"
	"strings"
	"unicode/utf8"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/discovery/question"
)

// Amendment is an answer of its person's, to be folded into an intent.
type Amendment struct {
	IntentID string
	// Detail is added to its text, and so shown wherever that is.
	Detail string
	// Cause is the kind of the question that was answered. The Edited event names both.
	Cause    question.Kind
	Question string
}

// Amend adds a detail to one of who's intents. Repeating it changes nothing. It must run outside a transaction.
func (s *Service) Amend(ctx context.Context, who access.Actor, a Amendment) (View, error) {
	return s.change(ctx, who, a.IntentID, func(tx *store.Tx, v *View) error {
		if err := v.changeable(); err != nil {
			return err
		}
		next := Statement{withDetail(v.Text, a.Detail), v.Side}
		if utf8.RuneCountInString(next.Text) > LongestText {
			return fault.New(fault.Invalid, "An intent can have at most %d characters. Shorten it first.", LongestText)
		}
		return s.edit(ctx, tx, who, v, next, v.Incognito, bus.Detail{"cause": string(a.Cause), "question": a.Question})
	})
}

// withDetail adds words to a text's last sentence, unless they were added before.
func withDetail(text, detail string) string {
	bare := func(text string) string { return strings.TrimRight(strings.TrimSpace(text), " .,;!?") }
	if detail = bare(detail); detail == "" || strings.Contains(strings.ToLower(bare(text))+",", ", "+strings.ToLower(detail)+",") {
		return text
	}
	return bare(text) + ", " + detail
}
