package invitation

import (
	"context"
	"fmt"

	"parley/internal/core/access"
	"parley/internal/core/acl"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/people/credential"
	"parley/internal/people/invitation/internal/query"
)

const (
	// DefaultPerDay is how many invitations one person may have mailed in a day, unless they are an admin.
	DefaultPerDay = 1000
	// shares is how many times that all of them may together, since an organiser can make more accounts.
	shares = 5
)

// lockLimits keeps the counts of invitations as they are until the transaction ends.
// It is one lock for all, since PostgreSQL has too few for each row of a roster.
func lockLimits(ctx context.Context, tx *store.Tx) error { return tx.Lock(ctx, "invitation mails") }

// spend counts as many of the wanted mails against the day's limits as they have room for, or refuses if none.
func (s *Service) spend(ctx context.Context, tx *store.Tx, who access.Actor, wanted int) (int, error) {
	if admin, err := acl.IsAdmin(ctx, tx, access.Person(who.Person)); err != nil || admin || wanted == 0 {
		return wanted, err
	}
	queries, sender := query.New(tx), store.Null(who.Person)
	if err := queries.DeleteOldCounts(ctx, tx.Now-credential.Day.Milliseconds()); err != nil {
		return 0, fmt.Errorf("count invitations: %w", err)
	}
	used, err := queries.SumCounts(ctx, sender)
	own, shared := s.PerDay-int(used.Own), shares*s.PerDay-int(used.Everyone)
	switch {
	case err != nil:
		return 0, fmt.Errorf("count invitations: %w", err)
	case own <= 0:
		return 0, fault.New(fault.Throttled, "You have had %d invitations mailed within a day, which is the limit. Send the rest tomorrow.", s.PerDay)
	case shared <= 0:
		return 0, fault.New(fault.Throttled, "This server's organisers have had %d invitations mailed within a day, which is their limit. Send the rest tomorrow, or ask an admin.", shares*s.PerDay)
	}
	granted := min(wanted, own, shared)
	return granted, queries.InsertCount(ctx, query.InsertCountParams{SenderID: sender, Mails: int64(granted), CreatedAt: tx.Now})
}
