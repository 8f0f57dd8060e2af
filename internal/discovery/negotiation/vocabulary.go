package negotiation

import (
	"slices"
	"strings"

	"parley/internal/core/fault"
	"parley/internal/discovery/opportunity"
)

// plainly is each action in words that tell nothing of anyone.
var plainly = map[Action]string{
	Outreach: "My person may be a fit for yours. Would they like an introduction?",
	Counter:  "My person's position stands as they wrote it. Shall we introduce them?",
	Question: "Can you say more about what your person has in mind?",
	Accept:   "Let us introduce them.",
	Decline:  "This does not suit my person.",
	Withdraw: "My person will not take this further.",
}

// Plainly returns the fixed sentence for an action.
func (a Action) Plainly() string { return plainly[a] }

const moreTime = "My person needs more time before deciding."

// verb is a word that an outside agent may send, and the action that it means.
type verb struct {
	word   string
	action Action
}

var (
	// openVerbs are the actions and, after them, their names in version 1.
	openVerbs = []verb{
		{"outreach", Outreach}, {"counter", Counter}, {"question", Question}, {"accept", Accept}, {"decline", Decline}, {"withdraw", Withdraw},
		{"propose", Outreach}, {"reject", Decline}, {"reject", Withdraw},
	}
	closedVerbs = []verb{
		{"accept", Accept}, {"decline", Decline}, {"decline", Withdraw},
		{"request_time", Outreach}, {"request_time", Counter}, {"continue", Outreach}, {"continue", Question},
	}
)

// verbs returns what an outside agent may send now. The last turn asks for a decision.
func (p Position) verbs(closed bool) []verb {
	all := openVerbs
	if closed {
		all = closedVerbs
	}
	return slices.DeleteFunc(slices.Clone(all), func(v verb) bool {
		return !slices.Contains(p.Legal(), v.action) || p.last() && endings[v.action] == ""
	})
}

func (p Position) words(closed bool) (words []string) {
	for _, v := range p.verbs(closed) {
		words = append(words, v.word)
	}
	return words
}

func (p Position) meaning(word string, closed bool) (Action, error) {
	for _, v := range p.verbs(closed) {
		if v.word == word {
			return v.action, nil
		}
	}
	return "", fault.New(fault.Invalid, "%q is not allowed on this turn. Use %s.", word, strings.Join(p.words(closed), ", "))
}

// Roles says who would help whom: an agent provides, and a patient seeks.
type Roles struct {
	OwnUser   string `json:"ownUser" enum:"agent,patient,peer"`
	OtherUser string `json:"otherUser" enum:"agent,patient,peer"`
}

// alignments are the closed mode's names for Roles.
var alignments = map[string]Roles{
	"peers": {"peer", "peer"}, "owner_leads": {"agent", "patient"}, "counterparty_leads": {"patient", "agent"},
}

// Aligned returns the roles that the closed mode has this name for.
func Aligned(name string) (Roles, bool) {
	roles, known := alignments[name]
	return roles, known
}

// roles are the evaluator's, from this seat.
func (p Position) roles() Roles {
	switch {
	case p.Opportunity.Relation == opportunity.Peers:
		return alignments["peers"]
	case p.Seat == Initiator:
		return alignments["counterparty_leads"]
	}
	return alignments["owner_leads"]
}

// side is a seat's name in version 1.
func (s Seat) side() string {
	if s == Initiator {
		return "source"
	}
	return "candidate"
}
