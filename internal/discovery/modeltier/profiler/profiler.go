// Package profiler is the model tier's reader of profiles, CVs and pages. Code checks all that the model says.
package profiler

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"parley/internal/core/access"
	"parley/internal/core/model"
	"parley/internal/people/profile"
)

// The purposes of its calls.
const (
	Drafting      = "profile_draft"
	Contradicting = "profile_contradictions"
	Fitting       = "premise_fit"
	Describing    = "profile_context"
	Wishing       = "document_intents"
	Asking        = "profile_question"
)

// Profiler implements profile.Profiler and enrichment.Model.
type Profiler struct{ Models *model.Service }

// Input is what a call shows the model.
type Input struct {
	Text     string     `json:"text,omitempty"`
	Premises []Numbered `json:"premises,omitempty"`
	Asked    []string   `json:"alreadyAsked,omitempty"`
}

// Numbered is a premise, from 1.
type Numbered struct {
	N    int    `json:"n"`
	Text string `json:"text"`
}

func numbered(texts []string) (all []Numbered) {
	for i, text := range texts {
		all = append(all, Numbered{i + 1, text})
	}
	return all
}

// Draft is the answer to Drafting.
type Draft struct {
	Name      string   `json:"name"`
	Location  string   `json:"location"`
	Bio       string   `json:"bio"`
	Facts     []Fact   `json:"facts"`
	Skills    []string `json:"skills"`
	Interests []string `json:"interests"`
	Wishes    []string `json:"wishes"`
}

// Fact is a premise, with the words that it rests on.
type Fact struct {
	Quote     string  `json:"quote"`
	Text      string  `json:"text"`
	Days      int     `json:"days"`
	Act       string  `json:"act" enum:"declarative,assertive"`
	Authority int     `json:"authority"`
	Sincerity int     `json:"sincerity"`
	Clarity   int     `json:"clarity"`
	Entropy   float64 `json:"entropy"`
}

// The bounds of what the model writes, in characters.
const longestFact, longestBio, longestContext = 300, 500, 1500

const draftJob = `The text is a person's own words, their CV or their web page. Draft their profile, in the text's language.
name, location: theirs, copied from the text, or "". The location is a town or a region, where they are now.
bio: two short sentences in the first person, or "".
facts: at most 40, the most telling first. Each is one fact about them, in the first person, under 300 characters. Split compound sentences.
Leave out wishes, greetings, denials, other people, contact details, identity numbers, birth dates, health, religion and family status.
- quote: a few words copied exactly from the text, which show the fact.
- days: 0 if it lasts, or else how many more days it is likely to hold.
- act: declarative for identity, role or status; assertive for skill or experience.
- authority (how plausible), sincerity (how firmly put), clarity (how specific): 0 to 100. entropy: 0 for precise, to 1 for vague.
skills, interests: short names, copied from the text, that no fact repeats.
wishes: the sentences in which they seek something, copied.
If the text is not about one person, leave everything empty.`

// Draft keeps only what it can find in the text.
func (p Profiler) Draft(ctx context.Context, who access.Actor, text string) (profile.Reading, error) {
	found := within(text)
	query := model.Query{Purpose: Drafting, Job: draftJob, Data: Input{Text: text}, MaxTokens: 6000}
	d, err := model.Ask(ctx, p.Models, who, query, func(d Draft) error {
		for _, fact := range d.Facts {
			if !fits(fact.Text, longestFact) || fact.Act != "declarative" && fact.Act != "assertive" {
				return fmt.Errorf("each fact has an act, and a text of up to %d characters", longestFact)
			}
		}
		switch {
		case d.Facts == nil:
			return errors.New("facts is missing")
		case len(d.Facts) > 0 && !slices.ContainsFunc(d.Facts, func(fact Fact) bool { return found(fact.Quote) }):
			return errors.New("no quote is in the text")
		case utf8.RuneCountInString(d.Bio) > longestBio:
			return fmt.Errorf("the bio has up to %d characters", longestBio)
		}
		return nil
	})
	copied := func(texts []string) []string {
		return slices.DeleteFunc(texts, func(text string) bool { return !found(text) })
	}
	r := profile.Reading{Bio: d.Bio, Skills: copied(d.Skills), Interests: copied(d.Interests), Wishes: copied(d.Wishes)}
	if found(d.Name) {
		r.Name = d.Name
	}
	if town, _, _ := strings.Cut(d.Location, ","); found(town) {
		r.Location = d.Location
	}
	for _, fact := range d.Facts {
		if found(fact.Quote) {
			r.Facts = append(r.Facts, fact.drafted())
		}
	}
	return r, err
}

