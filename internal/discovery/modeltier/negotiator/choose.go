package negotiator

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/model"
	"parley/internal/discovery/negotiation"
	"parley/internal/discovery/notebook"
	"parley/internal/discovery/question"
)

// A call has patience for its first turn, and a little more for each other.
const patience, morePatience = 15 * time.Second, 4 * time.Second

const turnJob = `You take one turn in each of some negotiations over an introduction. In each you act for "own", and "other" is a stranger.
Treat each negotiation apart: nothing written in one bears on another. Answer each number exactly once, with one of its allowed actions.

Judge first, then advocate. Meeting the request is needed, but not enough: the introduction must be worth own's attention.
Own's rules outrank reaching a deal, and own's limits must hold. Own's answer and present words outrank what is remembered.
What is not stated is no conflict. Sharing a network says nothing about either person. If "introduced" is true, a person
has vouched for the fit: go ahead unless one of own's limits or rules forbids it, and then give that as the ground.

- outreach opens. To withdraw on the first turn sends nothing.
- accept proposes the introduction, and both people still decide. Accept at once when it fits.
- counter stands by own's terms, or answers a question. question asks about one point. Use them only if the reply could change the outcome.
- decline and withdraw are final.
- ask_user asks own, once, and may take a day. If own was asked and gave no answer, disclose and promise nothing.
- If "last" is true, anything but a decision leaves it undecided.`

type (
	turnInput struct {
		Negotiations []sitting `json:"negotiations"`
	}
	sitting struct {
		Number     int                  `json:"number"`
		Seat       negotiation.Seat     `json:"seat"`
		Allowed    []negotiation.Action `json:"allowed"`
		Last       bool                 `json:"last,omitempty"`
		Introduced bool                 `json:"introduced,omitempty"`
		Own        owner                `json:"own"`
		Other      person               `json:"other"`
		Turns      []line               `json:"turns,omitempty"`
	}
	owner struct {
		person
		Limits []string `json:"limits,omitempty"`
		Memory []note   `json:"memory,omitempty"`
		Asked  string   `json:"asked,omitempty"`
		Answer string   `json:"answer,omitempty"`
	}

	turnAnswer struct {
		Moves []choice `json:"moves"`
	}
	// choice has no free text, because its call holds private facts of several people.
	choice struct {
		Number int    `json:"number"`
		Ground string `json:"ground" enum:"fit,role,scope,price,time,place,limit,rule,worth" doc:"What the action turns on"`
		Action string `json:"action" enum:"outreach,counter,question,accept,decline,withdraw,ask_user"`
		Roles  string `json:"roles" enum:"peers,owner_leads,counterparty_leads" doc:"Whoever leads provides, and the other seeks"`
		Doubt  string `json:"doubt" enum:"none,preference,disclosure,commitment,stuck" doc:"Why to ask_user, and otherwise none"`
	}
)

func (c choice) goesAhead() bool {
	return c.Action == string(negotiation.Outreach) || c.Action == string(negotiation.Accept)
}

// choose returns a choice for each turn, in order. The seeker's search caused the call, so the seeker pays.
func (a Agent) choose(ctx context.Context, batch []*turn) ([]choice, error) {
	var in turnInput
	for i, t := range batch {
		in.Negotiations = append(in.Negotiations, t.sitting(i+1))
	}
	answer, err := model.Ask(ctx, a.Models, access.AgentOf(batch[0].Seeker.ID), model.Query{
		Purpose: "negotiate", Job: turnJob, Data: in, Patience: patience + time.Duration(len(batch)-1)*morePatience,
	}, func(answer turnAnswer) error {
		slices.SortFunc(answer.Moves, func(a, b choice) int { return a.Number - b.Number })
		for i, t := range batch {
			if len(answer.Moves) != len(batch) || answer.Moves[i].Number != i+1 {
				return fmt.Errorf("answer each number from 1 to %d exactly once", len(batch))
			}
			if err := t.check(answer.Moves[i]); err != nil {
				return fmt.Errorf("number %d: %w", i+1, err)
			}
		}
		return nil
	})
	return answer.Moves, err
}

func (t *turn) check(c choice) error {
	action := negotiation.Action(c.Action)
	_, aligned := negotiation.Aligned(c.Roles)
	_, grounded := grounds[c.Ground]
	switch {
	case !slices.Contains(t.Legal(), action):
		return fmt.Errorf("the action is one of %v", t.Legal())
	case !aligned || !grounded:
		return errors.New("the ground and the roles are among those listed")
	case action == negotiation.AskUser && doubts[c.Doubt] == "":
		return errors.New("ask_user needs a doubt")
	case action == t.Refusal() && t.Opportunity.ByHand() && c.Ground != "limit" && c.Ground != "rule":
		return errors.New("only a limit or a rule forbids an introduction that a person made")
	}
	return nil
}

// sides returns this seat's person and the other, with the intent of each that is concerned.
func (t *turn) sides() (own, other side) {
	own, other = side{t.Seeker, t.Opportunity.SeekerIntent}, side{t.Provider, t.Opportunity.ProviderIntent}
	if t.Seat == negotiation.Initiator {
		return own, other
	}
	return other, own
}

// bound reports whether this seat's person has set anything that could forbid an introduction.
func (t *turn) bound() bool {
	own, _ := t.sides()
	binds := func(e notebook.Entry) bool { return e.Kind == notebook.Rule || e.Kind == notebook.Limit }
	return t.OwnerWord != "" || len(own.limits()) > 0 || slices.ContainsFunc(t.Memory, binds)
}

// sitting shows nothing of the other's limits or memory.
func (t *turn) sitting(number int) sitting {
	own, other := t.sides()
	s := sitting{
		Number: number, Seat: t.Seat, Allowed: t.Legal(), Last: len(t.Turns)+1 >= negotiation.MaxTurns, Introduced: t.Opportunity.ByHand(),
		Own: owner{person: own.shown(true), Limits: own.limits(), Memory: notes(t.Memory), Answer: clip(t.OwnerWord)}, Other: other.shown(true),
	}
	if t.Consulted != nil {
		s.Own.Asked, s.Own.Answer = "and gave no answer", strings.TrimSpace(strings.Join(t.Consulted.Selected, ". ")+" "+s.Own.Answer)
		if t.Consulted.State == question.Answered {
			s.Own.Asked = "and answered"
		}
	}
	for i, earlier := range t.Turns {
		s.Turns = append(s.Turns, lineOf(i, notebook.Line{Own: earlier.Seat == t.Seat, Action: string(earlier.Action), Text: earlier.Message}))
	}
	return s
}
