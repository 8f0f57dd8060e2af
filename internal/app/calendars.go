package app

type calendars struct{}

func (a *App) wireCalendars() error { return nil }
