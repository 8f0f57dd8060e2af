package radar

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/discovery/intent"
	"parley/internal/discovery/opportunity"
	"parley/internal/discovery/radar/internal/query"
)

// The subject of these events is the run; their detail names the user.
const (
	Requested bus.Type = "discovery.requested"
	Cancelled bus.Type = "discovery.cancelled"
)

// The states of a run. It is queued while one person is still to be considered, and runs until the agents have finished.
const (
	queued, running              = "queued", "running"
	succeeded, failed, cancelled = "succeeded", "failed", "cancelled"
)

const (
	searchesAMinute = 6
	runLife         = 7 * 24 * time.Hour
	mostCards       = 6
)

// Found is what a run has led to so far.
type Found struct {
	Found   bool   `json:"found"`
	Count   int    `json:"count"`
	Summary string `json:"summary"`
	Message string `json:"message"`
	Cards   []Card `json:"opportunities"`
}

// Discovery is the reply to a Request.
type Discovery struct {
	Found
	Status  string    `json:"status" enum:"succeeded,queued,failed,cancelled"`
	RunID   string    `json:"discoveryRunId,omitempty"`
	Intents []Trigger `json:"intents,omitempty" doc:"Those that it searches for"`
	// Introduction is the one that was made by hand.
	Introduction *opportunity.Referral `json:"introduction,omitempty"`
}

// run is a row of discovery_runs. One with a target and no intents finds people for that target.
type run struct {
	query.DiscoveryRun
	intents, posted []string
}

func (r run) forContact() bool { return r.TargetID.Valid && len(r.intents) == 0 }

func (r run) open() bool { return r.State == queued || r.State == running }

type queuedRun struct {
	ID    string    `json:"id"`
	Cause bus.Cause `json:"cause"`
}

var errNoRun = fault.New(fault.NotFound, "There is no such search. One is kept for a week.")

// Start begins a search and returns at once, with the words for what became of its query.
func (s *Service) Start(ctx context.Context, who access.Actor, in Request) (d Discovery, err error) {
	if err := s.check(ctx, who, in); err != nil {
		return d, err
	}
	if err := s.searches.Take(who.Person); err != nil {
		return d, err
	}
	if ctx = bus.Chained(ctx); in.For == "" {
		if d.Intents, d.Summary, err = s.triggers(ctx, who, in); err != nil {
			return Discovery{}, err
		}
	}
	d.RunID, d.Status = store.NewID(), queued
	row := query.InsertRunParams{ID: d.RunID, UserID: who.Person, NetworkID: in.NetworkID, State: running}
	ids, posted := []string{}, []string{}
	for _, trigger := range d.Intents {
		ids, row.Repeats = append(ids, trigger.ID), row.Repeats || trigger.Outcome == "reused"
		if trigger.Outcome == "created" {
			posted = append(posted, trigger.ID)
		}
	}
	if target := cmp.Or(in.Target, in.For); in.For != "" || target != "" && len(ids) > 0 {
		row.TargetID, row.State = sql.NullString{String: target, Valid: true}, queued
	}
	return d, s.DB.Write(ctx, func(tx *store.Tx) error {
		row.IntentIds, row.PostedIds, row.CreatedAt = store.List(ids), store.List(posted), tx.Now
		if err := query.New(tx).DeleteOldRuns(ctx, query.DeleteOldRunsParams{UserID: who.Person, CreatedAt: tx.Now - runLife.Milliseconds()}); err != nil {
			return err
		}
		if err := query.New(tx).InsertRun(ctx, row); err != nil {
			return fmt.Errorf("record search: %w", err)
		}
		cause, err := s.Bus.Emit(ctx, tx, who, Requested, row.ID, bus.Detail{"user": who.Person})
		if row.State == queued {
			s.considered.Add(tx, queuedRun{row.ID, cause})
		}
		if err != nil || !row.Repeats {
			return err
		}
		if err := touch(ctx, tx, who.Person, true); err != nil {
			return err
		}
		return s.Matching.Again(bus.Because(ctx, cause), tx, who.Person)
	})
}

