package local

import (
	"context"
	_ "embed" // for the glossaries
	"math"
	"slices"
	"strings"
	"sync"

	"parley/internal/core/linalg"
)

// A need rarely resembles what meets it: "the tap drips" and "plumber" share no
// word. A glossary line names both, so each is mirrored as the lines it is near.
var (
	//go:embed trades.txt
	tradeLines string
	//go:embed pastimes.txt
	pastimeLines string
)

// glossary holds the meanings of its lines. Without an encoder it is nil.
type glossary struct {
	vectors  [][]float32
	matrix   *linalg.Matrix
	presence []float32
	// mean is what all lines share. Text that is near it is somewhat like all other text.
	mean []float32
}

type glossaries struct{ trades, pastimes *glossary }

// embedded holds the glossaries of each encoder, which take a second to embed.
var embedded sync.Map

func glossariesOf(ctx context.Context, encoder Encoder) (g glossaries, err error) {
	if encoder == nil {
		return g, nil
	}
	if known, ok := embedded.Load(encoder); ok {
		return known.(glossaries), nil
	}
	if g.trades, err = newGlossary(ctx, encoder, tradeLines); err != nil {
		return g, err
	}
	if g.pastimes, err = newGlossary(ctx, encoder, pastimeLines); err == nil {
		embedded.Store(encoder, g)
	}
	return g, err
}

func newGlossary(ctx context.Context, encoder Encoder, text string) (g *glossary, err error) {
	sections := map[string]float32{"[in person]": 1, "[either]": 0, "[from anywhere]": -1}
	var (
		lines    []string
		presence float32
	)
	g = &glossary{}
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if section, ok := sections[line]; ok {
			presence = section
		} else if line != "" && line[0] != '#' {
			lines, g.presence = append(lines, line), append(g.presence, presence)
		}
	}
	if g.vectors, err = encoder.Embed(ctx, lines); err != nil {
		return nil, err
	}
	g.matrix, g.mean = linalg.NewMatrix(len(g.vectors[0])), make([]float32, len(g.vectors[0]))
	for _, vector := range g.vectors {
		g.matrix.Append(vector)
		addTo(g.mean, 1, vector)
	}
	normalise(g.mean)
	return g, nil
}

// mirror is a meaning, restated as the glossary's lines that are nearest to it.
type mirror struct {
	vector []float32
	// trust falls from 1 to 0 as even the nearest line gets far.
	trust float32
	// presence runs from 1, for what is done in person, to -1, for what is done from anywhere.
	presence float32
	// vagueness is the meaning's cosine to the glossary's mean.
	vagueness float32
}

func (g *glossary) mirror(meaning []float32) mirror {
	const (
		// A line that is this much further than the nearest counts 1/e as much.
		softness = 0.04
		// The cosines to the nearest line between which trust rises.
		far, near = 0.2, 0.4
	)
	if g == nil || meaning == nil {
		return mirror{}
	}
	cosines := make([]float32, len(g.vectors))
	g.matrix.Dots(cosines, meaning)
	best := slices.Max(cosines)
	m := mirror{vector: make([]float32, len(meaning)), trust: min(1, max(0, (best-far)/(near-far))), vagueness: cosine(meaning, g.mean)}
	var total float32
	for i, own := range cosines {
		if best-own < 5*softness {
			weight := float32(math.Exp(float64((own - best) / softness)))
			addTo(m.vector, weight, g.vectors[i])
			m.presence, total = m.presence+weight*g.presence[i], total+weight
		}
	}
	m.presence *= m.trust / total
	normalise(m.vector)
	return m
}

// mirrorByWord gives half the say to the one word that is nearest to a line, so
// that a "jog round the lake" is running and not rowing.
func (g *glossary) mirrorByWord(p *piece) mirror {
	if g == nil {
		return mirror{}
	}
	var (
		telling *piece
		best    float32
	)
	cosines := make([]float32, len(g.vectors))
	for i, word := range p.words {
		if word.vector == nil {
			continue
		}
		g.matrix.Dots(cosines, word.vector)
		if own := slices.Max(cosines) + p.weights[i]/2; own > best {
			telling, best = &piece{vector: word.vector}, own
		}
	}
	return g.mirror(blend(p, telling))
}

// agreement is above 0 when two mirrors are more alike than usual, and below when less.
func (m mirror) agreement(other mirror, usual float32) float32 {
	return min(m.trust, other.trust) * (cosine(m.vector, other.vector) - usual)
}
