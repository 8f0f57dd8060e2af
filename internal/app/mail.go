package app

type MailConfig struct{}

type mailing struct{}

func (a *App) wireMail() error { return nil }
