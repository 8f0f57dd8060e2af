package opportunity

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/jobs"
	"parley/internal/core/skill"
	"parley/internal/core/store"
	"parley/internal/discovery/opportunity/internal/query"
	"parley/internal/people/direct"
	"parley/internal/people/network"
)

// Service records opportunities and moves them on.
type Service struct {
	// Direct opens the conversation of two people who have both said yes.
	Direct *direct.Service
	// Origin starts the links on a card.
	Origin string
	// Weigh returns, by opportunity, the factors of who's scores in a list that is
	// best first. One that is left out counts as 1. It may be nil.
	Weigh func(ctx context.Context, who access.Actor) (map[string]float64, error)
	// Delivered returns the opportunities that a digest has brought to who. It may be nil.
	Delivered func(ctx context.Context, who access.Actor) (map[string]bool, error)
	// Advise may hold back a yes whose caller has asked to hear of open questions first. It may be nil.
	Advise func(ctx context.Context, who access.Actor, id string, acknowledged []string) error
	// SearchAgain queues a person's searches. It may be nil.
	SearchAgain func(ctx context.Context, tx *store.Tx, userID string) error

	db        *store.DB
	bus       *bus.Bus
	introduce *jobs.Kind[struct{}]
}

func New(db *store.DB, events *bus.Bus, queue *jobs.Queue) *Service {
	s := &Service{db: db, bus: events}
	// Last in its lane, so that a roster's searches are all in before any place is given out.
	s.introduce = jobs.Register(queue, jobs.Spec{Name: "introduce", Lane: "discovery", Priority: 4, Batch: 1},
		func(ctx context.Context, _ []struct{}) error { return s.introduceWaiting(ctx) })
	return s
}

// Lock must come before a transaction's first change to opportunities. It keeps
// caps and the one negotiation of a pair true when several nodes work at once.
func Lock(ctx context.Context, tx *store.Tx) error { return tx.Lock(ctx, "opportunities") }

// Propose records a find as latent, unless a person or an intent has left the
// network since the search. A pair that is past latent stays as it is, unless
// it has expired, or stalled or was rejected long enough ago.
func (s *Service) Propose(ctx context.Context, tx *store.Tx, find Opportunity) error {
	if err := record(ctx, tx, "", find); err != nil {
		return err
	}
	store.Gather(tx, seekersKey{}, find.Seeker, s.wakeSeekers)
	return nil
}

func record(ctx context.Context, tx *store.Tx, introducerID string, find Opportunity) error {
	cause := bus.CauseOf(ctx)
	err := query.New(tx).Propose(ctx, query.ProposeParams{
		ID: store.NewID(), NetworkID: find.Network,
		SeekerID: find.Seeker, SeekerIntentID: find.SeekerIntent,
		ProviderID: find.Provider, ProviderIntentID: find.ProviderIntent,
		Relation: string(find.Relation), Score: find.Score, Draw: find.Draw, Tier: cmp.Or(find.Tier, ByLocal), IntroducerID: introducerID,
		ChainID: cause.ChainID, EventID: cause.EventID, Now: tx.Now,
		StalledBefore: tx.Now - stallRest.Milliseconds(), RejectedBefore: tx.Now - rejectionRest.Milliseconds(),
	})
	if err != nil {
		return fmt.Errorf("record opportunity: %w", err)
	}
	return nil
}

// Reopen gives a stalled opportunity back to the planner, or returns ErrMoved.
func (s *Service) Reopen(ctx context.Context, tx *store.Tx, id string) error {
	if err := Lock(ctx, tx); err != nil {
		return err
	}
	found, err := ByID(ctx, tx, []string{id})
	if err != nil || len(found) == 0 {
		return cmp.Or(err, ErrMoved)
	}
	return s.Apply(ctx, tx, access.System, found[0], Revive, "")
}

// Apply makes a move, if the opportunity still has the status that the caller saw.
func (s *Service) Apply(ctx context.Context, tx *store.Tx, who access.Actor, seen Opportunity, move Move, reason string) error {
	next, err := seen.Status.After(move)
	if err != nil {
		return err
	}
	if seen.Status == Pending {
		reason = seen.Reason // the card stays, for those who saw it
	}
	changed, err := query.New(tx).Move(ctx, query.MoveParams{
		ID: seen.ID, Status: string(seen.Status), Next: string(next), Reason: reason, Agreed: move == Agree, Now: tx.Now,
	})
	if err != nil {
		return fmt.Errorf("move opportunity: %w", err)
	}
	if changed == 0 {
		return ErrMoved
	}
	if seen.placed() && !next.live() {
		s.replan(tx, seen.Seeker, seen.Provider)
	}
	if seen.Status == Pending && (next == Expired || next == Rejected) { // nothing is left to answer, and a row that is found again needs a new yes
		for _, person := range []string{seen.Seeker, seen.Provider} {
			if err := skill.Lapse(ctx, tx, s.bus, person, "opportunityId", seen.ID); err != nil {
				return err
			}
		}
	}
	if next == Latent || seen.Status == Latent && !next.Open() { // one that ends may have outshone another of the seeker's finds
		store.Gather(tx, seekersKey{}, seen.Seeker, s.wakeSeekers)
	}
	s.tell(tx, seen, move)
	_, err = s.bus.Emit(ctx, tx, who, move.Event(), seen.ID, bus.Detail{"seeker": seen.Seeker, "provider": seen.Provider})
	return err
}

// tell wakes only those who may see the opportunity, since even a redraw says that something happened.
func (s *Service) tell(tx *store.Tx, o Opportunity, move Move) {
	if move == Agree {
		o.AgreedAt = tx.Now
	}
	for _, person := range []string{o.Seeker, o.Provider} {
		if o.VisibleTo(person) {
			bus.Address(tx, move.Event(), o.ID, person)
		}
	}
	if o.suggested() || o.Introducer != "" && move == Accept {
		tx.Wake(o.Introducer)
	}
}

type (
	seekersKey struct{}
	freedKey   struct{}
)

func (s *Service) wakeSeekers(ctx context.Context, tx *store.Tx, seekers []string) error {
	for _, id := range slices.Compact(seekers) {
		if err := query.New(tx).Wake(ctx, id); err != nil {
			return err
		}
	}
	s.introduce.Add(tx, struct{}{})
	return nil
}

// replan has the planner look again, after the commit, at the finds that these people are in.
func (s *Service) replan(tx *store.Tx, people ...string) {
	for _, person := range people {
		store.Gather(tx, freedKey{}, person, s.wakeAround)
	}
}

// wakeAround gives another look to all who may want a place that these people have free.
func (s *Service) wakeAround(ctx context.Context, tx *store.Tx, people []string) error {
	s.introduce.Add(tx, struct{}{})
	return query.New(tx).WakeAround(ctx, store.List(people))
}

// OnCapChanged gives out the places that a higher cap adds. A lower cap takes
// no introduction back.
func (s *Service) OnCapChanged(ctx context.Context, tx *store.Tx, event bus.Event) error {
	// Waking seekers first and locking later could deadlock with a search.
	if err := Lock(ctx, tx); err != nil {
		return err
	}
	members, err := network.Members(ctx, tx, event.Subject)
	if err != nil {
		return err
	}
	return s.wakeAround(ctx, tx, members)
}
