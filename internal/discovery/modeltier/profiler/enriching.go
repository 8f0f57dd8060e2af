package profiler

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/model"
	"parley/internal/discovery/enrichment"
	"parley/internal/discovery/question"
)

// Wishes is the answer to Wishing.
type Wishes struct {
	Intents []Wish `json:"intents"`
}

// Wish is an intent, with the words that it rests on.
type Wish struct {
	Quote string `json:"quote"`
	Text  string `json:"text"`
}

// Wishes keeps those whose quote is in the text.
func (p Profiler) Wishes(ctx context.Context, who access.Actor, text string) (wishes []string, err error) {
	job := fmt.Sprintf(`The text is a person's document or web page. List at most %d things that they seek from other people, or offer to them, now.
Past work and plain description are neither. An empty list is a good answer if there is none.
- quote: a few words copied exactly from the text, which show it.
- text: one sentence under %d characters that starts "I am looking for" or "I offer", with any place, time and price that the text gives.`, enrichment.MostWishes, longestFact)
	found := within(text)
	answer, err := model.Ask(ctx, p.Models, who, model.Query{Purpose: Wishing, Job: job, Data: Input{Text: text}}, func(w Wishes) error {
		switch {
		case w.Intents == nil || slices.ContainsFunc(w.Intents, func(one Wish) bool { return !fits(one.Text, longestFact) }):
			return fmt.Errorf("intents is a list, and each has a text of up to %d characters", longestFact)
		case len(w.Intents) > 0 && !slices.ContainsFunc(w.Intents, func(one Wish) bool { return found(one.Quote) }):
			return errors.New("no quote is in the text")
		}
		return nil
	})
	for _, one := range answer.Intents {
		if found(one.Quote) {
			wishes = append(wishes, one.Text)
		}
	}
	return wishes, err
}

// Gap is the answer to Asking.
type Gap struct {
	Ask     bool     `json:"ask"`
	Title   string   `json:"title"`
	Prompt  string   `json:"prompt"`
	Options []string `json:"options"`
}

func (g Gap) question() *question.Question {
	q := &question.Question{Kind: question.Profile, Title: g.Title, Prompt: g.Prompt}
	for _, label := range g.Options {
		q.Options = append(q.Options, question.Option{Label: label, Description: enrichment.Consequence})
	}
	return q
}

// Gap may find nothing to ask.
func (p Profiler) Gap(ctx context.Context, who access.Actor, facts, asked []string) (*question.Question, error) {
	job := fmt.Sprintf(`The premises are a person's profile in a community that introduces its members to each other.
If it leaves out something that would help others to find them, such as their work, field, level, skills or place, ask them one question. Otherwise set ask to false.
Ask nothing on a topic in alreadyAsked, and nothing about contact details, health, religion, politics, origin or family.
title: the topic, up to %d characters. prompt: the question, up to %d.
options: 2 to 4 likely answers. Each is a whole fact in the first person, up to %d characters.`, question.MostTitle, question.MostPrompt, question.MostLabel)
	facts = slices.DeleteFunc(slices.Clone(facts), func(fact string) bool { return fact == "" })
	query := model.Query{Purpose: Asking, Job: job, Data: Input{Premises: numbered(facts), Asked: asked}, Patience: 12 * time.Second} // someone may be waiting
	answer, err := model.Ask(ctx, p.Models, who, query, func(g Gap) error {
		if !g.Ask {
			return nil
		}
		if slices.ContainsFunc(asked, func(title string) bool { return strings.EqualFold(title, g.Title) }) {
			return errors.New("that has been asked already")
		}
		return g.question().Check()
	})
	if err != nil || !answer.Ask {
		return nil, err
	}
	return answer.question(), nil
}
