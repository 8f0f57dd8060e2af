package network

import (
	"context"
	"fmt"
	"slices"

	"parley/internal/core/access"
	"parley/internal/core/store"
	"parley/internal/people/network/internal/query"
)

type recountKey struct{}

// recountAtCommit keeps a network's stored count true. It counts once for a whole
// roster, since PostgreSQL slows with each update of one row in a transaction.
func recountAtCommit(tx *store.Tx, networkID string) {
	store.Gather(tx, recountKey{}, networkID, recount)
}

func recount(ctx context.Context, tx *store.Tx, ids []string) error {
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		if err := query.New(tx).Recount(ctx, id); err != nil {
			return fmt.Errorf("count members: %w", err)
		}
	}
	return nil
}

// getRecounted is Get for a transaction that has changed who is in the network.
func getRecounted(ctx context.Context, tx *store.Tx, who access.Actor, id string) (View, error) {
	if err := recount(ctx, tx, []string{id}); err != nil {
		return View{}, err
	}
	return Get(ctx, tx, who, id)
}
