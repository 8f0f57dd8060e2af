package notice

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/store"
	"parley/internal/discovery/notice/internal/query"
	"parley/internal/discovery/opportunity"
	"parley/internal/people/account"
	"parley/internal/people/outbox"
)

const week = 7 * 24 * time.Hour

// Sweep adds the digests that are due. Someone in several networks gets one in a calendar week.
func (s *Service) Sweep(ctx context.Context) error {
	due, err := query.New(s.DB.Read()).ListDue(ctx, s.DB.Now())
	for _, id := range due {
		if err == nil {
			err = s.DB.Write(ctx, func(tx *store.Tx) error { return s.addDigests(ctx, tx, id) })
		}
	}
	return err
}

func (s *Service) addDigests(ctx context.Context, tx *store.Tx, networkID string) error {
	taken, err := query.New(tx).TakeDigest(ctx, query.TakeDigestParams{NetworkID: networkID, Now: tx.Now, Next: tx.Now + week.Milliseconds()})
	if err != nil || taken == 0 {
		return err
	}
	all, err := opportunity.Negotiated(ctx, tx, networkID)
	readers := map[string]bool{}
	for _, o := range all {
		for _, id := range []string{o.Seeker, o.Provider} {
			if o.VisibleTo(id) && (o.Status == opportunity.Pending || o.Status == opportunity.Accepted && tx.Now-o.UpdatedAt < week.Milliseconds()) {
				readers[id] = true
			}
		}
	}
	year, number := store.Time(tx.Now).ISOWeek()
	for _, id := range slices.Sorted(maps.Keys(readers)) {
		if err == nil {
			err = s.add(ctx, tx, outbox.Mail{Kind: digest, UserID: id, NetworkID: networkID, Once: fmt.Sprint(digest, " ", id, " ", year, number)})
		}
	}
	return err
}

// news returns what waits for a person's answer, and then whom they have met within a week, in the networks that mail.
func (s *Service) news(ctx context.Context, from store.Querier, userID string) (waiting, met []opportunity.View, err error) {
	views, _, err := s.Opportunities.List(ctx, access.Person(userID), opportunity.Filter{
		Statuses: []opportunity.Status{opportunity.Pending, opportunity.Accepted}, BestFirst: true,
	})
	for _, view := range views {
		switch on, err := query.New(from).IsMailing(ctx, view.Network); {
		case err != nil:
			return nil, nil, err
		case on && view.Awaited:
			waiting = append(waiting, view)
		case on && view.Status == opportunity.Accepted && store.Time(s.DB.Now()).Sub(view.UpdatedAt) < week:
			met = append(met, view)
		}
	}
	return waiting, met, err
}

func (s *Service) newsworthy(ctx context.Context, from store.Querier, _ outbox.Mail, to account.User) (bool, error) {
	waiting, met, err := s.news(ctx, from, to.ID)
	return len(waiting)+len(met) > 0, err
}

func (s *Service) writeDigest(ctx context.Context, tx *store.Tx, mail outbox.Mail, to account.User) (letter outbox.Letter, err error) {
	const most = 10
	waiting, met, err := s.news(ctx, tx, to.ID)
	if err != nil {
		return letter, err
	}
	letter.Subject = "Your week on Parley"
	if len(waiting) == 1 {
		letter.Subject += ": an introduction waits for you"
	} else if len(waiting) > 1 {
		letter.Subject += fmt.Sprintf(": %d introductions wait for you", len(waiting))
	}
	all := slices.Concat(waiting, met)
	for _, view := range all[:min(most, len(all))] {
		letter.Parts = append(letter.Parts, partOf(view))
	}
	if len(all) > most {
		letter.Parts = append(letter.Parts, outbox.Part{Heading: fmt.Sprintf("And %d more", len(all)-most), Label: "See them all", Path: "/introductions"})
	}
	return address(ctx, tx, mail, to, letter)
}
