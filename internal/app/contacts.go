package app

type GoogleConfig struct{}

type addressBook struct{}

func (a *App) wireContacts() error { return nil }
