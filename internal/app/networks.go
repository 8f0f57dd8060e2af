package app

import (
	"parley/internal/core/throttle"
	"parley/internal/people/network"
)

// networks is the part of an App that holds communities and profiles.
type networks struct {
	Networks *network.Service
}

func (a *App) wireNetworks() {
	a.Networks = network.New(a.Bus)
	a.Networks.DB, a.Networks.Accounts = a.db, a.Accounts
	a.Networks.Guesses = throttle.New("link codes", a.Limits.SignInsPerMinute)
	a.Gate.Add(a.Networks.Skills()...)
}
