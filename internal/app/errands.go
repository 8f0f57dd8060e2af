package app

import (
	"parley/internal/assistant/chat"
	"parley/internal/assistant/plain"
	"parley/internal/core/errand"
	"parley/internal/core/skill"
	"parley/internal/workspace/dispatch"
)

type errands struct {
	Errands    *errand.Service
	BureauDesk dispatch.Desk
}

// wireErrands comes after chat and the bus, so that its subscribers see what theirs have done.
func (a *App) wireErrands() {
	a.Errands = &errand.Service{DB: a.db, Live: a.Live}
	a.BureauDesk = dispatch.Desk{Dispatch: a.Dispatch, Errands: a.Errands}
	agent := chat.Desk{Chat: a.Chat, Errands: a.Errands, Asks: plain.Asks}
	a.Errands.Agent, a.Errands.Bureaus, a.Errands.Typing = agent, a.BureauDesk, agent.Typing
	a.Gate.Add(a.BureauDesk.Skill())
	a.Bus.Subscribe(agent.OnAnswered, chat.Answered)
	a.Bus.Subscribe(agent.OnApprovalSettled, skill.ApprovalSettled)
	a.Bus.Subscribe(a.BureauDesk.OnApproval, skill.ApprovalAsked, skill.ApprovalSettled)
	a.Bus.Subscribe(a.BureauDesk.OnMoved, dispatch.Reached, dispatch.Settled)
	a.Accounts.AddExport("a2aTasks", a.Errands.Export)
	a.sweeps.Add(a.Errands.Sweep)
}
