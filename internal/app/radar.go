package app

import (
	"context"
	"time"

	"parley/internal/discovery/intent"
	"parley/internal/discovery/match"
	"parley/internal/discovery/modeltier/miner"
	"parley/internal/discovery/opportunity"
	"parley/internal/discovery/pool"
	"parley/internal/discovery/question"
	"parley/internal/discovery/radar"
	"parley/internal/people/account"
	"parley/internal/people/contact"
)

// watching is the part of an App that keeps each person's radar supplied, and in their order.
type watching struct{ Radar *radar.Service }

func (a *App) wireRadar() {
	pools := &pool.Service{DB: a.db, Bus: a.Bus, Log: a.Log, Intents: a.Intents, Questions: a.Questions, Nearness: a.judge.Nearness}
	if a.judging.Available() {
		pools.Model = miner.Miner{Models: a.judging}
	}
	pools.Register(a.Jobs)
	if a.Origin != "" { // without a server, as in parley match, nobody is there to answer
		a.Bus.Subscribe(pools.OnSearched, match.Searched)
		a.Bus.Subscribe(pools.OnOpportunityEnded, opportunity.Decline.Event(), opportunity.Expire.Event(), opportunity.Reject.Event(), opportunity.Accept.Event())
	}
	a.Bus.Subscribe(pools.OnQuestionSettled, question.Settled)
	a.Bus.Subscribe(pools.OnIntentChanged, intent.Edited, intent.Ended)

	a.Radar = &radar.Service{
		DB: a.db, Bus: a.Bus, Gate: a.Gate, Log: a.Log, Origin: a.Origin, Patience: 5 * time.Second,
		Intents: a.Intents, Matching: a.Matching, Opportunities: a.Opportunities, Questions: a.Questions, Pools: pools,
		Worded: func(ctx context.Context, text string) (bool, error) {
			read, err := a.readWording(ctx, text)
			return read.Wish, err
		},
	}
	a.Radar.Register(a.Jobs)
	a.Opportunities.Weigh, a.Opportunities.Delivered = pools.Weigh, a.Radar.Deliveries
	a.Bus.Subscribe(a.Radar.OnActive, account.SignedIn, contact.Added)
	a.Bus.Subscribe(a.Radar.OnIntentChanged, intent.Created, intent.Ended)
	a.sweeps.Add(pools.Sweep, a.Radar.Sweep)
	a.Accounts.AddExport("radar", a.Radar.Export)

	a.Gate.Add(a.Radar.Skills()...)
	for _, argument := range []string{"targetUserId", "introTargetUserId", "partyUserIds"} {
		a.Gate.Name(argument, a.nameUser)
	}
}
