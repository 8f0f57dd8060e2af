package match

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/discovery/match/internal/query"
	"parley/internal/discovery/opportunity"
	"parley/internal/people/account"
	"parley/internal/people/network"
)

// NearMiss is the likeliest candidate for an intent whom a rule stopped.
type NearMiss struct {
	Intent, Candidate string
	Rule              Rule
}

func recordNearMiss(ctx context.Context, tx *store.Tx, networkID string, r result) error {
	queries := query.New(tx)
	if err := queries.ClearNearMiss(ctx, query.ClearNearMissParams{NetworkID: networkID, IntentID: r.intent}); err != nil {
		return err
	}
	for _, f := range r.findings {
		if f.Broken != "" {
			return queries.InsertNearMiss(ctx, query.InsertNearMissParams{
				NetworkID: networkID, IntentID: r.intent, CandidateID: f.candidate.ID, Rule: string(f.Broken),
			})
		}
	}
	return nil
}

// NearMisses returns those of a network. It checks no permission: it is for services, which do.
func NearMisses(ctx context.Context, from store.Querier, networkID string) ([]NearMiss, error) {
	rows, err := query.New(from).ListNearMisses(ctx, networkID)
	if err != nil {
		return nil, fmt.Errorf("read near misses: %w", err)
	}
	misses := make([]NearMiss, len(rows))
	for i, row := range rows {
		misses[i] = NearMiss{row.IntentID, row.CandidateID, Rule(row.Rule)}
	}
	return misses, nil
}

// Rank calls each for every seeker's best candidates, up to limit of them and
// best first, with no threshold or cap. A candidate's score is their best over
// the seeker's intents. It changes nothing and calls no other server: where a model
// has judged an intent, its stored verdicts count, and nobody else passes.
func (s *Service) Rank(ctx context.Context, who access.Actor, networkID string, limit int, each func(seeker, candidate account.Person, score float64) error) error {
	if who != access.System {
		return fault.New(fault.Forbidden, "Only the operator can read raw scores.")
	}
	ids, err := network.Members(ctx, s.db.Read(), networkID)
	if err != nil {
		return err
	}
	people, err := account.List(ctx, s.db.Read(), ids)
	if err != nil {
		return err
	}
	slices.SortFunc(people, account.Compare)
	for part := range slices.Chunk(people, 512) {
		b := &batch{network: networkID}
		for _, person := range part {
			b.users = append(b.users, person.ID)
		}
		results, err := s.find(ctx, b, Query{ByMeaning: limit, ByKeyword: limit / 5}, nil)
		if err != nil {
			return err
		}
		for len(results) > 0 {
			seeker, best := results[0].seeker, map[string]finding{}
			for ; len(results) > 0 && results[0].seeker == seeker; results = results[1:] {
				reviewed := slices.ContainsFunc(results[0].findings, func(f finding) bool { return f.tier == opportunity.ByModel })
				for _, f := range results[0].findings {
					if reviewed && f.tier != opportunity.ByModel {
						f.Score *= passedOver
					}
					if held, ok := best[f.candidate.ID]; !ok || f.Score > held.Score {
						best[f.candidate.ID] = f
					}
				}
			}
			for _, f := range slices.SortedFunc(maps.Values(best), betterFirst)[:min(limit, len(best))] {
				if err := each(seeker.Person, f.candidate.Person, f.Score); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
