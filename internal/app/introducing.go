package app

import (
	"context"

	"parley/internal/core/access"
	"parley/internal/core/skill"
	"parley/internal/discovery/opportunity"
)

// introducing is the part of an App in which people steer who meets whom.
type introducing struct{}

func (a *App) wireIntroducing() error {
	opportunities := a.Opportunities
	a.Gate.Add(opportunities.IntroducerSkills()...)
	a.Gate.Name("firstUserId", a.nameUser)
	a.Gate.Name("secondUserId", a.nameUser)
	a.Gate.Name("suggestionId", func(ctx context.Context, owner access.Actor, id string) (string, error) {
		found, err := opportunities.Referral(ctx, owner, id)
		return skill.Plain(found.Sides[0].Name) + " and " + skill.Plain(found.Sides[1].Name), err
	})
	a.sweeps = append(a.sweeps, opportunities.Resume)
	a.Accounts.AddExport("introductionsMade", func(ctx context.Context, who access.Actor) (any, error) {
		made, _, err := opportunities.Referrals(ctx, who, opportunity.Filter{})
		return made, err
	})
	return nil
}
