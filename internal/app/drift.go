package app

type DriftConfig struct{}

type drifting struct{}

func (a *App) wireDrift() error { return nil }
