package app

import (
	"context"

	"parley/internal/core/bus"
	"parley/internal/core/store"
	"parley/internal/discovery/question"
	"parley/internal/people/network"
)

// wireInbox tells a person's pages when a question ends, and when an invitation comes or goes.
func (a *App) wireInbox() {
	a.Bus.Subscribe(func(_ context.Context, tx *store.Tx, event bus.Event) error {
		a.Live.Tell(tx, event, event.Detail["user"])
		return nil
	}, question.Settled)
	a.Bus.Subscribe(func(_ context.Context, tx *store.Tx, event bus.Event) error {
		a.Live.Tell(tx, event, event.Subject)
		return nil
	}, network.Invited, network.InvitationEnded, network.Joined)
}
