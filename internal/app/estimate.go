package app

import (
	"cmp"
	"context"

	"parley/internal/discovery/modeltier/evaluator"
	"parley/internal/discovery/modeltier/negotiator"
	"parley/internal/discovery/roster"
	"parley/internal/discovery/summary"
)

// judgeName says in words what matches people.
func (a *App) judgeName() string {
	local := cmp.Or(a.judge.Model(), summary.KeywordsOnly)
	if a.judging == nil {
		return local
	}
	return a.Model.Model + ", on a shortlist made by " + local
}

// ExpectedCalls is how many model calls a roster takes if every request fills its seeker's cap, and all agree at once.
func (a *App) ExpectedCalls(ctx context.Context, people []roster.Person, limit int) (int, error) {
	if a.judging == nil {
		return 0, nil
	}
	requests, seekers, err := a.Enrolment.Requests(ctx, people)
	limit = min(limit, len(people)-1)
	return evaluator.Calls(requests) + negotiator.Calls(min(seekers*limit, len(people)*limit/2), seekers), err
}

// SearchCalls is how many model calls the first search for some requests takes.
func (a *App) SearchCalls(requests int) int {
	if a.judging == nil {
		return 0
	}
	return evaluator.Calls(requests)
}
