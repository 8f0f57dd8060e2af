package local

import (
	"context"
	"slices"

	"parley/internal/discovery/intent"
	"parley/internal/discovery/wording"
)

// Meant says how surely a message in a chat states an intent or takes one back, and whether it offers.
func (j *Judge) Meant(ctx context.Context, text string) (meant wording.Meant, offers bool, err error) {
	reading, err := j.Verify(ctx, intent.Answer{Text: text})
	if err != nil {
		return meant, false, err
	}
	offers = slices.ContainsFunc(slices.Concat(reading.Statements, reading.Vague), func(s intent.Statement) bool { return s.Side == intent.Offers })
	meant = wording.Meaning(text, j.words)
	// A vague text is never posted: it leads to a question, which is what is wanted.
	if len(reading.Ended) > 0 || len(reading.Statements) == 0 && len(reading.Vague) > 0 && wording.Cued(text, j.words) {
		meant = wording.PlainlyMeant
	}
	return meant, offers, nil
}
