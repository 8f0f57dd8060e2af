package app

import (
	"context"

	"parley/internal/core/access"
	"parley/internal/core/skill"
	"parley/internal/discovery/checkin"
	"parley/internal/discovery/opportunity"
	"parley/internal/discovery/question"
	"parley/internal/people/account"
)

// introducing is the part of an App in which people steer who meets whom.
type introducing struct{ CheckIns *checkin.Service }

func (a *App) wireIntroducing() {
	opportunities := a.Opportunities
	opportunities.SearchAgain = a.Matching.Again
	a.Gate.Add(opportunities.IntroducerSkills()...)
	a.Gate.Add(opportunities.HoldSkills()...)
	a.Gate.Add(a.Dashboards.Skills()...)
	a.Gate.Name("firstUserId", a.nameUser)
	a.Gate.Name("secondUserId", a.nameUser)
	a.Gate.Name("suggestionId", func(ctx context.Context, owner access.Actor, id string) (string, error) {
		found, err := opportunities.Referral(ctx, owner, id)
		return skill.Plain(found.Names()), err
	})
	a.sweeps.Add(opportunities.Resume)
	a.Accounts.AddExport("introductionsMade", func(ctx context.Context, who access.Actor) (any, error) {
		made, _, err := opportunities.Referrals(ctx, who, opportunity.Filter{})
		return made, err
	})
	a.Accounts.AddExport("neverPairs", func(ctx context.Context, who access.Actor) (any, error) {
		return opportunities.NeverPairs(ctx, who, "")
	})
	a.Accounts.AddExport("snoozes", func(ctx context.Context, who access.Actor) (any, error) { return opportunities.Snoozes(ctx, who) })
	a.wireCheckIns()
}

func (a *App) wireCheckIns() {
	checkIns := &checkin.Service{DB: a.db, Bus: a.Bus, Questions: a.Questions, Opportunities: a.Opportunities, Authority: a.Intents.Authority}
	checkIns.Register(a.Jobs)
	a.CheckIns, a.Opportunities.Advise = checkIns, checkIns.Advise
	a.Gate.Add(checkIns.Skills()...)
	a.Bus.Subscribe(checkIns.OnShown, opportunity.Agree.Event(), opportunity.Consent.Event())
	a.Bus.Subscribe(checkIns.OnClaimed, account.WasClaimed)
	a.Bus.Subscribe(checkIns.OnAnswered, opportunity.Consent.Event(), opportunity.Accept.Event(), opportunity.Reject.Event(), opportunity.Expire.Event())
	a.Bus.Subscribe(checkIns.OnAccepted, opportunity.Accept.Event())
	a.Bus.Subscribe(checkIns.OnQuestionSettled, question.Settled)
	a.Bus.Subscribe(checkIns.OnDeleting, account.Deleting)
	a.sweeps.Add(checkIns.Sweep)
	a.Accounts.AddExport("meetings", func(ctx context.Context, who access.Actor) (any, error) { return checkIns.Meetings(ctx, who) })
}
