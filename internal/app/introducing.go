package app

type introducing struct{}

func (a *App) wireIntroducing() error { return nil }
