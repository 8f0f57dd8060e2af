package question

import (
	"context"

	"parley/internal/core/access"
	"parley/internal/discovery/question/internal/query"
)

// CountWaiting counts all that waits for a person's answer: questions, approvals
// and invitations. It is one query, since every page shows it.
func (s *Service) CountWaiting(ctx context.Context, who access.Actor) (int, error) {
	if err := access.Human.Check(who); err != nil {
		return 0, err
	}
	count, err := query.New(s.DB.Read()).CountWaiting(ctx, query.CountWaitingParams{Person: who.Person, Now: s.DB.Now()})
	return int(count), err
}