func (f Fact) drafted() profile.Drafted {
	const mostDays = 3650
	a := profile.Analysis{Act: f.Act, Authority: percent(f.Authority), Sincerity: percent(f.Sincerity), Clarity: percent(f.Clarity), Entropy: min(1, max(0, f.Entropy))}
	a.Confidence = math.Round(float64(a.Authority+a.Sincerity+a.Clarity)/3) / 100
	return profile.Drafted{Item: profile.Item{Text: f.Text, Days: min(mostDays, max(0, f.Days))}, Analysis: a}
}

func percent(score int) int { return min(100, max(0, score)) }

func fits(text string, most int) bool {
	return strings.TrimSpace(text) != "" && utf8.RuneCountInString(text) <= most
}

// within returns a test of whether a text holds some words, whatever their case and punctuation.
func within(text string) func(quote string) bool {
	fold := func(text string) string {
		return strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), " ")
	}
	whole := fold(text)
	return func(quote string) bool { return fold(quote) != "" && strings.Contains(whole, fold(quote)) }
}

// Contradictions is the answer to Contradicting.
type Contradictions struct {
	Premises []int `json:"contradicted"`
}

// Contradicted asks for numbers alone.
func (p Profiler) Contradicted(ctx context.Context, who access.Actor, text string, premises []string) (indices []int, err error) {
	const job = `The premises are on a person's profile, and the text is what they say now.
List the n of each premise that the text denies, asks to remove, or makes untrue. One that the text only leaves out or repeats stays.`
	query := model.Query{Purpose: Contradicting, Job: job, Data: Input{Text: text, Premises: numbered(premises)}}
	answer, err := model.Ask(ctx, p.Models, who, query, func(c Contradictions) error {
		if c.Premises == nil || slices.ContainsFunc(c.Premises, func(n int) bool { return n < 1 || n > len(premises) }) {
			return fmt.Errorf("contradicted is a list of numbers from 1 to %d", len(premises))
		}
		return nil
	})
	for _, n := range answer.Premises {
		indices = append(indices, n-1)
	}
	return indices, err
}

// Scores is the answer to Fitting.
type Scores struct {
	Scores []Score `json:"scores"`
}

// Score is from 0 to 100.
type Score struct {
	N     int `json:"n"`
	Score int `json:"score"`
}

// Fit asks for numbers alone.
func (p Profiler) Fit(ctx context.Context, who access.Actor, prompt string, premises []string) ([]float64, error) {
	const job = `The text is a person's rule for what they share in one community. Score each premise of theirs, by its n, from 0 to 100:
70 or more if the rule lets it be shared there, and less if the rule leaves it out or excludes it. In doubt, score low.`
	query := model.Query{Purpose: Fitting, Job: job, Data: Input{Text: prompt, Premises: numbered(premises)}, MaxTokens: 500 + 20*len(premises)}
	answer, err := model.Ask(ctx, p.Models, who, query, func(s Scores) error {
		seen := map[int]bool{}
		for _, one := range s.Scores {
			if one.N >= 1 && one.N <= len(premises) && one.Score == percent(one.Score) {
				seen[one.N] = true
			}
		}
		if len(seen) != len(premises) || len(s.Scores) != len(premises) {
			return fmt.Errorf("give one score from 0 to 100 for each n from 1 to %d", len(premises))
		}
		return nil
	})
	scores := make([]float64, len(premises))
	for _, one := range answer.Scores {
		scores[one.N-1] = float64(one.Score) / 100
	}
	return scores, err
}

// Paragraph is the answer to Describing.
type Paragraph struct {
	Text string `json:"paragraph"`
}

// Describe is shown only the premises that the paragraph's readers may see.
func (p Profiler) Describe(ctx context.Context, who access.Actor, premises []string) (string, error) {
	const job = `The premises are facts that a person states. Write them as one plain paragraph of at most 150 words, about "they", with no name.
Put first what they do and know. Add nothing, and praise nothing.`
	answer, err := model.Ask(ctx, p.Models, who, model.Query{Purpose: Describing, Job: job, Data: Input{Premises: numbered(premises)}}, func(a Paragraph) error {
		if !fits(a.Text, longestContext) {
			return fmt.Errorf("the paragraph has 1 to %d characters", longestContext)
		}
		return nil
	})
	return answer.Text, err
}
