package negotiator

import (
	"parley/internal/core/outline"
	"parley/internal/discovery/intent"
	"parley/internal/discovery/notebook"
)

// These bound a prompt: the characters of one text, and the items of a list.
const mostText, mostItems = 1200, 8

type (
	person struct {
		Name       string      `json:"name,omitempty"`
		Location   string      `json:"location,omitempty"`
		Background []string    `json:"background,omitempty"`
		Intents    []statement `json:"intents,omitempty"`
	}
	statement struct {
		Side intent.Side `json:"side"`
		Text string      `json:"text"`
	}
	note struct {
		Number     int           `json:"note"`
		Kind       notebook.Kind `json:"kind"`
		Question   string        `json:"inAnswerTo,omitempty"`
		Text       string        `json:"text"`
		Confidence float64       `json:"confidence"`
	}
	line struct {
		Number int    `json:"turn"`
		By     string `json:"by"`
		Action string `json:"action,omitempty"`
		Text   string `json:"text"`
	}
)

// side is one of the two people, and the id of their intent that is concerned, if one is.
type side struct {
	*intent.Party
	concerned string
}

// shown returns their profile and the intent concerned or, with none, those that the network can read.
func (s side) shown(evenIncognito bool) person {
	p := person{Location: clip(s.Location)}
	for _, text := range s.Background() {
		if text != "" && len(p.Background) < mostItems {
			p.Background = append(p.Background, clip(text))
		}
	}
	for _, held := range s.Intents {
		wanted := held.ID == s.concerned && (evenIncognito || !held.Incognito) || s.concerned == "" && !held.Incognito && !held.Paused
		if wanted && held.Side != intent.Limit && len(p.Intents) < mostItems {
			p.Intents = append(p.Intents, statement{held.Side, clip(held.Text)})
		}
	}
	return p
}

func (s side) limits() (texts []string) {
	for _, held := range s.Intents {
		if held.Side == intent.Limit {
			texts = append(texts, clip(held.Text))
		}
	}
	return texts
}

func notes(entries []notebook.Entry) (shown []note) {
	for i, e := range entries {
		shown = append(shown, note{i + 1, e.Kind, e.Question, clip(e.Text), e.Confidence})
	}
	return shown
}

func lineOf(i int, said notebook.Line) line {
	by := "other"
	if said.Own {
		by = "own"
	}
	return line{i + 1, by, said.Action, clip(said.Text)}
}

func clip(text string) string { return outline.Clip(text, mostText) }
