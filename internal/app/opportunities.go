package app

import (
	"context"

	"parley/internal/core/access"
	"parley/internal/core/store"
	"parley/internal/discovery/intent"
	"parley/internal/discovery/opportunity"
	"parley/internal/discovery/question"
	"parley/internal/people/account"
	"parley/internal/people/direct"
	"parley/internal/people/safety"
)

// introductions is the part of an App in which people say yes, and then talk.
type introductions struct {
	Opportunities *opportunity.Service
	Direct        *direct.Service
	Safety        *safety.Service
}

func (a *App) wireOpportunities(opportunities *opportunity.Service) {
	a.Opportunities, a.Direct = opportunities, &direct.Service{DB: a.db, Conversations: a.Conversations}
	opportunities.Direct, opportunities.Origin = a.Direct, a.Origin
	a.wireSafety()
	a.Gate.Add(opportunities.Skills()...)
	a.Gate.Add(a.Direct.Skills()...)
	a.Profiles.Acquainted = func(ctx context.Context, from store.Querier, userID, otherID string) (bool, error) {
		return opportunity.Acquainted(ctx, from, access.Person(userID), otherID)
	}
	a.Bus.Subscribe(opportunities.OnIntentPaused, intent.Paused)
	a.sweeps.Add(opportunities.ExpireIdle)

	// In this order: the first takes the lock under which conversations open.
	a.Bus.Subscribe(opportunities.OnDeleting, account.Deleting)
	a.Bus.Subscribe(a.Direct.OnDeleting, account.Deleting)
	a.Bus.Subscribe(notifyUser, question.Asked)

	a.Accounts.AddExport("conversations", a.Direct.Export)
	a.Accounts.AddExport("opportunities", func(ctx context.Context, who access.Actor) (any, error) {
		views, _, err := opportunities.List(ctx, who, opportunity.Filter{})
		return views, err
	})
}
