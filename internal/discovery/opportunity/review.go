package opportunity

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/discovery/opportunity/internal/query"
	"parley/internal/people/network"
)

// The subject of these is the network.
const (
	ReviewChanged bus.Type = "network.review_changed"
	Released      bus.Type = "network.matches_released"
)

// Review is what waits for a network's owners.
type Review struct {
	On bool `json:"enabled"`
	// Matches is a page, best first, and Total counts only what could be on one.
	Matches []Outline `json:"matches"`
	Total   int       `json:"total"`
	AsOf    time.Time `json:"asOf" doc:"Give it to release_matches, to release all that waited then"`
}

// Review returns a page of the matches that wait in a network, to an owner.
func (s *Service) Review(ctx context.Context, who access.Actor, networkID string, offset, limit int) (Review, error) {
	from, r := s.db.Read(), Review{Matches: []Outline{}, AsOf: store.Time(s.db.Now())}
	_, shown, err := queued(ctx, from, who, networkID)
	if err != nil {
		return r, err
	}
	page := cut(shown, offset, limit)
	reviewed, reviewedErr := query.New(from).ListReviewed(ctx)
	found, foundErr := outlines(ctx, from, page)
	for _, o := range page {
		if outline, still := found[o.ID]; still {
			r.Matches = append(r.Matches, outline)
		}
	}
	r.On, r.Total = slices.Contains(reviewed, networkID), len(shown)
	return r, errors.Join(reviewedErr, foundErr)
}

// queued returns all that waits for an owner, and those of them that the owner
// may be shown: none that may rest on an incognito intent, and none of their own.
func queued(ctx context.Context, from store.Querier, who access.Actor, networkID string) (all, shown []Opportunity, err error) {
	if _, err := network.Organised(ctx, from, who, networkID); err != nil {
		return nil, nil, err
	}
	if all, err = decode(query.New(from).ListQueued(ctx, networkID)); err != nil {
		return nil, nil, err
	}
	shown, err = shareable(ctx, from, all)
	return all, slices.DeleteFunc(shown, func(o Opportunity) bool { return o.Seeker == who.Person || o.Provider == who.Person }), err
}

// SetReview starts or ends a network's review. Ending it releases all that waits.
func (s *Service) SetReview(ctx context.Context, who access.Actor, networkID string, on bool) error {
	return s.db.Write(ctx, func(tx *store.Tx) error {
		if err := Lock(ctx, tx); err != nil {
			return err
		}
		all, _, err := queued(ctx, tx, who, networkID)
		if err != nil {
			return err
		}
		set := query.New(tx).StopReview
		if on {
			set = query.New(tx).StartReview
		}
		if changed, err := set(ctx, networkID); err != nil || changed == 0 {
			return err
		}
		if _, err := s.bus.Emit(ctx, tx, who, ReviewChanged, networkID, bus.Detail{"on": fmt.Sprint(on)}); err != nil || on {
			return err
		}
		return s.release(ctx, tx, all)
	})
}

// Release is the input of release_matches.
type Release struct {
	Network string     `json:"networkId" minLength:"1" maxLength:"100"`
	IDs     []string   `json:"opportunityIds,omitempty" maxItems:"1000"`
	AsOf    *time.Time `json:"asOf,omitempty" doc:"In place of ids: all that waited at this time, with those that you are not shown"`
}

// Release lets matches go to negotiation. It returns how many of them who could see.
func (s *Service) Release(ctx context.Context, who access.Actor, in Release) (int, error) {
	if (len(in.IDs) > 0) == (in.AsOf != nil) {
		return 0, fault.New(fault.Invalid, "Give either opportunityIds, or asOf to release all that waited then.")
	}
	return store.Returning(ctx, s.db, func(tx *store.Tx) (int, error) {
		if err := Lock(ctx, tx); err != nil {
			return 0, err
		}
		all, shown, err := queued(ctx, tx, who, in.Network)
		if err != nil {
			return 0, err
		}
		if in.AsOf != nil {
			later := func(o Opportunity) bool { return o.queuedAt > in.AsOf.UnixMilli() }
			all, shown = slices.DeleteFunc(all, later), slices.DeleteFunc(shown, later)
		} else if shown, err = among(shown, in.IDs); err != nil {
			return 0, err
		} else {
			all = shown
		}
		if _, err := s.bus.Emit(ctx, tx, who, Released, in.Network, nil); err != nil {
			return 0, err
		}
		return len(shown), s.release(ctx, tx, all)
	})
}

func (s *Service) release(ctx context.Context, tx *store.Tx, all []Opportunity) error {
	ids := make([]string, len(all))
	for i, o := range all {
		ids[i] = o.ID
		store.Gather(tx, seekersKey{}, o.Seeker, s.wakeSeekers)
	}
	return query.New(tx).Release(ctx, store.List(ids))
}

// Drop ends a waiting match, of which its two people never learn. They are not put forward in that network for a while.
func (s *Service) Drop(ctx context.Context, who access.Actor, networkID, id string) error {
	return s.db.Write(ctx, func(tx *store.Tx) error {
		if err := Lock(ctx, tx); err != nil {
			return err
		}
		_, shown, err := queued(ctx, tx, who, networkID)
		if err == nil {
			shown, err = among(shown, []string{id})
		}
		if err != nil {
			return err
		}
		return s.endAndRest(ctx, tx, who, shown[0], Veto, networkID)
	})
}

// among returns those of the waiting matches that have the ids, which must all be there.
func among(waiting []Opportunity, ids []string) ([]Opportunity, error) {
	ids = slices.Compact(slices.Sorted(slices.Values(ids)))
	waiting = slices.DeleteFunc(waiting, func(o Opportunity) bool { _, named := slices.BinarySearch(ids, o.ID); return !named })
	if len(waiting) != len(ids) {
		return nil, fault.New(fault.NotFound, "No such match waits for review. It may have been settled, or have ended.")
	}
	return waiting, nil
}
