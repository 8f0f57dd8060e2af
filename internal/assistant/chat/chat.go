// Package chat is a person's conversation with their agent. A message opens a
// turn, and a job answers it: it asks a model, runs the skills that the model
// calls, and stores each step, so that it can go on from any of them.
package chat

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/conversation"
	"parley/internal/core/jobs"
	"parley/internal/core/model"
	"parley/internal/core/skill"
	"parley/internal/core/store"
)

// Answered is the event of a turn ending. Its subject is the turn, for ReadAnswer;
// its detail names the user and the thread.
const Answered bus.Type = "chat.answered"

// Limits bound a run and a thread. Zero means the default.
type Limits struct {
	// Steps is the most model calls for one message.
	Steps int
	// Context is the size of the model's context in tokens, which the prompt is fitted to.
	Context int
	// Length is the most messages that one thread answers.
	Length int
}

// DefaultLimits suit a small local model.
var DefaultLimits = Limits{Steps: 12, Context: 4096, Length: 1000}

// Models asks a language model, within a person's budget.
type Models interface {
	Available() bool
	Complete(ctx context.Context, who access.Actor, purpose string, request model.Request) (model.Reply, error)
}

// Encoder turns texts into unit vectors.
type Encoder interface {
	Embed(ctx context.Context, texts []string) ([][]float32, error)
}

// Guide is a page of instructions that read_guide returns. Its words enter the
// system text, so they must be Parley's or the operator's.
type Guide struct{ Name, Description string }

// Scene is a thread so far.
type Scene struct {
	// Who is the agent as which calls run.
	Who access.Actor
	// Shared means that others read the answer. Skills that read private things are
	// then refused, and a change returns no data.
	Shared bool
	// Entries are the latest turns, with every call's Result. The last Said or Outcome
	// began the turn to answer, and the entries after it are that turn's steps.
	Entries []Entry
}

// Service holds threads and runs their turns. Set its fields while wiring, then call Register.
type Service struct {
	DB            *store.DB
	Bus           *bus.Bus
	Gate          *skill.Gate
	Conversations *conversation.Service
	Log           *slog.Logger
	Limits        Limits

	// Any of the rest may be nil.

	Models  Models
	Encoder Encoder
	// Local takes a step when no model can. A reply without calls ends the turn.
	Local func(context.Context, Scene) (model.Reply, error)
	// Recall returns what who's person has had remembered, the most relevant to about first.
	Recall func(ctx context.Context, who access.Actor, about string) (string, error)
	Guides func() []Guide

	turns   *jobs.Kind[string]
	feeds   feeds
	pieces  *store.Group
	running running
	writes  together
	picker  picker
}

// Register adds the job that answers a turn.
func (s *Service) Register(queue *jobs.Queue) {
	// A run mostly waits for a model, so many go at once.
	const workers = 1000
	s.Limits = Limits{cmp.Or(s.Limits.Steps, DefaultLimits.Steps), cmp.Or(s.Limits.Context, DefaultLimits.Context), cmp.Or(s.Limits.Length, DefaultLimits.Length)}
	s.feeds.relayed, s.pieces = s.DB.Postgres(), &store.Group{DB: s.DB}
	s.picker.start(s.Encoder)
	s.turns = jobs.Register(queue, jobs.Spec{Name: "chat", Lane: "chat", Workers: workers, Priority: 1, Batch: 1},
		func(ctx context.Context, ids []string) error { return s.answer(ctx, ids[0]) })
}

// Close ends every Feed, and the model calls that no job has taken over.
func (s *Service) Close() {
	s.feeds.close()
	s.running.close()
}

func (s *Service) hasModel() bool { return s.Models != nil && s.Models.Available() }

// Thread is one conversation with the agent.
type Thread struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	// Place is where a channel holds it. Shared means that others read the answers there.
	Place  string `json:"place,omitempty"`
	Shared bool   `json:"shared,omitempty"`
	// AgentID is the agent whose key opened it, and alone can write in it.
	AgentID   string    `json:"agentId,omitempty"`
	Running   bool      `json:"running"`
	CreatedAt time.Time `json:"createdAt"`
	UpdatedAt time.Time `json:"updatedAt"`
}
