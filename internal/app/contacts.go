package app

import (
	"context"
	"time"

	"parley/internal/adapter/google"
	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/store"
	"parley/internal/discovery/opportunity"
	"parley/internal/people/account"
	"parley/internal/people/contact"
	"parley/internal/people/grant"
)

// GoogleConfig is the operator's OAuth client. Without one, files and feeds still work.
type GoogleConfig = google.Config

// addressBook is the part of an App that keeps people's contacts, and what they allow at Google.
type addressBook struct {
	Contacts *contact.Service
	Grants   *grant.Service
}

func (a *App) google() google.Client {
	return google.Client{Config: a.Google, Callback: a.Origin + grant.CallbackPath}
}

func (a *App) wireContacts() {
	a.Grants = &grant.Service{DB: a.db, Bus: a.Bus, Vault: a.Connections.Vault}
	a.Contacts = &contact.Service{DB: a.db, Bus: a.Bus, ConnectURL: a.Origin + grant.Path, UnpackedBytes: a.Uploads.Reading.MaxUnpackedBytes}
	if a.Google.ClientID != "" {
		a.Grants.Provider, a.Contacts.Google = a.google(), a.googleContacts
	}
	a.Grants.Register(a.Jobs)
	a.Bus.Subscribe(a.Grants.OnHolderGone, account.Deleting, account.TakenBack)
	a.Gate.Add(a.Contacts.Skills()...)
	a.Gate.Name("contactUserId", a.Contacts.Name)
	a.Bus.Subscribe(func(ctx context.Context, tx *store.Tx, event bus.Event) error {
		return contact.Meet(ctx, tx, event.Detail["seeker"], event.Detail["provider"])
	}, opportunity.Accept.Event())
	a.Accounts.AddExport("contacts", func(ctx context.Context, who access.Actor) (any, error) { return a.Contacts.List(ctx, who, "") })
	a.Accounts.AddExport("google", func(ctx context.Context, who access.Actor) (any, error) { return a.Grants.List(ctx, who) })
}

func (a *App) googleContacts(ctx context.Context, userID string) ([]contact.Entry, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	token, err := a.Grants.Access(ctx, userID, grant.Contacts)
	if err != nil {
		return nil, err
	}
	return a.google().Contacts(ctx, token)
}
