package intent

import (
	"context"
	"fmt"
	"strings"

	"parley/internal/core/store"
	"parley/internal/discovery/intent/internal/query"
	"parley/internal/people/account"
	"parley/internal/people/profile"
)

// Party is a member as one network knows them: their profile, with their
// premises in its bio, and the intents that they share there.
type Party struct {
	account.Person
	Intents []Intent
}

// Intent returns the party's intent of that id.
func (p *Party) Intent(id string) (Intent, bool) {
	for _, held := range p.Intents {
		if held.ID == id {
			return held, true
		}
	}
	return Intent{}, false
}

// Parties returns, by id, those of the people who are members of the network.
// It is the scope of all matching: what it leaves out cannot be found or judged.
func Parties(ctx context.Context, from store.Querier, networkID string, userIDs []string) (map[string]*Party, error) {
	return readParties(ctx, from, networkID, userIDs, false)
}

// PartiesWithPaused is Parties for work that was admitted before a pause, and may finish.
func PartiesWithPaused(ctx context.Context, from store.Querier, networkID string, userIDs []string) (map[string]*Party, error) {
	return readParties(ctx, from, networkID, userIDs, true)
}

func readParties(ctx context.Context, from store.Querier, networkID string, userIDs []string, withPaused bool) (map[string]*Party, error) {
	queries := query.New(from)
	members, err := queries.ListMembersAmong(ctx, query.ListMembersAmongParams{NetworkID: networkID, UserIds: store.List(userIDs)})
	if err != nil {
		return nil, fmt.Errorf("read members: %w", err)
	}
	people, err := account.List(ctx, from, members)
	if err != nil {
		return nil, err
	}
	premises, err := profile.Assertions(ctx, from, members)
	if err != nil {
		return nil, err
	}
	parties := make(map[string]*Party, len(people))
	for _, person := range people {
		for _, premise := range premises[person.ID] {
			if !strings.Contains(person.Bio, premise) { // many were drawn from the bio
				person.Bio = strings.TrimPrefix(person.Bio+"\n"+premise, "\n")
			}
		}
		parties[person.ID] = &Party{Person: person}
	}
	rows, err := queries.ListShared(ctx, query.ListSharedParams{NetworkID: networkID, UserIds: store.List(members)})
	if err != nil {
		return nil, fmt.Errorf("read intents: %w", err)
	}
	for _, row := range rows {
		held := Intent{row.ID, Statement{row.Text, Side(row.Side)}, row.Incognito, row.State == "paused"}
		if party := parties[row.UserID]; party != nil && (withPaused || !held.Paused) {
			party.Intents = append(party.Intents, held)
		}
	}
	return parties, nil
}
