package intent

import (
	"context"
	"strings"
	"unicode"
	"unicode/utf8"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/discovery/question"
)

// Append folds an answer into one of who's intents. It takes no words back, so open introductions stay.
// Cause is the kind of the question, and the Edited event names it. Repeating it changes nothing.
func (s *Service) Append(ctx context.Context, tx *store.Tx, who access.Actor, intentID, detail, cause string) error {
	if err := Lock(ctx, tx, who.Person); err != nil {
		return err
	}
	v, err := get(ctx, tx, who, intentID)
	if err == nil {
		err = v.changeable()
	}
	if err != nil {
		return err
	}
	text := withDetail(v.Text, detail)
	if text == v.Text {
		return nil
	}
	if utf8.RuneCountInString(text) > LongestText {
		return fault.New(fault.Invalid, "An intent can have at most %d characters. Shorten it first.", LongestText)
	}
	v.Text, v.ByRoster = text, false
	if question.Kind(cause) == question.Refine { // it fills the gap that was found
		v.found = nil
	}
	edited, err := s.save(ctx, tx, who, &v, Edited, bus.Detail{"material": "true", "cause": cause}, Changed)
	// An answer about the pool leaves the other questions apt.
	if err != nil || question.Kind(cause) == question.Pool {
		return err
	}
	return s.Questions.LapseAbout(bus.Because(ctx, edited), tx, v.UserID, v.ID)
}

// withDetail adds a sentence to a text, or a phrase to its last sentence, unless that was added last.
func withDetail(text, detail string) string {
	bare := func(text string) string { return strings.TrimRight(text, " \n.,;!?") }
	text, detail = strings.TrimSpace(text), strings.TrimSpace(detail)
	first, _ := utf8.DecodeRuneInString(detail)
	joint := ", "
	if unicode.IsUpper(first) && detail != bare(detail) {
		joint = ". "
	}
	if bare(detail) == "" || strings.HasSuffix(bare(text), joint+bare(detail)) {
		return text
	}
	return bare(text) + joint + detail
}
