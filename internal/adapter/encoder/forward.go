package encoder

import (
	"math"

	"parley/internal/core/linalg"
)

// workspace holds the activations of one batch, a row for each token.
type workspace struct {
	state, queryKeyValue, attended, expanded linalg.Block
	attention                                [maxCrew]linalg.Attention
}

func idleWorkspaces(count int) chan *workspace {
	idle := make(chan *workspace, count)
	for range count {
		idle <- new(workspace)
	}
	return idle
}

func (w *workspace) reserve(b *bert, tokens int) {
	if w.state.Height() >= tokens {
		return
	}
	rows := (tokens/64 + 1) * 64
	w.state = linalg.NewBlock(rows, b.dims)
	w.queryKeyValue = linalg.NewBlock(rows, 3*b.dims)
	w.attended = linalg.NewBlock(rows, b.dims)
	w.expanded = linalg.NewBlock(rows, b.inner)
}

// forward sets the vector of each chunk. The chunks lie end to end with no
// padding: only attention and pooling need to know where one stops.
func (b *bert) forward(batch []chunk, w *workspace, team *crew) {
	tokens := countTokens(batch)
	w.reserve(b, tokens)
	state, queryKeyValue := w.state.Rows(0, tokens), w.queryKeyValue.Rows(0, tokens)
	attended, expanded := w.attended.Rows(0, tokens), w.expanded.Rows(0, tokens)

	b.lookUp(state, batch)
	b.embeddingNorm.apply(state)
	for _, l := range b.layers {
		team.splitPanels(3*b.dims, func(from, to int) {
			l.queryKeyValue.apply(queryKeyValue, state, from, to)
		})
		team.split(b.heads, func(part, from, to int) {
			for head := from; head < to; head++ {
				b.attend(&w.attention[part], attended, queryKeyValue, batch, head)
			}
		})
		// Adding products onto the state makes the residual connections.
		team.splitPanels(b.dims, func(from, to int) {
			l.attended.AddDots(state.Columns(from, to), attended, from)
		})
		l.attendedNorm.apply(state)
		team.splitPanels(b.inner, func(from, to int) {
			l.expand.apply(expanded, state, from, to)
			expanded.Columns(from, to).GELU()
		})
		team.splitPanels(b.dims, func(from, to int) {
			l.contract.AddDots(state.Columns(from, to), expanded, from)
		})
		l.outNorm.apply(state)
	}
	b.pool(batch, state)
}

func (b *bert) lookUp(state linalg.Block, batch []chunk) {
	row := 0
	for _, c := range batch {
		for position, token := range c.tokens {
			copy(state.Row(row), b.words.Row(int(token)))
			addScaled(state.Row(row), b.positions.Row(position), 1)
			row++
		}
	}
}

func (b *bert) attend(scratch *linalg.Attention, out, queryKeyValue linalg.Block, batch []chunk, head int) {
	width := b.dims / b.heads
	top := 0
	for _, c := range batch {
		bottom := top + len(c.tokens)
		cut := func(block linalg.Block, offset int) linalg.Block {
			return block.Rows(top, bottom).Columns(offset+head*width, offset+(head+1)*width)
		}
		scratch.Attend(cut(out, 0), cut(queryKeyValue, 0), cut(queryKeyValue, b.dims), cut(queryKeyValue, 2*b.dims))
		top = bottom
	}
}

// pool takes the direction of the mean of each chunk's tokens.
func (b *bert) pool(batch []chunk, state linalg.Block) {
	row := 0
	for i, c := range batch {
		sum := make([]float32, b.dims)
		for range c.tokens {
			addScaled(sum, state.Row(row), 1)
			row++
		}
		normalise(sum)
		batch[i].vector = sum
	}
}

// apply computes the outputs in the columns from up to to.
func (l linear) apply(out, in linalg.Block, from, to int) {
	out = out.Columns(from, to)
	out.Fill(l.bias[from:to])
	l.weights.AddDots(out, in, from)
}

func (n norm) apply(state linalg.Block) {
	const bertEpsilon = 1e-12
	state.LayerNorm(n.bias, n.gain, n.shift, bertEpsilon)
}

func addScaled(sum, v []float32, weight float32) {
	for i, x := range v[:len(sum)] {
		sum[i] += weight * x
	}
}

func normalise(v []float32) {
	scale := float32(1 / max(math.Sqrt(float64(linalg.Dot(v, v))), 1e-12))
	for i := range v {
		v[i] *= scale
	}
}
