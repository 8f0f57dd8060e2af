// Package checkin asks a person two things about an introduction: before their yes,
// whether they mind a claim that nothing backs, and after it, whether the two met.
package checkin

import (
	"context"
	"errors"
	"slices"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/jobs"
	"parley/internal/core/store"
	"parley/internal/discovery/opportunity"
	"parley/internal/discovery/question"
)

// Service asks the questions, and keeps what people say of their meetings.
type Service struct {
	DB            *store.DB
	Bus           *bus.Bus
	Questions     *question.Service
	Opportunities *opportunity.Service
	// Authority says, from 0 to 100, how far its person's profile bears an intent out.
	Authority func(ctx context.Context, intentID string) (int, error)

	uptake *jobs.Kind[string]
}

// Register adds the job that looks at a person's waiting introductions.
func (s *Service) Register(queue *jobs.Queue) {
	s.uptake = jobs.Register(queue, jobs.Spec{Name: "uptake", Lane: "discovery", Priority: 4, Batch: 50}, s.askUptake)
}

// lapse ends a person's waiting questions of one kind about an opportunity.
func (s *Service) lapse(ctx context.Context, tx *store.Tx, userID string, kind question.Kind, id string) error {
	asked, err := question.About(ctx, tx, userID, kind, id)
	for _, q := range asked {
		if q.State == question.Pending {
			err = errors.Join(err, s.Questions.Lapse(ctx, tx, q.ID))
		}
	}
	return err
}

// Waiting returns the questions about an introduction that wait for who's answer.
func (s *Service) Waiting(ctx context.Context, who access.Actor, kind question.Kind, id string) ([]question.Question, error) {
	all, err := s.Questions.List(ctx, who, question.Pending)
	return slices.DeleteFunc(all, func(q question.Question) bool { return q.Kind != kind || q.SourceID != id }), err
}

func peopleOf(event bus.Event) []string {
	return []string{event.Detail["seeker"], event.Detail["provider"]}
}
