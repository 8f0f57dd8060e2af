package linalg

import "math"

// GELU applies the Gaussian error linear unit to every number.
func (b Block) GELU() {
	k := kernelForWidth(b.width)
	for i := range b.height {
		k.gelu(b.Row(i))
	}
}

// LayerNorm adds bias to each row, brings it to mean 0 and variance 1, then
// multiplies by gain and adds shift.
func (b Block) LayerNorm(bias, gain, shift []float32, epsilon float32) {
	if len(bias) != b.width || len(gain) != b.width || len(shift) != b.width {
		panic("linalg: LayerNorm with parameters of the wrong width")
	}
	k := kernelForWidth(b.width)
	for i := range b.height {
		k.layerNorm(b.Row(i), bias, gain, shift, epsilon)
	}
}

func kernelForWidth(width int) *kernel {
	if width == 0 || width%lanes != 0 {
		return &plainGo
	}
	return current.Load()
}

// Attention is the scratch space of one attention head. The zero value is
// ready for one goroutine at a time.
type Attention struct {
	keys   Matrix
	scores Block
}

// attentionRows queries are scored at a time, to keep their scores in cache.
const attentionRows = 24

// Attend sets out to softmax(queries·keysᵀ/√width)·values. The four blocks have
// one shape, with a width that is a multiple of PanelRows.
func (a *Attention) Attend(out, queries, keys, values Block) {
	n, width := out.height, out.width
	for _, b := range [...]Block{queries, keys, values} {
		if b.height != n || b.width != width || width%PanelRows != 0 {
			panic("linalg: Attend with blocks of the wrong shape")
		}
	}
	a.setKeys(keys)
	k := current.Load()
	scale := float32(1 / math.Sqrt(float64(width)))
	out.clear()
	for top := 0; top < n; top += attentionRows {
		bottom := min(top+attentionRows, n)
		scores := a.scores.Rows(0, bottom-top).Columns(0, a.keys.rows)
		scores.clear()
		a.keys.AddDots(scores, queries.Rows(top, bottom), 0)
		for i := range scores.height {
			row := scores.Row(i)[:pieces(n, lanes)*lanes]
			for j := n; j < len(row); j++ {
				row[j] = -math.MaxFloat32
			}
			k.softmax(row, scale)
		}
		// A strip of the values already has the layout of a panel.
		for left := 0; left < width; left += PanelRows {
			strip := values.Columns(left, left+PanelRows)
			k.addProduct(out.Rows(top, bottom).Columns(left, left+PanelRows), scores.Columns(0, n), strip, strip.data)
		}
	}
}

// setKeys packs the keys, and counts the last panel as full so that it takes
// the fast path. The scores of its stale rows are never used.
func (a *Attention) setKeys(keys Block) {
	if a.keys.width != keys.width {
		a.keys = Matrix{width: keys.width}
	}
	a.keys.rows = 0
	for i := range keys.height {
		a.keys.Append(keys.Row(i))
	}
	a.keys.rows = pieces(keys.height, PanelRows) * PanelRows
	if a.scores.width < a.keys.rows {
		a.scores = NewBlock(attentionRows, a.keys.rows)
	}
}
