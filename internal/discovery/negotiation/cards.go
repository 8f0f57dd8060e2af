package negotiation

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"parley/internal/core/bus"
	"parley/internal/core/store"
	"parley/internal/discovery/intent"
	"parley/internal/discovery/negotiation/internal/query"
	"parley/internal/discovery/notebook"
	"parley/internal/discovery/opportunity"
)

// cardRest is the wait before an interim card is written again. Each further wait is twice the last.
const cardRest = 5 * time.Minute

// blankCard stands in for one that was written before a disclosure rule.
const blankCard = "The two agents agree that their people should meet."

// Card is what two people read once their agents have agreed. The opportunity keeps it.
type Card struct {
	Text string
	// Interim means that it stands in for one that is still to be written.
	Interim bool
}

// CardWriter writes a card for each position, from what both of its people may see.
type CardWriter interface {
	Cards(ctx context.Context, positions []Position) ([]Card, error)
}

// writeCards gives a card to each accept that lacks one.
func (s *Service) writeCards(ctx context.Context, held []*heldTurn) error {
	var (
		agreed    []*heldTurn
		positions []Position
	)
	for _, turn := range held {
		if turn.position != nil && turn.move.Action == Accept && turn.move.Reason == "" && turn.position.allows(turn.move) {
			agreed, positions = append(agreed, turn), append(positions, turn.position.Shareable())
		}
	}
	if len(agreed) == 0 {
		return nil
	}
	cards, err := s.Cards.Cards(ctx, positions)
	for i, card := range cards {
		agreed[i].move.Reason, agreed[i].move.Interim = card.Text, card.Interim
	}
	return err
}

// OnNoteSaved takes back a person's cards when a rule begins to withhold their words, since the
// other may not have read one yet. Only those to which both have said yes stay.
func (s *Service) OnNoteSaved(ctx context.Context, tx *store.Tx, event bus.Event) error {
	if event.Detail[notebook.BeginsToWithhold] == "" {
		return nil
	}
	blanked, err := query.New(tx).BlankCards(ctx, query.BlankCardsParams{UserID: event.Detail["user"], Reason: blankCard})
	if err != nil {
		return fmt.Errorf("take back cards: %w", err)
	}
	for _, id := range blanked {
		if err := rewriteLater(ctx, tx, id); err != nil {
			return err
		}
	}
	return nil
}

// withhold takes back the card of each accept whose people made a rule while it was written. It needs opportunity.Lock.
func withhold(ctx context.Context, tx *store.Tx, held ...*heldTurn) error {
	held = slices.DeleteFunc(slices.Clone(held), func(turn *heldTurn) bool { return turn.position == nil || turn.move.Action != Accept })
	var people []string
	for _, turn := range held {
		people = append(people, turn.position.Seeker.ID, turn.position.Provider.ID)
	}
	guarded, err := notebook.Guarded(ctx, tx, people)
	for _, turn := range held {
		if at := turn.position; guarded[at.Seeker.ID] && !at.SeekerGuarded || guarded[at.Provider.ID] && !at.ProviderGuarded {
			turn.move.Reason, turn.move.Interim = blankCard, true
		}
	}
	return err
}

func rewriteLater(ctx context.Context, tx *store.Tx, opportunityID string) error {
	err := query.New(tx).PostponeCard(ctx, query.PostponeCardParams{OpportunityID: opportunityID, Now: tx.Now, DueAt: tx.Now + cardRest.Milliseconds()})
	if err != nil {
		return fmt.Errorf("plan a card: %w", err)
	}
	return nil
}

// SweepCards queues the interim cards that are due to be written again.
func (s *Service) SweepCards(ctx context.Context) error {
	if found, err := query.New(s.db.Read()).AnyCardDue(ctx, s.db.Now()); err != nil || len(found) == 0 {
		return err
	}
	return s.db.Write(ctx, func(tx *store.Tx) error {
		ids, err := query.New(tx).TakeCardsDue(ctx, query.TakeCardsDueParams{Now: tx.Now, Rest: cardRest.Milliseconds()})
		for _, id := range ids {
			s.rewrites.Add(tx, id)
		}
		return err
	})
}

// rewrite replaces an interim card, while its introduction still waits for an answer.
func (s *Service) rewrite(ctx context.Context, id string) error {
	found, err := opportunity.ByID(ctx, s.db.Read(), []string{id})
	if err != nil || len(found) == 0 {
		return err
	}
	pair := found[0]
	people := []string{pair.Seeker, pair.Provider}
	parties, partiesErr := intent.PartiesWithPaused(ctx, s.db.Read(), pair.Network, people)
	guarded, guardedErr := notebook.Guarded(ctx, s.db.Read(), people)
	if err := errors.Join(partiesErr, guardedErr); err != nil {
		return err
	}
	at := Position{
		Seat: Counterparty, Opportunity: pair, Seeker: parties[pair.Seeker], Provider: parties[pair.Provider],
		SeekerGuarded: guarded[pair.Seeker], ProviderGuarded: guarded[pair.Provider],
	}
	if pair.Status != opportunity.Pending || at.Seeker == nil || at.Provider == nil {
		return s.db.Write(ctx, func(tx *store.Tx) error { return query.New(tx).DeleteCardDue(ctx, id) })
	}
	cards, err := s.Cards.Cards(ctx, []Position{at})
	if err != nil || cards[0].Interim {
		return err
	}
	return s.locked(ctx, func(tx *store.Tx) error {
		if now, err := notebook.Guarded(ctx, tx, people); err != nil || !maps.Equal(now, guarded) {
			return err // it stays due
		}
		if err := query.New(tx).ReplaceCard(ctx, query.ReplaceCardParams{ID: id, AgreedAt: pair.AgreedAt, Reason: cards[0].Text}); err != nil {
			return fmt.Errorf("replace a card: %w", err)
		}
		return query.New(tx).DeleteCardDue(ctx, id)
	})
}
