package radar

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/store"
	"parley/internal/discovery/intent"
	"parley/internal/discovery/radar/internal/query"
)

// Maintained is a person's searches being repeated because their radar was poor. Its subject is the person.
const Maintained bus.Type = "radar.maintained"

const (
	leastHealth = 0.5
	// rest is the time between two looks at a radar, and the least between two searches for it.
	rest = 6 * time.Hour
	// soon keeps the look that an event asks for out of the way of the work that it starts.
	soon = 5 * time.Minute
	// lately is how long a radar is kept up after its person was last seen.
	lately = 14 * 24 * time.Hour
	// slice is how many radars one sweep takes.
	slice = 50
)

// touch notes that a person is here, and has their radar looked at soon.
func touch(ctx context.Context, tx *store.Tx, userID string, searched bool) error {
	row := query.TouchParams{UserID: userID, SeenAt: tx.Now, DueAt: tx.Now + soon.Milliseconds()}
	if searched {
		row.SearchedAt = tx.Now
	}
	return query.New(tx).Touch(ctx, row)
}

// OnActive takes up the radar of an event's subject, if that person caused it themselves.
func (s *Service) OnActive(ctx context.Context, tx *store.Tx, event bus.Event) error {
	if event.ActorID == access.System.ID {
		return nil
	}
	return touch(ctx, tx, event.Subject, false)
}

// OnIntentChanged is for an intent's creation and its end. A new one's search covers its person's others too, so it counts as a rediscovery.
func (s *Service) OnIntentChanged(ctx context.Context, tx *store.Tx, event bus.Event) error {
	if event.ActorID == access.System.ID { // which is no sign of the person
		return nil
	}
	return touch(ctx, tx, event.Detail["user"], event.Type == intent.Created)
}

func (s *Service) state(ctx context.Context, userID string) (query.Radar, error) {
	row, err := query.New(s.DB.Read()).GetRadar(ctx, userID)
	if errors.Is(err, sql.ErrNoRows) {
		return row, nil
	}
	return row, err
}

// seen notes a look at the radar, once a day, since a session outlasts lately. It returns when they were last searched for.
func (s *Service) seen(ctx context.Context, userID string) (searchedAt int64, err error) {
	row, err := s.state(ctx, userID)
	if err == nil && row.SeenAt < s.DB.Now()-(24*time.Hour).Milliseconds() {
		err = s.DB.Write(ctx, func(tx *store.Tx) error { return touch(ctx, tx, userID, false) })
	}
	return row.SearchedAt, err
}

// Sweep queues a slice of the radars that are due. Those whose person has stayed away are left until they return.
func (s *Service) Sweep(ctx context.Context) error {
	due, err := query.New(s.DB.Read()).ListDue(ctx, query.ListDueParams{Now: s.DB.Now(), Most: slice})
	if err != nil || len(due) == 0 {
		return err
	}
	return s.DB.Write(ctx, func(tx *store.Tx) error {
		for _, row := range due {
			var next int64
			if row.SeenAt > tx.Now-lately.Milliseconds() {
				next = tx.Now + rest.Milliseconds()
			}
			taken, err := query.New(tx).Postpone(ctx, query.PostponeParams{UserID: row.UserID, DueAt: row.DueAt, Next: next})
			if err != nil {
				return err
			} else if taken > 0 && next > 0 {
				s.upkeep.Add(tx, row.UserID)
			}
		}
		return nil
	})
}

// maintain searches again for the poor radars among some, and finds introductions for those that lack them.
func (s *Service) maintain(ctx context.Context, userIDs []string) error {
	var poor, lacking []string
	for _, id := range userIDs {
		who := access.Person(id)
		intents, intentsErr := s.Intents.All(ctx, who)
		byKind, byKindErr := s.candidates(ctx, who, Scope{}, intents)
		row, rowErr := s.state(ctx, id)
		if err := errors.Join(intentsErr, byKindErr, rowErr); err != nil {
			return err
		}
		age := time.Duration(s.DB.Now()-row.SearchedAt) * time.Millisecond
		if age >= rest && health(share(byKind), age) < leastHealth && slices.ContainsFunc(intents, Searches) {
			poor = append(poor, id)
		}
		if len(byKind[1]) < targets[1] {
			lacking = append(lacking, id)
		}
	}
	err := s.rediscover(ctx, poor)
	for _, id := range lacking {
		err = errors.Join(err, s.suggest(ctx, id))
	}
	return err
}

// rediscover uses one transaction, so that the searches share a job.
func (s *Service) rediscover(ctx context.Context, userIDs []string) error {
	if len(userIDs) == 0 {
		return nil
	}
	return s.DB.Write(ctx, func(tx *store.Tx) error {
		for _, id := range userIDs {
			rested, err := query.New(tx).MarkSearched(ctx, query.MarkSearchedParams{
				UserID: id, Now: tx.Now, Before: tx.Now - rest.Milliseconds(), Next: tx.Now + rest.Milliseconds(),
			})
			if err != nil {
				return err
			} else if rested == 0 {
				continue
			}
			cause, err := s.Bus.Emit(ctx, tx, access.AgentOf(id), Maintained, id, nil)
			if err == nil {
				err = s.Matching.Again(bus.Because(ctx, cause), tx, id)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}
