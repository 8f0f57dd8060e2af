package profile

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/people/profile/internal/query"
)

// Run is a stored preview. A draft takes no time, so a run never waits.
type Run struct {
	ID     string `json:"profileRunId"`
	Status string `json:"status"`
	// Result is nil once the run is cancelled.
	Result *Preview `json:"result,omitempty"`
}

// Preview is a draft, and what confirming it would save.
type Preview struct {
	Draft    Draft    `json:"draft"`
	Profile  Summary  `json:"profile"`
	Premises []string `json:"premises"`
	Wishes   []string `json:"wishesSkipped"`
}

var errNoRun = fault.New(fault.NotFound, "You have no such run. Only your last 20 are kept.")

// Preview drafts a profile and keeps it as a run. The profile itself does not change.
func (s *Service) Preview(ctx context.Context, who access.Actor, material Material) (Run, error) {
	d, r, err := s.draft(ctx, material)
	if err != nil {
		return Run{}, err
	}
	run := Run{store.NewID(), "succeeded", &Preview{
		Draft: d, Premises: r.premises(), Wishes: append([]string{}, r.wishes...),
		Profile: Summary{d.Identity.Name, d.Identity.Bio, d.Identity.Location, Attributes{d.Attributes.Skills, d.Attributes.Interests}, d.Narrative.Context},
	}}
	encoded, err := json.Marshal(run.Result)
	if err != nil {
		return Run{}, err
	}
	return run, s.DB.Write(ctx, func(tx *store.Tx) error {
		err := query.New(tx).InsertRun(ctx, query.InsertRunParams{ID: run.ID, UserID: who.Person, Draft: string(encoded), CreatedAt: tx.Now})
		if err != nil {
			return fmt.Errorf("store run: %w", err)
		}
		return query.New(tx).TrimRuns(ctx, who.Person)
	})
}

// Runs returns those of who's person, oldest first.
func (s *Service) Runs(ctx context.Context, who access.Actor) ([]Run, error) {
	rows, err := query.New(s.DB.Read()).ListRuns(ctx, who.Person)
	if err != nil {
		return nil, fmt.Errorf("read runs: %w", err)
	}
	runs := make([]Run, len(rows))
	for i, row := range rows {
		if runs[i] = (Run{ID: row.ID, Status: row.Status}); row.Draft == "" {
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

// CancelRun discards a run's draft.
func (s *Service) CancelRun(ctx context.Context, who access.Actor, id string) (Run, error) {
	return Run{ID: id, Status: "cancelled"}, s.DB.Write(ctx, func(tx *store.Tx) error {
		changed, err := query.New(tx).CancelRun(ctx, query.CancelRunParams{ID: id, UserID: who.Person})
		if err == nil && changed == 0 {
			return errNoRun
		}
		return err
	})
}
