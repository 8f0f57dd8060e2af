package local

import (
	"math"
	"slices"

	"parley/internal/discovery/wording"
)

// piece is a stretch of someone's words, with its meaning.
type piece struct {
	text   string
	vector []float32 // nil without an encoder
	stems  []string  // sorted, each once
	words  []*term   // none for prose
	// weights say how much of the meaning each word carries, and sum to 1.
	weights []float32
}

// newPiece returns nil for an empty gist. The piece is ready once it has been given its vector.
func newPiece(gist wording.Gist, words *lexicon) *piece {
	if gist.Text == "" {
		return nil
	}
	p, prose := &piece{text: gist.Text}, wording.IsProse(gist.Text)
	for _, text := range gist.Words {
		if prose {
			p.stems = append(p.stems, stem(text))
		} else if word := words.term(text); !slices.Contains(p.stems, word.stem) {
			p.words, p.stems = append(p.words, word), append(p.stems, word.stem)
		}
	}
	slices.Sort(p.stems)
	p.stems = slices.Clip(slices.Compact(p.stems))
	return p
}

func (p *piece) setVector(vector []float32) {
	p.vector, p.weights = vector, make([]float32, len(p.words))
	var total float32
	for i, word := range p.words {
		share := max(cosine(word.vector, vector), 0.05)
		p.weights[i] = share * share
		total += p.weights[i]
	}
	for i := range p.weights {
		p.weights[i] /= total
	}
}

// likeness is the cosine of two pieces' meanings, or without an encoder of their keywords.
func (p *piece) likeness(other *piece) float32 {
	switch {
	case p == nil || other == nil:
		return 0
	case p.vector != nil:
		return cosine(p.vector, other.vector)
	}
	return p.sharedStems(other)
}

// sharedStems is the cosine of two pieces' keywords. other may be nil.
func (p *piece) sharedStems(other *piece) float32 {
	if other == nil {
		return 0
	}
	shared := 0
	for a, b := p.stems, other.stems; len(a) > 0 && len(b) > 0; {
		switch {
		case a[0] == b[0]:
			shared, a, b = shared+1, a[1:], b[1:]
		case a[0] < b[0]:
			a = a[1:]
		default:
			b = b[1:]
		}
	}
	return float32(float64(shared) / math.Sqrt(float64(max(1, len(p.stems)*len(other.stems)))))
}

// nearest returns the likeness of the word in any of the pieces that is most like word.
func nearest(word *term, pieces ...*piece) (best float32) {
	for _, p := range pieces {
		if p == nil {
			continue
		}
		if _, found := slices.BinarySearch(p.stems, word.stem); found {
			return 1
		}
		for _, other := range p.words {
			if !word.language || !other.language {
				best = max(best, cosine(word.vector, other.vector))
			}
		}
	}
	return best
}

// coveredBy returns how much of p's meaning has a like word in the pieces, from 0 to 1.
func (p *piece) coveredBy(pieces ...*piece) (covered float32) {
	for i, word := range p.words {
		covered += p.weights[i] * nearest(word, pieces...)
	}
	return covered
}

// blend returns the unit vector midway between the pieces' meanings.
func blend(pieces ...*piece) []float32 {
	var sum []float32
	for _, p := range pieces {
		if p == nil || p.vector == nil {
			continue
		}
		if sum == nil {
			sum = make([]float32, len(p.vector))
		}
		addTo(sum, 1, p.vector)
	}
	normalise(sum)
	return sum
}

func addTo(sum []float32, weight float32, vector []float32) {
	for i, x := range vector {
		sum[i] += weight * x
	}
}

func normalise(vector []float32) {
	length := float32(math.Sqrt(float64(cosine(vector, vector))))
	for i := range vector {
		vector[i] /= length
	}
}
