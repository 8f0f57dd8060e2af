package app

import (
	"context"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/store"
	"parley/internal/discovery/opportunity"
	"parley/internal/people/contact"
)

type GoogleConfig struct{}

// addressBook is the part of an App that keeps people's contacts.
type addressBook struct {
	Contacts *contact.Service
}

func (a *App) wireContacts() error {
	a.Contacts = &contact.Service{DB: a.db, Bus: a.Bus}
	a.Bus.Subscribe(func(ctx context.Context, tx *store.Tx, event bus.Event) error {
		return contact.Meet(ctx, tx, event.Detail["seeker"], event.Detail["provider"])
	}, opportunity.Accept.Event())
	a.Accounts.AddExport("contacts", func(ctx context.Context, who access.Actor) (any, error) { return a.Contacts.List(ctx, who, "") })
	return nil
}
