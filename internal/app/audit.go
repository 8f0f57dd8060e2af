package app

import (
	"parley/internal/core/bus"
	"parley/internal/discovery/intent"
	"parley/internal/discovery/match"
	"parley/internal/discovery/opportunity"
	"parley/internal/workspace/audit"
)

func (a *App) wireAudit() {
	a.Audit = &audit.Service{DB: a.db, Bus: a.Bus, Rooms: a.Rooms, Agent: a.Agents.Actor}
	a.Gate.Add(a.Audit.Skills()...)
	// Of discovery, people see only what they knowingly did: the rest would count or name their candidates.
	for kind, did := range map[bus.Type]string{
		intent.Created: "added an intent", intent.Edited: "changed an intent", match.Searched: "searched for people",
		opportunity.Consent.Event(): "said yes to an introduction", opportunity.Accept.Event(): "said yes to an introduction",
	} {
		a.Audit.Word(kind, audit.Wording{Did: did, Own: audit.OrAgent})
	}
}
