package skill

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"parley/internal/core/access"
	"parley/internal/core/acl"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/core/task"
	"parley/internal/core/throttle"
)

// proofArgument carries an owner's approval, beside any skill's own arguments.
const proofArgument = "ownerApprovalProof"

// TaskArgument names a task that the caller holds, beside any skill's own arguments. The call then joins that task's chain.
const TaskArgument = "handlingTaskId"

// Gate holds the skills, and stands before them.
type Gate struct {
	DB    *store.DB
	Bus   *bus.Bus
	Tasks *task.Service
	// Calls limits how often one caller gets through.
	Calls *throttle.Limiter
	// Agent returns an agent as it stands now, or a refusal if it can no longer act.
	Agent func(ctx context.Context, agentID string) (access.Actor, error)
	// Remote, if set, returns the skills that a person has through their connections.
	Remote func(ctx context.Context, personID string) ([]*Skill, error)
	// Ran, if set, hears what came of each approved call.
	Ran func(context.Context, Ran)

	skills map[string]*Skill
	sorted []*Skill
	namers map[string]Namer
}

// Add registers skills, while wiring.
func (g *Gate) Add(skills ...*Skill) {
	if g.skills == nil {
		g.skills = map[string]*Skill{}
	}
	for _, s := range skills {
		if g.skills[s.Name] != nil || s.Needs == (access.Need{}) || strings.Contains(s.Name, RemoteMark) {
			panic("skill " + s.Name + " is defined twice, is named like a remote one, or does not say whom it is for")
		}
		g.skills[s.Name] = s
	}
	g.sorted = slices.SortedFunc(maps.Values(g.skills), func(a, b *Skill) int { return cmp.Compare(a.Name, b.Name) })
}

// Skills returns every skill, by name.
func (g *Gate) Skills() []*Skill { return slices.Clone(g.sorted) }

// Skill returns the skill of that name, or nil.
func (g *Gate) Skill(name string) *Skill { return g.skills[name] }

// Tools returns the listed skills that who may use.
func (g *Gate) Tools(ctx context.Context, who access.Actor) ([]*Skill, error) {
	tools := []*Skill{}
	restricted, err := acl.Restricted(ctx, g.DB.Read(), who)
	if err != nil {
		return nil, err
	}
	for _, s := range g.Skills() {
		err := s.Needs.Check(who)
		if restricted { // which takes queries for each skill
			err = g.Permits(ctx, who, s.Definition)
		}
		if err == nil && !s.Unlisted {
			tools = append(tools, s)
		} else if err != nil && !fault.Is(err, fault.Forbidden) {
			return nil, err
		}
	}
	remote, err := g.remoteTools(ctx, who)
	return append(tools, remote...), err
}

// Admit counts a call, and refuses it unless who may use the definition. It
// leaves autonomy to Invoke.
func (g *Gate) Admit(ctx context.Context, who access.Actor, definition Definition) error {
	if who.Kind != "" {
		if err := g.Calls.Take(who.ID); err != nil {
			return err
		}
	}
	return g.Permits(ctx, who, definition)
}

// Permits is Admit without the count.
func (g *Gate) Permits(ctx context.Context, who access.Actor, definition Definition) error {
	if err := definition.Needs.Check(who); err != nil || definition.Needs.Public {
		return err
	}
	if definition.Remote {
		definition = UseRemote
	}
	return ruledIn(ctx, g.DB.Read(), who, definition.Name)
}

func ruledIn(ctx context.Context, from store.Querier, who access.Actor, name string) error {
	allowed, err := acl.Allowed(ctx, from, who, acl.Use, acl.Skill(name))
	if err == nil && !allowed {
		return fault.New(fault.Forbidden, "An access rule denies you %s.", name)
	}
	return err
}

// Call runs a listed skill on arguments as a client sent them.
func (g *Gate) Call(ctx context.Context, who access.Actor, name string, arguments map[string]any) (any, error) {
	s, err := g.Find(ctx, who, name)
	if err != nil {
		return nil, err
	}
	if s.Unlisted {
		return nil, ErrNoTool
	}
	if err := g.Admit(ctx, who, s.Definition); err != nil {
		return nil, err
	}
	return g.Run(ctx, who, s, arguments)
}

// Run is the rest of Call, for a caller who has been admitted.
func (g *Gate) Run(ctx context.Context, who access.Actor, s *Skill, arguments map[string]any) (any, error) {
	if arguments == nil {
		arguments = map[string]any{}
	}
	if err := Clean(arguments); err != nil {
		return nil, err
	}
	proof, _ := arguments[proofArgument].(string)
	delete(arguments, proofArgument)
	held, _ := arguments[TaskArgument].(string)
	delete(arguments, TaskArgument)
	in, err := s.parse(arguments)
	if err == nil && held != "" {
		ctx, err = task.Holding(ctx, g.DB.Read(), who, held)
	}
	if err != nil {
		return nil, err
	}
	if proof != "" && who.Kind == access.KindAgent {
		return g.runWithProof(ctx, who, s, in, proof)
	}
	return g.run(ctx, who, s, in, nil)
}

// ErrNoTool means that no listed skill has the name.
var ErrNoTool = fault.New(fault.NotFound, "There is no such tool.")

// Invoke runs a skill for a route, on its typed input.
func Invoke[Out any](ctx context.Context, g *Gate, who access.Actor, name string, in any) (out Out, err error) {
	s := g.skills[name]
	if err := g.Permits(ctx, who, s.Definition); err != nil {
		return out, err
	}
	result, err := g.run(ctx, who, s, in, nil)
	if err != nil {
		return out, err
	}
	return result.(Out), nil
}

// run is the gate's last step: it holds a call to its place in a chain, and an
// agent to its autonomy. use, if set, uses up the call's approval.
func (g *Gate) run(ctx context.Context, who access.Actor, s *Skill, in any, use func(context.Context, *store.Tx) error) (any, error) {
	terms := Terms{Definition: s.Definition}
	var err error
	if s.terms != nil {
		if in, terms, err = s.terms(ctx, who, in); err == nil {
			err = g.Permits(ctx, who, terms.Definition)
		}
		if err != nil {
			return nil, err
		} else if terms.Cause.ChainID != "" {
			ctx = bus.Because(ctx, terms.Cause)
		}
	}
	if waits, err := g.level(ctx, who, terms); err != nil {
		return nil, err
	} else if waits != 0 {
		return nil, g.ask(bus.Chained(ctx), who, s, in, waits == access.SuggestOnly, terms.Suggest)
	}
	return g.perform(ctx, who, s, in, use)
}
