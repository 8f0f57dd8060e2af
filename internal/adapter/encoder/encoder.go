// Package encoder turns text into vectors whose dot product measures likeness
// of meaning. It runs a small BERT model in the process.
package encoder

import (
	"context"
	"sync"
	"sync/atomic"
)

const (
	// batchTokens is enough to hide the fetching of the weights, and few
	// enough for the activations to stay in cache.
	batchTokens = 240
	// minBatchTokens is the size below which cores do better to share a batch.
	minBatchTokens = 48
	// roundTokens bounds how much of a call is held tokenized at once.
	roundTokens = 1 << 16
)

// Encoder is a loaded model. It is safe for concurrent use.
type Encoder struct {
	model     Model
	tokenizer *tokenizer
	bert      *bert
	// idle holds a workspace for each core. All callers queue for them batch by
	// batch, which bounds memory and lets a short call past a long one.
	idle chan *workspace
}

// chunk is a text, or as much of one as the model reads at once.
type chunk struct {
	text   int
	tokens []int32
	vector []float32
}

// Name returns the model's name. Vectors of different models do not compare.
func (e *Encoder) Name() string { return e.model.Name }

// Embed returns a unit vector for each text, the same to the bit whatever other
// texts come with it. A text longer than the model's window gets the mean of its
// chunks' vectors, weighted by their lengths. Embed fails only when ctx ends.
func (e *Encoder) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	vectors := make([][]float32, len(texts))
	for next := 0; next < len(texts); {
		var round []chunk
		for tokens := 0; next < len(texts) && tokens < roundTokens; next++ {
			for _, window := range e.tokenizer.windows(texts[next], e.model.Window) {
				round = append(round, chunk{text: next, tokens: window})
				tokens += len(window)
			}
		}
		if err := e.run(ctx, batches(round, cap(e.idle))); err != nil {
			return nil, err
		}
		for len(round) > 0 {
			n := 1
			for n < len(round) && round[n].text == round[0].text {
				n++
			}
			vectors[round[0].text] = weightedMean(round[:n])
			round = round[n:]
		}
	}
	return vectors, nil
}

// batches cuts chunks into runs of about equal size that keep all cores busy
// to the end.
func batches(chunks []chunk, cores int) [][]chunk {
	total := countTokens(chunks)
	turns := (total-1)/(cores*batchTokens) + 1
	count := max(1, min(turns*cores, total/minBatchTokens))

	var all [][]chunk
	start, tokens, share := 0, 0, 0
	for i, c := range chunks {
		// A chunk belongs to the share of the tokens in which its middle falls.
		middle := int(int64(tokens+len(c.tokens)/2) * int64(count) / int64(total))
		if middle != share && i > start {
			all, start = append(all, chunks[start:i]), i
		}
		share = middle
		tokens += len(c.tokens)
	}
	return append(all, chunks[start:])
}

func (e *Encoder) run(ctx context.Context, batches [][]chunk) error {
	var next atomic.Int64
	workers := min(cap(e.idle), len(batches))
	crewSize := max(1, len(e.idle)/workers)
	work := func() {
		for ctx.Err() == nil {
			i := int(next.Add(1)) - 1
			if i >= len(batches) {
				return
			}
			select {
			case w := <-e.idle:
				team := newCrew(crewSize)
				e.bert.forward(batches[i], w, team)
				team.dismiss()
				e.idle <- w
			case <-ctx.Done():
			}
		}
	}
	var others sync.WaitGroup
	for range workers - 1 {
		others.Go(work)
	}
	work()
	others.Wait()
	return ctx.Err()
}

func weightedMean(chunks []chunk) []float32 {
	if len(chunks) == 1 {
		return chunks[0].vector
	}
	sum := make([]float32, len(chunks[0].vector))
	for _, c := range chunks {
		addScaled(sum, c.vector, float32(len(c.tokens)-markers))
	}
	normalise(sum)
	return sum
}

func countTokens(chunks []chunk) int {
	total := 0
	for _, c := range chunks {
		total += len(c.tokens)
	}
	return total
}
