package api

import (
	"context"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/skill"
)

func (a *API) approvalRoutes() {
	type (
		approvalList struct {
			Approvals []skill.Approval `json:"approvals"`
		}
		approvalResult struct {
			Success bool `json:"success"`
			Result  any  `json:"result"`
		}
		approvalProof struct {
			Proof     string    `json:"proof"`
			ExpiresAt time.Time `json:"expiresAt"`
		}
	)
	route(a, "GET /api/approvals", "List your agents' calls that wait for you", a.as("list_approvals"),
		func(ctx context.Context, who access.Actor, _ *struct{}) (*reply[approvalList], error) {
			waiting, err := a.Gate.Approvals(ctx, who, false)
			return ok(approvalList{waiting}, err)
		})
	route(a, "POST /api/approvals/{id}/approve", "Approve a call, which then runs once", a.as("approve"),
		func(ctx context.Context, who access.Actor, in *byID) (*reply[approvalResult], error) {
			result, err := a.Gate.Approve(ctx, who, in.ID)
			return ok(approvalResult{true, result}, err)
		})
	route(a, "POST /api/approvals/{id}/deny", "Deny a call", a.as("deny"),
		func(ctx context.Context, who access.Actor, in *byID) (*reply[success], error) {
			return ok(success{true}, a.Gate.Deny(ctx, who, in.ID))
		})
	route(a, "POST /api/opportunities/{id}/owner-approvals", "Get a proof with which your agent can pass on your decision", a.as("approve"),
		func(ctx context.Context, who access.Actor, in *struct {
			ID   string `path:"id"`
			Body struct {
				InteractionID string `json:"interactionId"`
			}
		},
		) (*reply[approvalProof], error) {
			proof, expires, err := a.Gate.Prove(ctx, who, in.Body.InteractionID, "opportunityId", in.ID)
			return ok(approvalProof{proof, expires}, err)
		})
}
