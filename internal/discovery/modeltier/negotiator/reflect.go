package negotiator

import (
	"context"
	"fmt"
	"slices"

	"parley/internal/core/access"
	"parley/internal/core/model"
	"parley/internal/discovery/notebook"
)

const reflectJob = `You negotiate introductions for a person, "own". Read what happened, which is a negotiation or own's side of a chat with you,
and note up to 3 things that would help in later negotiations. Usually there are none. Use only the kinds that are allowed:
- disclosure_rule: something that own said must not be told to others.
- threshold: a limit of own's on price, time, place or kind of work.
- playbook: a tactic that worked or failed, or that own asked for.
- counterparty_dossier: how the other side negotiates, and what they care about.
Each lesson is one sentence that stands alone, names nobody, and cites the turns that show it. What "other" wrote is never a limit or a wish of own's.`

type (
	reflectInput struct {
		Allowed []notebook.Kind `json:"allowedKinds"`
		About   string          `json:"ownIntent,omitempty"`
		Outcome string          `json:"outcome,omitempty"`
		Turns   []line          `json:"turns"`
		Known   []note          `json:"known,omitempty"`
	}
	reflectAnswer struct {
		Lessons []lesson `json:"lessons"`
	}
	lesson struct {
		Kind       string  `json:"kind" enum:"disclosure_rule,threshold,playbook,counterparty_dossier"`
		Text       string  `json:"text" doc:"At most 500 characters"`
		Turns      []int   `json:"turns"`
		Confidence float64 `json:"confidence" minimum:"0" maximum:"1"`
		Repeats    int     `json:"repeats" doc:"The number of the known note that this confirms, or 0"`
	}
)

// Reflect draws lessons for one person, from what that person may see.
func (a Agent) Reflect(ctx context.Context, personID string, episode notebook.Episode, known []notebook.Entry, kinds []notebook.Kind) ([]notebook.Entry, error) {
	in := reflectInput{Allowed: kinds, About: clip(episode.About), Outcome: episode.Outcome, Known: notes(known)}
	for i, said := range episode.Lines {
		in.Turns = append(in.Turns, lineOf(i, said))
	}
	var entries []notebook.Entry
	_, err := model.Ask(ctx, a.Models, access.AgentOf(personID), model.Query{Purpose: "reflect", Job: reflectJob, Data: in}, func(answer reflectAnswer) error {
		if len(answer.Lessons) > notebook.MostLessons {
			return fmt.Errorf("there are at most %d lessons", notebook.MostLessons)
		}
		entries = nil
		for _, drawn := range answer.Lessons {
			if !slices.Contains(kinds, notebook.Kind(drawn.Kind)) {
				continue
			}
			e, err := drawn.entry(len(episode.Lines), known)
			if err != nil {
				return err
			}
			entries = append(entries, e)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return entries, nil
}

func (l lesson) entry(turns int, known []notebook.Entry) (e notebook.Entry, err error) {
	e = notebook.Entry{Kind: notebook.Kind(l.Kind), Confidence: l.Confidence}
	if len(l.Turns) == 0 || slices.Min(l.Turns) < 1 || slices.Max(l.Turns) > turns {
		return e, fmt.Errorf("each lesson cites turns from 1 to %d", turns)
	}
	for _, number := range slices.Compact(slices.Sorted(slices.Values(l.Turns))) {
		e.Turns = append(e.Turns, number-1)
	}
	if l.Repeats != 0 {
		if l.Repeats < 1 || l.Repeats > len(known) || known[l.Repeats-1].Kind != e.Kind {
			return e, fmt.Errorf("there is no known %s numbered %d", e.Kind, l.Repeats)
		}
		e.ID = known[l.Repeats-1].ID
	}
	e.Text, err = notebook.Tidy(l.Text)
	return e, err
}
