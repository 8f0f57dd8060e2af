package opportunity

import (
	"context"
	"slices"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/store"
	"parley/internal/discovery/opportunity/internal/query"
)

const (
	day = 24 * time.Hour
	// idleLife is how long an open opportunity lasts with nothing happening to it.
	idleLife = 30 * day
	// After these, a search that finds the pair again reopens it.
	stallRest     = 7 * day
	rejectionRest = 30 * day
	// pairRest is how long two people are not put forward again, once one has passed or let it run out.
	pairRest = 30 * day
)

func (o Opportunity) restsOn(intentID string) bool {
	return o.SeekerIntent == intentID || o.ProviderIntent == intentID
}

// OnIntentWithdrawn expires what rested on the intent in that network.
func (s *Service) OnIntentWithdrawn(ctx context.Context, tx *store.Tx, event bus.Event) error {
	return s.expire(ctx, tx, event.Detail["user"], func(o Opportunity) bool {
		return o.Network == event.Detail["network"] && o.restsOn(event.Subject)
	})
}

// OnIntentPaused expires the intent's finds. What has begun goes on.
func (s *Service) OnIntentPaused(ctx context.Context, tx *store.Tx, event bus.Event) error {
	return s.expire(ctx, tx, event.Detail["user"], func(o Opportunity) bool { return o.Status == Latent && o.restsOn(event.Subject) })
}

// OnLeft expires a person's open opportunities in the network that they left, and what was suggested to them there.
func (s *Service) OnLeft(ctx context.Context, tx *store.Tx, event bus.Event) error {
	there := func(o Opportunity) bool { return o.Network == event.Detail["network"] }
	if err := s.expire(ctx, tx, event.Subject, there); err != nil {
		return err
	}
	if _, err := query.New(tx).EndSnooze(ctx, query.EndSnoozeParams{UserID: event.Subject, NetworkID: event.Detail["network"]}); err != nil {
		return err
	}
	return s.expireIntroduced(ctx, tx, event.Subject, func(o Opportunity) bool { return there(o) && o.suggested() })
}

// OnDeleting frees the places that a person held. Their rows go with their account.
// Of the introductions that they made, those that somebody has seen go on, without the note.
func (s *Service) OnDeleting(ctx context.Context, tx *store.Tx, event bus.Event) error {
	if err := s.expire(ctx, tx, event.Subject, func(Opportunity) bool { return true }); err != nil {
		return err
	}
	if err := query.New(tx).EraseNotes(ctx, event.Subject); err != nil {
		return err
	}
	return s.expireIntroduced(ctx, tx, event.Subject, func(o Opportunity) bool { return o.AgreedAt == 0 })
}

// OnBlocking expires what is open between the two, so that it looks like any other ending.
func (s *Service) OnBlocking(ctx context.Context, tx *store.Tx, event bus.Event) error {
	return s.expire(ctx, tx, event.Subject, func(o Opportunity) bool { return o.Other(event.Subject) == event.Detail["other"] })
}

// runOut ends an opportunity as time does. The rest keeps one that was seen on its people's
// lists, from which the next search would take it, and keeps it from being put to them again at once.
func (s *Service) runOut(ctx context.Context, tx *store.Tx, o Opportunity) error {
	if o.Status == Pending {
		return s.endAndRest(ctx, tx, access.System, o, Expire, "")
	}
	return s.Apply(ctx, tx, access.System, o, Expire, "")
}

func (s *Service) expire(ctx context.Context, tx *store.Tx, userID string, affected func(Opportunity) bool) error {
	if err := Lock(ctx, tx); err != nil {
		return err
	}
	theirs, err := Involving(ctx, tx, userID)
	if err != nil {
		return err
	}
	return s.expireAmong(ctx, tx, theirs, affected)
}

// Unquote expires those of a person's open opportunities that may quote words which they have taken back, and erases their cards.
func (s *Service) Unquote(ctx context.Context, tx *store.Tx, userID string, quotes func(Opportunity) bool) error {
	if err := Lock(ctx, tx); err != nil {
		return err
	}
	theirs, err := Involving(ctx, tx, userID)
	if err != nil {
		return err
	}
	theirs = slices.DeleteFunc(theirs, func(o Opportunity) bool { return !quotes(o) })
	for i := range theirs {
		theirs[i].Reason = "" // or the expired row would keep its card
	}
	return s.expireAmong(ctx, tx, theirs, func(Opportunity) bool { return true })
}

func (s *Service) expireIntroduced(ctx context.Context, tx *store.Tx, introducerID string, affected func(Opportunity) bool) error {
	made, err := decode(query.New(tx).ListIntroducedBy(ctx, introducerID))
	if err != nil {
		return err
	}
	return s.expireAmong(ctx, tx, made, affected)
}

func (s *Service) expireAmong(ctx context.Context, tx *store.Tx, all []Opportunity, affected func(Opportunity) bool) error {
	for _, found := range all {
		if found.Status.Open() && affected(found) {
			if err := s.Apply(ctx, tx, access.System, found, Expire, ""); err != nil {
				return err
			}
		}
	}
	return nil
}

// ExpireIdle expires what has been idle too long, a batch to a transaction. What
// only waits for a break, a rest or a review to end is not idle, and starts its time again.
func (s *Service) ExpireIdle(ctx context.Context) error {
	before := s.db.Now() - idleLife.Milliseconds()
	for {
		oldest, err := query.New(s.db.Read()).OldestOpen(ctx, s.db.Now())
		if err != nil || oldest > before {
			return err
		}
		err = s.db.Write(ctx, func(tx *store.Tx) error {
			if err := Lock(ctx, tx); err != nil {
				return err
			}
			due, err := decode(query.New(tx).ListIdle(ctx, before))
			if err != nil {
				return err
			}
			held, err := holdsOn(ctx, tx, due)
			if err != nil {
				return err
			}
			for _, o := range due {
				if held.keeps(o) {
					err = query.New(tx).Touch(ctx, query.TouchParams{ID: o.ID, Now: tx.Now})
				} else {
					err = s.runOut(bus.Because(ctx, o.Cause), tx, o)
				}
				if err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
}
