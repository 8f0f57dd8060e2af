package summary

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"parley/internal/discovery/intent"
	"parley/internal/discovery/match"
	"parley/internal/discovery/opportunity"
	"parley/internal/discovery/wording"
	"parley/internal/people/network"
)

// Each sentence takes the candidate's name, the seeker's name and what was sought.
var brokenRules = map[match.Rule]string{
	match.SameSide:     "%[2]s asks: %[3]s. %[1]s seems to want the same, and does not offer it.",
	match.AdjacentRole: "%[2]s asks: %[3]s. %[1]s came close, but seems to work in a neighbouring role.",
	match.AboutNotIs:   "%[2]s asks: %[3]s. %[1]s came close, but seems to write or talk about it, not to do it.",
	match.NoLonger:     "%[2]s asks: %[3]s. %[1]s came close, but only by past work.",
	match.Place:        "%[2]s asks: %[3]s. %[1]s could fit, but they are too far apart.",
	match.Budget:       "%[2]s asks: %[3]s. %[1]s could fit, but the price is beyond the budget.",
	match.Colleagues:   "%[2]s asks: %[3]s. %[1]s could fit, but they work together already.",
}

// addUnmatched gives each person without an introduction the most telling reason.
func (s *Service) addUnmatched(ctx context.Context, summary *Summary, networkID string, parties map[string]*intent.Party, negotiated []opportunity.Opportunity) error {
	e := explainer{parties: parties, limit: summary.Cap, loads: summary.loads(), servedBy: map[string]string{}, reasons: map[string]string{}}
	for _, found := range slices.Backward(negotiated) { // so that the best is kept
		if found.Status == opportunity.Pending || found.Status == opportunity.Accepted {
			e.servedBy[found.SeekerIntent] = found.Provider
		}
	}
	var alone []string
	for _, person := range summary.People {
		if e.loads[person.ID] == 0 {
			alone = append(alone, person.ID)
		}
	}
	elsewhere, elsewhereErr := s.introducedElsewhere(ctx, networkID)
	passedOver, passedOverErr := opportunity.PassedOver(ctx, s.DB.Read(), networkID, alone)
	misses, missesErr := match.NearMisses(ctx, s.DB.Read(), networkID)
	if err := errors.Join(elsewhereErr, passedOverErr, missesErr); err != nil {
		return err
	}
	passedOver = among(parties, passedOver)

	for _, found := range among(parties, elsewhere) {
		why := fmt.Sprintf("%s and %s are already introduced in another network.", parties[found.Seeker].Name, parties[found.Provider].Name)
		e.explain(why, found.Seeker, found.Provider)
	}
	for _, found := range negotiated {
		if found.Status == opportunity.Rejected && found.AgreedAt != 0 {
			e.explain("An introduction was found, and did not go ahead.", found.Seeker, found.Provider)
		}
	}
	for _, pair := range summary.Declined {
		e.explain(pair.Reason, pair.Seeker, pair.Candidate)
	}
	for _, found := range passedOver {
		if found.Score >= opportunity.Strong {
			e.passedOver(found, "could fit, but")
		}
	}
	e.nearMisses(summary.People, misses)
	for _, found := range passedOver {
		// A weak candidate for a wish that is met was never in the running.
		if found.Score < opportunity.Strong && e.servedBy[found.SeekerIntent] == "" {
			e.passedOver(found, "is only a loose fit, and")
		}
	}
	for _, id := range alone {
		e.explain(nobodyFits(parties[id]), id)
		summary.Unmatched = append(summary.Unmatched, Unmatched{id, e.reasons[id]})
	}
	return nil
}

// introducedElsewhere returns the introductions of the other networks, since no pair is introduced twice.
func (s *Service) introducedElsewhere(ctx context.Context, networkID string) ([]opportunity.Opportunity, error) {
	networks, err := network.List(ctx, s.DB.Read())
	if err != nil {
		return nil, err
	}
	var all []opportunity.Opportunity
	for _, other := range networks {
		if other.ID == networkID {
			continue
		}
		negotiated, err := opportunity.Negotiated(ctx, s.DB.Read(), other.ID)
		if err != nil {
			return nil, err
		}
		all = append(all, negotiated...)
	}
	return slices.DeleteFunc(all, func(o opportunity.Opportunity) bool { return o.Status != opportunity.Pending }), nil
}

// explainer keeps the first reason that it is given for each person.
type explainer struct {
	parties  map[string]*intent.Party
	limit    int
	loads    map[string]int    // introductions, by person
	servedBy map[string]string // the person who is introduced for an intent
	reasons  map[string]string
}

func (e explainer) explain(why string, people ...string) {
	for _, id := range people {
		if e.reasons[id] == "" {
			e.reasons[id] = why
		}
	}
}

func (e explainer) passedOver(found opportunity.Opportunity, fits string) {
	seeker, provider := e.parties[found.Seeker], e.parties[found.Provider]
	var obstacle string
	switch other := e.servedBy[found.SeekerIntent]; {
	case other != "":
		obstacle = fmt.Sprintf("%s meets %s for that", seeker.Name, e.parties[other].Name)
	case e.loads[provider.ID] >= e.limit:
		obstacle = fmt.Sprintf("has reached the cap of %d", e.limit)
	case e.loads[seeker.ID] >= e.limit:
		obstacle = fmt.Sprintf("%s has reached the cap of %d", seeker.Name, e.limit)
	default:
		obstacle = "was passed over"
	}
	sought, _ := seeker.Intent(found.SeekerIntent)
	e.explain(fmt.Sprintf("%s asks: %s. %s %s %s.", seeker.Name, wording.Quote(sought.Text), provider.Name, fits, obstacle), seeker.ID, provider.ID)
}

func (e explainer) nearMisses(people []Person, misses []match.NearMiss) {
	missOf := map[string]match.NearMiss{}
	for _, miss := range misses {
		missOf[miss.Intent] = miss
	}
	for _, person := range people {
		for _, sought := range e.parties[person.ID].Intents {
			miss := missOf[sought.ID]
			if candidate, sentence := e.parties[miss.Candidate], brokenRules[miss.Rule]; candidate != nil && sentence != "" {
				e.explain(fmt.Sprintf(sentence, candidate.Name, person.Name, wording.Quote(sought.Text)), person.ID, candidate.ID)
			}
		}
	}
}

// nobodyFits says what was not found, and not that it is not there: a judge can miss it.
func nobodyFits(party *intent.Party) string {
	var sentences []string
	for _, try := range []struct {
		side intent.Side
		lead string
	}{
		{intent.Seeks, "Found nobody who offers "},
		{intent.Peer, "Found nobody else who is after "},
		{intent.Offers, "Found nobody who is looking for their offer: "},
	} {
		var texts []string
		for _, held := range party.Intents {
			if held.Side == try.side {
				texts = append(texts, held.Text)
			}
		}
		if len(texts) > 0 {
			sentences = append(sentences, try.lead+anyOf(texts)+".")
		}
	}
	switch {
	case len(sentences) > 0:
		return strings.Join(sentences, " ")
	case party.Bio != "":
		return "They named nothing that they seek or offer, and their bio fits nobody's request."
	}
	return "They named nothing that they seek or offer."
}

func anyOf(texts []string) string {
	first := wording.Quote(texts[0])
	switch len(texts) {
	case 1:
		return first
	case 2:
		return first + " or " + wording.Quote(texts[1])
	}
	return fmt.Sprintf("%s or the %d other things that they named", first, len(texts)-1)
}
