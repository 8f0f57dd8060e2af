package skill

import (
	"cmp"
	"context"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
)

// Terms are what one call is held to, where they depend on its arguments.
type Terms struct {
	Definition
	// Follows, if set, judges AllowedAfter in place of the bare event log.
	Follows func(context.Context) (bool, error)
	// Cause, if set, is the place in a chain that the call goes on from.
	Cause bus.Cause
	// Suggest, if set, runs in the transaction that stores the call as a suggestion.
	Suggest func(context.Context, *store.Tx) error
}

// DefineWithTerms is Define for a skill that finds the terms of each call. What terms
// writes into the input is stored with an approval, which is so bound to it.
func DefineWithTerms[In, Out any](definition Definition, terms func(context.Context, access.Actor, *In) (Terms, error),
	run func(context.Context, access.Actor, In) (Out, error),
) *Skill {
	s := Define(definition, run)
	s.terms = func(ctx context.Context, who access.Actor, given any) (any, Terms, error) {
		in := given.(In)
		found, err := terms(ctx, who, &in)
		return in, found, err
	}
	return s
}

// Weigh is the whole gate but its count, for a call that is made inside a transaction. It asks
// nobody: if the call would have to wait for a person, it returns the level that says so, or else zero.
func (g *Gate) Weigh(ctx context.Context, from store.Querier, who access.Actor, terms Terms) (waits access.Autonomy, err error) {
	if err := ruledIn(ctx, from, who, terms.Name); err != nil {
		return 0, err
	}
	return g.level(ctx, who, terms)
}

// level holds a call to its place in a chain, and an agent or a bureau to its autonomy.
func (g *Gate) level(ctx context.Context, who access.Actor, terms Terms) (waits access.Autonomy, err error) {
	if terms.Autonomy == access.FullAutoSandbox && !who.Sandboxed() {
		return 0, fault.New(fault.Forbidden, "%s runs only inside a sandbox.", terms.Name)
	}
	if len(terms.AllowedAfter) > 0 {
		if terms.Follows == nil {
			terms.Follows = func(ctx context.Context) (bool, error) { return g.Bus.Follows(ctx, terms.AllowedAfter) }
		}
		if follows, err := terms.Follows(ctx); err != nil {
			return 0, err
		} else if !follows {
			return 0, fault.New(fault.Forbidden, "%s runs only in a chain that already holds one of these events: %v.", terms.Name, terms.AllowedAfter)
		}
	}
	if who.Kind == access.KindBureau {
		who.Kind, who.Autonomy = access.KindAgent, access.AutoWithinPolicy
	}
	level := min(terms.Autonomy, who.Autonomy)
	if ctx.Value(heldKey{}) != nil {
		level = min(cmp.Or(level, access.ApproveBeforeExecution), access.ApproveBeforeExecution)
	} else if terms.Autonomy == 0 {
		level = access.AutoWithinPolicy
	}
	switch {
	case who.Kind != access.KindAgent:
	case level <= access.ManualOnly:
		return 0, fault.New(fault.Forbidden, "This agent may not do that. Its owner can do it themselves.")
	case level <= access.ApproveBeforeExecution && !who.Approved:
		return level, nil
	}
	return 0, nil
}
