// Package agent is the registry of agents: whose they are, what they may do,
// and which of them takes a person's turns.
package agent

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/acl"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/people/agent/internal/query"
	"parley/internal/people/credential"
)

// Changed is the event of any change to an agent, its keys, its permissions or
// its owner's runtime binding. It follows the change. Its subject is the agent,
// and its detail names the "user" and the "change".
const Changed bus.Type = "agent.changed"

// The system agents, which serve everyone and have no keys.
const (
	MatchmakerID = "00000000-0000-0000-0000-000000000001"
	NegotiatorID = "00000000-0000-0000-0000-000000000002"
)

const mostAgents = 50

// Agent is an entry in the registry.
type Agent struct {
	ID           string         `json:"id"`
	OwnerID      string         `json:"ownerId" doc:"Empty for a system agent"`
	Name         string         `json:"name"`
	Description  string         `json:"description"`
	Type         string         `json:"type" enum:"personal,system"`
	Status       string         `json:"status" enum:"active,inactive"`
	Autonomy     string         `json:"autonomy"`
	Relays       bool           `json:"relaysDecisions"`
	Metadata     map[string]any `json:"metadata"`
	Transports   []Transport    `json:"transports"`
	Permissions  []Permission   `json:"permissions"`
	LastPickupAt *time.Time     `json:"lastNegotiationPickupAt"`
	LastUsedAt   *time.Time     `json:"lastUsedAt" doc:"When one of its keys was last used, to the minute"`
	CreatedAt    time.Time      `json:"createdAt"`
	UpdatedAt    time.Time      `json:"updatedAt"`
}

// Service keeps the registry. Only a signed-in person changes it, for themselves.
type Service struct {
	db  *store.DB
	bus *bus.Bus
}

func New(db *store.DB, events *bus.Bus) *Service { return &Service{db, events} }

var errNoAgent = fault.New(fault.NotFound, "There is no such agent.")

func get(ctx context.Context, from store.Querier, id string) (query.Agent, error) {
	row, err := query.New(from).GetAgent(ctx, id)
	if errors.Is(err, sql.ErrNoRows) {
		return row, errNoAgent
	} else if err != nil {
		return row, fmt.Errorf("read agent: %w", err)
	}
	return row, nil
}

// visible returns a system agent, or one of who's person.
func visible(ctx context.Context, from store.Querier, who access.Actor, id string) (query.Agent, error) {
	row, err := get(ctx, from, id)
	if err == nil && row.OwnerID.Valid && !who.ActsFor(row.OwnerID.String) {
		return query.Agent{}, errNoAgent
	}
	return row, err
}

// lock lets a person change their agents, one transaction at a time.
func lock(ctx context.Context, tx *store.Tx, who access.Actor) error {
	if err := access.SignedIn.Check(who); err != nil {
		return err
	}
	return credential.Hold(ctx, tx, who)
}

// own returns an agent for its owner to change.
func own(ctx context.Context, tx *store.Tx, who access.Actor, id string) (query.Agent, error) {
	if err := lock(ctx, tx, who); err != nil {
		return query.Agent{}, err
	}
	row, err := visible(ctx, tx, who, id)
	if err == nil && !row.OwnerID.Valid {
		return row, fault.New(fault.Forbidden, "A system agent cannot be changed. Register one of your own.")
	}
	return row, err
}

func (s *Service) changed(ctx context.Context, tx *store.Tx, who access.Actor, row query.Agent, change string) error {
	_, err := s.bus.Emit(ctx, tx, who, Changed, row.ID, bus.Detail{"user": row.OwnerID.String, "change": change})
	return err
}

func status(row query.Agent) string {
	if row.Active {
		return "active"
	}
	return "inactive"
}

