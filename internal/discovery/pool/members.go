package pool

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"parley/internal/core/store"
	"parley/internal/discovery/intent"
	"parley/internal/discovery/opportunity"
)

const (
	// leastPool is how many people make a pool, and mostRead how many a miner reads at once.
	leastPool, mostRead = 5, 24
	longestText         = 400
	// leastOverlap is the Jaccard index below which a pool is no longer the one that was mined.
	leastOverlap = 0.7
)

// members holds the best open opportunity with each person in a pool, best first.
type members []opportunity.Opportunity

func membersOf(ctx context.Context, from store.Querier, r *record) (members, error) {
	found, err := opportunity.Seeking(ctx, from, []string{r.UserID})
	slices.SortFunc(found, func(a, b opportunity.Opportunity) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.Draw, b.Draw))
	})
	var pool members
	for _, o := range found {
		counted := slices.ContainsFunc(pool, func(m opportunity.Opportunity) bool { return m.Provider == o.Provider })
		if o.SeekerIntent == r.id && o.Introducer == "" && o.Status.Open() && !counted {
			pool = append(pool, o)
		}
	}
	return pool, err
}

// drift reports whether the pool has moved away from the one that was mined, and whether anybody is new in it.
func (m members) drift(r *record) (moved, newcomers bool) {
	shared, either := 0, len(m)
	for _, o := range m {
		if p := r.people[o.Provider]; p != nil && p.mined {
			shared++
		}
	}
	for _, p := range r.people {
		if p.mined {
			either++
		}
	}
	return float64(shared) < leastOverlap*float64(either-shared), shared < len(m)
}

var wordPattern = regexp.MustCompile(`[\pL\pN]+`)

// shareable returns what fellow members may read of each, and the words of all their names.
func (m members) shareable(ctx context.Context, from store.Querier) (candidates []Candidate, names []string, err error) {
	veil, err := opportunity.VeilOver(ctx, from, m)
	if err != nil {
		return nil, nil, err
	}
	for _, o := range m {
		parties, err := intent.PartiesWithPaused(ctx, from, o.Network, []string{o.Provider})
		if err != nil {
			return nil, nil, err
		}
		party := cmp.Or(parties[o.Provider], &intent.Party{}) // they may just have left

		if veil.Covers(o, o.Provider) { // a side drawn from their profile would hint at who holds that intent
			party = &intent.Party{}
		}
		fits, known := party.Intent(o.ProviderIntent)
		texts := party.Background()
		if known && !fits.Incognito && !fits.Paused && fits.Side != intent.Limit {
			texts = slices.Insert(texts, 0, fits.Text)
		}
		own := slices.DeleteFunc(wordPattern.FindAllString(party.Name, -1), func(word string) bool { return len(word) < 2 })
		text := []rune(wordPattern.ReplaceAllStringFunc(strings.TrimSpace(strings.Join(texts, "\n")), func(word string) string {
			if slices.Contains(own, word) {
				return "…"
			}
			return word
		}))
		location := []rune(party.Location)
		candidates = append(candidates, Candidate{string(text[:min(len(text), longestText)]), string(location[:min(len(location), longestText/4)])})
		names = append(names, own...)
	}
	return candidates, names, nil
}
