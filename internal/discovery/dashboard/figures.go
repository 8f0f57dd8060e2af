package dashboard

import (
	"context"
	"fmt"
	"slices"
	"time"

	"parley/internal/core/store"
	"parley/internal/discovery/dashboard/internal/query"
)

// Figures are a network's counts at one moment. They hold ids and no text, so
// words that are hidden or erased afterwards are gone from the next page.
type Figures struct {
	CountedAt        time.Time
	Members, Intents int
	// Introduced and Accepted say when each introduction was made, and when it got its second yes.
	Introduced, Accepted Moments
	// Met counts the pairs of whom at least one says that they met.
	Met int
	// Alone are the members with no introduction, and Unclaimed those who have never signed in.
	Alone, Unclaimed []string
	// Unmet are the intents for which nobody was found.
	Unmet []string

	stamp string
}

// Moments are times in Unix milliseconds, earliest first.
type Moments []int64

// Before counts those before a time.
func (m Moments) Before(at time.Time) int {
	count, _ := slices.BinarySearch(m, at.UnixMilli())
	return count
}

func (s *Service) count(ctx context.Context, networkID, stamp string) (*Figures, error) {
	f := &Figures{CountedAt: store.Time(s.db.Now()), stamp: stamp}
	r, err := s.records(ctx, networkID, "")
	if err != nil {
		return nil, err
	}
	f.Members, f.Intents = len(r.Members), r.intents
	for _, made := range r.Introductions {
		if f.Introduced = append(f.Introduced, made.At.UnixMilli()); made.AcceptedAt != nil {
			f.Accepted = append(f.Accepted, made.AcceptedAt.UnixMilli())
		}
		if made.Met {
			f.Met++
		}
	}
	slices.Sort(f.Accepted)
	for _, member := range r.Members {
		if member.Introductions == 0 {
			f.Alone = append(f.Alone, member.ID)
		}
		if !member.SignedIn {
			f.Unclaimed = append(f.Unclaimed, member.ID)
		}
	}
	f.Unmet = r.unmet
	return f, nil
}

// Person is a member as they are now.
type Person struct {
	ID, Name, Email, Avatar string
	Intents                 int
	SignedIn                bool
	// LinkExpires is nil unless they have a sign-in link that still works.
	LinkExpires *time.Time
}

// People returns those of a page of Alone or Unclaimed who are still members.
func (d Dashboard) People(ctx context.Context, ids []string) ([]Person, error) {
	rows, err := query.New(d.db.Read()).ListPeopleAmong(ctx, query.ListPeopleAmongParams{NetworkID: d.Network.ID, Ids: store.List(ids)})
	if err != nil {
		return nil, fmt.Errorf("read members: %w", err)
	}
	people := make([]Person, len(rows))
	for i, row := range rows {
		people[i] = Person{ID: row.ID, Name: row.Name, Email: row.Email.String, Avatar: row.Avatar, Intents: int(row.Intents), SignedIn: row.ClaimedAt != 0}
		if row.LinkExpiresAt > d.db.Now() {
			people[i].LinkExpires = store.OptionalTime(row.LinkExpiresAt)
		}
	}
	return people, nil
}

// Wish is something that a member seeks.
type Wish struct{ ID, Text, UserID, Name string }

// Wishes returns those of a page of Unmet that are still open to the network.
func (d Dashboard) Wishes(ctx context.Context, ids []string) ([]Wish, error) {
	rows, err := query.New(d.db.Read()).ListWishesAmong(ctx, query.ListWishesAmongParams{NetworkID: d.Network.ID, Ids: store.List(ids)})
	if err != nil {
		return nil, fmt.Errorf("read intents: %w", err)
	}
	wishes := make([]Wish, len(rows))
	for i, row := range rows {
		wishes[i] = Wish(row)
	}
	return wishes, nil
}
