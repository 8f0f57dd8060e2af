package radar

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/store"
	"parley/internal/discovery/intent"
	"parley/internal/discovery/opportunity"
	"parley/internal/discovery/radar/internal/query"
	"parley/internal/people/contact"
	"parley/internal/people/network"
)

// Suggested is a look among a person's contacts for two to introduce. Its subject is that person.
const Suggested bus.Type = "radar.suggested"

const (
	// freshest is how many contacts people are sought for, and each how many are suggested for one.
	freshest, each = 5, 3
	// mostJudged bounds the contacts in one network whom a seeker is judged against.
	mostJudged = 500
)

// circle is an introducer's contacts, as the networks that the introducer is in know them.
type circle struct {
	introducer string
	// wanting holds the seekers, each with a network in which they seek.
	wanting []query.ListWantingRow
	members map[string]map[string]*intent.Party
}

// circleOf narrows the seekers to one contact, and the networks to one, where these are given.
func (s *Service) circleOf(ctx context.Context, introducerID, seekerID, networkID string) (c circle, err error) {
	from := s.DB.Read()
	contacts, err := contact.Members(ctx, from, introducerID)
	if err != nil || len(contacts) < 2 {
		return c, err
	}
	networks, err := network.Of(ctx, from, introducerID)
	if err != nil {
		return c, err
	}
	only := func(all []string, one string) string {
		return store.List(slices.DeleteFunc(slices.Clone(all), func(id string) bool { return cmp.Or(one, id) != id }))
	}
	wanting, err := query.New(from).ListWanting(ctx, query.ListWantingParams{UserIds: only(contacts, seekerID), NetworkIds: only(networks, networkID)})
	c = circle{introducer: introducerID, members: map[string]map[string]*intent.Party{}}
	seekers := map[string]bool{}
	for _, row := range wanting {
		if !seekers[row.UserID] && len(seekers) == freshest {
			continue
		}
		seekers[row.UserID], c.wanting = true, append(c.wanting, row)
		if c.members[row.NetworkID] == nil && err == nil {
			c.members[row.NetworkID], err = intent.Parties(ctx, from, row.NetworkID, contacts)
		}
	}
	return c, err
}

// digest changes whenever a verdict within the circle could.
func (c circle) digest() string {
	all, _ := json.Marshal(c.members) // plain values, with the keys in order
	return store.HashSecret(string(all))
}

// suggest finds introductions that a person could make, unless their circle is as it was last time.
func (s *Service) suggest(ctx context.Context, introducerID string) error {
	c, circleErr := s.circleOf(ctx, introducerID, "", "")
	row, rowErr := s.state(ctx, introducerID)
	if err := errors.Join(circleErr, rowErr); err != nil || len(c.wanting) == 0 || c.digest() == row.Circle {
		return err
	}
	finds, err := s.findIn(ctx, c)
	if err != nil {
		return err
	}
	return s.DB.Write(ctx, func(tx *store.Tx) error {
		if err := s.offer(ctx, tx, introducerID, finds); err != nil {
			return err
		}
		return query.New(tx).SetCircle(ctx, query.SetCircleParams{UserID: introducerID, Circle: c.digest()})
	})
}

// findIn returns the pairs that pass, best first. None rests on an incognito intent.
func (s *Service) findIn(ctx context.Context, c circle) (finds []opportunity.Opportunity, err error) {
	for _, row := range c.wanting {
		others := slices.Sorted(maps.Keys(c.members[row.NetworkID]))
		found, err := s.Matching.Among(ctx, row.NetworkID, row.UserID, others[:min(len(others), mostJudged)])
		if err != nil {
			return nil, err
		}
		finds = append(finds, found...)
	}
	slices.SortStableFunc(finds, func(a, b opportunity.Opportunity) int { return cmp.Compare(b.Score, a.Score) })
	return finds, nil
}

// offer puts finds to an introducer, until each seeker has their share.
func (s *Service) offer(ctx context.Context, tx *store.Tx, introducerID string, finds []opportunity.Opportunity) error {
	if len(finds) == 0 {
		return nil
	}
	if err := opportunity.Lock(ctx, tx); err != nil {
		return err
	}
	cause, err := s.Bus.Emit(ctx, tx, access.AgentOf(introducerID), Suggested, introducerID, nil)
	if err != nil {
		return err
	}
	served := map[string]bool{}
	for _, find := range finds {
		if served[find.Seeker] {
			continue
		}
		// Suggest passes over some, so only the store can count.
		waiting, err := query.New(tx).CountSuggested(ctx, query.CountSuggestedParams{SeekerID: find.Seeker, IntroducerID: introducerID})
		if served[find.Seeker] = waiting >= each; err == nil && waiting < each {
			err = s.Opportunities.Suggest(bus.Because(ctx, cause), tx, introducerID, find)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
