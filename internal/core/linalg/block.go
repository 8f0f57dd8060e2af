package linalg

// Block is a rectangle of numbers, stored row after row. Like a slice, it
// shares its numbers with the blocks cut from it.
type Block struct {
	data                  []float32
	height, width, stride int
}

// NewBlock returns a block of zeros.
func NewBlock(height, width int) Block {
	// A spare cache line a row stops the rows of a tile from competing for
	// the same few cache sets.
	stride := width + 16
	return Block{make([]float32, height*stride), height, width, stride}
}

// Height returns the number of rows.
func (b Block) Height() int { return b.height }

// Row returns row i, which may be written to.
func (b Block) Row(i int) []float32 { return b.data[i*b.stride:][:b.width:b.width] }

// Rows returns the rows from first up to, but not including, end.
func (b Block) Rows(first, end int) Block {
	if first < 0 || first >= end || end > b.height {
		panic("linalg: rows out of range")
	}
	return Block{b.data[first*b.stride:], end - first, b.width, b.stride}
}

// Columns returns the columns from first up to, but not including, end.
func (b Block) Columns(first, end int) Block {
	if first < 0 || first >= end || end > b.width {
		panic("linalg: columns out of range")
	}
	return Block{b.data[first:], b.height, end - first, b.stride}
}

// Fill copies row into every row.
func (b Block) Fill(row []float32) {
	for i := range b.height {
		copy(b.Row(i), row)
	}
}

func (b Block) clear() {
	for i := range b.height {
		clear(b.Row(i))
	}
}
