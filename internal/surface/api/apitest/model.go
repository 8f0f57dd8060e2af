package apitest

import "parley/internal/adapter/llm/llmtest"

// Model gives the server a scripted language model.
func Model(fake *llmtest.Server) Option {
	return func(s *Server) { s.config.Model.Config = fake.Config() }
}
