package chat

import (
	"context"
	"database/sql"
	"errors"
	"slices"

	"parley/internal/assistant/chat/internal/query"
	"parley/internal/core/access"
	"parley/internal/core/store"
)

// Answer is what the agent said in one turn.
type Answer struct {
	PersonID, ThreadID, Title string
	// Place is where to deliver it. It is empty unless the message came from there.
	Place  string
	Shared bool
	// Text is Markdown, and empty only for a queued message that was stopped.
	Text string
	// Cards are for the person alone, even where the text is Shared.
	Cards []Card
	// MessageID names the turn's last entry.
	MessageID        string
	Finished, Failed bool
}

// ReadAnswer returns a turn's answer. A subscriber of Answered passes its transaction as from.
func ReadAnswer(ctx context.Context, from store.Querier, who access.Actor, turnID string) (Answer, error) {
	row, err := query.New(from).GetTurn(ctx, turnID)
	if errors.Is(err, sql.ErrNoRows) {
		return Answer{}, errNoThread
	} else if err != nil {
		return Answer{}, err
	}
	thread, err := find(ctx, from, who, row.ThreadID)
	if err != nil {
		return Answer{}, err
	}
	t, err := loadTurn(ctx, from, row)
	if err != nil {
		return Answer{}, err
	}
	answer := Answer{
		PersonID: thread.PersonID, ThreadID: thread.ID, Title: thread.Title, Shared: thread.Shared,
		Text: t.text(), MessageID: t[len(t)-1].ID, Finished: row.Finished, Failed: t.noticed(Failed),
	}
	if row.InPlace {
		answer.Place = thread.Place
	}
	for _, call := range t.calls() {
		for _, card := range call.Cards {
			if !slices.Contains(answer.Cards, card) {
				answer.Cards = append(answer.Cards, card)
			}
		}
	}
	return answer, nil
}

// Answer is ReadAnswer outside a transaction.
func (s *Service) Answer(ctx context.Context, who access.Actor, turnID string) (Answer, error) {
	return ReadAnswer(ctx, s.DB.Read(), who, turnID)
}
