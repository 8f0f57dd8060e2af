package notice

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/fault"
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
			err = s.addDigests(ctx, id)
		}
	}
	return err
}

// addDigests takes a batch of readers to a transaction, since every other write may wait for it.
// The network stays due until the last, and a mail that a second run repeats is dropped.
func (s *Service) addDigests(ctx context.Context, networkID string) error {
	const batch = 250
	now := s.DB.Now()
	readers, err := readersOf(ctx, s.DB.Read(), networkID, now)
	if err != nil {
		return err
	}
	year, number := store.Time(now).ISOWeek()
	for some := range slices.Chunk(readers, batch) {
		err := s.DB.Write(ctx, func(tx *store.Tx) error {
			for _, id := range some {
				err := s.add(ctx, tx, outbox.Mail{Kind: digest, UserID: id, NetworkID: networkID, Once: fmt.Sprint(digest, " ", id, " ", year, number)})
				if err != nil && !fault.Is(err, fault.NotFound) { // their account may just have gone
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return s.DB.Write(ctx, func(tx *store.Tx) error {
		return query.New(tx).PostponeDigest(ctx, query.PostponeDigestParams{NetworkID: networkID, Now: now, Next: now + week.Milliseconds()})
	})
}

// readersOf returns the members who can see an introduction that is pending, or was accepted within a week.
func readersOf(ctx context.Context, from store.Querier, networkID string, now int64) ([]string, error) {
	all, err := opportunity.Negotiated(ctx, from, networkID)
	readers := map[string]bool{}
	for _, o := range all {
		for _, id := range []string{o.Seeker, o.Provider} {
			if o.VisibleTo(id) && (o.Status == opportunity.Pending || o.Status == opportunity.Accepted && now-o.UpdatedAt < week.Milliseconds()) {
				readers[id] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(readers)), err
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
