package intent

import (
	"context"
	"fmt"
	"slices"

	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/discovery/intent/internal/query"
	"parley/internal/people/network"
)

// Posting is an intent that a member shows to their network.
type Posting struct {
	Statement
	ID, UserID, Name, Avatar string
}

// Board returns, to a member, a page of what a network's members show each other,
// the latest first, and whether more follow. It counts nothing, so its cost does
// not grow with the network.
func (s *Service) Board(ctx context.Context, who access.Actor, networkID string, skip, most int) (postings []Posting, more bool, err error) {
	networks, err := network.Of(ctx, s.DB.Read(), who.Person)
	if err != nil {
		return nil, false, fmt.Errorf("read memberships: %w", err)
	}
	if !who.Reaches(networkID) || !slices.Contains(networks, networkID) {
		return nil, false, fault.New(fault.NotFound, "You are in no such network.")
	}
	rows, err := query.New(s.DB.Read()).PageShown(ctx, query.PageShownParams{NetworkID: networkID, Skip: int64(skip), Most: int64(most + 1)})
	if err != nil {
		return nil, false, fmt.Errorf("read intents: %w", err)
	}
	for _, row := range rows[:min(most, len(rows))] {
		postings = append(postings, Posting{Statement{row.Text, Side(row.Side)}, row.ID, row.UserID, row.Name, row.Avatar})
	}
	return postings, len(rows) > most, nil
}
