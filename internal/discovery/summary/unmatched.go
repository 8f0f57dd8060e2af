package summary

import (
	"context"
	"fmt"
	"slices"

	"parley/internal/discovery/intent"
	"parley/internal/discovery/match"
	"parley/internal/discovery/opportunity"
	"parley/internal/discovery/wording"
)

// Each sentence takes the candidate's name, the seeker's name and what was sought.
var brokenRules = map[match.Rule]string{
	match.SameSide:     "%[1]s and %[2]s want the same thing, %[3]s, and neither offers it.",
	match.AdjacentRole: "%[1]s came closest to %[3]s for %[2]s, but works in a neighbouring role.",
	match.AboutNotIs:   "%[1]s came closest to %[3]s for %[2]s, but writes or talks about it and does not do it.",
	match.NoLonger:     "%[1]s came closest to %[3]s for %[2]s, but does not do that now.",
	match.Place:        "%[1]s would fit %[3]s for %[2]s, but they are too far apart.",
	match.Budget:       "%[1]s would fit %[3]s for %[2]s, but the price is beyond the budget.",
	match.Colleagues:   "%[1]s would fit %[3]s for %[2]s, but they work together already.",
}

// addUnmatched gives each person without an introduction the most telling
// reason: a refusal, the cap, a broken rule, or that nobody fits.
func (s *Service) addUnmatched(ctx context.Context, summary *Summary, networkID string, parties map[string]*intent.Party) error {
	introduced := map[string]int{}
	for _, pair := range summary.Introductions {
		introduced[pair.Seeker]++
		introduced[pair.Candidate]++
	}
	var alone []string
	for _, person := range summary.People {
		if introduced[person.ID] == 0 {
			alone = append(alone, person.ID)
		}
	}
	reasons := map[string]string{}
	explain := func(why string, people ...string) {
		for _, id := range people {
			if reasons[id] == "" {
				reasons[id] = why
			}
		}
	}

	for _, pair := range summary.Declined {
		explain(pair.Reason, pair.Seeker, pair.Candidate)
	}
	passedOver, err := opportunity.PassedOver(ctx, s.DB.Read(), networkID, alone)
	if err != nil {
		return err
	}
	slices.SortFunc(passedOver, betterFirst)
	for _, found := range passedOver {
		seeker, provider := parties[found.Seeker], parties[found.Provider]
		if seeker == nil || provider == nil {
			continue
		}
		sought, _ := seeker.Intent(found.SeekerIntent)
		why := fmt.Sprintf("%s could fit %s for %s, but ", provider.Name, wording.Quote(sought.Text), seeker.Name)
		switch {
		case introduced[provider.ID] >= summary.Cap:
			why += fmt.Sprintf("has reached the cap of %d.", summary.Cap)
		case introduced[seeker.ID] >= summary.Cap:
			why += fmt.Sprintf("%s has reached the cap of %d.", seeker.Name, summary.Cap)
		case found.Score < opportunity.Strong:
			continue
		default:
			why += "someone else fits better."
		}
		explain(why, seeker.ID, provider.ID)
	}
	misses, err := match.NearMisses(ctx, s.DB.Read(), networkID)
	if err != nil {
		return err
	}
	missOf := map[string]match.NearMiss{}
	for _, miss := range misses {
		missOf[miss.Intent] = miss
	}
	for _, person := range summary.People {
		for _, sought := range parties[person.ID].Intents {
			if miss := missOf[sought.ID]; parties[miss.Candidate] != nil {
				why := fmt.Sprintf(brokenRules[miss.Rule], parties[miss.Candidate].Name, person.Name, wording.Quote(sought.Text))
				explain(why, person.ID, miss.Candidate)
			}
		}
	}

	for _, id := range alone {
		explain(nobodyFits(parties[id]), id)
		summary.Unmatched = append(summary.Unmatched, Unmatched{id, reasons[id]})
	}
	return nil
}

func nobodyFits(party *intent.Party) string {
	for _, try := range []struct {
		side   intent.Side
		format string
	}{
		{intent.Seeks, "Nobody here offers %s."},
		{intent.Peer, "Nobody else here is after %s."},
		{intent.Offers, "Nobody here is looking for what they offer: %s."},
	} {
		if i := slices.IndexFunc(party.Intents, func(held intent.Intent) bool { return held.Side == try.side }); i >= 0 {
			return fmt.Sprintf(try.format, wording.Quote(party.Intents[i].Text))
		}
	}
	if party.Bio != "" {
		return "They named nothing that they seek or offer, and their bio fits nobody's request."
	}
	return "They named nothing that they seek or offer."
}
