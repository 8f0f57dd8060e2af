package negotiation

import (
	"context"
	"errors"
	"slices"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/store"
	"parley/internal/discovery/negotiation/internal/query"
	"parley/internal/discovery/opportunity"
	"parley/internal/discovery/question"
	"parley/internal/people/account"
)

const (
	// mostFollowUps is how often a person is asked about one introduction.
	mostFollowUps   = 2
	tryAgain, letGo = "Try again", "Let it go"
)

// followUp asks the initiator's person whether to take up a negotiation that has stalled.
func (s *Service) followUp(ctx context.Context, tx *store.Tx, at Position) error {
	pair := at.Opportunity
	if claimed, err := account.Claimed(ctx, tx, pair.Seeker); err != nil || !claimed {
		return err
	}
	if earlier, err := question.About(ctx, tx, pair.Seeker, question.FollowUp, pair.ID); err != nil || len(earlier) >= mostFollowUps {
		return err
	}
	at.Seat = Initiator
	own, _ := at.parties()
	_, err := s.Questions.Ask(ctx, tx, access.AgentOf(own.ID), question.Question{
		Person: own.ID, Kind: question.FollowUp, SourceID: pair.ID, Intent: pair.SeekerIntent, Network: pair.Network,
		Title: "No decision", Prompt: "The agents came to no decision on " + own.introduction() + ". Should yours try again? You can add what would help, such as a budget or your times.",
		Options: []question.Option{
			{Label: tryAgain, Description: "The agents start again. Only yours reads what you write here."},
			{Label: letGo, Description: "It stays as it is."},
		},
	})
	if errors.Is(err, question.ErrEnough) {
		return nil
	}
	return err
}

// OnFollowedUp reopens a stalled introduction whose follow-up has been answered.
func (s *Service) OnFollowedUp(ctx context.Context, tx *store.Tx, event bus.Event) error {
	if question.Kind(event.Detail["kind"]) != question.FollowUp || event.Detail["state"] != question.Answered {
		return nil
	}
	asked, err := question.Get(ctx, tx, event.Subject)
	if err != nil || slices.Contains(asked.Selected, letGo) {
		return err
	}
	if err := opportunity.Lock(ctx, tx); err != nil {
		return err
	}
	found, err := opportunity.ByID(ctx, tx, []string{asked.SourceID})
	if err != nil || len(found) == 0 || found[0].Status != opportunity.Stalled {
		return err
	}
	return s.opportunities.Reopen(ctx, tx, asked.SourceID)
}

// followedUp returns, by opportunity, the last thing that these people wrote in answer to a follow-up.
func followedUp(ctx context.Context, from store.Querier, userIDs ...string) (map[string]string, error) {
	rows, err := query.New(from).ListFollowedUp(ctx, store.List(userIDs))
	words := map[string]string{}
	for _, row := range rows {
		words[row.SourceID] = row.FreeText
	}
	return words, err
}
