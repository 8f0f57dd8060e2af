package app

type EmbeddingsConfig struct{}

type searching struct{}

func (a *App) wireSearching() error { return nil }
