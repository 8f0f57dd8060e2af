package chat

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"parley/internal/assistant/chat/internal/query"
	"parley/internal/core/access"
	"parley/internal/core/store"
)

// AnswerStanding stores a finished turn in the thread of a place: something that a person
// has asked for regularly, and an answer that was written elsewhere. The answer is taken
// to hold memory and others' words, so the thread's later turns are held to approval.
func (s *Service) AnswerStanding(ctx context.Context, tx *store.Tx, personID string, asked Message, answer string) error {
	who, queries := access.Person(personID), query.New(tx)
	if err := tx.Lock(ctx, "chat "+personID); err != nil {
		return err
	}
	thread, err := queries.GetThreadAt(ctx, query.GetThreadAtParams{PersonID: personID, Place: asked.Place})
	if errors.Is(err, sql.ErrNoRows) {
		thread.ID = store.NewID()
		if _, err = s.Conversations.OpenAs(ctx, tx, who, thread.ID, "chat", who); err == nil {
			err = queries.InsertThread(ctx, query.InsertThreadParams{ID: thread.ID, PersonID: personID, Place: asked.Place, Title: asked.Title, Now: tx.Now})
		}
	}
	if err != nil {
		return fmt.Errorf("open a chat: %w", err)
	}
	if thread, err = s.lock(ctx, tx, who, thread.ID); err != nil {
		return err
	}
	turn := query.ChatTurn{ID: store.NewID(), ThreadID: thread.ID}
	for _, entry := range []Entry{{Turn: turn.ID, Kind: Said, Text: asked.Text}, {Turn: turn.ID, Kind: Reply, Text: answer, exposed: true}} {
		if err := s.post(ctx, tx, thread, entry.parts()); err != nil {
			return err
		}
	}
	if err := queries.InsertTurn(ctx, query.InsertTurnParams{ID: turn.ID, ThreadID: thread.ID, Position: thread.Version}); err != nil {
		return fmt.Errorf("open a turn: %w", err)
	}
	if err := queries.SetSummary(ctx, query.SetSummaryParams{ID: thread.ID, SinceID: thread.SinceID, Summary: thread.Summary, Swayed: true}); err != nil {
		return err
	}
	return s.finish(ctx, tx, thread, turn)
}
