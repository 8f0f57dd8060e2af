// Package declared holds the skills that people declare in YAML. A call of one is a
// message on the agent bus, which the gate and the skill's schemas stand before.
package declared

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/acl"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/skill"
	"parley/internal/core/store"
	"parley/internal/workspace/declared/internal/query"
	"parley/internal/workspace/dispatch"
	"parley/internal/workspace/room"
)

// The events of a declared skill. Their bus.Object is the room, or for a declaration that has none the workspace.
const (
	// Declared and Removed have the declaration as their subject, and name the "skill".
	Declared bus.Type = "skill.declared"
	Removed  bus.Type = "skill.removed"
	// Requested and Answered have the bus message as their subject, and name the "skill" and its "declaration".
	Requested bus.Type = "skill.requested"
	Answered  bus.Type = "skill.answered"
)

// Audit is how much of a call the trail shows.
type Audit string

const (
	// AuditMinimal leaves it at the events of the bus.
	AuditMinimal Audit = "minimal"
	// AuditStandard adds Requested and Answered.
	AuditStandard Audit = "standard"
	// AuditFull keeps the input and each output beside those.
	AuditFull Audit = "full"
)

// Terms are what Parley enforces of a skill. They hold names, and no prose.
type Terms struct {
	Role            string   `json:"agentRole,omitempty"`
	Specialisations []string `json:"agentSpecialization"`
	Input           Schema   `json:"inputSchema"`
	Output          Schema   `json:"outputSchema"`
	Autonomy        string   `json:"autonomy" enum:"ManualOnly,SuggestOnly,ApproveBeforeExecution,AutoWithinPolicy,FullAutoSandbox"`
	AllowedAfter    []string `json:"allowedAfter"`
	Audit           Audit    `json:"auditLevel" enum:"full,standard,minimal"`
}

// Confined reports whether the skill runs only in a sandbox.
func (t Terms) Confined() bool { return t.Autonomy == access.FullAutoSandbox.String() }

// Skill is a declaration in force. The zero Skill is none.
type Skill struct {
	ID     string `json:"declarationId" doc:"It changes when the skill is replaced"`
	RoomID string `json:"roomId,omitempty" doc:"Where it was declared; none for the workspace"`
	Declaration
	UpdatedAt time.Time `json:"updatedAt"`

	since time.Time
}

func skillsOf(rows []query.DeclaredSkill, err error) ([]Skill, error) {
	skills := make([]Skill, len(rows))
	for i := 0; i < len(rows) && err == nil; i++ {
		row := rows[i]
		skills[i] = Skill{row.ID, row.RoomID, Declaration{Name: row.Name, Description: row.Description}, store.Time(row.UpdatedAt), store.Time(row.CreatedAt)}
		err = json.Unmarshal([]byte(row.Terms), &skills[i].Terms)
	}
	if err != nil {
		return nil, fmt.Errorf("read declared skills: %w", err)
	}
	return skills, nil
}

// Limits bound declarations.
type Limits struct {
	// PerRoom counts the skills of one room or of the workspace, Fields those of one skill, and Bytes one text of YAML.
	PerRoom, Fields, Bytes int
}

// DefaultLimits are those of a server that sets none.
var DefaultLimits = Limits{PerRoom: 100, Fields: 100, Bytes: 64 << 10}

// Service keeps declared skills, and holds the bus to them.
type Service struct {
	DB       *store.DB
	Bus      *bus.Bus
	Gate     *skill.Gate
	Rooms    *room.Service
	Dispatch *dispatch.Service
	Limits   Limits
}

// places returns the ids of the places whose skills hold in a room, outermost first. The workspace's is empty.
func places(ctx context.Context, from store.Querier, roomID string) ([]string, error) {
	path, err := room.Path(ctx, from, roomID)
	ids := []string{""}
	for _, r := range slices.Backward(path) {
		ids = append(ids, r.ID)
	}
	return ids, err
}

// outermost returns the skill of a name that holds. Any member can open a room inside another, so the inner one must not win.
func outermost(skills []Skill, places []string, name string) Skill {
	for _, place := range places {
		if i := slices.IndexFunc(skills, func(s Skill) bool { return s.RoomID == place && s.Name == name }); i >= 0 {
			return skills[i]
		}
	}
	return Skill{}
}

// Find returns the skill of that name that holds in a room, or with no room in the workspace. It checks no permission.
func Find(ctx context.Context, from store.Querier, roomID, name string) (Skill, error) {
	if name == "" {
		return Skill{}, nil
	}
	named, err := skillsOf(query.New(from).Named(ctx, name))
	if err != nil || len(named) == 0 {
		return Skill{}, err
	}
	within, err := places(ctx, from, roomID)
	return outermost(named, within, name), err
}

// sees reports whether who may see the skills of a place. The workspace's are for all who are not confined to a sandbox.
func sees(ctx context.Context, from store.Querier, who access.Actor, roomID string) (bool, error) {
	if roomID == "" {
		return !who.Sandboxed(), nil
	}
	_, err := room.Get(ctx, from, who, roomID, acl.Read)
	if fault.Is(err, fault.NotFound) {
		return false, nil
	}
	return err == nil, err
}

// InForce returns, by name, the skills that hold in a room and that were declared where who may look.
func InForce(ctx context.Context, from store.Querier, who access.Actor, roomID string) ([]Skill, error) {
	if roomID != "" {
		if _, err := room.Get(ctx, from, who, roomID, acl.Read); err != nil {
			return nil, err
		}
	}
	within, err := places(ctx, from, roomID)
	if err != nil {
		return nil, err
	}
	all, err := skillsOf(query.New(from).In(ctx, store.List(within)))
	seen := map[string]bool{}
	for i := 0; i < len(within) && err == nil; i++ {
		seen[within[i]], err = sees(ctx, from, who, within[i])
	}
	listed := []Skill{}
	for _, s := range all {
		if seen[s.RoomID] && outermost(all, within, s.Name).ID == s.ID {
			listed = append(listed, s)
		}
	}
	return listed, err
}
