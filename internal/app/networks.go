package app

import "parley/internal/people/network"

// networks is the part of an App that holds communities and profiles.
type networks struct {
	Networks *network.Service
}

func (a *App) wireNetworks() {
	a.Networks = network.New(a.Bus)
}
