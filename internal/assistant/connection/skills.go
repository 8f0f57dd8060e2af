package connection

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"parley/internal/assistant/connection/internal/query"
	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/core/skill"
	"parley/internal/core/store"
)

// longestResult is in characters.
const longestResult = 16_000

// Result is what a remote tool said.
type Result struct {
	Text string `json:"text"`
}

// In a phrase, braces would name an argument.
var unbraced = strings.NewReplacer("{", "(", "}", ")")

// Skills returns the tools that a person has not switched off, in one query.
func (s *Service) Skills(ctx context.Context, personID string) ([]*skill.Skill, error) {
	rows, err := query.New(s.DB.Read()).Skills(ctx, personID)
	if err != nil {
		return nil, fmt.Errorf("read remote tools: %w", err)
	}
	skills := make([]*skill.Skill, len(rows))
	for i, row := range rows {
		tool := row.ConnectionTool
		var schema map[string]any
		if err := json.Unmarshal([]byte(tool.InputSchema), &schema); err != nil {
			return nil, err
		}
		if schema["properties"] == nil { // some model servers insist
			schema["properties"] = map[string]any{}
		}
		definition := skill.Definition{Name: tool.Skill, Description: row.ConnectionName + ": " + tool.Description, Audit: skill.AuditFull}.
			Saying(unbraced.Replace(fmt.Sprintf("Use %s in %s", skill.Quote(tool.Name), row.ConnectionName)))
		if Mode(tool.Mode) == Ask {
			definition.Autonomy = access.ApproveBeforeExecution
		} else if !tool.ReadOnly {
			definition.Autonomy = access.AutoWithinPolicy
		}
		skills[i] = skill.DefineRemote(definition, schema, func(ctx context.Context, _ access.Actor, arguments map[string]any) (any, error) {
			return s.call(ctx, personID, tool, arguments)
		})
	}
	return skills, nil
}

// call runs a tool, if its server still defines it as it did when the gate let the call through.
func (s *Service) call(ctx context.Context, personID string, tool query.ConnectionTool, arguments map[string]any) (any, error) {
	row, err := find(ctx, s.DB.Read(), personID, tool.ConnectionID)
	if err != nil {
		return nil, err
	}
	if row.State != Ready {
		return nil, s.refused(row)
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	v, err := s.open(ctx, row)
	if err != nil {
		return nil, err
	}
	defer v.Close()
	if err := s.keepUp(ctx, v); err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(v.found.tools, func(now query.ConnectionTool) bool { return now.Digest == tool.Digest }) {
		return nil, fault.New(fault.Conflict, "%s has changed or withdrawn this tool, so it was not run. If it is still offered, it now asks first.", row.Name)
	}
	text, err := v.Call(ctx, tool.Name, arguments)
	if errors.Is(err, ErrRefused) {
		if _, err := s.renew(ctx, v.row, v.held); err != nil {
			return nil, err
		}
		return nil, fault.New(fault.Conflict, "%s refused the call. The sign-in is now renewed, so try again.", row.Name)
	} else if err != nil {
		return nil, v.held.explain(row, err)
	}
	return Result{clip(v.held.hider().Replace(store.Storable(text)), longestResult)}, nil
}

// keepUp stores the tools that a visit found, and writes nothing if they are as before.
func (s *Service) keepUp(ctx context.Context, v visit) error {
	stored, err := query.New(s.DB.Read()).Tools(ctx, v.row.ID)
	if fresh, gone := v.found.compare(v.row, stored); err != nil || len(fresh)+len(gone) == 0 {
		return err
	}
	return s.change(ctx, v.row.PersonID, func(tx *store.Tx) error { return s.record(ctx, tx, v.row, v.found) })
}
