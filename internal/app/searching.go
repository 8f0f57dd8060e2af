package app

import (
	"context"
	"log/slog"
	"time"

	"parley/internal/adapter/llm"
	"parley/internal/core/model"
	"parley/internal/discovery/intent"
	"parley/internal/discovery/modeltier/evaluator"
	"parley/internal/people/network"
)

// EmbeddingsConfig names a server whose vectors find candidates beside the encoder's. With no URL there is none.
type EmbeddingsConfig struct {
	llm.Config
	// Dimensions may be zero, for the model's own size.
	Dimensions int
}

// Embedder returns a client of that server.
func (c EmbeddingsConfig) Embedder() *llm.Embedder { return llm.NewEmbedder(c.Config, c.Dimensions) }

func (a *App) wireSearching() {
	a.judge.Kept, a.Matching.Forgetful = a.Matching.Kept, a.Store.Throwaway
	if a.judging != nil {
		a.Matching.Reviewer = evaluator.New(a.judging, a.Model.Model, a.Model.Timeout)
	}
	if a.Embeddings.URL != "" {
		a.Matching.Embedder = loggedEmbedder{a.Embeddings.Embedder(), a.Log, a.Meter}
	}
	a.Bus.Subscribe(a.Matching.OnWithdrawn, intent.Withdrawn)
	a.Bus.Subscribe(a.Matching.OnLeft, network.Left)
	a.sweeps.Add(a.Matching.Sweep)
}

// loggedEmbedder tells the operator of failures, which matching gets over without a word.
type loggedEmbedder struct {
	*llm.Embedder
	log   *slog.Logger
	meter Meter
}

func (e loggedEmbedder) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	began := time.Now()
	vectors, err := e.Embedder.Embed(ctx, texts)
	e.meter.ModelCall("embeddings", outcomeOf(ctx, err), time.Since(began))
	if model.Failed(err) {
		e.log.WarnContext(ctx, "an embeddings call failed", "error", model.WithoutQuote(err))
	}
	return vectors, err
}
