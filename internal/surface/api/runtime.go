package api

import (
	"context"
	"errors"

	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/people/agent"
	"parley/internal/people/credential"
)

// rebind changes a person's runtime binding, and returns it as it then stands.
func (a *API) rebind(ctx context.Context, who access.Actor, installationID string, change func(*store.Tx) error) (agent.Runtime, error) {
	err := a.Gate.DB.Write(ctx, change)
	if refusal, refused := errors.AsType[*fault.Error](err); refused { // these routes' clients show "detail"
		err = fault.With(refusal, map[string]any{"detail": refusal.Message})
	}
	if err != nil {
		return agent.Runtime{}, err
	}
	return a.Agents.Runtime(ctx, who, installationID)
}

func (a *API) runtimeRoutes() {
	type (
		preparedRuntime struct {
			Binding        agent.Runtime     `json:"binding"`
			ExecutorID     string            `json:"executorId"`
			Credential     credential.Issued `json:"credential"`
			SetupAttemptID string            `json:"setupAttemptId"`
		}
		reconciledRuntime struct {
			Outcome string        `json:"outcome" enum:"selected,already_index,preserved"`
			Binding agent.Runtime `json:"binding"`
		}
		rolledBackRuntime struct {
			RolledBack bool `json:"rolledBack"`
		}
	)
	owner := only(access.SignedIn, "bind_runtime")
	route(a, "GET /api/agent-runtime", "Read who takes your turns", only(access.Human, "read_runtime"),
		func(ctx context.Context, who access.Actor, in *struct {
			InstallationID string `query:"installationId" maxLength:"200"`
		},
		) (*reply[agent.Runtime], error) {
			return ok(a.Agents.Runtime(ctx, who, in.InstallationID))
		})
	route(a, "PUT /api/agent-runtime", "Select who takes your turns", owner,
		func(ctx context.Context, who access.Actor, in *struct{ Body agent.Selection }) (*reply[agent.Runtime], error) {
			return ok(a.rebind(ctx, who, in.Body.InstallationID, func(tx *store.Tx) error { return a.Agents.Select(ctx, tx, who, in.Body) }))
		})
	route(a, "POST /api/agent-runtime/hermes/prepare", "Make an installation's agent and its negotiator key", owner,
		func(ctx context.Context, who access.Actor, in *struct{ Body agent.Setup }) (*reply[preparedRuntime], error) {
			var key credential.Issued
			view, err := a.rebind(ctx, who, in.Body.InstallationID, func(tx *store.Tx) (err error) {
				key, err = a.Agents.Prepare(ctx, tx, who, in.Body)
				return err
			})
			return ok(preparedRuntime{view, key.AgentID, key, in.Body.SetupAttemptID}, err)
		}, created)
	route(a, "POST /api/agent-runtime/reconcile-index", "Go back to the built-in negotiator, unless a newer choice stands", owner,
		func(ctx context.Context, who access.Actor, in *struct {
			Body struct {
				AgentID string `json:"agentId" maxLength:"100"`
				agent.Setup
			}
		},
		) (*reply[reconciledRuntime], error) {
			var outcome string
			view, err := a.rebind(ctx, who, in.Body.InstallationID, func(tx *store.Tx) (err error) {
				outcome, err = a.Agents.Reconcile(ctx, tx, who, in.Body.AgentID, in.Body.Setup)
				return err
			})
			return ok(reconciledRuntime{outcome, view}, err)
		})
	route(a, "POST /api/agent-runtime/rollback", "Undo a setup attempt", owner,
		func(ctx context.Context, who access.Actor, in *struct {
			Body struct {
				SetupAttemptID string `json:"setupAttemptId" minLength:"1" maxLength:"200"`
			}
		},
		) (*reply[rolledBackRuntime], error) {
			return transact(ctx, a, func(tx *store.Tx) (rolledBackRuntime, error) {
				undone, err := a.Agents.RollBack(ctx, tx, who, in.Body.SetupAttemptID)
				return rolledBackRuntime{undone}, err
			})
		})
	route(a, "DELETE /api/agent-runtime/hermes/{id}", "Disconnect an installation", owner,
		func(ctx context.Context, who access.Actor, in *byID) (*reply[agent.Runtime], error) {
			return ok(a.rebind(ctx, who, in.ID, func(tx *store.Tx) error {
				_, err := a.Agents.Disconnect(ctx, tx, who, in.ID)
				return err
			}))
		})
}
