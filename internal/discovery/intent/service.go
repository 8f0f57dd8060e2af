package intent

import (
	"context"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/jobs"
	"parley/internal/core/store"
	"parley/internal/discovery/question"
)

// Service stores intents. Replace and OnLeft need none of the fields.
type Service struct {
	DB    *store.DB
	Judge Judge
	// Interpreter is nil without a model.
	Interpreter Interpreter
	Questions   *question.Service
	// Waiting counts, by intent, the introductions that wait for who.
	Waiting func(ctx context.Context, who access.Actor) (map[string]int, error)
	// Asking counts, by intent, the questions that wait for who.
	Asking func(ctx context.Context, who access.Actor) (map[string]int, error)

	bus                 *bus.Bus
	clarifying          *jobs.Kind[answered]
	sharing             *jobs.Kind[joined]
	refining, rereading *jobs.Kind[worded]
}

func New(events *bus.Bus) *Service { return &Service{bus: events} }

// Register adds the jobs that need the judge, and so cannot run inside an event's transaction.
func (s *Service) Register(queue *jobs.Queue) {
	spec := func(name string) jobs.Spec {
		if s.Interpreter != nil {
			return jobs.Spec{Name: name, Lane: jobs.Outside, Workers: jobs.OutsideWorkers, Priority: 1, Batch: 1}
		}
		return jobs.Spec{Name: name, Lane: "discovery", Priority: 1, Batch: 1}
	}
	s.clarifying = jobs.Register(queue, spec("clarify"), func(ctx context.Context, one []answered) error { return s.clarify(ctx, one[0]) })
	s.sharing = jobs.Register(queue, spec("share"), func(ctx context.Context, one []joined) error { return s.shareExisting(ctx, one[0]) })
	s.refining = jobs.Register(queue, spec("refine"), func(ctx context.Context, one []worded) error { return s.refine(ctx, one[0]) })
	s.rereading = jobs.Register(queue, spec("reread"), func(ctx context.Context, one []worded) error { return s.reread(ctx, one[0]) })
}

// Lock must come before a transaction reads a person's intents or memberships.
func Lock(ctx context.Context, tx *store.Tx, userID string) error {
	return tx.Lock(ctx, "intents "+userID)
}

func (s *Service) write(ctx context.Context, userID string, change func(*store.Tx) error) error {
	return s.DB.Write(ctx, func(tx *store.Tx) error {
		if err := Lock(ctx, tx, userID); err != nil {
			return err
		}
		return change(tx)
	})
}
