package skill

import (
	"context"
	"errors"

	"parley/internal/core/fault"
)

type heldKey struct{}

// Held returns a context in which an agent's call waits for its owner's approval,
// even if it only reads. It is for an agent that may be following others' orders.
func Held(ctx context.Context) context.Context { return context.WithValue(ctx, heldKey{}, true) }

// AwaitedBy returns the id of the approval that a call's refusal says it waits for, or "".
func AwaitedBy(err error) string {
	refusal, ok := errors.AsType[*fault.Error](err)
	if !ok {
		return ""
	}
	approval, _ := refusal.Extra["approval"].(map[string]any)
	id, _ := approval["interactionId"].(string)
	return id
}

// Ran is what came of a call whose approval has been used up.
type Ran struct {
	ApprovalID string
	Suggestion bool
	Output     any
	Err        error
}
