package chat

import (
	"context"

	"parley/internal/assistant/chat/internal/query"
	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/store"
)

// Stop ends a thread's run and drops the messages that are queued behind it. Once
// it has returned, no skill of that run changes anything in Parley.
func (s *Service) Stop(ctx context.Context, who access.Actor, id string) error {
	return s.DB.Write(ctx, func(tx *store.Tx) error {
		thread, err := s.lock(ctx, tx, who, id)
		if err != nil {
			return err
		}
		unfinished, err := query.New(tx).ListUnfinished(ctx, id)
		for i := 0; i < len(unfinished) && err == nil; i++ {
			text := "Stopped."
			if i > 0 {
				text = ""
			}
			err = s.abort(ctx, tx, thread, unfinished[i], Stopped, text)
		}
		return err
	})
}

// abort ends a turn early, keeping the text that has come and giving each call a result.
func (s *Service) abort(ctx context.Context, tx *store.Tx, thread query.ChatThread, row query.ChatTurn, state, text string) error {
	t, err := loadTurn(ctx, tx, row)
	if err != nil {
		return err
	}
	for at, call := range t.open() {
		if err := s.post(ctx, tx, thread, at.note(resultKind, interrupted(call))); err != nil {
			return err
		}
	}
	if draft, err := s.draft(ctx, tx, thread.ID, row.ID); err != nil {
		return err
	} else if draft != "" && state == Stopped {
		if err := s.post(ctx, tx, thread, Entry{Turn: row.ID, Kind: Reply, Text: draft}.parts()); err != nil {
			return err
		}
	}
	if err := s.post(ctx, tx, thread, Entry{Turn: row.ID, Kind: Notice, State: state, Text: text}.parts()); err != nil {
		return err
	}
	return s.finish(ctx, tx, thread, row)
}

// finish closes a turn of a locked thread.
func (s *Service) finish(ctx context.Context, tx *store.Tx, thread query.ChatThread, row query.ChatTurn) error {
	if err := query.New(tx).FinishTurn(ctx, row.ID); err != nil {
		return err
	}
	s.afterTurn(tx, row)
	_, err := s.Bus.Emit(ctx, tx, access.AgentOf(thread.PersonID), Answered, row.ID, bus.Detail{"user": thread.PersonID, "thread": thread.ID})
	return err
}

func (s *Service) afterTurn(tx *store.Tx, row query.ChatTurn) {
	tx.Wake(threadTopic(row.ThreadID), turnTopic(row.ID))
	tx.AfterCommit(func() {
		s.running.cancel(row.ID)
		s.feeds.tell(row.ThreadID, Piece{Turn: row.ID, Kind: Ended})
	})
}
