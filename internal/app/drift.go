package app

import (
	"cmp"

	"parley/internal/discovery/drift"
)

// DriftConfig turns on the daily measuring of networks. People is its privacy threshold, and zero means the default.
type DriftConfig struct {
	On     bool
	People int
}

// drifting is the part of an App that measures how networks change.
type drifting struct {
	Drifts *drift.Service
}

func (a *App) wireDrift() {
	a.Drifts = drift.New(a.db, a.Jobs, a.Encoder, cmp.Or(a.Drift.People, drift.DefaultPeople))
	a.Gate.Add(a.Drifts.Skills()...)
	if a.Drifts.On = a.Drift.On; a.Drift.On {
		a.sweeps.Add(a.Drifts.Sweep)
	}
}
