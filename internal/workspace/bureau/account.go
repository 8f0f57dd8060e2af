package bureau

import (
	"context"
	"errors"
	"fmt"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/conversation"
	"parley/internal/core/store"
	"parley/internal/workspace/bureau/internal/query"
	"parley/internal/workspace/dispatch"
)

// noteCopy has a chat message, a bus message or a result erased with the account of any of some people.
func noteCopy(ctx context.Context, tx *store.Tx, id string, personIDs ...string) error {
	if len(personIDs) == 0 {
		return nil
	}
	if err := query.New(tx).NoteCopy(ctx, query.NoteCopyParams{CopyID: id, PersonIds: store.List(personIDs)}); err != nil {
		return fmt.Errorf("note whose words are repeated: %w", err)
	}
	return nil
}

// AuthorOf returns the person whose words a bus message holds, if any. It checks no permission.
func AuthorOf(ctx context.Context, from store.Querier, messageID string) (string, error) {
	authors, err := query.New(from).AuthorsOfMessage(ctx, messageID)
	if err != nil {
		return "", fmt.Errorf("read a message's author: %w", err)
	} else if len(authors) == 0 {
		return "", nil
	}
	return authors[0], nil
}

// OnAccountDeleting erases a person's subtasks, and whatever repeats their words. A split of theirs that has not started is withdrawn.
func (s *Service) OnAccountDeleting(ctx context.Context, tx *store.Tx, event bus.Event) error {
	person, queries := event.Subject, query.New(tx)
	written, err := queries.SubtasksBy(ctx, person)
	if err != nil {
		return fmt.Errorf("list a person's subtasks: %w", err)
	}
	for _, row := range written {
		t, err := hold(ctx, tx, access.System, Ref{row.BureauID, row.Number})
		if err == nil && t.state() == StateProposed {
			t.State, t.ProposerID = string(StateNew), ""
			err = errors.Join(t.save(ctx, tx), t.clearSplit(ctx, tx))
		}
		if err != nil {
			return err
		}
	}
	return errors.Join(queries.EraseSubtasks(ctx, person), queries.ForgetAnswerer(ctx, person), eraseCopies(ctx, tx, person))
}

// eraseCopies hands the ids of noteCopy to the chat and to the bus, each of which erases those that are its own.
func eraseCopies(ctx context.Context, tx *store.Tx, personID string) error {
	ids, err := query.New(tx).CopiesOf(ctx, personID)
	if err != nil || len(ids) == 0 {
		return err
	}
	return errors.Join(conversation.EraseMessages(ctx, tx, ids), dispatch.Erase(ctx, tx, ids))
}

// Export returns the subtasks in a person's words, their own answers, and the splits that they agreed to.
func (s *Service) Export(ctx context.Context, who access.Actor) (any, error) {
	type entry struct {
		Ref
		dispatch.Result
	}
	out := struct {
		Subtasks []entry `json:"subtasks"`
		Answers  []entry `json:"answers"`
		Agreed   []Ref   `json:"agreed"`
	}{[]entry{}, []entry{}, []Ref{}}
	queries := query.New(s.DB.Read())
	written, err1 := queries.SubtasksBy(ctx, who.Person)
	answered, err2 := queries.AnsweredBy(ctx, who.Person)
	agreed, err3 := queries.AgreedBy(ctx, who.Person)
	for _, row := range written {
		out.Subtasks = append(out.Subtasks, entry{Ref{row.BureauID, row.Number}, dispatch.Result{Text: row.Text}})
	}
	for _, row := range answered {
		t := &task{BureauTask: row}
		m, err := messageOrNone(ctx, s.DB.Read(), t.MessageID)
		if err != nil {
			return nil, err
		} else if result := t.delivery(m).Result; result != nil {
			out.Answers = append(out.Answers, entry{t.ref(), *result})
		}
	}
	for _, row := range agreed {
		out.Agreed = append(out.Agreed, Ref{row.BureauID, row.Number})
	}
	return out, errors.Join(err1, err2, err3)
}
