package notebook

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"parley/internal/core/store"
	"parley/internal/discovery/notebook/internal/query"
)

// These check no permission: they are for the negotiator, which keeps each person's entries to their own side.

// Of returns people's entries, newest first.
func (s *Service) Of(ctx context.Context, userIDs ...string) (map[string][]Entry, error) {
	entries, err := read(ctx, s.DB.Read(), s.DB.Now(), userIDs...)
	for id := range entries {
		entries[id] = slices.DeleteFunc(entries[id], Entry.faded)
	}
	return entries, err
}

// Guarded returns those of the people who have a rule that Withholds.
func Guarded(ctx context.Context, from store.Querier, userIDs []string) (map[string]bool, error) {
	ids, err := query.New(from).ListGuarded(ctx, store.List(userIDs))
	if err != nil {
		return nil, fmt.Errorf("read disclosure rules: %w", err)
	}
	guarded := make(map[string]bool, len(ids))
	for _, id := range ids {
		guarded[id] = true
	}
	return guarded, nil
}

// Relevant returns what bears on a negotiation about a topic: every rule and dictated limit, the nearest
// of the other limits and of the tactics, and the dossier on the counterpart, if one is given.
func (s *Service) Relevant(ctx context.Context, entries []Entry, topic, counterpartID string) ([]Entry, error) {
	const nearest = 5
	var relevant []Entry
	ranked := map[Kind][]Entry{}
	for _, e := range entries {
		switch {
		case e.Kind == Dossier && e.Counterpart != counterpartID:
		case e.Kind == Tactic || e.Kind == Limit && e.Source != Dictated:
			ranked[e.Kind] = append(ranked[e.Kind], e)
		default:
			relevant = append(relevant, e)
		}
	}
	for _, kind := range []Kind{Limit, Tactic} {
		some := ranked[kind]
		if len(some) > nearest {
			if err := s.sortByNearness(ctx, some, topic); err != nil {
				return nil, err
			}
		}
		relevant = append(relevant, some[:min(nearest, len(some))]...)
	}
	return relevant, nil
}

func (s *Service) sortByNearness(ctx context.Context, entries []Entry, topic string) error {
	texts := make([]string, len(entries))
	for i, e := range entries {
		texts[i] = e.Text
	}
	measured, err := s.Nearness(ctx, topic, texts)
	if err != nil {
		return err
	}
	nearness := map[string]float32{}
	for i, e := range entries {
		nearness[e.ID] = measured[i]
	}
	slices.SortStableFunc(entries, func(a, b Entry) int {
		return cmp.Or(cmp.Compare(nearness[b.ID], nearness[a.ID]), cmp.Compare(b.Confidence, a.Confidence))
	})
	return nil
}
