package app

import (
	"context"

	"parley/internal/core/access"
	"parley/internal/discovery/question"
)

// wishes is the part of an App that holds what people seek and offer, and what it asks them.
type wishes struct {
	Questions *question.Service
}

func (a *App) wireQuestions() {
	a.Questions = &question.Service{DB: a.db, Bus: a.Bus}
	a.Gate.Add(a.Questions.Skills()...)
	a.Accounts.AddExport("questions", func(ctx context.Context, who access.Actor) (any, error) { return a.Questions.List(ctx, who, "") })
	a.sweeps = append(a.sweeps, a.Questions.Sweep)
}
