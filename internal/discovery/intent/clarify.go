package intent

import (
	"cmp"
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

// The options of a clarifying question that has nothing to suggest. They settle the side of its answer.
var (
	seeking  = question.Option{Label: "I seek it", Description: "Your words are read as something that you need."}
	offering = question.Option{Label: "I offer it", Description: "Your words are read as something that you can do or give."}
)

// tooVague is the refusal of a text that names nothing.
func tooVague(questionID string, ask *Query) error {
	extra := map[string]any{"needsClarification": true}
	if questionID != "" {
		extra["questionId"], extra["question"] = questionID, ask
	}
	return fault.With(fault.New(fault.Invalid, "That is too general to match. Say what you seek or offer: a role, a skill, a thing or an activity."), extra)
}

// vagueSide is that of a text which holds no intent, or empty if it shows none.
func (r Reading) vagueSide() Side {
	if len(r.Vague) == 0 || r.Vague[0].Side == Limit {
		return ""
	}
	return r.Vague[0].Side
}

// clarification returns the question for a text that holds no intent. Each option is a whole intent, and there may be none.
func (s *Service) clarification(ctx context.Context, who access.Actor, draft Draft, reading Reading) (Query, error) {
	if reading.Query != nil {
		return *reading.Query, nil
	}
	ask := Query{Prompt: "What exactly do you seek or offer?"}
	suggestions, err := s.suggest(ctx, who.Person, draft.NetworkID, Statement{draft.Text, reading.vagueSide()})
	if len(suggestions) >= question.LeastOptions {
		for _, suggestion := range suggestions {
			ask.Options = append(ask.Options, suggestion.whole())
		}
	}
	return ask, err
}

// askAbout asks a person what a vague text means, and returns its refusal.
func (s *Service) askAbout(ctx context.Context, who access.Actor, draft Draft, reading Reading) error {
	ask, err := s.clarification(ctx, who, draft, reading)
	if err != nil {
		return err
	}
	effect := "Your answer is posted as an intent."
	if draft.Incognito {
		effect = "Your answer is posted as an incognito intent."
	}
	if len(ask.Options) == 0 {
		ask.Options, effect = []question.Option{seeking, offering}, "Name it in your own words. "+effect
	}
	var asked string
	err = s.write(ctx, who.Person, func(tx *store.Tx) error {
		waiting, err := waitingFor(ctx, tx, who.Person, tx.Now)
		waiting = slices.DeleteFunc(waiting, func(p query.IntentProposal) bool { return !p.Vague || unclear(p) })
		if err != nil || len(waiting) >= mostQuestions {
			return err
		}
		id := store.NewID()
		err = query.New(tx).InsertProposal(ctx, query.InsertProposalParams{
			ID: id, UserID: who.Person, Text: draft.Text, Side: string(reading.vagueSide()), NetworkID: draft.NetworkID,
			Incognito: draft.Incognito, Vague: true, ExpiresAt: tx.Now + question.DefaultLife.Milliseconds(),
		})
		if err != nil {
			return fmt.Errorf("store vague text: %w", err)
		}
		asked, err = s.Questions.Ask(ctx, tx, who, question.Question{
			Person: who.Person, Kind: question.Clarify, SourceID: id, Network: draft.NetworkID,
			Title: "Say more", Prompt: fmt.Sprintf("You wrote “%s”. %s %s", Summarise(draft.Text), ask.Prompt, effect), Options: ask.Options,
		})
		return err
	})
	if err != nil {
		return err
	}
	return tooVague(asked, &ask)
}

// answered is a clarifying question whose answer waits to be verified.
type answered struct {
	Question string    `json:"question"`
	Cause    bus.Cause `json:"cause"`
}

// OnQuestionSettled adds a refinement to its intent, has a clarification verified, and drops a text that got none.
func (s *Service) OnQuestionSettled(ctx context.Context, tx *store.Tx, event bus.Event) (err error) {
	switch kind, given := question.Kind(event.Detail["kind"]), event.Detail["state"] == question.Answered; {
	case kind == question.Refine && given:
		err = s.onRefined(ctx, tx, event)
	case kind != question.Clarify:
	case given:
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
	draft, side := Draft{Text: said(q), NetworkID: row.NetworkID, Incognito: row.Incognito}, Side(row.Side)
	if slices.Contains(q.Selected, offering.Label) {
		draft.Text, side = cmp.Or(q.FreeText, row.Text), Offers
	} else if slices.Contains(q.Selected, seeking.Label) {
		draft.Text, side = cmp.Or(q.FreeText, row.Text), Seeks
	} else if side == Peer {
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