func describe(ctx context.Context, from store.Querier, row query.Agent) (described Agent, err error) {
	described = Agent{
		ID: row.ID, OwnerID: row.OwnerID.String, Name: row.Name, Description: row.Description, Type: "personal", Status: status(row),
		Autonomy: access.Autonomy(row.Autonomy).String(), Relays: row.Relays, Metadata: map[string]any{},
		LastPickupAt: store.OptionalTime(row.LastPickupAt), LastUsedAt: store.OptionalTime(row.LastUsedAt),
		CreatedAt: store.Time(row.CreatedAt), UpdatedAt: store.Time(row.UpdatedAt),
	}
	if !row.OwnerID.Valid {
		described.Type = "system"
	}
	if row.InstallationID != "" {
		described.Metadata["installationId"] = row.InstallationID
	}
	if described.Permissions, err = permissions(ctx, from, row); err != nil {
		return Agent{}, err
	}
	described.Transports, err = transports(ctx, from, row.ID)
	return described, err
}

// Get returns an agent to its owner or to itself.
func (s *Service) Get(ctx context.Context, who access.Actor, id string) (Agent, error) {
	if who.Kind == access.KindAgent && who.ID != id {
		return Agent{}, errNoAgent
	}
	row, err := visible(ctx, s.db.Read(), who, id)
	if err != nil {
		return Agent{}, err
	}
	return describe(ctx, s.db.Read(), row)
}

// List returns a person's agents, oldest first, and then the system's.
func (s *Service) List(ctx context.Context, who access.Actor) ([]Agent, error) {
	if err := access.Human.Check(who); err != nil {
		return nil, err
	}
	owned, err := query.New(s.db.Read()).ListOwned(ctx, store.Null(who.Person))
	if err != nil {
		return nil, err
	}
	system, err := query.New(s.db.Read()).ListSystem(ctx)
	if err != nil {
		return nil, err
	}
	agents := make([]Agent, len(owned)+len(system))
	for i, row := range append(owned, system...) {
		if agents[i], err = describe(ctx, s.db.Read(), row); err != nil {
			return nil, err
		}
	}
	return agents, nil
}

// Registration is a new personal agent.
type Registration struct {
	Name        string   `json:"name" minLength:"1" maxLength:"100"`
	Description string   `json:"description,omitempty" maxLength:"1000"`
	Permissions []string `json:"permissions,omitempty" maxItems:"12" enum:"manage:identity,manage:premises,manage:intents,manage:networks,manage:opportunities,manage:negotiations" doc:"Granted in every network"`
}

var errNameless = fault.New(fault.Invalid, "An agent needs a name.")

// Register adds an agent. It has no key yet.
func (s *Service) Register(ctx context.Context, tx *store.Tx, who access.Actor, in Registration) (Agent, error) {
	if err := lock(ctx, tx, who); err != nil {
		return Agent{}, err
	}
	if strings.TrimSpace(in.Name) == "" {
		return Agent{}, errNameless
	}
	queries, id := query.New(tx), store.NewID()
	if owned, err := queries.ListOwned(ctx, store.Null(who.Person)); err != nil {
		return Agent{}, err
	} else if len(owned) >= mostAgents {
		return Agent{}, fault.New(fault.Conflict, "You can have at most %d agents. Delete one first.", mostAgents)
	}
	err := queries.InsertAgent(ctx, query.InsertAgentParams{
		ID: id, OwnerID: store.Null(who.Person), Name: strings.TrimSpace(in.Name), Description: in.Description, Now: tx.Now,
	})
	if err != nil {
		return Agent{}, fmt.Errorf("register agent: %w", err)
	}
	row, err := get(ctx, tx, id)
	if err != nil {
		return Agent{}, err
	}
	if err := s.changed(ctx, tx, who, row, "registered"); err != nil {
		return Agent{}, err
	}
	if len(in.Permissions) > 0 {
		if _, err := s.Grant(ctx, tx, who, id, Grant{Actions: in.Permissions}); err != nil {
			return Agent{}, err
		}
	}
	return describe(ctx, tx, row)
}

