package match

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"parley/internal/core/store"
	"parley/internal/discovery/match/internal/query"
)

// inquiry gathers queries by model, so that each model's go to the index together.
type inquiry struct {
	queries map[string][]Query
	tags    map[string][]int
}

func (in *inquiry) add(tag int, model string, q Query) {
	if in.queries == nil {
		in.queries, in.tags = map[string][]Query{}, map[string][]int{}
	}
	in.queries[model], in.tags[model] = append(in.queries[model], q), append(in.tags[model], tag)
}

// run calls each with every query's tag and hits, in the same order on every run.
func (in *inquiry) run(ctx context.Context, index Index, each func(tag int, people []string)) error {
	for _, model := range slices.Sorted(maps.Keys(in.queries)) {
		hits, err := index.Search(ctx, model, in.queries[model])
		if err != nil {
			return fmt.Errorf("search: %w", err)
		}
		for i, people := range hits {
			each(in.tags[model][i], people)
		}
	}
	return nil
}

// leads is what sketches and remote vectors add to a search, and what of them is missing.
type leads struct {
	// people holds each query's first hit, then each one's second, and so on.
	people []string
	// approved is those whom the Reviewer has passed, who stay candidates however they were found.
	approved []string
	imagined []Passage
	// These say what an errand must fetch.
	unsketched, unembedded bool
}

// follow searches for each case with what other servers have left in the store.
func (s *Service) follow(ctx context.Context, b *batch, cases []Case, mirrors [][]Passage) ([]leads, error) {
	all := make([]leads, len(cases))
	if s.Reviewer == nil && s.Embedder == nil {
		return all, nil
	}
	var asked inquiry
	for n, c := range cases {
		sketches, missing, err := s.sketches(ctx, b, c)
		if err != nil {
			return nil, err
		}
		imagined, imaginedErr := s.judge.Passages(ctx, sketches)
		remote, unembedded, remoteErr := s.embedded(ctx, c.Seeker.ID, c.Intent, imagined)
		own, _, ownErr := s.embedded(ctx, c.Seeker.ID, b.network, mirrors[n]) // indexing sees to any that are missing
		approved, approvedErr := query.New(s.db.Read()).ListApproved(ctx, query.ListApprovedParams{IntentID: c.Intent, NetworkID: b.network, Score: Threshold})
		if err := errors.Join(imaginedErr, remoteErr, ownErr, approvedErr); err != nil {
			return nil, err
		}
		all[n] = leads{approved: approved, imagined: imagined, unsketched: missing, unembedded: len(unembedded) > 0}
		remote[s.judge.Model()] = imagined
		for _, byModel := range []map[string][]Passage{remote, own} {
			for model, passages := range byModel {
				for _, passage := range passages {
					asked.add(n, model, Query{passage, Member{c.Seeker.ID, b.network}, byMeaning, byKeyword, draw(c.Seeker.Name)})
				}
			}
		}
	}
	hits := make([][][]string, len(cases))
	err := asked.run(ctx, s.index, func(n int, people []string) { hits[n] = append(hits[n], people) })
	for n := range all {
		for rank := range byMeaning + byKeyword {
			for _, people := range hits[n] {
				if rank < len(people) && !slices.Contains(all[n].people, people[rank]) {
					all[n].people = append(all[n].people, people[rank])
				}
			}
		}
	}
	return all, err
}

// sketches returns a case's, or reports that they are missing. None are while there is nobody to find.
func (s *Service) sketches(ctx context.Context, b *batch, c Case) (sketches []Sketch, missing bool, err error) {
	if once, given := b.unchecked[c.Intent]; given || s.Reviewer == nil {
		return once, false, nil
	}
	queries := query.New(s.db.Read())
	stored, err := queries.GetSketch(ctx, query.GetSketchParams{IntentID: c.Intent, Digest: s.sketchDigest(c)})
	if errors.Is(err, sql.ErrNoRows) {
		missing, err = queries.AnyoneToFind(ctx, query.AnyoneToFindParams{NetworkID: b.network, UserID: c.Seeker.ID})
	} else if err == nil {
		err = json.Unmarshal([]byte(stored), &sketches)
	}
	return sketches, missing, err
}

func (s *Service) sketchDigest(c Case) string {
	wish, _ := c.Seeker.Intent(c.Intent)
	return digest(s.Reviewer.Name(), wish.Fingerprint())
}

// sketch asks for a case's sketches. It stores them if they were checked, and otherwise leaves them with the batch.
func (s *Service) sketch(ctx context.Context, b *batch, c Case) error {
	wish, _ := c.Seeker.Intent(c.Intent)
	sketches, err := s.Reviewer.Sketch(ctx, c.Seeker.ID, wish.Statement)
	if err != nil {
		b.unchecked[c.Intent] = sketches
		return err
	}
	documents, err := json.Marshal(sketches)
	if err != nil {
		return err
	}
	return s.db.Write(ctx, func(tx *store.Tx) error {
		return query.New(tx).PutSketch(ctx, query.PutSketchParams{IntentID: c.Intent, NetworkID: b.network, Digest: s.sketchDigest(c), Documents: string(documents)})
	})
}
