package app

import (
	"cmp"
	"context"

	"parley/internal/assistant/memory"
	"parley/internal/core/access"
)

// AssistantConfig says what the personal agent keeps and reads.
type AssistantConfig struct {
	// A limit of zero means the default.
	Memory memory.Limits
}

// assisting is the part of an App that gives the personal agent its memory and its tools.
type assisting struct {
	Memory *memory.Service
}

func (a *App) wireMemory() {
	given, usual := a.Assistant.Memory, memory.DefaultLimits
	a.Memory = &memory.Service{DB: a.db, Bus: a.Bus, Live: a.Live, Encoder: a.Encoder, Limits: memory.Limits{
		EntryBytes:       cmp.Or(given.EntryBytes, usual.EntryBytes),
		PersonBytes:      cmp.Or(given.PersonBytes, usual.PersonBytes),
		RecallCharacters: cmp.Or(given.RecallCharacters, usual.RecallCharacters),
	}}
	a.Gate.Add(a.Memory.Skills()...)
	a.Gate.Name("memoryId", a.Memory.Name)
	a.Accounts.AddExport("memories", func(ctx context.Context, who access.Actor) (any, error) { return a.Memory.List(ctx, who) })
	a.sweeps = append(a.sweeps, a.Memory.Reindex)
}
