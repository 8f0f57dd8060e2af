package opportunity

import (
	"cmp"
	"context"
	"slices"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/discovery/opportunity/internal/query"
)

// Referral is an opportunity as its introducer sees it. Its sides have words only while it is a suggestion.
type Referral struct {
	Outline
	Status   Status `json:"status" enum:"latent,pending,accepted,rejected,expired" doc:"latent waits for you, and rejected is your own no. Anything short of two yeses is pending for 30 days, and then expired"`
	Approved bool   `json:"approved"`
	Note     string `json:"note,omitempty"`
	// CreatedAt is when it was approved, or until then when it was suggested.
	CreatedAt time.Time `json:"createdAt"`
}

// Headline says in a line where it stands.
func (r Referral) Headline() string {
	two := r.Names()
	switch r.Status {
	case Latent:
		return "You could introduce " + two
	case Pending:
		return "Your introduction of " + two + " is under way"
	case Accepted:
		return two + " both said yes"
	case Rejected:
		return "You chose not to introduce " + two
	}
	return "Your introduction of " + two + " has run out"
}

// toIntroducer is the status that an introducer is told. Once they have approved, it follows
// only the clock and the second yes: any other change would tell them of a first yes, a no or a block.
func (o Opportunity) toIntroducer(now int64) Status {
	switch {
	case o.suggested() || o.Status == Accepted:
		return o.Status
	case now < o.ApprovedAt+idleLife.Milliseconds():
		return Pending
	}
	return Expired
}

// referred returns the opportunities that who knows of as their introducer, newest first.
func referred(ctx context.Context, from store.Querier, who access.Actor) ([]Opportunity, error) {
	all, err := decode(query.New(from).ListIntroducedBy(ctx, who.Person))
	var made, waiting []Opportunity
	for _, o := range all {
		switch {
		case !who.Reaches(o.Network) || o.suggested() && o.Status == Expired:
		case o.suggested() && o.Status == Latent:
			waiting = append(waiting, o)
		default:
			made = append(made, o)
		}
	}
	if len(waiting) > 0 { // an intent may have gone incognito since
		waiting, err = shareable(ctx, from, waiting)
	}
	all = append(made, waiting...)
	slices.SortFunc(all, func(a, b Opportunity) int {
		return cmp.Or(cmp.Compare(b.referredAt(), a.referredAt()), cmp.Compare(a.ID, b.ID))
	})
	return all, err
}

func (o Opportunity) referredAt() int64 { return cmp.Or(o.ApprovedAt, o.CreatedAt) }

func referredByID(ctx context.Context, from store.Querier, who access.Actor, id string) (Opportunity, error) {
	all, err := referred(ctx, from, who)
	at := slices.IndexFunc(all, func(o Opportunity) bool { return o.ID == id })
	if err != nil || at < 0 {
		return Opportunity{}, cmp.Or(err, errNoIntroduction)
	}
	return all[at], nil
}

var errNoIntroduction = fault.New(fault.NotFound, "There is no such introduction.")

func referrals(ctx context.Context, from store.Querier, all []Opportunity, now int64) ([]Referral, error) {
	if len(all) == 0 {
		return []Referral{}, nil
	}
	found, err := outlines(ctx, from, all)
	list := make([]Referral, len(all))
	for i, o := range all {
		r := Referral{found[o.ID], o.toIntroducer(now), !o.suggested(), o.Note, store.Time(o.referredAt())}
		if r.Status != Latent {
			r.Sides[0].Words, r.Sides[1].Words = "", ""
		}
		list[i] = r
	}
	return list, err
}

func referral(ctx context.Context, tx *store.Tx, who access.Actor, id string) (Referral, error) {
	o, err := referredByID(ctx, tx, who, id)
	if err != nil {
		return Referral{}, err
	}
	one, err := referrals(ctx, tx, []Opportunity{o}, tx.Now)
	return one[0], err
}

// Referrals returns a page of what who made or was asked to approve, newest first, and how many
// there are in all. Of the filter it heeds the statuses, the network and the paging.
func (s *Service) Referrals(ctx context.Context, who access.Actor, filter Filter) (page []Referral, total int, err error) {
	all, err := referred(ctx, s.db.Read(), who)
	if err != nil {
		return nil, 0, err
	}
	now := s.db.Now()
	all = slices.DeleteFunc(all, func(o Opportunity) bool {
		return len(filter.Statuses) > 0 && !slices.Contains(filter.Statuses, o.toIntroducer(now)) || cmp.Or(filter.Network, o.Network) != o.Network
	})
	page, err = referrals(ctx, s.db.Read(), cut(all, filter.Offset, filter.Limit), now)
	return page, len(all), err
}

// Suggestions returns those that wait for who's approval, newest first.
func (s *Service) Suggestions(ctx context.Context, who access.Actor) ([]Referral, error) {
	waiting, _, err := s.Referrals(ctx, who, Filter{Statuses: []Status{Latent}})
	return waiting, err
}

// Referral returns the one of who's whose id starts with prefix.
func (s *Service) Referral(ctx context.Context, who access.Actor, prefix string) (Referral, error) {
	all, _, err := s.Referrals(ctx, who, Filter{})
	if err != nil {
		return Referral{}, err
	}
	return store.ByPrefix(all, func(r Referral) string { return r.ID }, prefix, "introduction")
}

// cut returns a page. With no limit it runs to the end.
func cut[T any](all []T, offset, limit int) []T {
	page := all[min(offset, len(all)):]
	return page[:min(cmp.Or(limit, len(page)), len(page))]
}
