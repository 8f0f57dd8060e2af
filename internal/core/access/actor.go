// Package access says who is acting.
package access

// Kind is what sort of thing an Actor is.
type Kind string

const (
	KindPerson Kind = "person"
	KindAgent  Kind = "agent"
	KindSystem Kind = "system"
)

// Actor is whoever asks for something. Every service method takes one.
type Actor struct {
	ID   string
	Kind Kind
	// Person is the user on whose behalf the actor works; empty for the system.
	Person string
}

// System is Parley itself, and the operator at its command line.
var System = Actor{ID: "system", Kind: KindSystem}

// Person returns a user acting for themselves.
func Person(userID string) Actor {
	return Actor{ID: userID, Kind: KindPerson, Person: userID}
}

// AgentOf returns a user's built-in agent.
func AgentOf(userID string) Actor {
	return Actor{ID: "agent:" + userID, Kind: KindAgent, Person: userID}
}

// ActsFor reports whether the actor may handle what belongs to that user.
func (a Actor) ActsFor(userID string) bool {
	return a.Kind == KindSystem || (a.Person != "" && a.Person == userID)
}
