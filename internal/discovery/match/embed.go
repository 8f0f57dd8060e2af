package match

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"parley/internal/core/store"
	"parley/internal/discovery/match/internal/query"
)

// Pack returns a vector as it is stored.
func Pack(vector []float32) []byte {
	packed := make([]byte, 0, 4*len(vector))
	for _, x := range vector {
		packed = binary.LittleEndian.AppendUint32(packed, math.Float32bits(x))
	}
	return packed
}

// Unpack appends to vector what Pack made.
func Unpack(vector []float32, packed []byte) []float32 {
	for word := range slices.Chunk(packed, 4) {
		vector = append(vector, math.Float32frombits(binary.LittleEndian.Uint32(word)))
	}
	return vector
}

// embedded returns, by model, the passages with the vectors that the Embedder has given
// them, and the texts that have none yet. Their holder is a network, or a sketch's intent.
func (s *Service) embedded(ctx context.Context, userID, holder string, passages []Passage) (byModel map[string][]Passage, missing []string, err error) {
	byModel = map[string][]Passage{}
	if s.Embedder == nil || len(passages) == 0 {
		return byModel, nil, nil
	}
	rows, err := query.New(s.db.Read()).ListEmbeddings(ctx, query.ListEmbeddingsParams{UserID: userID, Holder: holder})
	if err != nil {
		return nil, nil, fmt.Errorf("read embeddings: %w", err)
	}
	stored := map[string][]byte{}
	for _, row := range rows {
		stored[row.Digest] = row.Vector
	}
	for _, passage := range passages {
		if vector := Unpack(nil, stored[digest(s.Embedder.Name(), passage.Text)]); vector != nil {
			// The size is part of the model, in case a server changes what a name stands for.
			model := fmt.Sprintf("%s, %d wide", s.Embedder.Name(), len(vector))
			byModel[model] = append(byModel[model], Passage{Corpus: passage.Corpus, Vector: vector})
		} else if !slices.Contains(missing, passage.Text) {
			missing = append(missing, passage.Text)
		}
	}
	return byModel, missing, nil
}

// embed asks the Embedder for those of a holder's passages that have no vector of its yet.
func (s *Service) embed(ctx context.Context, userID, holder string, passages []Passage) error {
	_, texts, err := s.embedded(ctx, userID, holder, passages)
	if err != nil || len(texts) == 0 {
		return err
	}
	vectors, err := s.Embedder.Embed(ctx, texts)
	if err != nil {
		return err
	}
	return s.db.Write(ctx, func(tx *store.Tx) error {
		for i, text := range texts {
			err := query.New(tx).PutEmbedding(ctx, query.PutEmbeddingParams{UserID: userID, Holder: holder, Digest: digest(s.Embedder.Name(), text), Vector: Pack(vectors[i])})
			if err != nil {
				return fmt.Errorf("store embedding: %w", err)
			}
		}
		return s.keepEmbeddings(ctx, tx, userID, holder, passages)
	})
}

// keepEmbeddings deletes all of a holder's but the present Embedder's for these passages.
func (s *Service) keepEmbeddings(ctx context.Context, tx *store.Tx, userID, holder string, passages []Passage) error {
	kept := []string{}
	if s.Embedder != nil {
		for _, passage := range passages {
			kept = append(kept, digest(s.Embedder.Name(), passage.Text))
		}
	}
	return query.New(tx).DeleteEmbeddings(ctx, query.DeleteEmbeddingsParams{UserID: userID, Holder: holder, Kept: store.List(kept)})
}
