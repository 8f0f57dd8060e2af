package summary

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/discovery/intent"
	"parley/internal/discovery/negotiation"
	"parley/internal/discovery/opportunity"
	"parley/internal/people/account"
	"parley/internal/people/network"
)

// Service sums networks up.
type Service struct {
	DB           *store.DB
	Negotiations *negotiation.Service
	// Judge is copied to each Summary.
	Judge string
}

// Of returns how a network stands now.
func (s *Service) Of(ctx context.Context, who access.Actor, community network.Network) (*Summary, error) {
	if who != access.System {
		return nil, fault.New(fault.Forbidden, "Only the operator can read a whole network.")
	}
	members, err := network.Members(ctx, s.DB.Read(), community.ID)
	if err != nil {
		return nil, err
	}
	parties, err := intent.PartiesWithPaused(ctx, s.DB.Read(), community.ID, members)
	if err != nil {
		return nil, err
	}
	for _, party := range parties {
		conceal(party)
	}
	summary := &Summary{Title: community.Title, Judge: s.Judge, Cap: community.Cap}
	byName := func(a, b *intent.Party) int { return account.Compare(a.Person, b.Person) }
	for _, party := range slices.SortedFunc(maps.Values(parties), byName) {
		person := Person{ID: party.ID, Name: party.Name, Email: party.Email, Bio: party.Bio, Location: party.Location}
		for _, held := range party.Intents {
			if held.Side != intent.Limit {
				person.Intents = append(person.Intents, Intent{held.Text, string(held.Side)})
			}
		}
		summary.People = append(summary.People, person)
	}
	negotiated, err := opportunity.Negotiated(ctx, s.DB.Read(), community.ID)
	if err != nil {
		return nil, err
	}
	negotiated = among(parties, negotiated)
	if err := s.addPairs(ctx, who, summary, parties, negotiated); err != nil {
		return nil, err
	}
	return summary, s.addUnmatched(ctx, summary, community.ID, parties, negotiated)
}

// conceal takes the text of a party's incognito intents out of the organiser's reach.
func conceal(party *intent.Party) {
	for i, held := range party.Intents {
		if held.Incognito && held.Side.Wants() {
			party.Intents[i].Text = "a private request"
		} else if held.Incognito {
			party.Intents[i].Text = "a private offer"
		}
	}
}

func concealed(party *intent.Party) bool {
	return slices.ContainsFunc(party.Intents, func(held intent.Intent) bool { return held.Incognito })
}

// among keeps the finds between present members, best first. A refusal
// outlasts a membership, so some name people who have left.
func among(parties map[string]*intent.Party, finds []opportunity.Opportunity) []opportunity.Opportunity {
	finds = slices.DeleteFunc(finds, func(o opportunity.Opportunity) bool { return parties[o.Seeker] == nil || parties[o.Provider] == nil })
	slices.SortFunc(finds, func(a, b opportunity.Opportunity) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.Draw, b.Draw))
	})
	return finds
}

func (s *Service) addPairs(ctx context.Context, who access.Actor, summary *Summary, parties map[string]*intent.Party, negotiated []opportunity.Opportunity) error {
	ids := make([]string, len(negotiated))
	for i, found := range negotiated {
		ids[i] = found.ID
	}
	transcripts, err := s.Negotiations.Transcripts(ctx, who, ids)
	if err != nil {
		return err
	}
	for _, found := range negotiated {
		pair := Pair{Seeker: found.Seeker, Candidate: found.Provider, Score: found.Score, Relation: found.Relation, Reason: found.Reason}
		for _, turn := range transcripts[found.ID] {
			speaker := found.Provider
			if turn.Seat == negotiation.Initiator {
				speaker = found.Seeker
			}
			pair.Turns = append(pair.Turns, Turn{speaker, string(turn.Action), turn.Message})
		}
		// These may date from before the intent turned incognito.
		if concealed(parties[found.Seeker]) || concealed(parties[found.Provider]) {
			pair.Turns, pair.Reason = nil, "One of the two has an incognito intent, so the reason is not shown."
		}
		switch found.Status {
		case opportunity.Pending, opportunity.Accepted:
			summary.Introductions = append(summary.Introductions, pair)
		case opportunity.Rejected, opportunity.Stalled:
			if found.AgreedAt == 0 { // otherwise a person said no, which is their own affair
				summary.Declined = append(summary.Declined, pair)
			}
		}
	}
	return nil
}