// Edit changes the fields that it sets.
type Edit struct {
	Name        *string `json:"name,omitempty" minLength:"1" maxLength:"100"`
	Description *string `json:"description,omitempty" maxLength:"1000"`
	Status      string  `json:"status,omitempty" enum:"active,inactive"`
	Autonomy    string  `json:"autonomy,omitempty" enum:"ManualOnly,SuggestOnly,ApproveBeforeExecution,AutoWithinPolicy,FullAutoSandbox"`
	Relays      *bool   `json:"relaysDecisions,omitempty" doc:"Take this agent's word for your yes or no to an introduction. It takes the mark from any other agent."`
}

// Update edits an agent.
func (s *Service) Update(ctx context.Context, tx *store.Tx, who access.Actor, id string, edit Edit) (Agent, error) {
	row, err := own(ctx, tx, who, id)
	if err != nil {
		return Agent{}, err
	}
	if edit.Name != nil {
		if row.Name = strings.TrimSpace(*edit.Name); row.Name == "" {
			return Agent{}, errNameless
		}
	}
	if edit.Description != nil {
		row.Description = *edit.Description
	}
	if edit.Status != "" {
		row.Active = edit.Status == "active"
	}
	if edit.Autonomy != "" {
		level, err := access.ParseAutonomy(edit.Autonomy)
		if err != nil {
			return Agent{}, err
		}
		row.Autonomy = int64(level)
	}
	if edit.Relays != nil {
		if *edit.Relays && !row.Relays {
			if err := s.stopRelaying(ctx, tx, who, row.OwnerID); err != nil {
				return Agent{}, err
			}
		}
		row.Relays = *edit.Relays
	}
	row.UpdatedAt = tx.Now
	if err := s.save(ctx, tx, who, row); err != nil {
		return Agent{}, err
	}
	return describe(ctx, tx, row)
}

func (s *Service) stopRelaying(ctx context.Context, tx *store.Tx, who access.Actor, owner sql.NullString) error {
	owned, err := query.New(tx).ListOwned(ctx, owner)
	for _, row := range owned {
		if row.Relays {
			row.Relays = false
			return s.save(ctx, tx, who, row)
		}
	}
	return err
}

func (s *Service) save(ctx context.Context, tx *store.Tx, who access.Actor, row query.Agent) error {
	err := query.New(tx).UpdateAgent(ctx, query.UpdateAgentParams{
		ID: row.ID, Name: row.Name, Description: row.Description, Active: row.Active, Autonomy: row.Autonomy, Relays: row.Relays,
		InstallationID: row.InstallationID, SetupAttemptID: row.SetupAttemptID, Now: tx.Now,
	})
	if err != nil {
		return fmt.Errorf("update agent: %w", err)
	}
	return s.changed(ctx, tx, who, row, "updated")
}

// Delete removes an agent with its keys, permissions and access rules.
func (s *Service) Delete(ctx context.Context, tx *store.Tx, who access.Actor, id string) error {
	row, err := own(ctx, tx, who, id)
	if err != nil {
		return err
	}
	if err := acl.Forget(ctx, tx, id); err != nil {
		return err
	}
	if err := query.New(tx).DeleteAgent(ctx, id); err != nil {
		return fmt.Errorf("delete agent: %w", err)
	}
	return s.changed(ctx, tx, who, row, "deleted")
}

// OnOwnerDeleting removes the access rules of a person's agents. Their own rows go with the person's.
func (s *Service) OnOwnerDeleting(ctx context.Context, tx *store.Tx, event bus.Event) error {
	owned, err := query.New(tx).ListOwned(ctx, store.Null(event.Subject))
	if err != nil {
		return err
	}
	for _, row := range owned {
		if err := acl.Forget(ctx, tx, row.ID); err != nil {
			return err
		}
	}
	return acl.Forget(ctx, tx, access.AgentOf(event.Subject).ID)
}
