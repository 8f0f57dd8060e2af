// Package match finds the people who fit an intent: it indexes members, searches
// with mirror queries, and has a judge evaluate what comes back.
package match

import (
	"context"

	"parley/internal/core/store"
	"parley/internal/discovery/intent"
	"parley/internal/discovery/opportunity"
	"parley/internal/people/calendar"
)

// Corpus is a half of the index.
type Corpus string

const (
	// Supply is what people are, do and offer.
	Supply Corpus = "supply"
	// Demand is what they want.
	Demand Corpus = "demand"
)

// Passage is a piece of text as the index knows it. Vector is a unit vector, or
// nil when there is no encoder.
type Passage struct {
	Corpus Corpus
	// Text is for an Embedder. The index does not keep it.
	Text   string
	Terms  []string
	Vector []float32
}

// Member is a person in a network.
type Member struct {
	User    string `json:"user"`
	Network string `json:"network"`
}

// Query asks for the people whose passages are most like this one.
type Query struct {
	Passage
	// Asker is never found.
	Asker Member
	// ByMeaning and ByKeyword are how many people each kind of search adds, at most.
	ByMeaning, ByKeyword int
	// Draw chooses among equal passages, so that not every search finds the same few.
	Draw uint64
}

// Index stores passages and searches them. It never compares vectors of different models.
type Index interface {
	// Replace makes passages, by model, all that is stored of a member.
	Replace(ctx context.Context, tx *store.Tx, member Member, passages map[string][]Passage) error
	// Search returns the ids of the people that each query finds in its asker's network.
	Search(ctx context.Context, model string, queries []Query) ([][]string, error)
}

// Mirror describes the counterpart of an intent, to search with.
type Mirror struct {
	Passage
	Intent string
}

// Description is what a judge makes of a member.
type Description struct {
	Passages []Passage
	// Mirrors holds some for each intent that wants something.
	Mirrors []Mirror
	// Embedded holds each text that went through the encoder, with its vector. See Service.Kept.
	Embedded []Passage
}

// Case is an intent and the people found for it.
type Case struct {
	Seeker     *intent.Party
	Intent     string
	Candidates []*intent.Party
	// Event is for a Reviewer: the network's, if it has one that is not over.
	Event *calendar.Event
}

// Threshold is the least score of an opportunity.
const Threshold = 50

// Verdict is what a judge makes of one candidate.
type Verdict struct {
	// Score runs from 0 to 100, and is below 30 when a rule is broken.
	Score    float64
	Relation opportunity.Relation
	// Intent is the candidate's intent that fits, or empty if it is their bio.
	Intent string
	// Broken is the rule that stopped a candidate who seemed a strong match.
	Broken Rule
}

// Stopped is the highest score of a candidate who breaks a rule.
const Stopped = 29

// Rule is a reason why a likely candidate will not do.
type Rule string

const (
	SameSide     Rule = "same-side"
	AdjacentRole Rule = "adjacent-role"
	AboutNotIs   Rule = "about-not-is"
	NoLonger     Rule = "no-longer"
	Place        Rule = "place"
	Budget       Rule = "budget"
	Colleagues   Rule = "colleagues"
)

// Judge understands people's words.
type Judge interface {
	// Model names what makes its vectors; it is empty when there are none.
	Model() string
	Describe(ctx context.Context, parties []*intent.Party) ([]Description, error)
	// Evaluate returns a verdict for each candidate of each case.
	Evaluate(ctx context.Context, cases []Case) ([][]Verdict, error)
	// Passages returns what to search with for each sketch.
	Passages(ctx context.Context, sketches []Sketch) ([]Passage, error)
	// Contradictions returns, for each candidate, the rule that forbids another judge's verdict, if any.
	Contradictions(ctx context.Context, c Case, verdicts []Verdict) ([]Rule, error)
}

// Sketch is what an imagined counterpart might write. It is only ever searched with.
type Sketch struct {
	Corpus Corpus `json:"corpus"`
	Text   string `json:"text"`
}

// Reviewer is a language model that has the last word on a Judge's shortlist.
type Reviewer interface {
	// Name changes with the model and with its prompts.
	Name() string
	// Sketch imagines a wish's counterparts. Any that come with an error are unchecked.
	Sketch(ctx context.Context, seekerID string, wish intent.Statement) ([]Sketch, error)
	// Review returns a verdict for each candidate, given the Judge's.
	Review(ctx context.Context, c Case, first []Verdict) ([]Verdict, error)
}

// Embedder is a server whose unit vectors find candidates beside the Judge's.
type Embedder interface {
	// Name changes whenever its vectors may.
	Name() string
	Embed(ctx context.Context, texts []string) ([][]float32, error)
}
