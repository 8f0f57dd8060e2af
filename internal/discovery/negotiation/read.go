package negotiation

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/skill"
	"parley/internal/core/store"
	"parley/internal/discovery/negotiation/internal/query"
)

// Filter chooses among a person's negotiations. The zero Filter takes them all.
type Filter struct {
	// Status "active" takes all that are not completed.
	Status        string
	Since         time.Time
	Offset, Limit int
	// ByIntent takes only those about an intent of one's own: any, or else Intent.
	ByIntent bool
	Intent   string
}

// List returns who's negotiations, newest first, and how many pass the filter in all.
func (s *Service) List(ctx context.Context, who access.Actor, filter Filter) (views []View, total int, err error) {
	sittings, err := s.known(ctx, who, "")
	if err != nil {
		return nil, 0, err
	}
	sittings = slices.DeleteFunc(sittings, func(at *sitting) bool {
		over, own := at.Outcome != "", at.Opportunity.IntentOf(who.Person)
		if filter.ByIntent && (own == "" || own != cmp.Or(filter.Intent, own)) {
			return true
		}
		return store.Time(at.CreatedAt).Before(filter.Since) || cmp.Or(filter.Status, "all") != "all" && over != (filter.Status == "completed")
	})
	if err := s.fill(ctx, who, sittings); err != nil {
		return nil, 0, err
	}
	views = []View{}
	for _, at := range sittings {
		if v := at.view(); filter.Status != "waiting_for_agent" || v.IsUsersTurn {
			views = append(views, v)
		}
	}
	total = len(views)
	views = views[min(filter.Offset, total):]
	return views[:min(cmp.Or(filter.Limit, total), len(views))], total, nil
}

// Get returns one negotiation, with what its agent needs to take a turn.
func (s *Service) Get(ctx context.Context, who access.Actor, id string) (View, error) {
	at, err := s.sit(ctx, who, id)
	if err != nil {
		return View{}, err
	}
	v := at.view()
	if v.Context, err = s.contextOf(ctx, at); err != nil {
		return View{}, err
	}
	if v.OwnerAnswer, err = at.ownersWord(ctx, s.db.Read()); err != nil || !v.IsUsersTurn {
		return v, err
	}
	v.Memory, err = s.remembered(ctx, who, at)
	return v, err
}

// Behind returns the turns of the latest negotiation of an opportunity, as who may see them.
func (s *Service) Behind(ctx context.Context, who access.Actor, opportunityID string) ([]TurnView, error) {
	rows, err := query.New(s.db.Read()).ListByOpportunity(ctx, store.List([]string{opportunityID}))
	if err != nil || len(rows) == 0 {
		return nil, err
	}
	at, err := s.sit(ctx, who, rows[len(rows)-1].ID)
	if err != nil {
		return nil, err
	}
	return at.view().Turns, nil
}

// Name tells one of who's negotiations from the others, in an approval's sentence.
func (s *Service) Name(ctx context.Context, who access.Actor, id string) (string, error) {
	at, err := s.sit(ctx, who, id)
	if err != nil {
		return "", err
	}
	if own, _ := at.parties(); own.concerned.ID != "" {
		return "about " + skill.Quote(own.concerned.Text), nil
	}
	return "about your profile", nil
}

// count returns how many of who's negotiations began and ended since a time.
func (s *Service) count(ctx context.Context, who access.Actor, since int64) (started, completed int, err error) {
	sittings, err := s.known(ctx, who, "")
	for _, at := range sittings {
		if at.CreatedAt >= since {
			started++
		}
		if at.Outcome != "" && at.FinishedAt >= since {
			completed++
		}
	}
	return started, completed, err
}

// Transcripts returns, by opportunity, the turns of its latest negotiation. It
// leaves out those in which who has no seat.
func (s *Service) Transcripts(ctx context.Context, who access.Actor, opportunityIDs []string) (map[string][]Turn, error) {
	rows, err := query.New(s.db.Read()).ListByOpportunity(ctx, store.List(opportunityIDs))
	if err != nil {
		return nil, fmt.Errorf("read negotiations: %w", err)
	}
	latest := make(map[string]string, len(rows))
	for _, row := range rows {
		latest[row.OpportunityID] = row.ID
	}
	messages, err := s.conversations.Messages(ctx, who, slices.Collect(maps.Values(latest))...)
	if err != nil {
		return nil, err
	}
	transcripts := make(map[string][]Turn, len(latest))
	for opportunityID, id := range latest {
		if len(messages[id]) > 0 {
			transcripts[opportunityID] = turnsOf(messages[id])
		}
	}
	return transcripts, nil
}
