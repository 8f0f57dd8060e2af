package intent

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"parley/internal/core/access"
)

// leastNearness is the cosine from which an intent is about a query.
const leastNearness = 0.2

type searchInput struct {
	Query string `json:"query" minLength:"1" maxLength:"500"`
	Limit int    `json:"limit,omitempty" minimum:"1" maximum:"100"`
}

// search finds who's own live intents: first those with all the query's words, then those near it in meaning.
func (s *Service) search(ctx context.Context, who access.Actor, in searchInput) (Listing, error) {
	views, err := own(ctx, s.DB.Read(), who)
	if err != nil {
		return Listing{}, err
	}
	views = slices.DeleteFunc(views, func(v View) bool { return !v.Live() })
	texts := make([]string, len(views))
	for i, v := range views {
		texts[i] = v.Text
	}
	nearness, err := s.Judge.Nearness(ctx, in.Query, texts)
	if err != nil {
		return Listing{}, err
	}
	words, scores := strings.Fields(strings.ToLower(in.Query)), map[string]float32{}
	for i, v := range views {
		text := strings.ToLower(v.Text)
		scores[v.ID] = nearness[i]
		if !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) }) {
			scores[v.ID] += 2 // above any cosine
		}
	}
	views = slices.DeleteFunc(views, func(v View) bool { return scores[v.ID] < leastNearness })
	slices.SortStableFunc(views, func(a, b View) int { return cmp.Compare(scores[b.ID], scores[a.ID]) })
	return Paging{Limit: in.Limit}.of(views), nil
}
