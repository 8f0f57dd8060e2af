package encoder

import (
	"fmt"
	"io"

	"parley/internal/core/linalg"
)

// bertPositions is the length of BERT's table of positions.
const bertPositions = 512

// bert is the network's weights, which never change once read.
type bert struct {
	heads, dims, inner int
	words, positions   linalg.Block
	embeddingNorm      norm
	layers             []layer
}

type layer struct {
	queryKeyValue, expand linear
	attended, contract    *linalg.Matrix // their biases are in the norms that follow
	attendedNorm, outNorm norm
}

type linear struct {
	weights *linalg.Matrix
	bias    []float32
}

// norm is a layer normalisation, with a bias that is added first.
type norm struct{ bias, gain, shift []float32 }

func readBERT(file *io.SectionReader, m Model, vocabularySize int) (*bert, error) {
	tensors, err := openSafetensors(file)
	if err != nil {
		return nil, err
	}
	r := weightReader{tensors: tensors}
	// Every token is of the first type, so its embedding is a constant bias.
	tokenType := r.table("embeddings.token_type_embeddings.weight", 2, m.dims).Row(0)
	b := &bert{
		heads: m.heads, dims: m.dims, inner: m.inner,
		words:         r.table("embeddings.word_embeddings.weight", vocabularySize, m.dims),
		positions:     r.table("embeddings.position_embeddings.weight", bertPositions, m.dims),
		embeddingNorm: r.norm("embeddings.LayerNorm", tokenType),
	}
	for i := range m.layers {
		in := fmt.Sprintf("encoder.layer.%d.", i)
		self := in + "attention.self."
		attended := r.linear(m.dims, m.dims, in+"attention.output.dense")
		contract := r.linear(m.dims, m.inner, in+"output.dense")
		b.layers = append(b.layers, layer{
			queryKeyValue: r.linear(m.dims, m.dims, self+"query", self+"key", self+"value"),
			attended:      attended.weights,
			attendedNorm:  r.norm(in+"attention.output.LayerNorm", attended.bias),
			expand:        r.linear(m.inner, m.dims, in+"intermediate.dense"),
			contract:      contract.weights,
			outNorm:       r.norm(in+"output.LayerNorm", contract.bias),
		})
	}
	return b, r.err
}

// weightReader keeps its first error, and reads nothing after it.
type weightReader struct {
	tensors *safetensors
	err     error
}

func (r *weightReader) eachRow(name string, shape []int, visit func([]float32)) {
	if r.err == nil {
		r.err = r.tensors.eachRow(name, shape, visit)
	}
}

func (r *weightReader) vector(name string, length int) (v []float32) {
	r.eachRow(name, []int{length}, func(row []float32) { v = append(v, row...) })
	return v
}

func (r *weightReader) table(name string, rows, width int) linalg.Block {
	table, next := linalg.NewBlock(rows, width), 0
	r.eachRow(name, []int{rows, width}, func(row []float32) {
		copy(table.Row(next), row)
		next++
	})
	return table
}

// linear stacks the named layers into one, so that they take one product.
func (r *weightReader) linear(outputs, inputs int, names ...string) linear {
	l := linear{weights: linalg.NewMatrix(inputs)}
	for _, name := range names {
		r.eachRow(name+".weight", []int{outputs, inputs}, l.weights.Append)
		l.bias = append(l.bias, r.vector(name+".bias", outputs)...)
	}
	return l
}

func (r *weightReader) norm(name string, bias []float32) norm {
	return norm{bias, r.vector(name+".weight", len(bias)), r.vector(name+".bias", len(bias))}
}
