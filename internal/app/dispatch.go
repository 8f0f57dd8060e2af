package app

import (
	"parley/internal/core/acl"
	"parley/internal/core/skill"
	"parley/internal/people/account"
	"parley/internal/people/agent"
	"parley/internal/workspace/dispatch"
	"parley/internal/workspace/room"
)

func (a *App) wireDispatch() {
	a.Dispatch = dispatch.New(a.Gate, a.Rooms, a.BusLimits, a.Log)
	a.Dispatch.Live = a.Live
	a.Gate.Add(a.Dispatch.Skills()...)
	a.Gate.Name("recipientId", a.Rooms.NameMember)
	a.Bus.Keeps(dispatch.TextOf, dispatch.Published, dispatch.Claimed, dispatch.Completed)
	a.Bus.Subscribe(a.onRoomPosted, room.Posted)
	a.Bus.Subscribe(a.Dispatch.OnAccessChanged, room.Joined, room.Changed, acl.RuleSet)
	a.Bus.Subscribe(a.Dispatch.OnApprovalSettled, skill.ApprovalSettled)
	a.Bus.Subscribe(a.Dispatch.OnLeft, room.Left)
	a.Bus.Subscribe(a.Dispatch.OnRoomDeleting, room.Deleting)
	a.Bus.Subscribe(a.Dispatch.OnAgentChanged, agent.Changed)
	a.Bus.Subscribe(a.Dispatch.OnAccountDeleting, account.Deleting)
	a.Accounts.AddExport("bus", a.Dispatch.Export)
	a.sweeps.Add(a.Dispatch.Sweep)
}
