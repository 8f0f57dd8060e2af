package network

import (
	"context"
	"fmt"

	"parley/internal/core/store"
	"parley/internal/people/network/internal/query"
)

// Membership is a network as one of its members has it.
type Membership struct {
	Network, Title string
	// Prompt says what the network is for, and MemberPrompt what the member shares there.
	Prompt, MemberPrompt string
	// AutoAssign shares the member's new intents there, if they fit the prompts.
	AutoAssign bool
}

// MembershipsOf returns a person's memberships, oldest first. It checks no
// permission: it is for services, which do.
func MembershipsOf(ctx context.Context, from store.Querier, userID string) ([]Membership, error) {
	rows, err := query.New(from).ListMemberships(ctx, userID)
	if err != nil {
		return nil, fmt.Errorf("read memberships: %w", err)
	}
	memberships := make([]Membership, len(rows))
	for i, row := range rows {
		memberships[i] = Membership{Network: row.ID, Title: row.Title, Prompt: row.Prompt, MemberPrompt: row.MemberPrompt, AutoAssign: row.AutoAssign}
	}
	return memberships, nil
}
