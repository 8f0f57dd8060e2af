package app

import (
	"cmp"

	"parley/internal/core/bus"
	"parley/internal/people/account"
	"parley/internal/workspace/audit"
	"parley/internal/workspace/declared"
	"parley/internal/workspace/dispatch"
	"parley/internal/workspace/room"
)

func (a *App) wireDeclared() {
	given, usual := a.SkillLimits, declared.DefaultLimits
	a.Declared = &declared.Service{
		DB: a.db, Bus: a.Bus, Gate: a.Gate, Rooms: a.Rooms, Dispatch: a.Dispatch,
		Limits: declared.Limits{PerRoom: cmp.Or(given.PerRoom, usual.PerRoom), Fields: cmp.Or(given.Fields, usual.Fields), Bytes: cmp.Or(given.Bytes, usual.Bytes)},
	}
	a.Dispatch.CheckInput, a.Dispatch.CheckResult = a.Declared.CheckInput, a.Declared.CheckResult
	a.Dispatch.Route, a.Dispatch.Sent = a.Declared.Route, a.Declared.Sent
	a.Gate.Add(a.Declared.Skills()...)
	a.Bus.Keeps(declared.TextOf, declared.Requested, declared.Answered)
	a.Bus.Subscribe(a.Declared.OnCompleted, dispatch.Completed)
	a.Bus.Subscribe(a.Declared.OnRoomDeleting, room.Deleting)
	a.Bus.Subscribe(a.Declared.OnAccountDeleting, account.Deleting)
	a.Accounts.AddExport("declaredSkills", a.Declared.Export)
	for kind, did := range map[bus.Type]string{
		declared.Declared: "declared the skill {skill} for {it}", declared.Removed: "removed the skill {skill} from {it}",
		declared.Requested: "called the skill {skill}", declared.Answered: "gave a result of the skill {skill}",
	} {
		a.Audit.Word(kind, audit.Wording{Did: did, Own: audit.OrAgent})
	}
}
