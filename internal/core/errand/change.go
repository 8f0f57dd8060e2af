package errand

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/errand/internal/query"
	"parley/internal/core/store"
)

// A desk calls what follows in the transaction of its own change, after locking what it
// changes. So an errand's state never lags behind its work, and locks are taken in one order.

// Link is what an errand's last message has become. Empty fields stay as they are.
type Link struct{ ThreadID, SubjectID, ApprovalID string }

func lockOpen(ctx context.Context, tx *store.Tx, id string) (Errand, error) {
	e, err := load(ctx, tx, (*query.Queries).Lock, id)
	if err == nil && e.State.Ended() {
		err = ErrEnded
	}
	return e, err
}

// Link ties an errand to its work, unless it has ended.
func (s *Service) Link(ctx context.Context, tx *store.Tx, id string, link Link) error {
	e, err := lockOpen(ctx, tx, id)
	if err != nil {
		return err
	}
	queries, last := query.New(tx), len(e.Steps)-1
	err = queries.SetStep(ctx, query.SetStepParams{
		ErrandID: id, Ordinal: int64(last),
		SubjectID: cmp.Or(link.SubjectID, e.Steps[last].SubjectID), ApprovalID: cmp.Or(link.ApprovalID, e.Steps[last].ApprovalID),
	})
	if err == nil && link.ThreadID != "" {
		err = queries.SetThread(ctx, query.SetThreadParams{ID: id, ThreadID: store.Null(link.ThreadID)})
	}
	if err != nil {
		return fmt.Errorf("link an errand: %w", err)
	}
	return s.Refresh(ctx, tx, id)
}

// Stop marks an errand as canceled, and returns it as it was.
func (s *Service) Stop(ctx context.Context, tx *store.Tx, id string) (Errand, error) {
	e, err := lockOpen(ctx, tx, id)
	if err != nil {
		return e, err
	}
	return e, s.set(ctx, tx, e, Report{State: Canceled})
}

// Refresh gives errands of one desk the states that it now reports. One that has ended stays so.
func (s *Service) Refresh(ctx context.Context, tx *store.Tx, ids ...string) error {
	var open []Errand
	for _, id := range ids {
		if e, err := lockOpen(ctx, tx, id); err == nil {
			open = append(open, e)
		} else if !errors.Is(err, ErrEnded) && !errors.Is(err, ErrMissing) {
			return err
		}
	}
	if len(open) == 0 {
		return nil
	}
	reports, err := s.desk(open[0].BureauID).Report(ctx, tx, access.System, open)
	for i := 0; i < len(open) && err == nil; i++ {
		err = s.set(ctx, tx, open[i], reports[i])
	}
	return err
}

func (s *Service) set(ctx context.Context, tx *store.Tx, e Errand, report Report) error {
	state, at := cmp.Or(report.State, Canceled), e.UpdatedAt.UnixMilli()
	if state != e.State {
		at = tx.Now
	}
	tx.Wake(topicOf(e.ID))
	return query.New(tx).SetState(ctx, query.SetStateParams{ID: e.ID, State: string(state), Ended: state.Ended(), DueAt: report.Until, UpdatedAt: at})
}

// RefreshThread is Refresh for the errands of a chat.
func (s *Service) RefreshThread(ctx context.Context, tx *store.Tx, threadID string) error {
	ids, err := query.New(tx).OpenInThread(ctx, store.Null(threadID))
	if err != nil {
		return fmt.Errorf("find a chat's errands: %w", err)
	}
	return s.Refresh(ctx, tx, ids...)
}

// OnSubjectChanged refreshes the errand, if any, whose work is the event's subject.
func (s *Service) OnSubjectChanged(ctx context.Context, tx *store.Tx, event bus.Event) error {
	ids, err := query.New(tx).OfSubject(ctx, event.Subject)
	if err != nil {
		return fmt.Errorf("find a message's errand: %w", err)
	}
	return s.Refresh(ctx, tx, ids...)
}

// Sweep ends the waits that have run out, of which no event tells.
func (s *Service) Sweep(ctx context.Context) error {
	ids, err := query.New(s.DB.Read()).Due(ctx, s.DB.Now())
	for _, id := range ids {
		err = errors.Join(err, s.DB.Write(ctx, func(tx *store.Tx) error { return s.Refresh(ctx, tx, id) }))
	}
	return err
}
