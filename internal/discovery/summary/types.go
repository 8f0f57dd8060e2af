// Package summary is an organiser's view of a network: who is introduced to
// whom and why, and who is not.
package summary

import "parley/internal/discovery/opportunity"

// KeywordsOnly is the Judge of a network that was matched without an encoder.
const KeywordsOnly = "keywords only"

// Summary describes one network after matching.
type Summary struct {
	Title string
	// Judge says in words what decided, such as the encoder's name or KeywordsOnly.
	Judge string
	// Cap is the most introductions that one person gets.
	Cap    int
	People []Person
	// Introductions are the pairs that both agents agreed to, each pair once, best first.
	Introductions []Pair
	// Declined are the pairs that an agent turned down in negotiation.
	Declined  []Pair
	Unmatched []Unmatched
}

// OverCap counts the people who keep more introductions than Cap, from when it was higher.
func (s *Summary) OverCap() (people int) {
	for _, introductions := range s.loads() {
		if introductions > s.Cap {
			people++
		}
	}
	return people
}

// loads counts each person's introductions.
func (s *Summary) loads() map[string]int {
	loads := map[string]int{}
	for _, pair := range s.Introductions {
		loads[pair.Seeker]++
		loads[pair.Candidate]++
	}
	return loads
}

// Person is a member. Email is empty when the roster had none; names may repeat.
type Person struct {
	ID       string
	Name     string
	Email    string
	Bio      string
	Location string
	Intents  []Intent
}

// Intent is one thing that a person seeks or offers, in their own words.
type Intent struct {
	Text string
	Side string // seeks, offers or peer
}

// Pair is two people whose agents negotiated.
type Pair struct {
	Seeker    string  // a Person's ID
	Candidate string  // a Person's ID
	Score     float64 // 0 to 100
	Relation  opportunity.Relation
	// Reason quotes both people. In a declined pair it says why the agent declined.
	Reason string
	Turns  []Turn
}

// Turn is one agent's move in a negotiation.
type Turn struct {
	For     string // the ID of the Person whose agent spoke
	Action  string // outreach, question, counter, accept, decline or withdraw
	Message string
}

// Unmatched is a person with no introduction.
type Unmatched struct {
	Person string // a Person's ID
	Why    string // a sentence or two for the organiser
}
