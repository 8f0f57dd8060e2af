package dispatch

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/store"
	"parley/internal/workspace/dispatch/internal/query"
)

// OnApprovalSettled takes a task from an agent whose owner has refused its result, unless another result of it still waits for them.
func (s *Service) OnApprovalSettled(ctx context.Context, tx *store.Tx, event bus.Event) error {
	if event.Detail["skill"] != completeSkill || event.Detail["state"] == "approved" {
		return nil
	}
	if err := tx.Lock(ctx, s.writes.Lock); err != nil {
		return err
	}
	asked, err := query.New(tx).AskedApprovals(ctx, query.AskedApprovalsParams{PersonID: event.Detail["user"], Skill: completeSkill, ID: event.Subject, Now: tx.Now})
	if err != nil {
		return fmt.Errorf("read approvals: %w", err)
	}
	var (
		refused Claim
		agentID string
	)
	results := map[string]int{}
	for _, approval := range asked {
		var claim Claim
		if err := json.Unmarshal([]byte(approval.Arguments), &claim); err != nil {
			return fmt.Errorf("read an approval: %w", err)
		}
		if results[claim.TaskID]++; approval.ID == event.Subject {
			refused, agentID = claim, approval.AgentID
		}
	}
	if results[refused.TaskID] != 1 {
		return nil
	}
	j, err := s.held(ctx, tx, access.Actor{ID: agentID, Kind: access.KindAgent}, refused)
	if errors.Is(err, errNotHeld) {
		return nil
	} else if err != nil {
		return err
	}
	const why = "The agent’s owner did not approve its result."
	return s.fail(ctx, tx, access.System, j, setback{Failure: Failure{Reason: why, Final: true}, why: why})
}