// discover is Start, and then waits a little for the cards.
func (s *Service) discover(ctx context.Context, who access.Actor, in Request) (Discovery, error) {
	if len(in.Parties) > 0 {
		made, err := s.Opportunities.Introduce(ctx, who, opportunity.Pairing{First: in.Parties[0], Second: in.Parties[1], Network: in.NetworkID, Note: in.Hint})
		said := made.Headline() + ". Their agents talk first, and then each of them is asked."
		return Discovery{Found: Found{true, 1, said, s.text(said, nil), []Card{}}, Status: succeeded, Introduction: &made}, err
	}
	if in.Continue != "" {
		return s.await(ctx, who, Discovery{RunID: in.Continue, Status: queued})
	}
	d, err := s.Start(ctx, who, in)
	if err != nil {
		return d, err
	}
	return s.await(ctx, who, d)
}

// await adds what a run has found, once it ends or Patience does.
func (s *Service) await(ctx context.Context, who access.Actor, d Discovery) (Discovery, error) {
	deadline := time.Now().Add(s.Patience)
	r, err := s.look(ctx, who, d.RunID)
	for pause := 20 * time.Millisecond; err == nil && r.open() && time.Now().Before(deadline); pause = min(2*pause, time.Second/4) {
		select {
		case <-ctx.Done():
			return d, ctx.Err()
		case <-time.After(pause):
			r, err = s.look(ctx, who, d.RunID)
		}
	}
	if err != nil {
		return d, err
	} else if !r.open() {
		d.Status = r.State
	}
	d.Found, err = s.found(ctx, who, r, d.Summary)
	return d, err
}

func (s *Service) getRun(ctx context.Context, id string) (r run, err error) {
	r.DiscoveryRun, err = query.New(s.DB.Read()).GetRun(ctx, id)
	if errors.Is(err, sql.ErrNoRows) {
		return r, errNoRun
	} else if err != nil {
		return r, fmt.Errorf("read search: %w", err)
	}
	return r, errors.Join(json.Unmarshal([]byte(r.IntentIds), &r.intents), json.Unmarshal([]byte(r.PostedIds), &r.posted))
}

func move(ctx context.Context, tx *store.Tx, r run, next string) (moved bool, err error) {
	changed, err := query.New(tx).MoveRun(ctx, query.MoveRunParams{ID: r.ID, State: r.State, Next: next})
	return changed > 0, err
}

// look returns one of who's runs. Searches and negotiations know nothing of runs, so it is here that one is seen to have ended.
func (s *Service) look(ctx context.Context, who access.Actor, id string) (run, error) {
	r, err := s.getRun(ctx, id)
	if err == nil && (r.UserID != who.Person || !who.Reaches(r.NetworkID)) {
		return run{}, errNoRun
	} else if err != nil || r.State != running {
		return r, err
	}
	// In the pipeline's order, as in Progress.
	if r.Repeats {
		unsearched, err := query.New(s.DB.Read()).AnyUnsearched(ctx, query.AnyUnsearchedParams{IntentIds: r.IntentIds, UserID: r.UserID, Since: r.CreatedAt})
		if err != nil || unsearched {
			return r, err
		}
	}
	progress, err := s.Matching.Progress(ctx, who)
	if err != nil || slices.ContainsFunc(r.intents, func(id string) bool { return progress[id].Searching || progress[id].Talking > 0 }) {
		return r, err
	}
	err = s.DB.Write(ctx, func(tx *store.Tx) error {
		_, err := move(ctx, tx, r, succeeded)
		return err
	})
	r.State = succeeded
	return r, err
}

