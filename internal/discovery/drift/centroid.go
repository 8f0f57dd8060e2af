package drift

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"math"
	"slices"

	"parley/internal/core/linalg"
	"parley/internal/discovery/drift/internal/query"
	"parley/internal/discovery/intent"
	"parley/internal/people/network"
	"parley/internal/people/profile"
)

// mostMembers bounds a day's embedding. Ids are random, so the lowest are a sample that stays much the same.
const mostMembers = 20_000

// corpus holds the texts of each person who has any.
type corpus [][]string

func (c corpus) with(texts ...string) corpus {
	if texts = slices.DeleteFunc(texts, func(text string) bool { return text == "" }); len(texts) > 0 {
		return append(c, texts)
	}
	return c
}

func (s *Service) centroids(ctx context.Context, day string, networks []string) (rows []query.InsertCentroidParams, err error) {
	if s.encoder == nil {
		return nil, nil
	}
	for _, id := range networks {
		corpora, err := s.corpora(ctx, id, mostMembers/len(networks))
		if err != nil {
			return nil, err
		}
		for name, texts := range corpora {
			if len(texts) < s.threshold {
				continue
			}
			row := query.InsertCentroidParams{NetworkID: id, Corpus: name, Model: s.encoder.Name(), Day: day, People: int64(len(texts))}
			if err := s.measure(ctx, &row, texts); err != nil {
				return nil, err
			}
			rows = append(rows, row)
		}
	}
	return rows, nil
}

func (s *Service) corpora(ctx context.Context, networkID string, sample int) (map[string]corpus, error) {
	members, err := network.Members(ctx, s.db.Read(), networkID)
	if err != nil {
		return nil, err
	}
	slices.Sort(members)
	members = members[:min(len(members), sample)]
	parties, partiesErr := intent.Parties(ctx, s.db.Read(), networkID, members)
	written, contextsErr := profile.Contexts(ctx, s.db.Read(), networkID, members)
	var premises, intents, contexts corpus
	for id, party := range parties {
		var wishes []string
		for _, held := range party.Intents {
			if held.Side != intent.Limit {
				wishes = append(wishes, held.Text)
			}
		}
		premises, intents, contexts = premises.with(party.Premises...), intents.with(wishes...), contexts.with(written[id])
	}
	return map[string]corpus{"premises": premises, "intents": intents, "contexts": contexts}, errors.Join(partiesErr, contextsErr)
}

// measure fills in a row's centroid and drift. Each person weighs the same, however much they wrote.
func (s *Service) measure(ctx context.Context, row *query.InsertCentroidParams, texts corpus) error {
	vectors, err := s.encoder.Embed(ctx, slices.Concat(texts...))
	if err != nil {
		return err
	}
	people := make([][]float32, len(texts))
	for i, own := range texts {
		people[i], vectors = mean(vectors[:len(own)]), vectors[len(own):]
	}
	centroid := mean(people)
	encoded, err := json.Marshal(centroid)
	if err != nil {
		return err
	}
	row.Centroid = string(encoded)
	earlier, err := query.New(s.db.Read()).PreviousCentroid(ctx, query.PreviousCentroidParams{NetworkID: row.NetworkID, Corpus: row.Corpus, Model: row.Model, Day: row.Day})
	if err != nil || len(earlier) == 0 {
		return err
	}
	var previous []float32
	if err := json.Unmarshal([]byte(earlier[0]), &previous); err != nil {
		return err
	}
	cosine := float64(linalg.Dot(centroid, previous)) / math.Sqrt(float64(linalg.Dot(centroid, centroid))*float64(linalg.Dot(previous, previous)))
	row.Drift = sql.NullFloat64{Float64: max(0, 1-cosine), Valid: true}
	return nil
}

func mean(vectors [][]float32) []float32 {
	sum := make([]float32, len(vectors[0]))
	for _, vector := range vectors {
		for i, x := range vector {
			sum[i] += x / float32(len(vectors))
		}
	}
	return sum
}
