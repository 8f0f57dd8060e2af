package app

type enriching struct{}

func (a *App) wireEnriching() error { return nil }
