package match

import (
	"cmp"
	"context"
	"slices"

	"parley/internal/core/bus"
	"parley/internal/core/store"
	"parley/internal/discovery/intent"
	"parley/internal/discovery/opportunity"
	"parley/internal/people/network"
)

// Again queues a person's searches, in each of their networks.
func (s *Service) Again(ctx context.Context, tx *store.Tx, userID string) error {
	networks, err := network.Of(ctx, tx, userID)
	for _, id := range networks {
		s.searching.Add(tx, due{Member: Member{userID, id}, Cause: bus.CauseOf(ctx)})
	}
	return err
}

// Among judges some members of a network for a seeker's intents there, and returns the finds that pass,
// best first. It stores no opportunity. A third person may see the result, so none rests on an incognito intent.
// It calls no model, and uses the verdicts that one has left. It must not run in a transaction.
func (s *Service) Among(ctx context.Context, networkID, seekerID string, candidateIDs []string) ([]opportunity.Opportunity, error) {
	return s.among(ctx, networkID, seekerID, candidateIDs, false)
}

// Consider is Among for the seeker's own eyes, so their incognito intents count. The candidate's still do not.
func (s *Service) Consider(ctx context.Context, networkID, seekerID, candidateID string) ([]opportunity.Opportunity, error) {
	return s.among(ctx, networkID, seekerID, []string{candidateID}, true)
}

func (s *Service) among(ctx context.Context, networkID, seekerID string, candidateIDs []string, own bool) ([]opportunity.Opportunity, error) {
	seekers, descriptions, err := s.describe(ctx, &batch{network: networkID, users: []string{seekerID}})
	if err != nil || len(seekers) == 0 {
		return nil, err
	}
	parties, err := intent.Parties(ctx, s.db.Read(), networkID, candidateIDs)
	if err != nil {
		return nil, err
	}
	var candidates []*intent.Party
	for id, party := range parties {
		if id != seekerID {
			candidates = append(candidates, party)
		}
	}
	var cases []Case
	for _, held := range seekers[0].Intents {
		if (own || !held.Incognito) && slices.ContainsFunc(descriptions[0].Mirrors, func(m Mirror) bool { return m.Intent == held.ID }) {
			cases = append(cases, Case{Seeker: seekers[0], Intent: held.ID, Candidates: candidates})
		}
	}
	results, err := s.evaluate(ctx, networkID, cases)
	if err != nil {
		return nil, err
	}
	var finds []opportunity.Opportunity
	for _, r := range results {
		for _, f := range r.passed() {
			if f.Relation == opportunity.Mutual && (hasIncognito(r.seeker) || hasIncognito(f.candidate)) {
				f.Relation = opportunity.Helps // the way back may rest on it
			}
			// A model saw all of the candidate, whatever it names as its evidence.
			if theirs, _ := f.candidate.Intent(f.Intent); !theirs.Incognito && !(f.tier == opportunity.ByModel && hasIncognito(f.candidate)) {
				finds = append(finds, r.find(networkID, f))
			}
		}
	}
	slices.SortStableFunc(finds, func(a, b opportunity.Opportunity) int { return cmp.Compare(b.Score, a.Score) })
	return finds, nil
}

func hasIncognito(party *intent.Party) bool {
	return slices.ContainsFunc(party.Intents, func(held intent.Intent) bool { return held.Incognito })
}
