package app

import (
	"context"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/discovery/intent"
	"parley/internal/discovery/match"
	"parley/internal/discovery/opportunity"
	"parley/internal/workspace/audit"
)

func (a *App) wireAudit() {
	a.Audit = &audit.Service{DB: a.db, Bus: a.Bus, Rooms: a.Rooms, Documents: a.Documents, Introduction: a.introduction, Agent: a.Agents.Actor}
	a.rules.Vet = a.Audit.Vet
	a.Gate.Add(a.Audit.Skills()...)
	// Of discovery, people see only what they knowingly did: the rest would count or name their candidates.
	for kind, did := range map[bus.Type]string{
		intent.Created: "added an intent", intent.Edited: "changed an intent", match.Searched: "searched for people",
		opportunity.Consent.Event(): "said yes to an introduction", opportunity.Accept.Event(): "said yes to an introduction",
	} {
		a.Audit.Word(kind, audit.Wording{Did: did, Own: audit.OrAgent})
	}
}

// introduction tells one from what its page shows, and not from its chain, which is the seeker's whole search.
func (a *App) introduction(ctx context.Context, who access.Actor, id string) (none audit.Introduction, err error) {
	view, err := a.Opportunities.Get(ctx, who, id)
	if err != nil {
		return none, err
	}
	told := audit.Introduction{ID: view.ID}
	for _, party := range []opportunity.Party{view.Me, view.Other} {
		if party.ConsentedAt != nil {
			told.Moments = append(told.Moments, audit.Moment{Sentence: party.Name + " said yes.", At: *party.ConsentedAt})
		}
	}
	stored, err := opportunity.ByID(ctx, a.db.Read(), []string{view.ID})
	if err != nil {
		return none, err
	}
	for _, o := range stored {
		agreed := "The agents of " + view.Me.Name + " and " + view.Other.Name + " agreed that they should meet."
		told.Moments = append(told.Moments, audit.Moment{Sentence: agreed, Text: view.Reason, At: store.Time(o.AgreedAt)})
	}
	if view.Intent == "" {
		return told, nil
	}
	wish, err := a.Intents.Get(ctx, who, view.Intent)
	if fault.Is(err, fault.NotFound) {
		return told, nil
	}
	told.Moments = append(told.Moments, audit.Moment{Sentence: view.Me.Name + " said what they seek or offer.", Text: wish.Text, At: wish.CreatedAt})
	return told, err
}
