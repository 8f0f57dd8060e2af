package opportunity

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/jobs"
	"parley/internal/core/skill"
	"parley/internal/core/store"
	"parley/internal/discovery/opportunity/internal/query"
	"parley/internal/people/direct"
	"parley/internal/people/network"
	"parley/internal/people/safety"
)

// Service records opportunities and moves them on.
type Service struct {
	// Direct opens the conversation of two people who have both said yes.
	Direct *direct.Service
	// Live hears of each move, for those who may see it. It may be nil.
	Live *bus.Live
	// Origin starts the links on a card.
	Origin string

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
	cause := bus.CauseOf(ctx)
	err := query.New(tx).Propose(ctx, query.ProposeParams{
		ID: store.NewID(), NetworkID: find.Network,
		SeekerID: find.Seeker, SeekerIntentID: find.SeekerIntent,
		ProviderID: find.Provider, ProviderIntentID: find.ProviderIntent,
		Relation: string(find.Relation), Score: find.Score, Draw: find.Draw,
		ChainID: cause.ChainID, EventID: cause.EventID, Now: tx.Now,
		StalledBefore: tx.Now - stallRest.Milliseconds(), RejectedBefore: tx.Now - rejectionRest.Milliseconds(),
	})
	if err != nil {
		return fmt.Errorf("record opportunity: %w", err)
	}
	store.Gather(tx, seekersKey{}, find.Seeker, s.wakeSeekers)
	return nil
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
	if seen.Status.live() && !next.live() {
		store.Gather(tx, freedKey{}, seen.Seeker, s.wakeAround)
		store.Gather(tx, freedKey{}, seen.Provider, s.wakeAround)
	}
	if seen.Status == Pending && (next == Expired || next == Rejected) { // nothing is left to answer, and a row that is found again needs a new yes
		for _, person := range []string{seen.Seeker, seen.Provider} {
			if err := skill.Lapse(ctx, tx, s.bus, person, "opportunityId", seen.ID); err != nil {
				return err
			}
		}
	}
	if seen.Status == Latent && next == Expired { // it may have outshone another of the seeker's finds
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
		if s.Live != nil && o.VisibleTo(person) {
			s.Live.Tell(tx, bus.Event{Type: move.Event(), Subject: o.ID}, person)
		}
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

// introduceWaiting begins the negotiations that there is room for.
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
		latent = slices.DeleteFunc(latent, func(o Opportunity) bool { return o.Status != Latent })
		people := map[string]bool{}
		for _, o := range latent {
			people[o.Seeker], people[o.Provider] = true, true
		}
		begun, begunErr := decode(query.New(tx).ListBegun(ctx, store.List(slices.Collect(maps.Keys(people)))))
		networks, networksErr := network.List(ctx, tx)
		met, metErr := direct.Of(ctx, tx, seekers...)
		rooms, roomsErr := roomsOf(ctx, tx, slices.Collect(maps.Keys(people)))
		apart, apartErr := safety.Apart(ctx, tx, seekers...)
		if err := errors.Join(roomsErr, begunErr, networksErr, metErr, apartErr); err != nil {
			return err
		}
		begun = slices.DeleteFunc(begun, func(o Opportunity) bool {
			return o.Status == Rejected && o.UpdatedAt <= tx.Now-rejectionRest.Milliseconds()
		})
		latent = undecided(latent, begun, met, apart)
		for _, community := range networks {
			for _, chosen := range planWithin(community, latent, begun, rooms) {
				if err := s.Apply(bus.Because(ctx, chosen.Cause), tx, access.System, chosen, Begin, ""); err != nil {
					return err
				}
				chosen.Status = Negotiating
				begun = append(begun, chosen)
			}
		}
		return nil
	})
}

// undecided drops the finds between two people who have met, or of whom one has
// blocked or lately said no to the other, in any network and over any intent.
func undecided(latent, begun []Opportunity, met []direct.Pair, apart [][2]string) []Opportunity {
	decided := map[pair]bool{}
	for _, two := range apart {
		decided[pairOf(two[0], two[1])] = true
	}
	for _, two := range met {
		decided[two.People] = true
	}
	for _, o := range begun {
		if o.Status == Rejected && o.AgreedAt != 0 {
			decided[pairOf(o.Seeker, o.Provider)] = true
		}
	}
	return slices.DeleteFunc(latent, func(o Opportunity) bool { return decided[pairOf(o.Seeker, o.Provider)] })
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
			elsewhere[pairOf(o.Seeker, o.Provider)] = true
		}
	}
	for _, o := range latent {
		if o.Network == community.ID && !elsewhere[pairOf(o.Seeker, o.Provider)] {
			latentHere = append(latentHere, o)
		}
	}
	return Plan(latentHere, begunHere, map[string]int{community.ID: community.Cap}, rooms.within(community.ID, begun))
}
