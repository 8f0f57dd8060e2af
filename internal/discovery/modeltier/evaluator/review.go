package evaluator

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"parley/internal/core/model"
	"parley/internal/core/outline"
	"parley/internal/discovery/intent"
	"parley/internal/discovery/match"
	"parley/internal/discovery/opportunity"
	"parley/internal/people/calendar"
)

const reviewJob = `Judge how well each candidate meets the seeker's wish. Judge each on their own, and give exactly one verdict for each id.

score: 90 to 100 if what is sought is their main role; 70 to 89 for a strong fit; 50 to 69 for a tangential one that is still worth both people's time; 30 to 49 if it is too weak; below 30 if they are unrelated or break a rule.
Only the wish counts: what else the two could do for each other never rescues a miss. Grade a topic by the depth of their work in it, and a need by their ability and availability. What they do now counts for more than a past title. Being in one community shows nothing.
An event, if there is one, is this community's. Use it only to read the wish: when and where "at the conference" would be, and which sense of a topic is meant. Never assume that anyone attends it, lives at its place or works on its themes.

intent: the id of the candidate's own intent that meets the wish, or 0 if it is their background or nothing does.
relation: "peers" if both want company or a partner for the same thing; "mutual" if the seeker also offers something that the candidate seeks; otherwise "helps".
rule: what stops a candidate who would otherwise seem to fit, or else "none".
- same-side: they want the same thing, and do not offer it
- adjacent-role: they recruit, fund, sell to or serve the kind of person who is sought, or have another speciality
- about-not-is: they write or talk about it, and are not it
- no-longer: they have stopped, or rule it out
- place: the wish needs a place, and they are known to be far from it. An unknown place costs nothing, and nearby or remote fits.
- budget: their price is clearly above the budget
- colleagues: the two now work for the same team, employer or venture`

// What is shown of one person, in characters. A full shortlist then fits a context of 16,384 tokens.
const mostBackground, mostIntents, longestIntent, longestLabel = 600, 900, 500, 80

type shownIntent struct {
	ID int `json:"id"`
	wish
}

// shown is a person without their name.
type shown struct {
	ID           int           `json:"id,omitempty"`
	Location     string        `json:"location,omitempty"`
	Organisation string        `json:"organisation,omitempty"`
	Background   string        `json:"background,omitempty"`
	Intents      []shownIntent `json:"intents,omitempty"`

	held []intent.Intent // by id, from 1
}

// verdict has no text: its call holds many people's private facts.
type verdict struct {
	ID       int    `json:"id"`
	Intent   int    `json:"intent"`
	Rule     string `json:"rule" enum:"none,same-side,adjacent-role,about-not-is,no-longer,place,budget,colleagues"`
	Relation string `json:"relation" enum:"helps,mutual,peers"`
	Score    int    `json:"score" doc:"From 0 to 100"`
}

type reviewed struct {
	Verdicts []verdict `json:"verdicts"`
}

// Review judges the candidates in one call, or in halves if they do not fit the model's context.
func (e *Evaluator) Review(ctx context.Context, c match.Case, first []match.Verdict) ([]match.Verdict, error) {
	wanted, _ := c.Seeker.Intent(c.Intent)
	seeker := show(c.Seeker, slices.DeleteFunc(slices.Clone(c.Seeker.Intents), func(held intent.Intent) bool { return held.Side.Wants() }))
	candidates := make([]shown, len(c.Candidates))
	for i, party := range c.Candidates {
		candidates[i] = show(party, likeliestFirst(party, first[i].Intent))
		candidates[i].ID = i + 1
	}
	query := model.Query{Purpose: Evaluating, Job: reviewJob, MaxTokens: model.DefaultMaxTokens + 40*len(candidates), Data: struct {
		Wish       wish            `json:"wish"`
		Seeker     shown           `json:"seeker"`
		Candidates []shown         `json:"candidates"`
		Event      *calendar.Event `json:"event,omitempty"`
	}{wish{wanted.Side, wanted.Text}, seeker, candidates, c.Event}}
	answer, err := ask(ctx, e, c.Seeker.ID, query, func(r reviewed) error { return r.check(candidates) })
	if half := len(candidates) / 2; errors.Is(err, model.ErrTooLong) && half > 0 {
		return e.reviewApart(ctx, c, first, half)
	} else if err != nil {
		return nil, err
	}
	verdicts := make([]match.Verdict, len(candidates))
	for _, v := range answer.Verdicts {
		verdicts[v.ID-1] = v.grounded(wanted.Side, seeker, candidates[v.ID-1])
	}
	return verdicts, nil
}

