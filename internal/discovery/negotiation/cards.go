package negotiation

import (
	"context"
	"errors"
	"fmt"
	"time"

	"parley/internal/core/store"
	"parley/internal/discovery/intent"
	"parley/internal/discovery/negotiation/internal/query"
	"parley/internal/discovery/notebook"
	"parley/internal/discovery/opportunity"
)

// cardRest is the wait before an interim card is written again. Each further wait is twice the last.
const cardRest = 5 * time.Minute

// Card is what two people read once their agents have agreed. The opportunity keeps it.
type Card struct {
	Text string
	// Interim means that it stands in for one that a model failed to write.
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
		if err := query.New(tx).ReplaceCard(ctx, query.ReplaceCardParams{ID: id, AgreedAt: pair.AgreedAt, Reason: cards[0].Text}); err != nil {
			return fmt.Errorf("replace a card: %w", err)
		}
		return query.New(tx).DeleteCardDue(ctx, id)
	})
}
