package app

import (
	"context"

	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/people/account"
)

// accounts is the part of an App that knows who people and their agents are.
type accounts struct {
	Accounts *account.Service
}

func (a *App) wireAccounts() {
	a.Accounts = account.New(a.Bus)
}

// Authenticate returns the actor whose session or key a secret is.
func (a *App) Authenticate(context.Context, string) (access.Actor, error) {
	return access.Actor{}, fault.New(fault.Unauthorized, "That key is wrong, revoked or too old.")
}