// found lists only what who may see anyway, so it names nobody before the agents have agreed.
func (s *Service) found(ctx context.Context, who access.Actor, r run, preface string) (Found, error) {
	all, waits, none := []Card{}, "Introductions that wait for your answer: %d.", "No introduction has come of this search yet. Your agent keeps looking."
	if r.forContact() {
		waits, none = "Suggestions that wait for your approval: %d.", "None of your other contacts fits what they openly ask for."
		suggested, err := s.suggestions(ctx, who, r.NetworkID)
		if err != nil {
			return Found{}, err
		}
		all = append(all, slices.DeleteFunc(suggested, func(c Card) bool { return c.UserID != r.TargetID.String })...)
	} else {
		views, _, err := s.Opportunities.List(ctx, who, opportunity.Filter{Network: r.NetworkID, Awaited: true, BestFirst: true})
		if err != nil {
			return Found{}, err
		}
		for _, v := range views {
			listed := slices.ContainsFunc(all, func(c Card) bool { return c.UserID == v.Other.ID })
			if r.TargetID.Valid && v.Other.ID == r.TargetID.String || !r.TargetID.Valid && !listed && slices.Contains(r.intents, v.Intent) {
				all = append(all, cardOf(v))
			}
		}
	}
	said := []string{preface}
	if len(all) > 0 {
		said = append(said, fmt.Sprintf(waits, len(all)))
	}
	if r.open() {
		said = append(said, "The search goes on, and what it finds will be on your radar.")
	} else if r.State == failed {
		said = append(said, searchFailed)
	} else if len(all) == 0 && r.State == succeeded {
		said = append(said, none)
	}
	summary, cards := strings.TrimSpace(strings.Join(said, " ")), all[:min(len(all), mostCards)]
	return Found{len(all) > 0, len(cards), summary, s.text(summary, cards), cards}, nil
}

const searchFailed = "The search could not be finished. Try again later."

// Run is a search as it stands.
type Run struct {
	ID        string    `json:"discoveryRunId"`
	Status    string    `json:"status" enum:"queued,running,succeeded,failed,cancelled"`
	Result    *Found    `json:"result,omitempty" doc:"While it runs, what there is so far"`
	Error     string    `json:"error,omitempty"`
	CreatedAt time.Time `json:"createdAt"`
}

type (
	whichRun struct {
		ID string `json:"discoveryRunId" minLength:"1" maxLength:"100"`
	}
	cancellation struct {
		Run
		Cancelled bool   `json:"cancelled"`
		Message   string `json:"message"`
	}
)

func (s *Service) readRun(ctx context.Context, who access.Actor, in whichRun) (Run, error) {
	r, err := s.look(ctx, who, in.ID)
	shown := Run{ID: r.ID, Status: r.State, CreatedAt: store.Time(r.CreatedAt)}
	if r.State == failed {
		shown.Error = searchFailed
	} else if err == nil && r.State != cancelled {
		shown.Result = new(Found)
		*shown.Result, err = s.found(ctx, who, r, "")
	}
	return shown, err
}

// cancel ends a run, and archives the intents that it posted. An older intent searches on, as it would have anyway.
func (s *Service) cancel(ctx context.Context, who access.Actor, in whichRun) (c cancellation, err error) {
	r, err := s.look(ctx, who, in.ID)
	if err != nil {
		return c, err
	}
	c = cancellation{Run{ID: r.ID, Status: r.State, CreatedAt: store.Time(r.CreatedAt)}, r.State == cancelled, "The search has ended already."}
	if !r.open() {
		return c, nil
	}
	c.Status, c.Cancelled, c.Message = cancelled, true, "Cancelled. Your intents stay as they are."
	for _, id := range r.posted { // first, so that a refusal leaves the run to be cancelled again
		if err := s.Gate.Permits(ctx, who, s.Gate.Skill("delete_intent").Definition); err != nil {
			return c, err
		}
		if _, err := s.Intents.Archive(ctx, who, intent.Target{IntentID: id}); err != nil {
			return c, err
		}
		c.Message = "Cancelled. The intent that it posted is archived."
	}
	return c, s.DB.Write(ctx, func(tx *store.Tx) error {
		for _, r.State = range []string{queued, running} { // its job may have run meanwhile
			if _, err := move(ctx, tx, r, cancelled); err != nil {
				return err
			}
		}
		_, err := s.Bus.Emit(ctx, tx, who, Cancelled, r.ID, bus.Detail{"user": r.UserID})
		return err
	})
}
