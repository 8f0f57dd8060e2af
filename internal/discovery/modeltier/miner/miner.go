// Package miner has a model find the ways in which the people in a pool differ.
package miner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"parley/internal/core/access"
	"parley/internal/core/model"
	"parley/internal/discovery/hearsay"
	"parley/internal/discovery/pool"
	"parley/internal/discovery/question"
)

// The purposes of its calls.
const (
	Mining  = "mine_pool"
	Placing = "place_pool"
)

const (
	mostAxes                     = 6
	longestPrompt, longestSide   = 160, 40
	shortestQuote, leastVerified = 3, 0.6
)

// Miner is a pool.Miner.
type Miner struct{ Models *model.Service }

// What the model is shown. People, axes and sides are numbered from 1.
type (
	// Person is a candidate.
	Person struct {
		Number int    `json:"person"`
		Text   string `json:"text"`
	}
	// Shown is an axis that was asked about before.
	Shown struct {
		Number   int      `json:"axis"`
		Question string   `json:"question"`
		Sides    []string `json:"sides"`
	}
	// Input is the data of both calls.
	Input struct {
		Request string   `json:"request,omitempty"`
		Axes    []Shown  `json:"axes,omitempty"`
		People  []Person `json:"people"`
	}
)

// What it answers.
type (
	// Placement puts one person on one side.
	Placement struct {
		Person int    `json:"person"`
		Side   int    `json:"side" doc:"Its place among the sides, from 1"`
		Quote  string `json:"quote" doc:"The words of this person's text that show it, copied exactly"`
	}
	// Proposed is a new axis.
	Proposed struct {
		Title      string      `json:"title" doc:"At most 12 characters"`
		Question   string      `json:"question" doc:"Asks the seeker which they prefer, in at most 160 characters"`
		Sides      []string    `json:"sides" doc:"Two or three phrases of at most 40 characters. Each reads well after the word Preferably."`
		About      string      `json:"about" enum:"work,terms,personal_trait"`
		Placements []Placement `json:"placements"`
	}
	// Mined is the answer to Mining.
	Mined struct {
		Axes []Proposed `json:"axes"`
	}
	// Placed is the answer to Placing.
	Placed struct {
		Axes []OnAxis `json:"axes"`
	}
	// OnAxis holds the placements on one axis.
	OnAxis struct {
		Axis       int         `json:"axis"`
		Placements []Placement `json:"placements"`
	}
)

const (
	placing = `Place a person on a side only if their own text shows it, and quote those words. Leave out whoever does not say, or fits several sides.`

	miningJob = `These people were found for somebody's request. Propose up to 6 axes on which they differ, so that one answer from the seeker would tell who should come first. ` +
		`An axis has 2 or 3 sides, with at least two people on each. It is about their work or their terms, and about something that the request leaves open. ` +
		`Repeat none of the axes given, which are settled. Never divide people by a personal trait: age, sex, gender, sexuality, race, origin, religion, health, disability, family or politics. ` +
		`Name and describe no single person, and do not say that anyone attended something, belongs somewhere or knows someone. No axes is a good answer if none would help. ` + placing

	placingJob = `For each of the axes given, say on which side these people stand. ` + placing
)

func inputOf(request string, axes []pool.Axis, candidates []pool.Candidate) Input {
	in := Input{Request: request}
	for i, axis := range axes {
		in.Axes = append(in.Axes, Shown{i + 1, axis.Prompt, axis.Sides})
	}
	for i, c := range candidates {
		if c.Location != "" {
			c.Text += "\nBased in: " + c.Location
		}
		in.People = append(in.People, Person{i + 1, c.Text})
	}
	return in
}

