package memory

import (
	"context"
	"fmt"
	"math"

	"parley/internal/assistant/memory/internal/query"
	"parley/internal/core/store"
)

// Encoder gives a unit vector for each text.
type Encoder interface {
	Name() string
	Embed(ctx context.Context, texts []string) ([][]float32, error)
}

func (s *Service) model() string {
	if s.Encoder == nil {
		return ""
	}
	return s.Encoder.Name()
}

// embed returns a vector for each text, nil without an encoder. It keeps a byte
// for each dimension, because every recall reads all of a person's vectors.
func (s *Service) embed(ctx context.Context, texts []string) ([][]byte, error) {
	packed := make([][]byte, len(texts))
	if s.Encoder == nil {
		return packed, nil
	}
	vectors, err := s.Encoder.Embed(ctx, texts)
	for i, vector := range vectors {
		var largest float64
		for _, x := range vector {
			largest = max(largest, math.Abs(float64(x)))
		}
		packed[i] = make([]byte, len(vector))
		for j, x := range vector {
			packed[i][j] = byte(int8(math.Round(float64(x) / largest * math.MaxInt8)))
		}
	}
	return packed, err
}

func cosine(a, b []byte) float64 {
	var ab, aa, bb int
	for i := range min(len(a), len(b)) {
		x, y := int(int8(a[i])), int(int8(b[i]))
		ab, aa, bb = ab+x*y, aa+x*x, bb+y*y
	}
	return float64(ab) / math.Sqrt(max(1, float64(aa)*float64(bb)))
}

// Reindex brings a batch of entries up to this server's encoder.
func (s *Service) Reindex(ctx context.Context) error {
	if s.Encoder == nil {
		return nil
	}
	stale, err := query.New(s.DB.Read()).ListStale(ctx, s.model())
	if err != nil || len(stale) == 0 {
		return err
	}
	texts := make([]string, len(stale))
	for i, entry := range stale {
		texts[i] = entry.Text
	}
	vectors, err := s.embed(ctx, texts)
	if err != nil {
		return err
	}
	return s.DB.Write(ctx, func(tx *store.Tx) error {
		for i, entry := range stale {
			err := query.New(tx).SetVector(ctx, query.SetVectorParams{ID: entry.ID, Text: entry.Text, Model: s.model(), Vector: vectors[i]})
			if err != nil {
				return fmt.Errorf("reindex memory: %w", err)
			}
		}
		return nil
	})
}
