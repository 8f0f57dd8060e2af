package match

import (
	"context"
	"fmt"

	"parley/internal/core/store"
	"parley/internal/discovery/match/internal/query"
)

// reviewer names the Reviewer, or is empty without one.
func (s *Service) reviewer() string {
	if s.Reviewer == nil {
		return ""
	}
	return s.Reviewer.Name()
}

// JudgedOtherwise returns the members whose last search had another Reviewer than the present
// one, or none, and how many requests they have. An empty id means every network.
func (s *Service) JudgedOtherwise(ctx context.Context, networkID string) (members []Member, requests int, err error) {
	rows, err := query.New(s.db.Read()).ListOtherReviewer(ctx, query.ListOtherReviewerParams{Reviewer: s.reviewer(), NetworkID: networkID})
	if err != nil {
		return nil, 0, fmt.Errorf("read who judged the last searches: %w", err)
	}
	for _, row := range rows {
		members, requests = append(members, Member{row.UserID, row.NetworkID}), requests+int(row.Requests)
	}
	return members, requests, nil
}

// Rejudge queues the searches of those who were JudgedOtherwise, and returns how many requests they have.
func (s *Service) Rejudge(ctx context.Context, networkID string) (int, error) {
	members, requests, err := s.JudgedOtherwise(ctx, networkID)
	if err != nil || requests == 0 {
		return 0, err
	}
	return requests, s.db.Write(ctx, func(tx *store.Tx) error {
		for _, member := range members {
			s.searching.Add(tx, due{Member: member})
		}
		return nil
	})
}
