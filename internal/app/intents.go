package app

import (
	"context"
	"errors"

	"parley/internal/core/access"
	"parley/internal/discovery/intent"
	"parley/internal/discovery/match"
	"parley/internal/discovery/modeltier/reader"
	"parley/internal/discovery/opportunity"
	"parley/internal/discovery/question"
	"parley/internal/people/network"
)

// wishes is the part of an App that holds what people seek and offer, and what it asks them.
type wishes struct {
	Intents   *intent.Service
	Questions *question.Service
}

func (a *App) wireQuestions() {
	a.Questions = &question.Service{DB: a.db, Bus: a.Bus}
	a.Gate.Add(a.Questions.Skills()...)
	a.Accounts.AddExport("questions", func(ctx context.Context, who access.Actor) (any, error) { return a.Questions.List(ctx, who, "") })
	a.sweeps.Add(a.Questions.Sweep)
	a.Bus.Subscribe(redraw("user"), question.Settled)
}

func (a *App) wireIntents(intents *intent.Service, matching *match.Service) {
	a.Intents = intents
	intents.DB, intents.Judge, intents.Questions, intents.Waiting = a.db, a.judge, a.Questions, a.waitingByIntent
	intents.Asking = a.questionsByIntent
	if a.judging != nil {
		intents.Interpreter = &reader.Reader{Models: a.judging}
	}
	intents.Register(a.Jobs)
	a.Gate.Add(intents.Skills()...)
	a.Networks.IntentCounts = intent.Counts
	a.Accounts.AddExport("intents", intents.Export)
	a.sweeps.Add(intents.Sweep)

	a.Bus.Subscribe(intents.OnSharingChosen, network.Joined, network.SharingChosen)
	a.Bus.Subscribe(intents.OnQuestionSettled, question.Settled)
	a.Bus.Subscribe(matching.OnMemberChanged, intent.Changed)
	a.Bus.Subscribe(matching.OnRetracted, intent.Retracted)
	a.Bus.Subscribe(redraw("user"), intent.Created, intent.Edited, intent.Paused, intent.Resumed, intent.Ended, intent.Shared)
	// Their intent's progress has changed.
	a.Bus.Subscribe(redraw("seeker"), opportunity.Begin.Event(), opportunity.Decline.Event(), opportunity.Stall.Event(), opportunity.Expire.Event())
}

// waitingByIntent counts the pending introductions of each of who's intents.
func (a *App) waitingByIntent(ctx context.Context, who access.Actor) (map[string]int, error) {
	seeking, seekingErr := opportunity.Seeking(ctx, a.db.Read(), []string{who.Person})
	providing, providingErr := opportunity.Providing(ctx, a.db.Read(), []string{who.Person})
	counts := map[string]int{}
	for _, found := range append(seeking, providing...) {
		if found.Status == opportunity.Pending && who.Reaches(found.Network) && found.VisibleTo(who.Person) {
			counts[found.SeekerIntent]++
			counts[found.ProviderIntent]++
		}
	}
	return counts, errors.Join(seekingErr, providingErr)
}

// questionsByIntent counts the pending questions about each of who's intents, or its introductions.
func (a *App) questionsByIntent(ctx context.Context, who access.Actor) (map[string]int, error) {
	questions, err := a.Questions.List(ctx, who, question.Pending)
	if err != nil || len(questions) == 0 {
		return nil, err
	}
	asked, counts := map[string]int{}, map[string]int{}
	for _, q := range questions {
		if q.Intent != "" {
			counts[q.Intent]++
		} else {
			asked[q.SourceID]++
		}
	}
	seeking, seekingErr := opportunity.Seeking(ctx, a.db.Read(), []string{who.Person})
	providing, providingErr := opportunity.Providing(ctx, a.db.Read(), []string{who.Person})
	for _, found := range seeking {
		counts[found.SeekerIntent] += asked[found.ID]
	}
	for _, found := range providing {
		counts[found.ProviderIntent] += asked[found.ID]
	}
	return counts, errors.Join(seekingErr, providingErr)
}
