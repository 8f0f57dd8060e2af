package opportunity

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"parley/internal/core/access"
	"parley/internal/core/store"
	"parley/internal/discovery/opportunity/internal/query"
	"parley/internal/people/direct"
	"parley/internal/people/safety"
)

// holds are all that keeps some finds from beginning, other than a want of places.
type holds struct {
	// people are those in the finds.
	people []string
	now    int64
	// met have a conversation already, and one of a blocked pair has blocked the other.
	met, blocked map[pair]bool
	never        map[hold]bool
	// ends has the end of each rest and break. One that has passed stays until Resume.
	ends     map[hold]int64
	reviewed []string
}

// hold is on two people, or on one with the second empty. It is in one network, or with that empty in all.
type hold struct {
	people  pair
	network string
}

func holdsOn(ctx context.Context, tx *store.Tx, finds []Opportunity) (holds, error) {
	people, askers := map[string]bool{}, map[string]bool{}
	for _, o := range finds {
		people[o.Seeker], people[o.Provider], askers[o.Seeker] = true, true, true
		if o.Introducer != "" {
			askers[o.Introducer] = true
		}
	}
	h := holds{
		people: slices.Collect(maps.Keys(people)), now: tx.Now,
		met: map[pair]bool{}, blocked: map[pair]bool{}, never: map[hold]bool{}, ends: map[hold]int64{},
	}
	queries, asking := query.New(tx), slices.Collect(maps.Keys(askers))
	met, metErr := direct.Of(ctx, tx, asking...)
	apart, apartErr := safety.Apart(ctx, tx, asking...)
	reviewed, reviewedErr := queries.ListReviewed(ctx)
	some, someErr := queries.AnyHolds(ctx) // a roster that is matched afresh has none to look for
	for _, two := range met {
		h.met[two.People] = true
	}
	for _, two := range apart {
		h.blocked[pairOf(two[0], two[1])] = true
	}
	h.reviewed = reviewed
	if err := errors.Join(metErr, apartErr, reviewedErr, someErr); err != nil || !some {
		return h, err
	}
	ids := store.List(h.people)
	never, neverErr := queries.ListNeverAround(ctx, ids)
	rests, restsErr := queries.ListRestsAround(ctx, ids)
	snoozes, snoozesErr := queries.ListSnoozesOf(ctx, ids)
	for _, row := range never {
		h.never[hold{pairOf(row.FirstID, row.SecondID), row.NetworkID}] = true
	}
	for _, row := range rests {
		h.ends[hold{pair{row.FirstID, row.SecondID}, row.NetworkID}] = row.EndsAt
	}
	for _, row := range snoozes {
		h.ends[hold{pair{row.UserID}, row.NetworkID}] = row.EndsAt
	}
	return h, errors.Join(neverErr, restsErr, snoozesErr)
}

// stops reports whether a find may not begin now.
func (h holds) stops(o Opportunity) bool { return h.bars(o) || h.delay(o) > h.now }

// bars is stops, for the holds that have no end. A block on an introducer keeps their note away too.
func (h holds) bars(o Opportunity) bool {
	two := o.people()
	return h.met[two] || h.blocked[two] || h.listed(o) ||
		o.Introducer != "" && (h.blocked[pairOf(o.Introducer, o.Seeker)] || h.blocked[pairOf(o.Introducer, o.Provider)])
}

// listed reports whether its two people are on a never-pair list that holds there.
func (h holds) listed(o Opportunity) bool {
	return h.never[hold{o.people(), ""}] || h.never[hold{o.people(), o.Network}]
}

// delay returns when the last rest or break on a find ends, or zero.
func (h holds) delay(o Opportunity) int64 {
	return max(h.end(o.people(), o.Network), h.end(pair{o.Seeker}, o.Network), h.end(pair{o.Provider}, o.Network))
}

func (h holds) end(people pair, networkID string) int64 {
	return max(h.ends[hold{people, ""}], h.ends[hold{people, networkID}])
}

func (h holds) awaitsReview(o Opportunity) bool {
	return !o.released && slices.Contains(h.reviewed, o.Network)
}

// keeps reports whether an opportunity has been still only because it is held, and so must not expire.
func (h holds) keeps(o Opportunity) bool {
	if o.Status == Latent {
		return !o.suggested() && !h.bars(o) && (h.delay(o) != 0 || h.awaitsReview(o))
	}
	return slices.ContainsFunc([]string{o.Seeker, o.Provider}, func(person string) bool {
		return o.Awaits(person) && o.VisibleTo(person) && h.end(pair{person}, o.Network) != 0
	})
}

// endAndRest ends an opportunity, and holds its two people's other finds back in one network or, with none, in all.
func (s *Service) endAndRest(ctx context.Context, tx *store.Tx, who access.Actor, o Opportunity, move Move, networkID string) error {
	two := o.people()
	err := query.New(tx).Rest(ctx, query.RestParams{FirstID: two[0], SecondID: two[1], NetworkID: networkID, EndsAt: tx.Now + pairRest.Milliseconds()})
	if err != nil {
		return fmt.Errorf("rest a pair: %w", err)
	}
	return s.Apply(ctx, tx, who, o, move, "")
}

// Resume wakes the finds whose rest or break is over. It must follow ExpireIdle
// in a sweep, which keeps them only while their hold is on record.
func (s *Service) Resume(ctx context.Context) error {
	if due, err := query.New(s.db.Read()).AnyHoldDue(ctx, s.db.Now()); err != nil || !due {
		return err
	}
	return s.db.Write(ctx, func(tx *store.Tx) error {
		if err := Lock(ctx, tx); err != nil {
			return err
		}
		rested, restedErr := query.New(tx).TakeDueRests(ctx, tx.Now)
		back, backErr := query.New(tx).TakeDueSnoozes(ctx, tx.Now)
		if err := errors.Join(restedErr, backErr); err != nil {
			return fmt.Errorf("end rests and breaks: %w", err)
		}
		s.replan(tx, rested...)
		return s.welcomeBack(ctx, tx, back...)
	})
}

// welcomeBack resumes people's matching, and gives them the full time to answer what waited.
func (s *Service) welcomeBack(ctx context.Context, tx *store.Tx, people ...string) error {
	s.replan(tx, people...)
	return query.New(tx).TouchPendingOf(ctx, query.TouchPendingOfParams{UserIds: store.List(people), Now: tx.Now})
}
