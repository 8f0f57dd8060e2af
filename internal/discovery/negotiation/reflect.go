package negotiation

import (
	"context"
	"fmt"

	"parley/internal/core/access"
	"parley/internal/core/store"
	"parley/internal/discovery/notebook"
	"parley/internal/discovery/opportunity"
)

func (s *Service) reflectLater(ctx context.Context, tx *store.Tx, id string, pair opportunity.Opportunity) error {
	for _, person := range []string{pair.Seeker, pair.Provider} {
		if err := s.Notebook.Later(ctx, tx, notebook.Due{Person: person, Occasion: notebook.Negotiation, Subject: id}); err != nil {
			return fmt.Errorf("plan a reflection: %w", err)
		}
	}
	return nil
}

// Episode returns a negotiation to reflect on. It is made from the view, so it holds only what its person may read.
func (s *Service) Episode(ctx context.Context, due notebook.Due) (episode notebook.Episode, err error) {
	at, err := s.sit(ctx, access.Person(due.Person), due.Subject)
	if err != nil {
		return episode, err
	}
	v := at.view()
	episode.About, episode.Outcome = v.About, at.Outcome
	if at.Opportunity.VisibleTo(due.Person) {
		episode.Counterpart = v.CounterpartyID
	}
	for _, turn := range v.Turns {
		line := notebook.Line{Own: turn.Speaker.ID == due.Person, Action: string(turn.Action), Text: turn.Message}
		if turn.Reasoning != "" {
			line.Text += " (Private reasoning: " + turn.Reasoning + ")"
		}
		episode.Lines = append(episode.Lines, line)
	}
	return episode, nil
}
