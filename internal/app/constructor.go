package app

import (
	"cmp"

	"parley/internal/workspace/audit"
	"parley/internal/workspace/constructor"
)

func (a *App) wireConstructor() {
	a.Constructor = &constructor.Service{
		DB: a.db, Bus: a.Bus, Agents: a.Agents, Rooms: a.Rooms, Dispatch: a.Dispatch, Staff: a.Staff, Models: a.Models,
		Length: cmp.Or(a.InstructionLength, constructor.DefaultLength),
	}
	a.Dispatch.ServeStored(constructor.Hosts, a.Constructor.Handle)
	a.Gate.Add(a.Constructor.Skills()...)
	a.Accounts.AddExport("constructedAgents", a.Constructor.Export)
	a.Audit.Word(constructor.Instructed, audit.Wording{Did: "gave an agent its instructions", Own: audit.OrAgent})
}
