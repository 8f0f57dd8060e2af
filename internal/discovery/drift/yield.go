package drift

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"parley/internal/discovery/drift/internal/query"
)

const mostPairs = 10_000

type pair [2]string

func pairOf(a, b string) pair { return pair{min(a, b), max(a, b)} }

// shelf counts a network's intents, in all and by owner.
type shelf struct {
	network string
	intents int
	owners  map[string]int
}

// possible counts the pairs of intents, one from each shelf, that have different owners.
func (a shelf) possible(b shelf) int {
	if len(a.owners) > len(b.owners) {
		a, b = b, a
	}
	pairs := a.intents * b.intents
	for owner, count := range a.owners {
		pairs -= count * b.owners[owner]
	}
	return pairs
}

func (s *Service) yields(ctx context.Context, day string, networks []string) (rows []query.InsertYieldParams, err error) {
	start, err := time.Parse(time.DateOnly, day)
	if err != nil {
		return nil, err
	}
	shelves, sharedIn, err := s.shelves(ctx, networks)
	if err != nil {
		return nil, err
	}
	queries := query.New(s.db.Read())
	discovered, discoveredErr := queries.ListDiscovered(ctx, query.ListDiscoveredParams{Since: start.UnixMilli(), Until: start.AddDate(0, 0, 1).UnixMilli()})
	earlier, earlierErr := queries.ListYields(ctx, start.AddDate(0, 0, -1).Format(time.DateOnly))
	if err := errors.Join(discoveredErr, earlierErr); err != nil {
		return nil, fmt.Errorf("read yields: %w", err)
	}
	found, before := map[pair]int64{}, map[pair]float64{}
	for _, o := range discovered {
		linked := map[pair]bool{} // both intents may lie in both networks
		for _, a := range sharedIn[o.SeekerIntentID] {
			for _, b := range sharedIn[o.ProviderIntentID] {
				linked[pairOf(a, b)] = true
			}
		}
		for two := range linked {
			found[two]++
		}
	}
	for _, row := range earlier {
		before[pair{row.FirstID, row.SecondID}] = row.Yield
	}
	for i, younger := range shelves {
		for _, older := range shelves[:min(i, mostPairs-len(rows))] {
			two := pairOf(older.network, younger.network)
			yield := float64(found[two]) / float64(older.possible(younger))
			was, known := before[two]
			rows = append(rows, query.InsertYieldParams{
				Day: day, FirstID: two[0], SecondID: two[1], Opportunities: found[two], Yield: yield, Change: sql.NullFloat64{Float64: yield - was, Valid: known},
			})
		}
	}
	return rows, nil
}

// shelves returns those of the networks in which enough people have intents, and the networks of each intent.
func (s *Service) shelves(ctx context.Context, networks []string) (shelves []shelf, sharedIn map[string][]string, err error) {
	sharedIn = map[string][]string{}
	for _, id := range networks {
		shared, err := query.New(s.db.Read()).ListSharedIntents(ctx, id)
		if err != nil {
			return nil, nil, fmt.Errorf("read intents: %w", err)
		}
		here := shelf{id, len(shared), map[string]int{}}
		for _, row := range shared {
			here.owners[row.UserID]++
			sharedIn[row.ID] = append(sharedIn[row.ID], id)
		}
		if len(here.owners) >= s.threshold {
			shelves = append(shelves, here)
		}
	}
	return shelves, sharedIn, nil
}
