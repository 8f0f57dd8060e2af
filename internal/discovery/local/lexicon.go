package local

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/kljensen/snowball/english"

	"parley/internal/core/linalg"
	"parley/internal/discovery/wording"
)

// Encoder turns texts into unit vectors.
type Encoder interface {
	Name() string
	Embed(ctx context.Context, texts []string) ([][]float32, error)
}

// term is a word and its meaning. Without an encoder it has no vector.
type term struct {
	text, stem string
	vector     []float32
	language   bool
	kinds      sync.Map // by *wording.Concept, whether it is of that kind
}

// likeness is 1 for forms of one word, and otherwise the cosine of the two.
func (t *term) likeness(other *term) float32 {
	if t.stem == other.stem {
		return 1
	}
	return cosine(t.vector, other.vector)
}

func cosine(a, b []float32) float32 {
	if a == nil || b == nil {
		return 0
	}
	return linalg.Dot(a, b)
}

// mostTerms is the size of a generation of words, of which each takes about 2 KB.
const mostTerms = 1 << 16

// lexicon holds the words met lately. Each is embedded once, alone. Anyone can make
// words up, so one is forgotten when two generations have filled without it.
type lexicon struct {
	encoder      Encoder // may be nil
	mutex        sync.RWMutex
	terms, older map[string]*term
	// lasting are the words that every generation starts with.
	lasting map[string]*term
}

// learn makes sure that the lexicon has these words.
func (l *lexicon) learn(ctx context.Context, words []string) error {
	var unknown []string
	missing := map[string]*term{}
	l.mutex.RLock()
	for _, text := range words {
		if l.terms[text] != nil {
			continue
		}
		if _, seen := missing[text]; !seen {
			if missing[text] = l.older[text]; missing[text] == nil {
				unknown = append(unknown, text)
			}
		}
	}
	l.mutex.RUnlock()

	vectors, err := l.embed(ctx, unknown)
	if err != nil {
		return err
	}
	for i, text := range unknown {
		missing[text] = newTerm(text, vectors[i])
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for text, word := range missing {
		// Another call may have learnt it meanwhile, and a statement compares its terms by address.
		if l.terms[text] == nil {
			l.terms[text] = cmp.Or(l.older[text], word)
		}
	}
	if len(l.terms) > mostTerms {
		l.older, l.terms = l.terms, maps.Clone(l.lasting)
	}
	return nil
}

func newTerm(text string, vector []float32) *term {
	return &term{text: text, stem: stem(text), vector: vector, language: isLanguage(text)}
}

// embed returns a vector for each text; they are nil without an encoder.
func (l *lexicon) embed(ctx context.Context, texts []string) ([][]float32, error) {
	if l.encoder == nil || len(texts) == 0 {
		return make([][]float32, len(texts)), nil
	}
	return l.encoder.Embed(ctx, texts)
}

// term returns a word's entry. A word that was not learnt is known by its stem alone.
func (l *lexicon) term(text string) *term {
	l.mutex.RLock()
	defer l.mutex.RUnlock()
	if known := l.terms[text]; known != nil {
		return known
	} else if known = l.older[text]; known != nil {
		return known
	}
	return newTerm(text, nil)
}

// Is reports whether a word is nearer to a concept's examples than to its counterexamples.
func (l *lexicon) Is(text string, concept *wording.Concept) bool {
	word := l.term(text)
	if known, ok := word.kinds.Load(concept); ok {
		return known == true
	}
	nearest := func(examples []string) (best float32) {
		for _, example := range examples {
			other := l.term(example)
			likeness := cosine(word.vector, other.vector)
			if word.vector == nil && word.stem == other.stem || text == example || text == plural(example) {
				likeness = 1
			}
			if concept.Broad && word.vector != nil {
				best += likeness / float32(len(examples))
			} else {
				best = max(best, likeness)
			}
		}
		return best
	}
	like := nearest(concept.Like)
	is := like >= concept.Least && like >= nearest(concept.Unlike)
	word.kinds.Store(concept, is)
	return is
}

// examples returns, for each word that is of a concept, the example nearest to it.
func (l *lexicon) examples(words []string, concept *wording.Concept) []string {
	var found []string
	for _, text := range words {
		if word := l.term(text); l.Is(text, concept) {
			found = append(found, slices.MaxFunc(concept.Like, func(a, b string) int {
				return cmp.Compare(word.likeness(l.term(a)), word.likeness(l.term(b)))
			}))
		}
	}
	return found
}

func plural(noun string) string {
	if base, ok := strings.CutSuffix(noun, "y"); ok {
		return base + "ies"
	}
	return noun + "s"
}

func stem(text string) string { return english.Stem(strings.ReplaceAll(text, "-", ""), true) }
