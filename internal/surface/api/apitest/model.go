package apitest

import "parley/internal/adapter/llm/llmtest"

// Model gives the server a scripted language model, and leaves matching to the local tier.
func Model(fake *llmtest.Server) Option {
	return func(s *Server) { s.config.Model.Config, s.config.Model.LocalJudge = fake.Config(), true }
}

// ModelTier gives the server a scripted language model, which also judges.
func ModelTier(fake *llmtest.Server) Option {
	return func(s *Server) { s.config.Model.Config = fake.Config() }
}
