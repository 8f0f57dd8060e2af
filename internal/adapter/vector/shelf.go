package vector

import (
	"math"
	"slices"

	"parley/internal/core/linalg"
	"parley/internal/discovery/match"
)

// shelf holds the passages of one corpus in one network.
type shelf struct {
	width    int
	vectors  *linalg.Matrix     // nil without an encoder
	postings map[string][]int32 // the rows that have a term
	lengths  []float32          // each row's number of terms
	terms    int                // their sum
	entries  []*entry
}

// entry is one person's rows, which lie together.
type entry struct {
	user       string
	start, end int
	dead       bool
}

func newShelf(width int) *shelf {
	s := &shelf{width: width, postings: map[string][]int32{}}
	if width > 0 {
		s.vectors = linalg.NewMatrix(width)
	}
	return s
}

// add appends a row, and returns its entry if that is new.
func (s *shelf) add(user string, terms []string, vector []float32) *entry {
	row := len(s.lengths)
	for _, term := range terms {
		s.postings[term] = append(s.postings[term], int32(row))
	}
	s.lengths, s.terms = append(s.lengths, float32(len(terms))), s.terms+len(terms)
	if s.vectors != nil {
		s.vectors.Append(vector)
	}
	if n := len(s.entries); n > 0 && s.entries[n-1].user == user && !s.entries[n-1].dead {
		s.entries[n-1].end++
		return nil
	}
	s.entries = append(s.entries, &entry{user: user, start: row, end: row + 1})
	return s.entries[len(s.entries)-1]
}

// search fills found for the queries at the given positions.
func (s *shelf) search(queries []match.Query, positions []int, found [][]string) {
	const together = 32 // queries that share one pass over the vectors
	rows := len(s.lengths)
	cosines, weights := make([]float32, min(together, len(positions))*rows), make([]float32, rows)
	stacked := make([]float32, together*s.width)
	for some := range slices.Chunk(positions, together) {
		if s.vectors != nil {
			for n, i := range some {
				copy(stacked[n*s.width:(n+1)*s.width], queries[i].Vector)
			}
			s.vectors.Dots(cosines, stacked[:len(some)*s.width])
		}
		for n, i := range some {
			query := queries[i]
			if s.vectors != nil && len(query.Vector) == s.width {
				found[i] = s.best(query, cosines[n*rows:(n+1)*rows], -1, query.ByMeaning)
			}
			s.weigh(query.Terms, weights)
			found[i] = union(found[i], s.best(query, weights, 0, query.ByKeyword))
		}
	}
}

// weigh sets each row's BM25 score.
func (s *shelf) weigh(terms []string, scores []float32) {
	clear(scores)
	rows := float64(len(s.lengths))
	perTerm := float32(k1 * b * rows / float64(max(s.terms, 1)))
	for _, term := range terms {
		having := s.postings[term]
		rarity := float32(math.Log(1 + (rows-float64(len(having))+0.5)/(float64(len(having))+0.5)))
		for _, row := range having {
			scores[row] += rarity / (1 + k1*(1-b) + perTerm*s.lengths[row])
		}
	}
}

// best returns up to limit people, by their best row's score if it is above floor.
func (s *shelf) best(query match.Query, scores []float32, floor float32, limit int) []string {
	if limit == 0 {
		return nil
	}
	type hit struct {
		user  string
		score float32
	}
	hits := make([]hit, 0, limit+1)
	// The first of equals wins, so the draw says where to start.
	first := query.Draw % uint64(len(s.entries))
	for _, entries := range [][]*entry{s.entries[first:], s.entries[:first]} {
		for _, e := range entries {
			score := floor
			for _, candidate := range scores[e.start:e.end] {
				if candidate > score {
					score = candidate
				}
			}
			if score == floor || e.dead || e.user == query.Asker.User {
				continue
			}
			at := len(hits)
			for at > 0 && hits[at-1].score < score {
				at--
			}
			if hits = slices.Insert(hits, at, hit{e.user, score}); len(hits) >= limit {
				hits = hits[:limit]
				floor = hits[limit-1].score
			}
		}
	}
	users := make([]string, len(hits))
	for i, h := range hits {
		users[i] = h.user
	}
	return users
}
