package skill

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"parley/internal/core/access"
	"parley/internal/core/fault"
)

// RemoteMark is in the name of every remote skill, and of no other.
const RemoteMark = "__"

// UseRemote is the one name by which access rules know all remote skills.
var UseRemote = Definition{Name: "use_connections", Needs: access.Need{Browser: true, CLI: true, Agent: true, BuiltIn: true}}

// DefineRemote makes a skill of another server's tool. That server checks the
// arguments, so its schema is only passed on.
func DefineRemote(definition Definition, schema map[string]any, run func(context.Context, access.Actor, map[string]any) (any, error)) *Skill {
	definition.Remote, definition.Needs = true, UseRemote.Needs
	return &Skill{
		Definition: definition, Input: &huma.Schema{Type: huma.TypeObject, Extensions: schema},
		decode: func(arguments []byte) (any, error) {
			var in map[string]any
			err := json.Unmarshal(arguments, &in)
			return in, err
		},
		run: func(ctx context.Context, who access.Actor, in any) (any, error) {
			return run(ctx, who, in.(map[string]any))
		},
		describe: func(any) map[string]any { return nil },
	}
}

// Find returns the skill of that name, be it Parley's or one of who's remote ones, or ErrNoTool.
func (g *Gate) Find(ctx context.Context, who access.Actor, name string) (*Skill, error) {
	if s := g.skills[name]; s != nil {
		return s, nil
	}
	if !strings.Contains(name, RemoteMark) || !g.hasRemote(who) {
		return nil, ErrNoTool
	}
	remote, err := g.Remote(ctx, who.Person)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(remote, func(s *Skill) bool { return s.Name == name }); i >= 0 {
		return remote[i], nil
	}
	return nil, ErrNoTool
}

// hasRemote holds for a person and their built-in agent. An outside agent's
// key was given for Parley, not for the person's other accounts.
func (g *Gate) hasRemote(who access.Actor) bool {
	return g.Remote != nil && UseRemote.Needs.Check(who) == nil
}

func (g *Gate) remoteTools(ctx context.Context, who access.Actor) ([]*Skill, error) {
	if !g.hasRemote(who) {
		return nil, nil
	}
	remote, err := g.Remote(ctx, who.Person)
	if err != nil || len(remote) == 0 {
		return nil, err
	}
	if err = g.Permits(ctx, who, UseRemote); fault.Is(err, fault.Forbidden) {
		return nil, nil
	}
	return remote, err
}
