package app

import (
	"context"
	"strings"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/outline"
	"parley/internal/core/store"
	"parley/internal/discovery/enrichment"
	"parley/internal/discovery/modeltier/profiler"
	"parley/internal/discovery/place"
	"parley/internal/discovery/question"
	"parley/internal/people/account"
	"parley/internal/people/emblem"
	"parley/internal/people/network"
	"parley/internal/people/profile"
)

// enriching is the part of an App that fills profiles from files, links and answers, and shares them into networks.
type enriching struct {
	Enrichment *enrichment.Service
	Emblems    *emblem.Service
}

func (a *App) wireEnriching() {
	pages := a.pageReader()
	pages.Convert = a.converter.Import
	a.Enrichment = &enrichment.Service{
		DB: a.db, Profiles: a.Profiles, Intents: a.Intents, Questions: a.Questions, Opportunities: a.Opportunities, Convert: a.converter.Import,
		Reads: a.lookupLimiter("files and links"),
		Fetch: func(ctx context.Context, address string) (outline.Imported, error) {
			page, err := pages.Read(ctx, address)
			return outline.Imported{Title: page.Title, Markdown: page.Content}, err
		},
	}
	a.Profiles.Reader, a.Profiles.Relevance, a.Profiles.IsPlace = a.Enrichment, a.judge.Relevance, isPlace
	if a.judging != nil {
		a.Profiles.Profiler, a.Enrichment.Model = profiler.Profiler{Models: a.judging}, profiler.Profiler{Models: a.judging}
	}
	a.Profiles.Register(a.Jobs)
	a.Enrichment.Register(a.Jobs)
	a.Gate.Add(a.Enrichment.Skills()...)

	a.Bus.Subscribe(a.Profiles.OnChanged, account.Updated, network.Joined, profile.SharingChanged)
	a.Bus.Subscribe(a.Profiles.OnMembershipChanged, network.SharingChosen, network.MemberChanged)
	a.Bus.Subscribe(a.Profiles.OnLeft, network.Left)
	a.Bus.Subscribe(a.Matching.OnProfileChanged, profile.SharingChanged)
	a.Bus.Subscribe(a.Enrichment.OnPremisesChanged, account.Updated, profile.SharingChanged)
	a.Bus.Subscribe(a.Enrichment.OnDraftApproved, profile.DraftApproved)
	a.Bus.Subscribe(a.Enrichment.OnQuestionSettled, question.Settled)
	a.Bus.Subscribe(func(_ context.Context, tx *store.Tx, event bus.Event) error {
		if event.Type != account.Updated || event.Detail["changed"] == "premises" {
			tx.Wake(event.Subject)
		}
		return nil
	}, account.Updated, profile.SharingChanged, profile.DraftEnded)
	a.Accounts.AddExport("premiseSharing", func(ctx context.Context, who access.Actor) (any, error) { return a.Profiles.Sharing(ctx, who) })
	a.Accounts.AddExport("privacyConsent", func(ctx context.Context, who access.Actor) (any, error) { return a.Profiles.Consent(ctx, who) })

	a.Emblems = &emblem.Service{DB: a.db, Files: a.Files}
	a.Accounts.AddExport("networkPictures", func(ctx context.Context, who access.Actor) (any, error) { return a.Emblems.Of(ctx, who) })
	a.Bus.Subscribe(a.Emblems.OnAccountDeleting, account.Deleting)
	a.sweeps.Add(a.Emblems.Sweep)
}

func isPlace(text string) bool {
	return strings.EqualFold(text, "remote") || len(place.Parse(text)) > 0
}
