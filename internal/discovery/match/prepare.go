package match

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"parley/internal/core/jobs"
	"parley/internal/core/model"
	"parley/internal/core/store"
	"parley/internal/discovery/match/internal/query"
)

// Indexing and searching wait for no other server. Where they lack something of one, they send an
// errand, which stores what it gets and queues the step again. So what is recorded is never stale,
// and a step that lacks nothing makes no call.

type step string

const (
	indexStep  step = "index"
	searchStep step = "search"
)

const (
	// mostErrands bounds those of one step, which sends another if people change their words meanwhile.
	mostErrands = 4
	// mostFailures in a row are taken to mean that the server is down for the rest of the job too.
	mostFailures = 8
	// A job starts errands for one shift and ends them by its deadline, well before the queue would stop it.
	shift, deadline = 2 * time.Minute, 9 * time.Minute
	// Owed work is tried again after a pause that doubles.
	firstPause, longestPause = time.Minute, 6 * time.Hour
)

var errNoVerdict = errors.New("the reviewer gave no verdict")

type errand struct {
	due
	Step step `json:"step"`
	Done bool `json:"done,omitempty"`
}

func (s *Service) jobOf(step step) *jobs.Kind[due] {
	if step == indexStep {
		return s.indexing
	}
	return s.searching
}

// dispatch sends errands for those of a batch who lack something, and returns the others.
// Those whose errands have failed go on without, and the step is owed to them. But a failure
// to sketch or embed is no reason to leave the undecided to the local tier.
func (s *Service) dispatch(ctx context.Context, tx *store.Tx, b *batch, step step, lacking, undecided map[string]bool) (ready []string, err error) {
	var whole, owed []string
	for _, id := range b.users {
		switch {
		case !lacking[id]:
			ready, whole = append(ready, id), append(whole, id)
		case b.due[id].Errands >= mostErrands, b.due[id].Failed && !undecided[id]:
			ready, owed = append(ready, id), append(owed, id)
		default:
			s.preparing.Add(tx, errand{due: b.due[id], Step: step})
		}
	}
	queries := query.New(tx)
	if err := queries.Repay(ctx, query.RepayParams{NetworkID: b.network, UserIds: store.List(whole), Step: string(step)}); err != nil || len(owed) == 0 {
		return ready, err
	}
	return ready, queries.Owe(ctx, query.OweParams{
		NetworkID: b.network, UserIds: store.List(owed), Step: string(step), DueAt: tx.Now + firstPause.Milliseconds(), Pause: 2 * firstPause.Milliseconds(),
	})
}

// prepare runs errands. They return together, so that a roster's searches are all in before any place is given out.
func (s *Service) prepare(ctx context.Context, errands []errand) error {
	began := time.Now()
	limited, cancel := context.WithTimeout(ctx, deadline)
	defer cancel()
	var (
		workers  errgroup.Group
		failures atomic.Int32
	)
	workers.SetLimit(model.AtOnce)
	for i := range errands {
		e := &errands[i]
		workers.Go(func() (err error) {
			if e.Done || time.Since(began) > shift {
				return nil
			}
			failed := failures.Load() >= mostFailures
			if !failed {
				err = s.run(limited, *e)
				failed = model.Failed(err) || err != nil && limited.Err() != nil
			}
			if e.Done, e.Errands = true, e.Errands+1; !failed {
				failures.Store(0)
				return err
			}
			if e.Failed || errors.Is(err, errNoVerdict) {
				e.Errands = mostErrands
			}
			e.Failed = true
			failures.Add(1)
			return nil
		})
	}
	if err := cmp.Or(workers.Wait(), ctx.Err()); err != nil {
		return err
	}
	unfinished := slices.ContainsFunc(errands, func(e errand) bool { return !e.Done })
	return s.db.Write(ctx, func(tx *store.Tx) error {
		for _, e := range errands {
			if unfinished {
				s.preparing.Add(tx, e)
			} else {
				s.jobOf(e.Step).Add(tx, e.due)
			}
		}
		return nil
	})
}

// run does one errand of a person's at a time, so that two do not ask for the same thing.
func (s *Service) run(ctx context.Context, e errand) error {
	mine := make(chan struct{})
	for {
		other, taken := s.busy.LoadOrStore(e.User, mine)
		if !taken {
			break
		}
		select {
		case <-other.(chan struct{}):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	defer close(mine)
	defer s.busy.Delete(e.User)
	b := &batch{network: e.Network, users: []string{e.User}, unchecked: map[string][]Sketch{}}
	if e.Step == indexStep {
		return s.prepareIndex(ctx, b)
	}
	return s.prepareSearch(ctx, b, e.Failed)
}

func (s *Service) prepareIndex(ctx context.Context, b *batch) error {
	parties, descriptions, err := s.describe(ctx, b)
	if err != nil || len(parties) == 0 {
		return err
	}
	return s.embed(ctx, parties[0].ID, b.network, descriptions[0].Passages)
}

// prepareSearch goes on past a call that fails, since the later ones can do without it, and returns the failures.
func (s *Service) prepareSearch(ctx context.Context, b *batch, onlyVerdicts bool) (failure error) {
	var (
		results []result
		err     error
		stale   = true
	)
	stages := []struct {
		lacks func(result) bool
		fetch func(result) error
	}{
		{func(r result) bool { return r.unsketched }, func(r result) error { return s.sketch(ctx, b, Case{Seeker: r.seeker, Intent: r.intent}) }},
		{func(r result) bool { return r.unembedded }, func(r result) error { return s.embed(ctx, r.seeker.ID, r.intent, r.imagined) }},
		{func(r result) bool { return len(r.unjudged) > 0 }, func(r result) error { return s.review(ctx, b.network, r) }},
	}
	if onlyVerdicts {
		stages = stages[len(stages)-1:]
	}
	for _, stage := range stages {
		if stale {
			if results, _, err = s.shortlisted(ctx, b); err != nil {
				return err
			}
		}
		stale = false
		for _, r := range results {
			if !stage.lacks(r) {
				continue
			}
			if err = stage.fetch(r); err != nil && !model.Failed(err) {
				return err
			}
			stale, failure = true, errors.Join(failure, err)
		}
	}
	return failure
}

// Sweep queues the owed work that has fallen due.
func (s *Service) Sweep(ctx context.Context) error {
	if owed, err := query.New(s.db.Read()).AnyOwedBy(ctx, s.db.Now()); err != nil || !owed {
		return err
	}
	return s.db.Write(ctx, func(tx *store.Tx) error { return s.queueOwed(ctx, tx, tx.Now) })
}

func (s *Service) queueOwed(ctx context.Context, tx *store.Tx, dueBy int64) error {
	rows, err := query.New(tx).TakeOwed(ctx, query.TakeOwedParams{Now: tx.Now, DueBy: dueBy, Longest: longestPause.Milliseconds()})
	for _, row := range rows {
		s.jobOf(step(row.Step)).Add(tx, due{Member: Member{row.UserID, row.NetworkID}})
	}
	return err
}

// Owed counts a network's members who were indexed or searched for without a server that failed.
// It checks no permission.
func (s *Service) Owed(ctx context.Context, networkID string) (int, error) {
	count, err := query.New(s.db.Read()).CountOwed(ctx, networkID)
	return int(count), err
}
