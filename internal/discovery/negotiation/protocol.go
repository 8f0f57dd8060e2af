// Package negotiation lets two people's agents take turns over an opportunity,
// until one of them agrees or declines.
package negotiation

import (
	"context"
	"slices"

	"parley/internal/core/conversation"
	"parley/internal/core/store"
	"parley/internal/discovery/intent"
	"parley/internal/discovery/notebook"
	"parley/internal/discovery/opportunity"
)

// MaxTurns is how many turns a negotiation has before it stalls.
const MaxTurns = 6

// Seat is a side of the table. The seeker's agent is the initiator.
type Seat string

const (
	Initiator    Seat = "initiator"
	Counterparty Seat = "counterparty"
)

// Action is what a turn does.
type Action string

const (
	Outreach Action = "outreach"
	Counter  Action = "counter"
	Question Action = "question"
	Accept   Action = "accept"
	Decline  Action = "decline"
	Withdraw Action = "withdraw"
	// AskUser consults the agent's own person. It sends nothing, and is no turn.
	AskUser Action = "ask_user"
)

// Tier is who played a turn.
type Tier string

const (
	ByLocal Tier = "local"
	ByModel Tier = "model"
	// ByOutside is a person's own agent, or the person.
	ByOutside Tier = "outside"
)

// endings are the actions that finish a negotiation.
var endings = map[Action]opportunity.Move{
	Accept:   opportunity.Agree,
	Decline:  opportunity.Decline,
	Withdraw: opportunity.Decline,
}

// Turn is what one agent said to the other.
type Turn struct {
	Seat    Seat
	Action  Action
	Message string
	// Outside means that the built-in agent did not play it.
	Outside bool
}

// Move is an agent's answer to a Position.
type Move struct {
	Action  Action
	Message string
	// Reason goes with an action that ends the negotiation. For Accept it is
	// the card that both people read, and if it is empty the CardWriter writes it.
	// Otherwise it says why not.
	Reason string
	// Interim is that of the Card in Reason.
	Interim bool
	// OnTrust marks an accept of a fit that only a model has seen.
	OnTrust bool
	// Reasoning tells the agent's own person why. It names nobody.
	Reasoning string
	// Doubt goes with AskUser, and Subject says what about, as in "the price".
	Doubt, Subject string
	// Modelled means that a model chose the action and the roles.
	Modelled bool
	Roles    Roles
}

// Position is a negotiation as the agent whose turn it is sees it.
type Position struct {
	Seat             Seat
	Opportunity      opportunity.Opportunity
	Seeker, Provider *intent.Party
	Turns            []Turn
	// OwnerWord is what this seat's person wrote when consulted, or after a stall. It is
	// private, so of a move made with it only the action reaches the other side.
	OwnerWord string
	// Consulted is how this seat's question to its person ended, if it asked one.
	Consulted *OwnerWord
	// MayAsk allows AskUser.
	MayAsk bool
	// Memory is what bears on this in the notebook of this seat's person.
	Memory []notebook.Entry
	// SeekerGuarded and ProviderGuarded mean that the person has a disclosure rule.
	// Code cannot tell what a rule covers, so none of their words may be quoted.
	SeekerGuarded, ProviderGuarded bool
}

// Shareable returns the position without what only this seat knows.
func (p Position) Shareable() Position {
	p.OwnerWord, p.Consulted, p.MayAsk, p.Memory = "", nil, false, nil
	return p
}

// Legal returns the actions that may be played now.
func (p Position) Legal() []Action {
	legal := []Action{Counter, Question, Accept, Decline}
	switch {
	case len(p.Turns) == 0:
		return []Action{Outreach, Withdraw}
	case p.Seat == Initiator:
		legal = []Action{Counter, Question, Withdraw}
	}
	if p.MayAsk {
		return append(legal, AskUser)
	}
	return legal
}

func (p Position) last() bool { return len(p.Turns)+1 >= MaxTurns }

// Refusal is how this seat says no.
func (p Position) Refusal() Action {
	if p.Seat == Initiator {
		return Withdraw
	}
	return Decline
}

// discreet reports whether either person has something to keep private. The
// built-in agent reads and quotes both people, so then it sends no prose.
func (p Position) discreet() bool { return p.guarded() || p.incognito() }

func (p Position) guarded() bool { return p.SeekerGuarded || p.ProviderGuarded }

func (p Position) incognito() bool {
	incognito := func(held intent.Intent) bool { return held.Incognito }
	return slices.ContainsFunc(p.Seeker.Intents, incognito) || slices.ContainsFunc(p.Provider.Intents, incognito)
}

func (p Position) allows(move Move) bool {
	if move.Action == AskUser && doubts[move.Doubt] == "" {
		return false
	}
	return slices.Contains(p.Legal(), move.Action) && store.CheckText("The reason", move.Reason+move.Reasoning) == nil
}

// Negotiator is the built-in agent.
type Negotiator interface {
	// Play returns a move for each position. An illegal move, or one with only a
	// Reason, gets one more try, and then its negotiation stalls.
	Play(ctx context.Context, positions []Position) ([]Move, error)
}

func (t Turn) parts() []conversation.Part {
	data := map[string]string{"seat": string(t.Seat), "action": string(t.Action)}
	if t.Outside {
		data["by"] = "outside"
	}
	return []conversation.Part{{Text: t.Message}, {Data: data}}
}

func turnsOf(messages []conversation.Message) []Turn {
	turns := make([]Turn, len(messages))
	for i, message := range messages {
		data := message.Parts[1].Data
		turns[i] = Turn{Seat(data["seat"]), Action(data["action"]), message.Parts[0].Text, data["by"] != ""}
	}
	return turns
}
