// Package local is the judge that needs no model server. It reads intents with
// grammar, compares them with a sentence encoder and keywords, and applies the
// hard rules in code.
package local

import (
	"context"
	"maps"
	"slices"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"

	"parley/internal/discovery/intent"
	"parley/internal/discovery/match"
	"parley/internal/discovery/wording"
)

// A dossier takes about 20 KB. A roster reads each of its own many times over, so all of the
// largest fit in memory. Other work brings their number back down to the usual.
const (
	mostDossiers, usualDossiers = 1 << 17, 1 << 14
	// rosterCases at once are taken to be a roster's.
	rosterCases = 256
)

// Judge is an intent.Reader, a match.Judge and a negotiation.Negotiator.
type Judge struct {
	// Kept is match.Service.Kept, and saves embedding again someone who is not in memory. It may be nil.
	Kept func(ctx context.Context, texts map[string][]string) (map[string][]float32, error)

	words    *lexicon
	dossiers *lru.Cache[uint64, *dossier]
	glossaries
}

// New returns a judge. With a nil encoder it goes by keywords alone.
func New(ctx context.Context, encoder Encoder) (*Judge, error) {
	dossiers, err := lru.New[uint64, *dossier](mostDossiers)
	if err != nil {
		return nil, err
	}
	j := &Judge{words: &lexicon{encoder: encoder, terms: map[string]*term{}}, dossiers: dossiers}
	var examples []string
	for _, concept := range wording.Concepts() {
		examples = slices.Concat(examples, concept.Like, concept.Unlike)
	}
	if err := j.words.learn(ctx, examples); err != nil {
		return nil, err
	}
	j.words.lasting = maps.Clone(j.words.terms)
	j.glossaries, err = glossariesOf(ctx, encoder)
	return j, err
}

// Model names the encoder, or is empty without one.
func (j *Judge) Model() string {
	if j.words.encoder == nil {
		return ""
	}
	return j.words.encoder.Name()
}

// Read returns the statements of each answer.
func (j *Judge) Read(ctx context.Context, answers []intent.Answer) ([][]intent.Statement, error) {
	texts := make([]string, len(answers))
	for i, answer := range answers {
		texts[i] = answer.Text
	}
	if err := j.learn(ctx, texts); err != nil {
		return nil, err
	}
	statements := make([][]intent.Statement, len(answers))
	inParallel(len(answers), func(i int) { statements[i] = wording.Read(answers[i], j.words) })
	return statements, nil
}

// learn embeds the words of texts that the grammar may ask about.
func (j *Judge) learn(ctx context.Context, texts []string) error {
	words := make([][]string, len(texts))
	inParallel(len(texts), func(i int) { words[i] = wording.Vocabulary(texts[i]) })
	return j.words.learn(ctx, slices.Concat(words...))
}

// Describe returns each party's passages and mirrors. A mirror is the gist of a
// wish, blended with the trades that would meet it and aimed at the other half
// of the index: so "I need a plumber" finds plumbers, and not others who need one.
func (j *Judge) Describe(ctx context.Context, parties []*intent.Party) ([]match.Description, error) {
	dossiers, err := j.dossiersOf(ctx, parties)
	if err != nil {
		return nil, err
	}
	descriptions := make([]match.Description, len(parties))
	for i, party := range parties {
		d, described := dossiers[party], &descriptions[i]
		for _, p := range d.embedded {
			described.Embedded = append(described.Embedded, match.Passage{Text: p.text, Vector: p.vector})
		}
		for _, s := range d.supply {
			if shown := s.indexed(); shown != nil {
				described.Passages = append(described.Passages, shown.passage(match.Supply, d.home))
			}
		}
		for _, s := range d.wants {
			described.Passages = append(described.Passages, s.gist.passage(match.Demand, d.home))
			near := ""
			if s.needsPresence() {
				near = d.home
			}
			described.Mirrors = append(described.Mirrors, s.query(match.Supply, near))
			if s.side == intent.Peer {
				described.Mirrors = append(described.Mirrors, s.query(match.Demand, near))
			}
		}
	}
	return descriptions, nil
}

func (s *statement) query(corpus match.Corpus, town string) match.Mirror {
	passage := s.gist.passage(corpus, town)
	if s.trade.vector != nil {
		passage.Vector = slices.Clone(passage.Vector)
		addTo(passage.Vector, s.trade.trust/2, s.trade.vector)
		normalise(passage.Vector)
	}
	return match.Mirror{Intent: s.id, Passage: passage}
}

// indexed returns what a search should find a statement by, if anything.
func (s *statement) indexed() *piece {
	for _, p := range []*piece{s.gist, s.past, s.topic} {
		if p != nil {
			return p
		}
	}
	return nil
}

// passage adds a town to the keywords, so that in a large network a search
// for something local reaches the locals.
func (p *piece) passage(corpus match.Corpus, town string) match.Passage {
	terms := slices.Clone(p.stems)
	if town != "" {
		terms = append(terms, "@"+strings.ReplaceAll(town, " ", "_"))
	}
	return match.Passage{Corpus: corpus, Text: p.text, Terms: terms, Vector: p.vector}
}
