package bus

import (
	"context"
	"fmt"
	"iter"
	"math"

	"parley/internal/core/bus/internal/query"
)

// batch is how many rows are in memory at once.
const batch = 1000

// paged yields what read returns, a batch at a time. No statement stays open in between, so writers go on.
func paged[Row any](seq func(Row) int64, read func(after int64) ([]Row, error)) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		for after := int64(math.MinInt64); ; {
			rows, err := read(after)
			if err != nil {
				yield(*new(Row), fmt.Errorf("read events: %w", err))
				return
			}
			for _, row := range rows {
				if after = seq(row); !yield(row, nil) {
					return
				}
			}
			if len(rows) < batch {
				return
			}
		}
	}
}

func seqOf(row query.Event) int64 { return row.Seq }

func (b *Bus) rowsOf(ctx context.Context, chainID string) iter.Seq2[query.Event, error] {
	return paged(seqOf, func(after int64) ([]query.Event, error) {
		return query.New(b.db.Read()).ChainAfter(ctx, query.ChainAfterParams{ChainID: chainID, Seq: after, Limit: batch})
	})
}

// Link is an event in its chain.
type Link struct {
	Event
	// Intact means that it fits its hash, and follows the event that it was written after.
	Intact bool
}

// Walk yields a chain, oldest first, however long it is. It checks no permission.
func (b *Bus) Walk(ctx context.Context, chainID string) iter.Seq2[Link, error] {
	return func(yield func(Link, error) bool) {
		before := ""
		for row, err := range b.rowsOf(ctx, chainID) {
			event, _ := eventOf(row) // a broken detail fails the hash
			if !yield(Link{event, row.Previous == before && row.Hash == hashOf(row)}, err) {
				return
			}
			before = row.Hash
		}
	}
}
