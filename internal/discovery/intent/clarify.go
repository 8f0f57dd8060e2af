package intent

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/discovery/intent/internal/query"
	"parley/internal/discovery/question"
)

// mostQuestions is how many clarifying questions wait for one person at once.
const mostQuestions = 3

// The options of a clarifying question, which settle the side of its answer.
var (
	seeking  = question.Option{Label: "I seek it", Description: "Your words are read as something that you need."}
	offering = question.Option{Label: "I offer it", Description: "Your words are read as something that you can do or give."}
)

// tooVague is the refusal of a text that names nothing.
func tooVague(questionID string) error {
	extra := map[string]any{"needsClarification": true}
	if questionID != "" {
		extra["questionId"] = questionID
	}
	return fault.With(fault.New(fault.Invalid, "That is too general to match. Say what you seek or offer: a role, a skill, a thing or an activity."), extra)
}

// askAbout asks a person what a vague text means, and returns its refusal.
func (s *Service) askAbout(ctx context.Context, who access.Actor, draft Draft, reading Reading) error {
	var (
		asked string
		side  Side
	)
	if len(reading.Vague) > 0 && reading.Vague[0].Side != Limit {
		side = reading.Vague[0].Side
	}
	err := s.write(ctx, who.Person, func(tx *store.Tx) error {
		waiting, err := query.New(tx).ListProposals(ctx, query.ListProposalsParams{UserID: who.Person, ExpiresAt: tx.Now})
		waiting = slices.DeleteFunc(waiting, func(p query.IntentProposal) bool { return !p.Vague })
		if err != nil || len(waiting) >= mostQuestions {
			return err
		}
		id := store.NewID()
		err = query.New(tx).InsertProposal(ctx, query.InsertProposalParams{
			ID: id, UserID: who.Person, Text: draft.Text, Side: string(side), NetworkID: draft.NetworkID,
			Incognito: draft.Incognito, Vague: true, ExpiresAt: tx.Now + question.DefaultLife.Milliseconds(),
		})
		if err != nil {
			return fmt.Errorf("store vague text: %w", err)
		}
		asked, err = s.Questions.Ask(ctx, tx, who, question.Question{
			Person: who.Person, Kind: question.Clarify, SourceID: id, Network: draft.NetworkID,
			Title: "Say more", Options: []question.Option{seeking, offering},
			Prompt: fmt.Sprintf("You wrote “%s”. What exactly do you seek or offer? Name it in your own words.", summarise(draft.Text)),
		})
		return err
	})
	if err != nil {
		return err
	}
	return tooVague(asked)
}

// answered is a clarifying question whose answer waits to be verified.
type answered struct {
	Question string    `json:"question"`
	Cause    bus.Cause `json:"cause"`
}

// OnQuestionSettled has a clarification verified, and drops a text that got none.
func (s *Service) OnQuestionSettled(ctx context.Context, tx *store.Tx, event bus.Event) (err error) {
	switch {
	case question.Kind(event.Detail["kind"]) != question.Clarify:
	case event.Detail["state"] == question.Answered:
		s.clarifying.Add(tx, answered{event.Subject, bus.CauseOf(ctx)})
	default:
		_, err = query.New(tx).DeleteProposal(ctx, event.Detail["source"])
	}
	return err
}

func (s *Service) clarify(ctx context.Context, item answered) error {
	q, err := question.Get(ctx, s.DB.Read(), item.Question)
	var row query.IntentProposal
	if err == nil {
		row, err = getProposal(ctx, s.DB.Read(), q.Person, q.SourceID)
	}
	if fault.Is(err, fault.NotFound) {
		return nil // done already, or the account has gone
	} else if err != nil {
		return err
	}
	draft, side := Draft{Text: q.FreeText, NetworkID: row.NetworkID, Incognito: row.Incognito}, Side(row.Side)
	if draft.Text == "" {
		draft.Text = row.Text
	}
	if slices.Contains(q.Selected, offering.Label) {
		side = Offers
	} else if slices.Contains(q.Selected, seeking.Label) || side == Peer {
		side = Seeks
	}
	// An agent that is limited to the question's network may have answered, so the answer reaches no further.
	who := access.AgentOf(q.Person)
	who.Network = q.Network
	drop := func(tx *store.Tx) error {
		_, err := query.New(tx).DeleteProposal(ctx, row.ID)
		return err
	}
	_, err = s.create(store.Along(bus.Because(ctx, item.Cause), drop), who, draft, side)
	if _, refused := errors.AsType[*fault.Error](err); refused { // another try would be refused too
		return s.DB.Write(ctx, drop)
	}
	return err
}
