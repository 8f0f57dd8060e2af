package access

import (
	"slices"
	"strings"

	"parley/internal/core/fault"
)

// Actions is a set of the things that an agent may manage.
type Actions uint8

const (
	Identity Actions = 1 << iota
	Premises
	Intents
	Networks
	Opportunities
	Negotiations

	AllActions = Identity | Premises | Intents | Networks | Opportunities | Negotiations
)

var actionNames = []string{
	"manage:identity", "manage:premises", "manage:intents", "manage:networks", "manage:opportunities", "manage:negotiations",
}

// ParseActions reads names such as "manage:intents".
func ParseActions(names []string) (Actions, error) {
	var actions Actions
	for _, name := range names {
		i := slices.Index(actionNames, name)
		if i < 0 {
			return 0, fault.New(fault.Invalid, "%q is no permission. Use %s.", name, strings.Join(actionNames, ", "))
		}
		actions |= 1 << i
	}
	return actions, nil
}

// Names returns the set's names, and never nil.
func (a Actions) Names() []string {
	names := []string{}
	for i, name := range actionNames {
		if a&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return names
}

// May reports whether the actor holds any of the actions. A person holds them all.
func (a Actor) May(actions Actions) bool {
	return a.Kind == KindSystem || a.Kind == KindPerson || a.Actions&actions != 0
}

// Need is whom a skill or a route is for. The zero Need is for nobody.
type Need struct {
	// Public lets in even a caller with no credential.
	Public bool
	// The credentials of a person that it takes. A Channel counts as CLI.
	Browser, CLI bool
	// Agent lets in an agent that holds any of Actions, or any agent if that is empty.
	Agent   bool
	Actions Actions
	// Negotiator lets in a NegotiatorKey.
	Negotiator bool
	// Unscoped keeps out an agent that is bound to a network, and BuiltIn every agent with a key.
	Unscoped, BuiltIn bool
	// Sandboxed lets in an agent at FullAutoSandbox. Access rules must then guard all that the call touches.
	Sandboxed bool
}

var (
	Public = Need{Public: true}
	// Anyone is a person or any of their agents.
	Anyone = Need{Browser: true, CLI: true, Agent: true}
	// Ruled is Anyone, even from a sandbox, for a call that access rules guard.
	Ruled = Need{Browser: true, CLI: true, Agent: true, Sandboxed: true}
	// Human is never an agent, and SignedIn is not even a CLI key.
	Human    = Need{Browser: true, CLI: true}
	SignedIn = Need{Browser: true}
)

// Holding is a person, or an agent of theirs that holds any of the actions.
func Holding(actions Actions) Need {
	return Need{Browser: true, CLI: true, Agent: true, Actions: actions}
}

// Check refuses an actor whom the need is not for.
func (n Need) Check(who Actor) error {
	switch {
	case n.Public || who.Kind == KindSystem:
		return nil
	case who.Kind == "":
		return fault.New(fault.Unauthorized, "Sign in, or send a key in the x-api-key header.")
	case who.Via == NegotiatorKey && !n.Negotiator:
		return fault.New(fault.Forbidden, "This key can only take turns in negotiations.")
	case who.Kind == KindAgent && !n.Agent:
		return fault.New(fault.Forbidden, "Only a person can do this, not their agent.")
	case who.Sandboxed() && !n.Sandboxed:
		return fault.New(fault.Forbidden, "An agent at FullAutoSandbox reaches nothing outside its sandbox.")
	case who.Kind == KindAgent && n.Actions != 0 && !who.May(n.Actions):
		return fault.New(fault.Forbidden, "This agent lacks the permission %s.", strings.Join(n.Actions.Names(), " or "))
	case who.Kind == KindAgent && n.Unscoped && who.Network != "":
		return fault.New(fault.Forbidden, "This is not for an agent that is bound to one network.")
	case who.Kind == KindAgent && n.BuiltIn && who.ID != AgentOf(who.Person).ID:
		return fault.New(fault.Forbidden, "This is for people and their built-in agent, not for an agent's key.")
	case who.Kind == KindPerson && !n.Browser && !n.CLI:
		return fault.New(fault.Forbidden, "This is for an agent's key.")
	case who.Kind == KindPerson && (who.Via == CLI || who.Via == Channel) && !n.CLI:
		return fault.New(fault.Forbidden, "This needs a signed-in browser, not a key.")
	}
	return nil
}

// Autonomy is how far an agent may go alone. Higher is further.
type Autonomy int

const (
	// ManualOnly lets no agent do it.
	ManualOnly Autonomy = iota + 1
	// SuggestOnly puts it to the owner, who may then do it themselves.
	SuggestOnly
	// ApproveBeforeExecution lets the agent do it once its owner has approved.
	ApproveBeforeExecution
	// AutoWithinPolicy lets the agent do it within its permissions, scope and access rules.
	AutoWithinPolicy
	// FullAutoSandbox lets a skill run only inside a sandbox, and keeps an agent inside one.
	FullAutoSandbox
)

var autonomyNames = []string{"", "ManualOnly", "SuggestOnly", "ApproveBeforeExecution", "AutoWithinPolicy", "FullAutoSandbox"}

func (a Autonomy) String() string { return autonomyNames[a] }

// ParseAutonomy reads a level's name.
func ParseAutonomy(name string) (Autonomy, error) {
	if level := slices.Index(autonomyNames, name); level > 0 {
		return Autonomy(level), nil
	}
	return 0, fault.New(fault.Invalid, "%q is no level of autonomy. Use %s.", name, strings.Join(autonomyNames[1:], ", "))
}
