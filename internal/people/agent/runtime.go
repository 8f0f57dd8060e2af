package agent

import (
	"context"
	"slices"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/people/agent/internal/query"
	"parley/internal/people/credential"
)

// The runtimes, by Index's names.
const (
	// RuntimeBuiltIn is Parley's own negotiator.
	RuntimeBuiltIn = "index"
	// RuntimeHermes is the agent of one installation, its executor.
	RuntimeHermes = "hermes"
	// RuntimeExternal is whichever of a person's agents polls.
	RuntimeExternal = "external"
)

// Setup names one attempt to connect an installation.
type Setup struct {
	InstallationID string `json:"installationId" minLength:"1" maxLength:"200"`
	SetupAttemptID string `json:"setupAttemptId" minLength:"1" maxLength:"200"`
}

// Executor is the outside agent that takes a person's turns.
type Executor struct {
	ID             string     `json:"id"`
	InstallationID string     `json:"installationId"`
	SetupAttemptID string     `json:"setupAttemptId"`
	Status         string     `json:"status"`
	LastPickupAt   *time.Time `json:"lastNegotiationPickupAt"`
}

// Installation is a prepared runtime, selected or not.
type Installation struct {
	ExecutorID string `json:"executorId"`
	Setup
	Status string `json:"status"`
}

// Runtime says who takes a person's turns.
type Runtime struct {
	Selected     string        `json:"selectedRuntime" enum:"index,hermes,external"`
	Executor     *Executor     `json:"executor"`
	Installation *Installation `json:"installation"`
	Health       string        `json:"health" enum:"active,stale,never-seen"`
	// Covering means that the built-in negotiator would play a turn that opened now.
	Covering  bool  `json:"indexCovering"`
	Freshness int64 `json:"freshnessThresholdMs"`
}

// executorOf returns the selected agent, or with no binding the last to poll.
func executorOf(ctx context.Context, from store.Querier, userID string, owned []query.Agent) (executor query.Agent, err error) {
	selected, bound, err := binding(ctx, from, userID)
	for _, row := range owned {
		if bound && row.ID == selected || !bound && row.LastPickupAt > executor.LastPickupAt {
			executor = row
		}
	}
	return executor, err
}

// Runtime returns a person's binding, and how it stands with one installation.
func (s *Service) Runtime(ctx context.Context, who access.Actor, installationID string) (Runtime, error) {
	from, now := s.db.Read(), s.db.Now()
	view := Runtime{Selected: RuntimeBuiltIn, Health: "never-seen", Covering: true, Freshness: Freshness.Milliseconds()}
	owned, err := query.New(from).ListOwned(ctx, store.Null(who.Person))
	if err != nil {
		return view, err
	}
	for _, row := range owned {
		if installationID != "" && row.InstallationID == installationID {
			view.Installation = &Installation{row.ID, Setup{row.InstallationID, row.SetupAttemptID}, status(row)}
		}
	}
	row, err := executorOf(ctx, from, who.Person, owned)
	if err != nil || row.ID == "" {
		return view, err
	}
	view.Executor = &Executor{row.ID, row.InstallationID, row.SetupAttemptID, status(row), store.OptionalTime(row.LastPickupAt)}
	if view.Selected = RuntimeExternal; row.InstallationID != "" {
		view.Selected = RuntimeHermes
	}
	if row.LastPickupAt > now-view.Freshness {
		can, err := s.CanAct(ctx, from, now, row.ID)
		view.Health, view.Covering = "active", !can
		return view, err
	} else if row.LastPickupAt != 0 {
		view.Health = "stale"
	}
	return view, nil
}

// installed locks a person's agents and returns the executor that fits, or a zero one.
func installed(ctx context.Context, tx *store.Tx, who access.Actor, fits func(query.Agent) bool) (query.Agent, error) {
	if err := lock(ctx, tx, who); err != nil {
		return query.Agent{}, err
	}
	owned, err := query.New(tx).ListOwned(ctx, store.Null(who.Person))
	if i := slices.IndexFunc(owned, func(row query.Agent) bool { return row.InstallationID != "" && fits(row) }); i >= 0 {
		return owned[i], nil
	}
	return query.Agent{}, err
}

func (setup Setup) made(row query.Agent) bool {
	return row.InstallationID == setup.InstallationID && row.SetupAttemptID == setup.SetupAttemptID
}

