package dashboard

import (
	"context"
	"errors"
	"fmt"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/store"
	"parley/internal/discovery/dashboard/internal/query"
	"parley/internal/discovery/intent"
	"parley/internal/people/network"
)

// Records are all that the figures are counted from, and all that is exported.
type Records struct {
	Members []*Member
	// Introductions holds each pair once, earliest first.
	Introductions []*Introduction

	intents int
	unmet   []string
}

// Member is one person's part in a network.
type Member struct {
	ID, Name, Email, Location, Role string
	JoinedAt                        time.Time
	SignedIn                        bool
	Seeks, Offers                   []string
	Introductions, Accepted         int
}

// Introduction is two members whose agents agreed. AcceptedAt is nil until both say yes.
type Introduction struct {
	Seeker, Other *Member
	At            time.Time
	AcceptedAt    *time.Time
	// Met means that at least one of them says so.
	Met bool
}

// Records returns a network as it is now, to an owner. It leaves out the
// introductions to the owner that they may not yet see as a member.
func (s *Service) Records(ctx context.Context, who access.Actor, networkID string) (*Records, error) {
	view, err := network.Organised(ctx, s.db.Read(), who, networkID)
	if err != nil {
		return nil, err
	}
	return s.records(ctx, view.ID, who.Person)
}

func (s *Service) records(ctx context.Context, networkID, viewer string) (*Records, error) {
	queries := query.New(s.db.Read())
	members, membersErr := queries.ListMembers(ctx, networkID)
	intents, intentsErr := queries.ListIntents(ctx, networkID)
	agreed, agreedErr := queries.ListIntroductions(ctx, query.ListIntroductionsParams{NetworkID: networkID, Viewer: viewer})
	if err := errors.Join(membersErr, intentsErr, agreedErr); err != nil {
		return nil, fmt.Errorf("read the network: %w", err)
	}
	r, byID := &Records{intents: len(intents)}, make(map[string]*Member, len(members))
	for _, row := range members {
		byID[row.ID] = &Member{
			ID: row.ID, Name: row.Name, Email: row.Email.String, Location: row.Location, Role: row.Role,
			JoinedAt: store.Time(row.CreatedAt), SignedIn: row.ClaimedAt != 0,
		}
		r.Members = append(r.Members, byID[row.ID])
	}
	for _, row := range intents {
		switch member := byID[row.UserID]; {
		case member == nil: // they joined between the queries
		case intent.Side(row.Side).Wants():
			member.Seeks = append(member.Seeks, row.Text)
		default:
			member.Offers = append(member.Offers, row.Text)
		}
		if row.Unmet {
			r.unmet = append(r.unmet, row.ID)
		}
	}
	pairs := map[[2]string]*Introduction{}
	for _, row := range agreed {
		seeker, other := byID[row.SeekerID], byID[row.ProviderID]
		if seeker == nil || other == nil || row.Withheld {
			continue
		}
		key := [2]string{min(seeker.ID, other.ID), max(seeker.ID, other.ID)}
		if pairs[key] == nil {
			pairs[key] = &Introduction{Seeker: seeker, Other: other, At: store.Time(row.AgreedAt)}
			r.Introductions = append(r.Introductions, pairs[key])
			seeker.Introductions++
			other.Introductions++
		}
		pairs[key].Met = pairs[key].Met || row.Met
		if row.AcceptedAt != 0 && pairs[key].AcceptedAt == nil {
			pairs[key].AcceptedAt = store.OptionalTime(row.AcceptedAt)
			seeker.Accepted++
			other.Accepted++
		}
	}
	return r, nil
}
