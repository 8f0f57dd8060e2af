package dispatch

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"parley/internal/core/access"
	"parley/internal/core/acl"
	"parley/internal/core/bus"
	"parley/internal/core/store"
	"parley/internal/core/task"
	"parley/internal/workspace/dispatch/internal/query"
)

// release takes from someone who is gone those of their tasks that lost says are no longer theirs.
func (s *Service) release(ctx context.Context, tx *store.Tx, id string, lost func(query.OpenForRow) (bool, error)) error {
	rows, err := query.New(tx).OpenFor(ctx, id)
	if err != nil {
		return fmt.Errorf("read open tasks: %w", err)
	}
	for _, row := range slices.DeleteFunc(rows, handedBack) {
		if is, err := lost(row); err != nil {
			return err
		} else if !is {
			continue
		}
		j, err := lockJob(ctx, tx, row.Task.ID)
		if err == nil && j.state().Open() && j.task.ClaimantID == id {
			err = s.fail(ctx, tx, access.System, j, setback{Failure: Failure{Final: true}, why: "Whoever it was for has left."})
		}
		if err != nil && !errors.Is(err, errNotHeld) {
			return err
		}
	}
	return nil
}

func all(query.OpenForRow) (bool, error) { return true, nil }

// OnLeft takes from a member who has left a room the tasks that can no longer reach them.
func (s *Service) OnLeft(ctx context.Context, tx *store.Tx, event bus.Event) error {
	return s.release(ctx, tx, event.Detail["member"], func(row query.OpenForRow) (bool, error) {
		reaches, err := s.mayClaim(ctx, tx, event.Detail["member"], row.Task, row.BusMessage)
		return !reaches, err
	})
}

// OnAccessChanged lets pollers claim what they could not before.
func (s *Service) OnAccessChanged(_ context.Context, tx *store.Tx, _ bus.Event) error {
	s.reachChanged(tx)
	return nil
}

// OnAgentChanged ends the offers and the tasks of a deleted agent.
func (s *Service) OnAgentChanged(ctx context.Context, tx *store.Tx, event bus.Event) error {
	if event.Detail["change"] != "deleted" {
		s.reachChanged(tx)
		return nil
	}
	return s.retire(ctx, tx, event.Subject)
}

func (s *Service) retire(ctx context.Context, tx *store.Tx, id string) error {
	if err := s.withdraw(ctx, tx, id); err != nil {
		return err
	}
	return s.release(ctx, tx, id, all)
}

// OnRoomDeleting removes a room's messages, and if it is a bureau, ends its offers and its tasks.
func (s *Service) OnRoomDeleting(ctx context.Context, tx *store.Tx, event bus.Event) error {
	if err := s.clear(ctx, tx, event.Subject); err != nil {
		return err
	}
	if acl.Object(event.Detail[bus.Object]).Kind() != string(access.KindBureau) {
		return nil
	}
	return s.retire(ctx, tx, event.Subject)
}

// clear cancels and removes the messages of a place.
func (s *Service) clear(ctx context.Context, tx *store.Tx, placeID string) error {
	rows, err := query.New(tx).ListIn(ctx, placeID)
	if err != nil {
		return fmt.Errorf("list bus messages: %w", err)
	}
	for _, m := range rows {
		if !State(m.State).Settled() {
			if err := s.abandon(ctx, tx, m.ID); err != nil {
				return err
			}
		}
	}
	ids, err := query.New(tx).DeleteIn(ctx, placeID)
	if err != nil {
		return fmt.Errorf("delete bus messages: %w", err)
	}
	return task.ForgetAbout(ctx, tx, ids)
}

// OnAccountDeleting erases what a person and their agents sent and answered. What they had asked for is canceled.
func (s *Service) OnAccountDeleting(ctx context.Context, tx *store.Tx, event bus.Event) error {
	person, queries := event.Subject, query.New(tx)
	if err := errors.Join(s.withdraw(ctx, tx, person), s.clear(ctx, tx, person)); err != nil {
		return err
	}
	sent, err := queries.ListAuthored(ctx, person)
	if err != nil {
		return fmt.Errorf("list bus messages: %w", err)
	}
	for _, m := range sent {
		if !State(m.State).Settled() {
			if err := s.abandon(ctx, tx, m.ID); err != nil {
				return err
			}
		}
	}
	tasks, err := queries.TasksOfPerson(ctx, person)
	if err != nil {
		return fmt.Errorf("list a person's tasks: %w", err)
	}
	for _, t := range tasks {
		if task.State(t.State).Open() {
			if err := s.release(ctx, tx, t.ClaimantID, all); err != nil {
				return err
			}
		}
	}
	return errors.Join(queries.EraseAuthored(ctx, person), task.Disown(ctx, tx, person))
}

// Erase empties the messages and the results that have some ids. It checks no permission.
func Erase(ctx context.Context, tx *store.Tx, ids []string) error {
	return errors.Join(query.New(tx).EraseMessages(ctx, store.List(ids)), task.EraseArtifacts(ctx, tx, ids))
}

// Export returns what a person and their agents offered, sent and answered, and the person's verdicts.
func (s *Service) Export(ctx context.Context, who access.Actor) (any, error) {
	type answer struct {
		MessageID string `json:"messageId"`
		Task
	}
	queries := query.New(s.db.Read())
	offers, err1 := queries.OwnedOffers(ctx, who.Person)
	sent, err2 := queries.ListAuthored(ctx, who.Person)
	tasks, err3 := queries.TasksOfPerson(ctx, who.Person)
	verdicts, err4 := queries.VerdictsBy(ctx, who.Person)
	out := struct {
		Offers   []Offer     `json:"offers"`
		Messages []Message   `json:"messages"`
		Results  []answer    `json:"results"`
		Verdicts []Judgement `json:"verdicts"`
	}{offersOf(offers), []Message{}, []answer{}, []Judgement{}}
	for _, m := range sent {
		out.Messages = append(out.Messages, messageOf(m))
	}
	for _, t := range tasks {
		out.Results = append(out.Results, answer{t.SubjectID, taskOf(t)})
	}
	for _, v := range verdicts {
		verdict := Reject
		if v.Vote {
			verdict = Vote
		} else if v.Good {
			verdict = Accept
		}
		out.Verdicts = append(out.Verdicts, Judgement{v.MessageID, v.ResultID, verdict})
	}
	return out, errors.Join(err1, err2, err3, err4)
}
