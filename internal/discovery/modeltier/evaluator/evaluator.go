// Package evaluator is the model's part in a search: it imagines an intent's counterparts, and judges a shortlist.
package evaluator

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/model"
)

// The purposes of its calls.
const (
	Sketching  = "sketch"
	Checking   = "check-sketch"
	Evaluating = "evaluate"
)

// Calls is how many calls the first search for so many seeking or peer intents
// takes in one network, if no answer has to be asked for again.
func Calls(intents int) int { return 3 * intents }

// Evaluator is a match.Reviewer.
type Evaluator struct {
	models   *model.Service
	name     string
	patience time.Duration
}

// New returns an evaluator that waits so long for each answer of the named model, within what a job may take.
func New(models *model.Service, name string, patience time.Duration) *Evaluator {
	prompts := sha256.Sum256([]byte(sketchJob + checkJob + reviewJob))
	return &Evaluator{models, fmt.Sprintf("%s %x", name, prompts[:4]), min(cmp.Or(patience, 2*time.Minute), 4*time.Minute)}
}

// Name changes with the model and with the prompts.
func (e *Evaluator) Name() string { return e.name }

// ask is model.Ask at the seeker's expense, with one more try after a timeout.
func ask[Answer any](ctx context.Context, e *Evaluator, seekerID string, query model.Query, check func(Answer) error) (Answer, error) {
	query.Patience = e.patience
	began := time.Now()
	answer, err := model.Ask(ctx, e.models, access.AgentOf(seekerID), query, check)
	if model.Failed(err) && time.Since(began) >= e.patience {
		return model.Ask(ctx, e.models, access.AgentOf(seekerID), query, check)
	}
	return answer, err
}

// eachOnce checks that answers name each number from 1 to count exactly once.
func eachOnce[T any](answers []T, count int, id func(T) int) error {
	seen := map[int]bool{}
	for _, answer := range answers {
		n := id(answer)
		if n < 1 || n > count {
			return fmt.Errorf("there is no id %d", n)
		} else if seen[n] {
			return fmt.Errorf("id %d comes twice", n)
		}
		seen[n] = true
	}
	for n := 1; n <= count; n++ {
		if !seen[n] {
			return fmt.Errorf("id %d is missing", n)
		}
	}
	return nil
}
