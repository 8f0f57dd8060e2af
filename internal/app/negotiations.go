package app

import (
	"context"

	"parley/internal/core/access"
	"parley/internal/discovery/negotiation"
	"parley/internal/discovery/question"
	"parley/internal/people/account"
	"parley/internal/people/agent"
)

// negotiating is the part of an App in which people's own agents take turns.
type negotiating struct {
	Negotiations *negotiation.Service
}

func (a *App) wireNegotiations(negotiations *negotiation.Service) {
	a.Negotiations = negotiations
	negotiations.Agents, negotiations.Cards, negotiations.Questions = a.Agents, a.judge, a.Questions
	negotiations.Bus = a.Bus
	a.Bus.Subscribe(negotiations.OnAgentChanged, agent.Changed)
	a.Bus.Subscribe(negotiations.OnSettled, question.Settled)
	a.Bus.Subscribe(negotiations.OnDeleting, account.Deleting)
	a.Gate.Add(negotiations.Skills()...)
	a.Accounts.AddExport("negotiations", func(ctx context.Context, who access.Actor) (any, error) {
		views, _, err := negotiations.List(ctx, who, negotiation.Filter{})
		return views, err
	})
	a.wireApprovals()
	a.sweeps = append(a.sweeps, negotiations.Sweep, negotiations.LapseQuestions)
}