func (e *Evaluator) reviewApart(ctx context.Context, c match.Case, first []match.Verdict, at int) ([]match.Verdict, error) {
	head, tail := c, c
	head.Candidates, tail.Candidates = c.Candidates[:at], c.Candidates[at:]
	some, err := e.Review(ctx, head, first[:at])
	if err != nil {
		return nil, err
	}
	rest, err := e.Review(ctx, tail, first[at:])
	return append(some, rest...), err
}

// likeliestFirst orders a candidate's intents by how much a verdict needs them, since not all may be shown.
func likeliestFirst(party *intent.Party, fitting string) []intent.Intent {
	rank := func(held intent.Intent) int {
		if held.ID == fitting {
			return -1
		}
		return slices.Index([]intent.Side{intent.Offers, intent.Limit, intent.Peer, intent.Seeks}, held.Side)
	}
	return slices.SortedStableFunc(slices.Values(party.Intents), func(a, b intent.Intent) int { return rank(a) - rank(b) })
}

func show(party *intent.Party, intents []intent.Intent) shown {
	s := shown{
		Location: outline.Clip(party.Location, longestLabel), Organisation: outline.Clip(party.Organisation, longestLabel),
		Background: outline.Clip(strings.TrimSpace(strings.Join(party.Background(), "\n")), mostBackground),
	}
	const framing = 40
	left := mostIntents
	for _, held := range intents {
		text := outline.Clip(held.Text, longestIntent)
		if left -= framing + len([]rune(text)); left < 0 {
			break
		}
		s.held = append(s.held, held)
		s.Intents = append(s.Intents, shownIntent{len(s.held), wish{held.Side, text}})
	}
	return s
}

func (s shown) has(side intent.Side) bool {
	return slices.ContainsFunc(s.held, func(held intent.Intent) bool { return held.Side == side })
}

func (r reviewed) check(candidates []shown) error {
	if err := eachOnce(r.Verdicts, len(candidates), func(v verdict) int { return v.ID }); err != nil {
		return err
	}
	for _, v := range r.Verdicts {
		switch candidate := candidates[v.ID-1]; {
		case v.Score < 0 || v.Score > 100:
			return fmt.Errorf("the score of candidate %d is not from 0 to 100", v.ID)
		case v.Intent < 0 || v.Intent > len(candidate.held):
			return fmt.Errorf("candidate %d has no intent %d", v.ID, v.Intent)
		case v.Intent == 0 && candidate.Background == "" && v.Score >= match.Threshold && v.Rule == "none":
			return fmt.Errorf("candidate %d has no background, so name the intent that fits", v.ID)
		}
	}
	return nil
}

// grounded holds a verdict to what the two people wrote. The relation decides who is told first, so sides settle it.
func (v verdict) grounded(side intent.Side, seeker, candidate shown) match.Verdict {
	var theirs intent.Intent
	if v.Intent > 0 {
		theirs = candidate.held[v.Intent-1]
	}
	result := match.Verdict{Score: float64(v.Score), Relation: opportunity.Helps, Intent: theirs.ID}
	switch {
	case v.Rule != "none":
		result.Broken = match.Rule(v.Rule)
	case v.Score < match.Threshold:
	case theirs.Side == intent.Limit:
		result.Broken = match.NoLonger
	case theirs.Side.Wants() && (side == intent.Peer || theirs.Side == intent.Peer || v.Relation == "peers"):
		result.Relation = opportunity.Peers
	case theirs.Side.Wants():
		result.Broken = match.SameSide
	case v.Relation == "mutual" && theirs.Side == intent.Offers && seeker.has(intent.Offers) && candidate.has(intent.Seeks):
		result.Relation = opportunity.Mutual
	}
	if result.Broken != "" {
		result.Score = min(result.Score, match.Stopped)
	}
	return result
}
