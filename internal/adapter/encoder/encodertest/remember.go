package encodertest

import (
	"context"
	"slices"
	"sync"
	"testing"

	"parley/internal/adapter/encoder"
)

// Memo is the real encoder, which embeds each text once for the process.
// Every server that a test starts embeds the same words.
type Memo struct{ *encoder.Encoder }

var (
	embedding  sync.Mutex
	remembered = map[string][]float32{}
)

// Remembering is Load for tests that start many servers.
func Remembering(t testing.TB) Memo {
	t.Helper()
	return Memo{Load(t)}
}

// Embed returns vectors that the caller may change.
func (m Memo) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	embedding.Lock()
	defer embedding.Unlock()
	unknown := slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return remembered[text] != nil })
	vectors, err := m.Encoder.Embed(ctx, unknown)
	if err != nil {
		return nil, err
	}
	for i, text := range unknown {
		remembered[text] = vectors[i]
	}
	vectors = make([][]float32, len(texts))
	for i, text := range texts {
		vectors[i] = slices.Clone(remembered[text])
	}
	return vectors, nil
}