// Prepare gives an installation its executor and a new negotiator key, which
// ends the keys of any earlier attempt. It selects nothing.
func (s *Service) Prepare(ctx context.Context, tx *store.Tx, who access.Actor, setup Setup) (key credential.Issued, err error) {
	row, err := installed(ctx, tx, who, func(row query.Agent) bool { return row.InstallationID == setup.InstallationID })
	if err != nil {
		return key, err
	}
	if row.ID == "" {
		made, err := s.Register(ctx, tx, who, Registration{Name: "Hermes", Permissions: access.Negotiations.Names()})
		if err != nil {
			return key, err
		}
		if row, err = get(ctx, tx, made.ID); err != nil {
			return key, err
		}
	}
	if _, err := credential.RevokeAll(ctx, tx, who.Person, func(key credential.Key) bool { return key.AgentID == row.ID }); err != nil {
		return key, err
	}
	if _, err := s.deselect(ctx, tx, who, row.ID); err != nil {
		return key, err
	}
	row.InstallationID, row.SetupAttemptID, row.Active = setup.InstallationID, setup.SetupAttemptID, true
	if err := s.save(ctx, tx, who, row); err != nil {
		return key, err
	}
	return s.NewKey(ctx, tx, who, row.ID, KeyRequest{Name: "Hermes", Negotiator: true})
}

// deselect hands a person's turns to the built-in negotiator, if that agent had them.
func (s *Service) deselect(ctx context.Context, tx *store.Tx, who access.Actor, agentID string) (bool, error) {
	if selected, _, err := binding(ctx, tx, who.Person); err != nil || selected != agentID {
		return false, err
	}
	return true, s.Select(ctx, tx, who, Selection{Runtime: RuntimeBuiltIn})
}

// Selection chooses a runtime. Only hermes takes the other fields, and needs them all.
type Selection struct {
	Runtime        string `json:"runtime" enum:"index,hermes,external"`
	ExecutorID     string `json:"executorId,omitempty" maxLength:"100"`
	InstallationID string `json:"installationId,omitempty" maxLength:"200"`
	SetupAttemptID string `json:"setupAttemptId,omitempty" maxLength:"200"`
}

// Select sets who takes a person's turns.
func (s *Service) Select(ctx context.Context, tx *store.Tx, who access.Actor, in Selection) error {
	row, err := installed(ctx, tx, who, Setup{in.InstallationID, in.SetupAttemptID}.made)
	if err != nil {
		return err
	}
	subject := query.Agent{ID: NegotiatorID, OwnerID: store.Null(who.Person)}
	switch {
	case in.Runtime == RuntimeExternal:
		err = query.New(tx).DeleteBinding(ctx, who.Person)
	case in.Runtime == RuntimeBuiltIn:
		err = query.New(tx).SetBinding(ctx, query.SetBindingParams{UserID: who.Person})
	case in.ExecutorID == "" || in.InstallationID == "" || in.SetupAttemptID == "":
		return fault.New(fault.Invalid, "Selecting hermes takes executorId, installationId and setupAttemptId.")
	case row.ID != in.ExecutorID:
		return fault.New(fault.Conflict, "That setup attempt is not the installation's latest. Prepare it again.")
	default:
		subject, err = row, query.New(tx).SetBinding(ctx, query.SetBindingParams{UserID: who.Person, AgentID: store.Null(row.ID)})
	}
	if err != nil {
		return err
	}
	return s.changed(ctx, tx, who, subject, "runtime_selected")
}

// Reconcile selects the built-in negotiator only if that very attempt is still
// selected, so that a late request cannot undo a newer choice. It returns
// "selected", "already_index" or "preserved".
func (s *Service) Reconcile(ctx context.Context, tx *store.Tx, who access.Actor, agentID string, setup Setup) (string, error) {
	row, err := installed(ctx, tx, who, func(row query.Agent) bool { return row.ID == agentID && setup.made(row) })
	if err != nil {
		return "", err
	}
	if row.ID != "" {
		if moved, err := s.deselect(ctx, tx, who, row.ID); err != nil || moved {
			return "selected", err
		}
	}
	owned, err := query.New(tx).ListOwned(ctx, store.Null(who.Person))
	if err != nil {
		return "", err
	}
	if executor, err := executorOf(ctx, tx, who.Person, owned); err != nil || executor.ID != "" {
		return "preserved", err
	}
	return "already_index", nil
}

// RollBack deletes the executor whose latest attempt that is, and reports whether there was one.
func (s *Service) RollBack(ctx context.Context, tx *store.Tx, who access.Actor, setupAttemptID string) (bool, error) {
	return s.uninstall(ctx, tx, who, func(row query.Agent) bool { return row.SetupAttemptID == setupAttemptID })
}

// Disconnect deletes an installation's executor, and reports whether there was one.
func (s *Service) Disconnect(ctx context.Context, tx *store.Tx, who access.Actor, installationID string) (bool, error) {
	return s.uninstall(ctx, tx, who, func(row query.Agent) bool { return row.InstallationID == installationID })
}

func (s *Service) uninstall(ctx context.Context, tx *store.Tx, who access.Actor, fits func(query.Agent) bool) (bool, error) {
	row, err := installed(ctx, tx, who, fits)
	if err != nil || row.ID == "" {
		return false, err
	}
	return true, s.Delete(ctx, tx, who, row.ID)
}
