package match

import (
	"context"
	"errors"

	"parley/internal/core/access"
	"parley/internal/discovery/match/internal/query"
	"parley/internal/discovery/opportunity"
)

// Progress is how far matching has come with one intent. It tells nothing of who was found.
type Progress struct {
	// Searching means that a search, or the planning of its finds, is still to come.
	Searching bool
	// Talking counts the negotiations that its search began and that have not ended.
	Talking int
	// Unplaced means that someone was found, with whom no negotiation could begin.
	Unplaced bool
	// Open and Met count the introductions that its person can see.
	Open, Met int
}

// Progress returns that of each of who's intents, by id. One with none is left out.
func (s *Service) Progress(ctx context.Context, who access.Actor) (map[string]Progress, error) {
	// In the pipeline's order, so that work which moves on meanwhile is seen at its next step.
	from := s.db.Read()
	unsettled, unsettledErr := query.New(from).ListUnsettled(ctx, who.Person)
	planning, planningErr := opportunity.Planning(ctx, from, who.Person)
	seeking, seekingErr := opportunity.Seeking(ctx, from, []string{who.Person})
	visible, visibleErr := opportunity.Visible(ctx, from, who)

	all := map[string]Progress{}
	for _, id := range unsettled {
		all[id] = Progress{Searching: true}
	}
	for _, o := range seeking {
		p := all[o.SeekerIntent]
		switch {
		case !who.Reaches(o.Network):
		case o.Status == opportunity.Negotiating:
			p.Talking++
		case o.Status == opportunity.Latent && o.Introducer == "": // a suggestion is its introducer's alone
			p.Searching, p.Unplaced = p.Searching || planning, true
		}
		all[o.SeekerIntent] = p
	}
	for _, o := range visible {
		p := all[o.IntentOf(who.Person)]
		switch o.Status {
		case opportunity.Pending:
			p.Open++
		case opportunity.Accepted:
			p.Met++
		}
		all[o.IntentOf(who.Person)] = p
	}
	return all, errors.Join(unsettledErr, planningErr, seekingErr, visibleErr)
}
