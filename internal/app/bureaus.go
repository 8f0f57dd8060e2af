package app

import (
	"cmp"
	"context"

	"parley/internal/core/bus"
	"parley/internal/core/store"
	"parley/internal/people/account"
	"parley/internal/workspace/audit"
	"parley/internal/workspace/bureau"
	"parley/internal/workspace/dispatch"
)

func (a *App) wireBureaus() {
	given, usual := a.BureauLimits, bureau.DefaultLimits
	a.Bureaus = &bureau.Service{
		DB: a.db, Bus: a.Bus, Rooms: a.Rooms, Documents: a.Documents, Dispatch: a.Dispatch, Origin: a.Origin,
		Limits: bureau.Limits{Tasks: cmp.Or(given.Tasks, usual.Tasks), Subtasks: cmp.Or(given.Subtasks, usual.Subtasks)},
	}
	a.Gate.Add(a.Bureaus.Skills()...)
	a.Gate.Name("assigneeId", a.Rooms.NameMember)
	a.Bus.Subscribe(a.Bureaus.OnReached, dispatch.Reached)
	a.Bus.Subscribe(a.Bureaus.OnDeliveryEnded, dispatch.Settled, dispatch.Choosing, dispatch.Failed)
	a.Bus.Subscribe(a.Bureaus.OnSubtaskSettled, dispatch.Settled)
	a.Bus.Subscribe(a.Bureaus.OnAccountDeleting, account.Deleting)
	a.Accounts.AddExport("bureaus", a.Bureaus.Export)
	for kind, did := range map[bus.Type]string{
		bureau.Landed: "put a task before its members", bureau.Proposed: "proposed a split of a task in {it}", bureau.Agreed: "agreed to a split in {it}",
		bureau.Started: "started on the agreed split", bureau.Redirected: "retried, reassigned or dropped a subtask in {it}", bureau.Closed: "closed a task in {it}",
	} {
		a.Audit.Word(kind, audit.Wording{Did: did})
	}
}

// onRoomPosted calls on those whom a message mentions, unless it is a bureau's split, whose names are assignees.
func (a *App) onRoomPosted(ctx context.Context, tx *store.Tx, event bus.Event) error {
	if taken, err := a.Bureaus.OnPosted(ctx, tx, event); err != nil || taken {
		return err
	}
	return a.Dispatch.OnPosted(ctx, tx, event)
}
