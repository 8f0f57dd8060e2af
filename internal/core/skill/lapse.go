package skill

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/skill/internal/query"
	"parley/internal/core/store"
)

// Lapse ends a person's waiting approvals whose argument names a thing that has
// changed, by its id or the start of it.
func Lapse(ctx context.Context, tx *store.Tx, events *bus.Bus, personID, argument, id string) error {
	return LapseIf(ctx, tx, events, personID, func(_ string, arguments map[string]any) bool {
		named, ok := arguments[argument].(string)
		return ok && strings.HasPrefix(id, named)
	})
}

// LapseIf ends those of a person's waiting approvals that are stale.
func LapseIf(ctx context.Context, tx *store.Tx, events *bus.Bus, personID string, stale func(skill string, arguments map[string]any) bool) error {
	return lapse(ctx, tx, events, personID, func(approval query.Approval) (bool, error) {
		var arguments map[string]any
		err := json.Unmarshal([]byte(approval.Arguments), &arguments)
		return err == nil && stale(approval.Skill, arguments), err
	})
}

// Withdraw ends those of a person's approvals, if they still wait.
func (g *Gate) Withdraw(ctx context.Context, tx *store.Tx, personID string, ids ...string) error {
	return lapse(ctx, tx, g.Bus, personID, func(approval query.Approval) (bool, error) { return slices.Contains(ids, approval.ID), nil })
}

// lapse ends those of a person's waiting approvals that are stale.
func lapse(ctx context.Context, tx *store.Tx, events *bus.Bus, personID string, stale func(query.Approval) (bool, error)) error {
	pending, err := query.New(tx).ListPending(ctx, query.ListPendingParams{PersonID: personID, Now: tx.Now})
	if err != nil {
		return fmt.Errorf("read approvals: %w", err)
	}
	for _, approval := range pending {
		if is, err := stale(approval); err != nil {
			return err
		} else if !is {
			continue
		}
		if changed, err := query.New(tx).Lapse(ctx, query.LapseParams{ID: approval.ID, Now: tx.Now}); err != nil {
			return fmt.Errorf("end approval: %w", err)
		} else if changed == 0 { // another transaction has settled it meanwhile
			continue
		}
		if err := emitSettled(ctx, tx, events, access.System, approval, lapsed); err != nil {
			return err
		}
	}
	return nil
}
