package checkin

import (
	"context"
	"slices"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/discovery/checkin/internal/query"
	"parley/internal/discovery/opportunity"
	"parley/internal/discovery/question"
)

// doubtful is the authority below which the other person is asked.
const doubtful = 70

type waitingKey struct{}

// OnShown looks at an introduction that one of its people may now have to answer.
func (s *Service) OnShown(_ context.Context, tx *store.Tx, event bus.Event) error {
	for _, person := range peopleOf(event) {
		store.Gather(tx, waitingKey{}, person, s.queueUptake)
	}
	return nil
}

// OnClaimed looks at the introductions that waited for a person's first sign-in.
func (s *Service) OnClaimed(_ context.Context, tx *store.Tx, event bus.Event) error {
	s.uptake.Add(tx, event.Subject)
	return nil
}

// queueUptake leaves out those who have never signed in, so that a roster costs no job.
func (s *Service) queueUptake(ctx context.Context, tx *store.Tx, people []string) error {
	claimed, err := query.New(tx).ListClaimed(ctx, store.List(people))
	for _, person := range claimed {
		s.uptake.Add(tx, person)
	}
	return err
}

func (s *Service) askUptake(ctx context.Context, people []string) error {
	for _, person := range people {
		visible, err := opportunity.Visible(ctx, s.DB.Read(), access.Person(person))
		if err != nil {
			return err
		}
		for _, o := range visible {
			if err := s.askAbout(ctx, person, o); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Service) askAbout(ctx context.Context, person string, o opportunity.Opportunity) error {
	theirs := o.IntentOf(o.Other(person))
	if due, err := uptakeDue(ctx, s.DB.Read(), person, o); err != nil || !due || theirs == "" {
		return err
	}
	switch authority, err := s.Authority(ctx, theirs); {
	case fault.Is(err, fault.NotFound):
		return nil
	case err != nil || authority >= doubtful:
		return err
	}
	return s.DB.Write(ctx, func(tx *store.Tx) error {
		if err := opportunity.Lock(ctx, tx); err != nil {
			return err
		}
		now, err := opportunity.ByID(ctx, tx, []string{o.ID})
		if err != nil || len(now) == 0 {
			return err
		}
		if due, err := uptakeDue(ctx, tx, person, now[0]); err != nil || !due {
			return err
		}
		_, err = s.Questions.Ask(bus.Because(ctx, o.Cause), tx, access.System, uptakeQuestion(person, o))
		return err
	})
}

// uptakeDue reports whether an introduction waits for a person who has not been asked since its agents agreed.
func uptakeDue(ctx context.Context, from store.Querier, person string, o opportunity.Opportunity) (bool, error) {
	if !o.Awaits(person) || !o.VisibleTo(person) {
		return false, nil
	}
	asked, err := question.About(ctx, from, person, question.Uptake, o.ID)
	return !slices.ContainsFunc(asked, func(q question.Question) bool { return q.CreatedAt.UnixMilli() >= o.AgreedAt }), err
}

// uptakeQuestion is fixed text, so it can carry nothing of the other person's.
func uptakeQuestion(person string, o opportunity.Opportunity) question.Question {
	claim := "what they are looking for"
	if o.Relation != opportunity.Peers && person == o.Seeker {
		claim = "what they offer"
	}
	return question.Question{
		Person: person, Kind: question.Uptake, SourceID: o.ID, Network: o.Network, Title: "Before a yes",
		Prompt: "In an introduction that waits for you, the other person's profile says little to back " + claim + ". It may just be a short profile. Does that matter to you?",
		Options: []question.Option{
			{Label: "I will ask them", Description: "You can once you have both said yes. This answer does not accept."},
			{Label: "It does not matter", Description: "The introduction still waits for your yes or no."},
		},
	}
}

// OnAnswered lapses the uptake questions about an introduction that no longer waits for their person.
func (s *Service) OnAnswered(ctx context.Context, tx *store.Tx, event bus.Event) error {
	found, err := opportunity.ByID(ctx, tx, []string{event.Subject})
	if err != nil || len(found) == 0 || found[0].AgreedAt == 0 {
		return err
	}
	for _, person := range peopleOf(event) {
		if !found[0].Awaits(person) {
			if err := s.lapse(ctx, tx, person, question.Uptake, event.Subject); err != nil {
				return err
			}
		}
	}
	return nil
}

// Advise refuses a yes while an uptake question waits that its caller has not acknowledged.
func (s *Service) Advise(ctx context.Context, who access.Actor, id string, acknowledged []string) error {
	open, err := s.Waiting(ctx, who, question.Uptake, id)
	ids := make([]string, len(open))
	for i, q := range open {
		ids[i] = q.ID
	}
	if err != nil || !slices.ContainsFunc(ids, func(id string) bool { return !slices.Contains(acknowledged, id) }) {
		return err
	}
	return fault.With(fault.New(fault.Conflict, "A question about this introduction is open. Answer it, or accept again with its id in acknowledgedUptakeQuestionIds."),
		map[string]any{"advisory": map[string]any{
			"code": "unresolved_uptake_questions", "advisoryOnly": true, "opportunityId": id, "questions": open, "acknowledgedUptakeQuestionIds": ids,
		}})
}
