package opportunity

import (
	"context"
	"errors"
	"slices"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/store"
	"parley/internal/discovery/opportunity/internal/query"
	"parley/internal/people/network"
)

// introduceWaiting begins the negotiations that there is room for, or queues them for review.
func (s *Service) introduceWaiting(ctx context.Context) error {
	return s.db.Write(ctx, func(tx *store.Tx) error {
		if err := Lock(ctx, tx); err != nil {
			return err
		}
		seekers, err := query.New(tx).TakeWaiting(ctx)
		if err != nil || len(seekers) == 0 {
			return err
		}
		latent, err := Seeking(ctx, tx, seekers)
		if err != nil {
			return err
		}
		latent = slices.DeleteFunc(latent, func(o Opportunity) bool { return o.Status != Latent || o.suggested() })
		held, err := holdsOn(ctx, tx, latent)
		if err != nil {
			return err
		}
		// Left latent, a listed pair would show in counts as somebody who was found.
		if err := s.expireAmong(ctx, tx, latent, held.listed); err != nil {
			return err
		}
		if latent, err = s.settleQueued(ctx, tx, slices.DeleteFunc(latent, held.listed), held); err != nil {
			return err
		}
		begun, begunErr := decode(query.New(tx).ListBegun(ctx, store.List(held.people)))
		networks, networksErr := network.List(ctx, tx)
		rooms, roomsErr := roomsOf(ctx, tx, held.people)
		if err := errors.Join(roomsErr, begunErr, networksErr); err != nil {
			return err
		}
		begun = slices.DeleteFunc(begun, func(o Opportunity) bool {
			return o.Status == Rejected && o.UpdatedAt <= tx.Now-rejectionRest.Milliseconds()
		})
		for _, community := range networks {
			for _, chosen := range planWithin(community, latent, begun, rooms) {
				if held.awaitsReview(chosen) {
					chosen.queuedAt = tx.Now
					err = query.New(tx).SetQueued(ctx, query.SetQueuedParams{ID: chosen.ID, QueuedAt: tx.Now})
				} else {
					err = s.begin(ctx, tx, chosen)
					chosen.Status = Negotiating
				}
				if err != nil {
					return err
				}
				begun = append(begun, chosen)
			}
		}
		return nil
	})
}

func (s *Service) begin(ctx context.Context, tx *store.Tx, o Opportunity) error {
	return s.Apply(bus.Because(ctx, o.Cause), tx, access.System, o, Begin, "")
}

// settleQueued begins the queued finds that have been released, in the places that they kept,
// and frees the places of those that may no longer begin. It returns what is left to plan.
func (s *Service) settleQueued(ctx context.Context, tx *store.Tx, latent []Opportunity, held holds) (_ []Opportunity, err error) {
	for _, o := range latent {
		switch {
		case o.queuedAt == 0:
		case held.stops(o):
			s.replan(tx, o.Seeker, o.Provider)
			err = query.New(tx).SetQueued(ctx, query.SetQueuedParams{ID: o.ID})
		case !held.awaitsReview(o):
			var others []Opportunity
			if others, err = between(ctx, tx, o.people()); err == nil && !anyLive(others) {
				err = s.begin(ctx, tx, o)
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(latent, func(o Opportunity) bool { return o.queuedAt != 0 || held.stops(o) }), nil
}

// between returns all of two people's opportunities with each other.
func between(ctx context.Context, from store.Querier, two pair) ([]Opportunity, error) {
	return decode(query.New(from).ListBetween(ctx, query.ListBetweenParams{One: two[0], Other: two[1]}))
}

func anyLive(all []Opportunity) bool {
	return slices.ContainsFunc(all, func(o Opportunity) bool { return o.Status.live() })
}

// planWithin plans one network by itself, so that an intent which has somebody
// elsewhere still gets somebody here. Only a pair who meet elsewhere must wait.
func planWithin(community network.Network, latent, begun []Opportunity, rooms Rooms) []Opportunity {
	var latentHere, begunHere []Opportunity
	elsewhere := map[pair]bool{}
	for _, o := range begun {
		if o.Network == community.ID {
			begunHere = append(begunHere, o)
		} else if o.Status.live() {
			elsewhere[o.people()] = true
		}
	}
	for _, o := range latent {
		if o.Network == community.ID && !elsewhere[o.people()] {
			latentHere = append(latentHere, o)
		}
	}
	return Plan(latentHere, begunHere, map[string]int{community.ID: community.Cap}, rooms.within(community.ID, begun))
}

// Planning reports whether a seeker's finds wait to be planned. It checks no permission.
func Planning(ctx context.Context, from store.Querier, userID string) (bool, error) {
	return query.New(from).IsWaiting(ctx, userID)
}
