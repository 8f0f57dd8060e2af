package profile

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/outline"
	"parley/internal/core/store"
	"parley/internal/people/account"
	"parley/internal/people/profile/internal/query"
)

// The states of a run.
const (
	Queued    = "queued"
	Running   = "running"
	Succeeded = "succeeded"
	Failed    = "failed"
	Cancelled = "cancelled"
)

// Run is the making of a draft, and the draft until its person decides.
type Run struct {
	ID     string `json:"profileRunId"`
	Status string `json:"status" enum:"queued,running,succeeded,failed,cancelled"`
	// Title is the file's name or the links, and empty for a person's own words.
	Title string `json:"source,omitempty"`
	// Result is nil unless it has succeeded, and once a part of it has been approved.
	Result    *Preview  `json:"result,omitempty"`
	Error     string    `json:"error,omitempty"`
	Approved  bool      `json:"approved"`
	CreatedAt time.Time `json:"createdAt"`

	request string
}

// Unfinished reports whether a run's draft has yet to be made.
func (r Run) Unfinished() bool { return r.Status == Queued || r.Status == Running }

var errNoRun = fault.New(fault.NotFound, "You have no such run. Only your last 20 are kept.")

// request is what a run has to read.
type request struct {
	Material
	Documents, Links, Notes []string
}

// Preview drafts a profile from a person's own words at once, and keeps it as a run. The profile itself does not change.
func (s *Service) Preview(ctx context.Context, who access.Actor, material Material) (Run, error) {
	return s.draftNow(ctx, who, "", request{Material: material})
}

func (s *Service) draftNow(ctx context.Context, who access.Actor, title string, asked request) (Run, error) {
	preview, err := s.preview(ctx, who, asked, anyWords, briefly)
	if err != nil {
		return Run{}, err
	}
	return s.insertRun(ctx, who, Run{Status: Succeeded, Title: title, Result: preview})
}

// draftLater queues what waits on other servers.
func (s *Service) draftLater(ctx context.Context, who access.Actor, title string, asked request) (Run, error) {
	encoded, err := json.Marshal(asked)
	if err != nil {
		return Run{}, err
	}
	return s.insertRun(ctx, who, Run{Status: Queued, Title: title, request: string(encoded)})
}

func (s *Service) insertRun(ctx context.Context, who access.Actor, run Run) (Run, error) {
	const longestTitle, mostUnfinished = 300, 3
	run.ID, run.Title, run.CreatedAt = store.NewID(), outline.Clip(run.Title, longestTitle), store.Time(s.DB.Now())
	draft, err := encodeDraft(run.Result)
	if err != nil {
		return Run{}, err
	}
	return run, s.DB.Write(ctx, func(tx *store.Tx) error {
		if err := account.Lock(ctx, tx, who.Person); err != nil {
			return err
		}
		queries := query.New(tx)
		if run.Unfinished() {
			if count, err := queries.CountUnfinished(ctx, who.Person); err != nil || count >= mostUnfinished {
				return cmp.Or(err, fault.New(fault.Throttled, "%d drafts of yours are being made already. Wait for one, or cancel it.", mostUnfinished))
			}
			s.drafting.Add(tx, queuedRun{who.Person, who.Network, run.ID})
		}
		err := queries.InsertRun(ctx, query.InsertRunParams{
			ID: run.ID, UserID: who.Person, Scope: who.Network, Status: run.Status, Title: run.Title, Request: run.request, Draft: draft, CreatedAt: tx.Now,
		})
		if err != nil {
			return fmt.Errorf("store run: %w", err)
		}
		return queries.TrimRuns(ctx, who.Person)
	})
}

func encodeDraft(preview *Preview) (string, error) {
	if preview == nil {
		return "", nil
	}
	encoded, err := json.Marshal(preview)
	return string(encoded), err
}

type queuedRun struct {
	User  string `json:"user"`
	Scope string `json:"scope,omitempty"`
	Run   string `json:"run"`
}

func (s *Service) work(ctx context.Context, item queuedRun, last bool) error {
	who := access.AgentOf(item.User)
	who.Network = item.Scope
	run, err := s.Run(ctx, who, item.Run)
	if errors.Is(err, errNoRun) || err == nil && !run.Unfinished() {
		return nil
	}
	var asked request
	if err := cmp.Or(err, json.Unmarshal([]byte(run.request), &asked)); err != nil {
		return err
	}
	if err := s.DB.Write(ctx, func(tx *store.Tx) error { return query.New(tx).StartRun(ctx, run.ID) }); err != nil {
		return err
	}
	ended := query.EndRunParams{ID: run.ID, Status: Succeeded}
	preview, failure := s.preview(ctx, who, asked, anyWords, patiently)
	if refusal, refused := errors.AsType[*fault.Error](failure); refused {
		ended.Status, ended.Failure, failure = Failed, refusal.Message, nil
	} else if failure != nil && (!last || ctx.Err() != nil) {
		return failure
	} else if failure != nil {
		ended.Status, ended.Failure = Failed, "Something went wrong on the server. Try again."
	} else if ended.Draft, err = encodeDraft(preview); err != nil {
		return err
	}
	return errors.Join(failure, s.DB.Write(ctx, func(tx *store.Tx) error {
		changed, err := query.New(tx).EndRun(ctx, ended)
		if err == nil && changed > 0 {
			_, err = s.Bus.Emit(ctx, tx, who, DraftEnded, item.User, bus.Detail{"run": run.ID, "status": ended.Status})
		}
		return err
	}))
}

// Runs returns those of who's person, oldest first. An agent that is limited to a network gets those made under that limit.
func (s *Service) Runs(ctx context.Context, who access.Actor) ([]Run, error) {
	rows, err := query.New(s.DB.Read()).ListRuns(ctx, query.ListRunsParams{UserID: who.Person, Scope: who.Network})
	if err != nil {
		return nil, fmt.Errorf("read runs: %w", err)
	}
	runs := make([]Run, len(rows))
	for i, row := range rows {
		runs[i] = Run{row.ID, row.Status, row.Title, nil, row.Failure, row.Approved, store.Time(row.CreatedAt), row.Request}
		if row.Draft == "" {
			continue
		}
		if err := json.Unmarshal([]byte(row.Draft), &runs[i].Result); err != nil {
			return nil, fmt.Errorf("read run: %w", err)
		}
	}
	return runs, nil
}

// Run returns one of them.
func (s *Service) Run(ctx context.Context, who access.Actor, id string) (Run, error) {
	runs, err := s.Runs(ctx, who)
	if err != nil {
		return Run{}, err
	}
	if at := slices.IndexFunc(runs, func(r Run) bool { return r.ID == id }); at >= 0 {
		return runs[at], nil
	}
	return Run{}, errNoRun
}

// CancelRun stops a run, and erases its draft and what it had to read.
func (s *Service) CancelRun(ctx context.Context, who access.Actor, id string) (Run, error) {
	run, err := s.Run(ctx, who, id)
	if err != nil {
		return Run{}, err
	}
	return Run{ID: id, Status: Cancelled, CreatedAt: run.CreatedAt}, s.DB.Write(ctx, func(tx *store.Tx) error { return query.New(tx).CancelRun(ctx, id) })
}
