package app

type watching struct{}

func (a *App) wireRadar() error { return nil }
