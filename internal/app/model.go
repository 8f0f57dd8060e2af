package app

import (
	"context"

	"parley/internal/adapter/llm"
	"parley/internal/core/model"
)

// ModelConfig names the language model, and what may be spent on it. With no URL there is none.
type ModelConfig struct {
	llm.Config
	Budgets model.Budgets
	// LocalJudge keeps the model out of discovery.
	LocalJudge bool
}

// models is the part of an App that asks a language model.
type models struct {
	Models *model.Service
	// judging is Models, or nil if the local tier judges alone.
	judging *model.Service
}

func (a *App) wireModels(ctx context.Context) (err error) {
	var backend model.Backend
	if a.Model.URL != "" {
		backend = meteredBackend{llm.New(a.Model.Config), a.Meter}
	}
	if a.Models, err = model.New(ctx, a.db, backend, a.Model.Budgets, a.Log); err != nil {
		return err
	}
	if a.Models.Available() && !a.Model.LocalJudge {
		a.judging = a.Models
	}
	a.Gate.Add(a.Models.Skills()...)
	a.Accounts.AddExport("modelUsage", a.Models.Export)
	a.sweeps.Add(a.Models.Sync)
	return nil
}
