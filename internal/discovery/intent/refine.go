package intent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/discovery/intent/internal/query"
	"parley/internal/discovery/question"
)

// worded is an intent that has new words.
type worded struct {
	User   string    `json:"user"`
	Intent string    `json:"intent"`
	Cause  bus.Cause `json:"cause"`
}

// look returns the intent, unless it has ended or gone.
func (s *Service) look(ctx context.Context, from store.Querier, item worded) (v View, live bool, err error) {
	v, err = get(ctx, from, access.AgentOf(item.User), item.Intent)
	if fault.Is(err, fault.NotFound) {
		return v, false, nil
	}
	return v, err == nil && v.Live(), err
}

// whileSame runs change unless the intent has ended or been reworded since it was read.
func (s *Service) whileSame(ctx context.Context, item worded, v View, change func(*store.Tx) error) error {
	return s.write(ctx, item.User, func(tx *store.Tx) error {
		now, live, err := s.look(ctx, tx, item)
		if !live || now.statement() != v.statement() {
			return err
		}
		return change(tx)
	})
}

// refine asks for what an intent most lacks, once for each wording.
func (s *Service) refine(ctx context.Context, item worded) error {
	v, live, err := s.look(ctx, s.DB.Read(), item)
	if !live || v.Side == Limit {
		return err
	}
	ask, networkID, err := s.refinement(ctx, v)
	if err != nil || ask == nil {
		return err
	}
	const effect = "Your answer is added to it, for whoever can read it."
	if !slices.Contains(v.Networks, networkID) {
		networkID = ""
	}
	q := question.Question{
		Person: v.UserID, Kind: question.Refine, SourceID: v.ID, Intent: v.ID, Fingerprint: v.statement().Fingerprint(), Network: networkID,
		Title: "Sharpen it", Prompt: fmt.Sprintf("About “%s”: %s %s", v.Summary, ask.Prompt, effect), Options: ask.Options,
	}
	return s.whileSame(ctx, item, v, func(tx *store.Tx) error {
		before, err := question.About(ctx, tx, v.UserID, question.Refine, v.ID)
		if err != nil || slices.ContainsFunc(before, func(asked question.Question) bool { return asked.Fingerprint == q.Fingerprint }) {
			return err
		}
		if _, err = s.Questions.Ask(bus.Because(ctx, item.Cause), tx, access.AgentOf(v.UserID), q); errors.Is(err, question.ErrEnough) {
			return nil
		}
		return err
	})
}

// refinement returns the question that an intent needs, if any, and the one network that it draws on, if any.
// Locally only a missing field is worth an interruption: a place or a time can be settled after meeting.
func (s *Service) refinement(ctx context.Context, v View) (ask *Query, networkID string, err error) {
	if v.found != nil && v.found.Query != nil {
		return v.found.Query, v.found.Within, nil
	}
	if v, err = s.explained(ctx, access.AgentOf(v.UserID), v); err != nil || !slices.Contains(v.Reading.Missing, NoDomain) {
		return nil, "", err
	}
	if len(v.Networks) == 1 {
		networkID = v.Networks[0]
	}
	suggestions, err := s.suggest(ctx, v.UserID, networkID, v.statement())
	if err != nil || len(suggestions) < question.LeastOptions {
		return nil, "", err
	}
	ask = &Query{Prompt: "In what field?"}
	for _, suggestion := range suggestions {
		ask.Options = append(ask.Options, suggestion.detail())
	}
	return ask, networkID, nil
}

// onRefined adds an answer to its intent, so that an answer which cannot be added is refused.
func (s *Service) onRefined(ctx context.Context, tx *store.Tx, event bus.Event) error {
	q, err := question.Get(ctx, tx, event.Subject)
	if err != nil {
		return err
	}
	who := access.AgentOf(q.Person)
	who.Network = event.Detail["within"]
	if s.Interpreter != nil {
		s.rereading.Add(tx, worded{q.Person, q.SourceID, bus.CauseOf(ctx)})
	}
	return s.Append(ctx, tx, who, q.SourceID, said(q), string(question.Refine))
}

// said is an answer as one text.
func said(q question.Question) string {
	if len(q.Selected) == 0 {
		return q.FreeText
	}
	return withDetail(strings.Join(q.Selected, " or "), q.FreeText)
}

// reread has the model measure an intent that an answer has added to.
func (s *Service) reread(ctx context.Context, item worded) error {
	v, live, err := s.look(ctx, s.DB.Read(), item)
	if !live || v.found != nil {
		return err
	}
	reading, done, err := s.interpret(ctx, access.AgentOf(v.UserID), Draft{Text: v.Text, rewording: true}, v.Side)
	if !done {
		return nil
	} else if err != nil || len(reading.Statements) != 1 {
		return err
	}
	return s.whileSame(ctx, item, v, func(tx *store.Tx) error {
		return query.New(tx).SaveFinding(ctx, query.SaveFindingParams{ID: v.ID, Finding: reading.Found[reading.Statements[0]].stored()})
	})
}
