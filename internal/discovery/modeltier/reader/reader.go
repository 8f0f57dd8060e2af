// Package reader is the model tier's intent.Interpreter. One call infers, verifies, reconciles and
// places all that a text says. The model only points at the person's words: it writes no intent.
package reader

import (
	"cmp"
	"context"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/model"
	"parley/internal/core/outline"
	"parley/internal/discovery/intent"
	"parley/internal/people/network"
)

// The purposes of its calls.
const Reading, Placing = "read_intents", "place_intents"

// Reader asks a model.
type Reader struct {
	Models *model.Service
	// Patience bounds each attempt. Zero is 25 s, which leaves the local tier time to answer a client that gives up at 30.
	Patience time.Duration
}

// What a model is shown. Ids count from 1.
type (
	Input struct {
		Text     string      `json:"text"`
		Asked    intent.Side `json:"assumedSide,omitempty"`
		Profile  Profile     `json:"profile"`
		Intents  []Held      `json:"intents"`
		Networks []Network   `json:"networks"`
	}
	PlacingInput struct {
		Intents []Held  `json:"intents"`
		Network Network `json:"network"`
	}
	Profile struct {
		Bio      string   `json:"bio,omitempty"`
		Location string   `json:"location,omitempty"`
		Facts    []string `json:"facts,omitempty"`
	}
	Held struct {
		ID   int         `json:"id"`
		Side intent.Side `json:"side"`
		Text string      `json:"text"`
	}
	Network struct {
		ID      int    `json:"id"`
		Title   string `json:"title"`
		Purpose string `json:"purpose,omitempty"`
		Own     string `json:"whatIShareHere,omitempty"`
	}
)

const fitting = `Score from 0 to 1 how well an intent suits a network's "purpose", and apart from that its "whatIShareHere". ` +
	`Give 1 for a prompt that is absent. A purpose seldom lists what its members need: give 0.7 or more if they could ` +
	`plausibly help or be helped, and less only if the intent is out of place or the purpose rules it out. ` +
	`"whatIShareHere" is the person's own rule: apply it strictly.`

const readingJob = `You read what a member of a community has told their agent, which introduces them to other members.
Divide "text" into parts: one for each separate goal, and one for each thing that they take back. Never put two goals in one part.
Goals come from "text" alone. The profile tells how plausible a goal is and what you might ask about it, and is never a goal itself.

words: copy from "text", letter for letter and in order, the passages that make up the part. Joined, they are what other members will read, so keep every condition, place, time, price and denial that belongs to it. Two parts may share a passage, such as "I need". For a declaration, copy only the words that name the thing. Add no word of your own.
act: "directive" asks for something or rules something out; "commissive" offers something, as does naming one's trade or skill; "declaration" says that a goal is met or given up; "assertive" only states a fact; "expressive" greets, thanks or vents; otherwise "unknown".
side: "seeks"; "offers", which includes looking for work or clients; "peer" for company in something, which the same wish in another person fulfils; "limit" for something ruled out in general. For a declaration, the side of what ends. Use "assumedSide" where the words show none.
clarity, 0 to 100: could someone act on it? Under 40 only if it names no kind of person, skill, thing or activity.
authority, 0 to 100: is it plausible for this person? 70 if nothing speaks for or against.
sincerity, 0 to 100: how firm is the wording?
entropy, 0 to 1: 0 is fully constrained. Over 0.75 only if almost anybody would fit.
breadth and missing: how many people would fit, and what it lacks that would change who. Most intents lack nothing.
anchor: the name, copied from the text, of the one particular person, organisation or thing that is sought or offered, or "". A place or a field is no anchor.
relation and intent: compare it with "intents". "repeats": the same goal with nothing new. "extends": the same goal with a new detail. "replaces": the same goal with a detail that contradicts the old one. "ends": for a declaration. Otherwise "new", with intent 0. Goals that are merely alike, or that could both be wanted, are new. Name an intent in one part at most.
fits: for a directive or commissive, one entry for each of "networks", with a short reason. ` + fitting + `
question: in the language of the text, with a prompt of under 160 characters and 2 to 4 options. Each has a label of under 80 characters, and a description of under 200 that says whom it would bring. If the part is too vague, or the text holds no goal, each label is a whole intent in the first person. If it only has something missing, ask for what matters most, and make each label a short phrase that can follow the intent after a comma. Otherwise give an empty prompt and no options.`

// Interpret reads a text in one call.
func (r *Reader) Interpret(ctx context.Context, who access.Actor, c intent.Case) (reading intent.Reading, err error) {
	const mostFacts = 40
	in := Input{
		Text: c.Text, Asked: c.Asked, Intents: []Held{}, Networks: []Network{},
		Profile: Profile{outline.Clip(c.Author.Bio, 2000), c.Author.Location, c.Author.Premises[:min(len(c.Author.Premises), mostFacts)]},
	}
	for i, held := range c.Author.Intents {
		in.Intents = append(in.Intents, heldOf(i, held.Statement))
	}
	for i, m := range c.Networks {
		in.Networks = append(in.Networks, networkOf(i, m))
	}
	// The answer repeats the text.
	query := model.Query{Purpose: Reading, Job: readingJob, Data: in, MaxTokens: 3000 + len(c.Text), Patience: r.patience()}
	_, err = model.Ask(ctx, r.Models, who, query, func(answer Answer) (err error) {
		reading, err = answer.reading(c)
		return err
	})
	return reading, err
}

// Place scores statements for one network in one call.
func (r *Reader) Place(ctx context.Context, who access.Actor, statements []intent.Statement, in network.Membership) (fits []intent.Fit, err error) {
	input := PlacingInput{Network: networkOf(0, in)}
	for i, statement := range statements {
		input.Intents = append(input.Intents, heldOf(i, statement))
	}
	job := `A person has joined a network. Give one entry for each of their "intents", by its id, with a short reason. ` + fitting
	query := model.Query{Purpose: Placing, Job: job, Data: input, MaxTokens: 1000 + 100*len(statements), Patience: r.patience()}
	_, err = model.Ask(ctx, r.Models, who, query, func(answer PlacingAnswer) (err error) {
		fits, err = fitsOf(answer.Fits, len(statements), func(int) network.Membership { return in })
		return err
	})
	return fits, err
}

func (r *Reader) patience() time.Duration { return cmp.Or(r.Patience, 25*time.Second) }

func heldOf(i int, statement intent.Statement) Held {
	return Held{i + 1, statement.Side, outline.Clip(statement.Text, 500)}
}

func networkOf(i int, m network.Membership) Network {
	return Network{i + 1, m.Title, outline.Clip(m.Prompt, 2000), outline.Clip(m.MemberPrompt, 2000)}
}