// Mine makes one call. It drops an axis that breaks a rule, and asks again only if none is even well formed.
func (m Miner) Mine(ctx context.Context, who access.Actor, brief pool.Brief) (splits []pool.Split, err error) {
	in := inputOf(brief.Intent, brief.Settled, brief.Candidates)
	mined, err := model.Ask(ctx, m.Models, who, model.Query{Purpose: Mining, Job: miningJob, Data: in, MaxTokens: 6000}, func(mined Mined) (first error) {
		for _, proposed := range mined.Axes {
			if _, err := proposed.split(in.People); err == nil {
				return nil
			} else if first == nil {
				first = err
			}
		}
		return first
	})
	var sources []string
	for _, person := range in.People {
		sources = append(sources, person.Text)
	}
	for _, proposed := range mined.Axes[:min(len(mined.Axes), mostAxes)] {
		split, err := proposed.split(in.People)
		words := split.Title + ". " + split.Prompt + " " + strings.Join(split.Sides, ". ")
		if err == nil && (proposed.About == "work" || proposed.About == "terms") && !namesTrait(words) && !hearsay.In(words, sources...) {
			splits = append(splits, split)
		}
	}
	return splits, err
}

func (p Proposed) split(people []Person) (pool.Split, error) {
	axis := pool.Axis{Title: oneLine(p.Title), Prompt: oneLine(p.Question)}
	if utf8.RuneCountInString(axis.Title) > question.MostTitle { // a heading is not worth a second call
		axis.Title = "Preference"
	}
	for _, side := range p.Sides {
		if side = strings.TrimRight(oneLine(side), "."); side == "" || utf8.RuneCountInString(side) > longestSide {
			return pool.Split{}, fmt.Errorf("a side is a phrase of up to %d characters", longestSide)
		}
		axis.Sides = append(axis.Sides, side)
	}
	if len(axis.Sides) < 2 || len(axis.Sides) > 3 || axis.Prompt == "" || utf8.RuneCountInString(axis.Prompt) > longestPrompt {
		return pool.Split{}, fmt.Errorf("an axis has 2 or 3 sides, and a question of up to %d characters", longestPrompt)
	}
	placed, verified := verify(p.Placements, len(axis.Sides), people)
	if float64(verified) < leastVerified*float64(len(p.Placements)) {
		return pool.Split{}, errQuotes
	}
	return pool.Split{Axis: axis, Placed: placed}, axis.Question().Check()
}

var errQuotes = errors.New("each placement needs a listed person, a listed side, and a quote copied exactly from that person's text")

// verify keeps the placements whose quotes are in their person's own text, one for each person.
func verify(placements []Placement, sides int, people []Person) (placed []int, verified int) {
	placed = slices.Repeat([]int{pool.Unplaced}, len(people))
	for _, p := range placements {
		if p.Person < 1 || p.Person > len(people) || p.Side < 1 || p.Side > sides || placed[p.Person-1] != pool.Unplaced {
			continue
		}
		if quote := strings.ToLower(oneLine(p.Quote)); len(quote) >= shortestQuote && strings.Contains(strings.ToLower(oneLine(people[p.Person-1].Text)), quote) {
			placed[p.Person-1], verified = p.Side-1, verified+1
		}
	}
	return placed, verified
}

func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}

// Place makes one call, which is shown neither the intent nor any answer.
func (m Miner) Place(ctx context.Context, who access.Actor, axes []pool.Axis, candidates []pool.Candidate) (sides [][]int, err error) {
	in := inputOf("", axes, candidates)
	_, err = model.Ask(ctx, m.Models, who, model.Query{Purpose: Placing, Job: placingJob, Data: in, MaxTokens: 6000}, func(placed Placed) error {
		sides = make([][]int, len(axes))
		for a, axis := range axes {
			i := slices.IndexFunc(placed.Axes, func(on OnAxis) bool { return on.Axis == a+1 })
			if i < 0 {
				return fmt.Errorf("axis %d is missing; list it even with no placements", a+1)
			}
			sides[a], _ = verify(placed.Axes[i].Placements, len(axis.Sides), in.People)
		}
		return nil
	})
	return sides, err
}
