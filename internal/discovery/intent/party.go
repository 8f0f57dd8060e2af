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

// Party is a member as one network knows them: their profile, and the intents
// that they share there.
type Party struct {
	account.Person
	Intents []Intent
	// Premises are those shared in the network. Its members can read them, so a card may quote one.
	Premises []string
}

// Background returns the party's bio and then their premises, each apart, so that
// a card quotes only the one that fits.
func (p *Party) Background() []string {
	texts := []string{p.Bio}
	for _, premise := range p.Premises {
		if !strings.Contains(p.Bio, premise) { // it may have been drawn from the bio
			texts = append(texts, premise)
		}
	}
	return texts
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
	premises, err := profile.SharedIn(ctx, from, networkID, members)
	if err != nil {
		return nil, err
	}
	parties := make(map[string]*Party, len(people))
	for _, person := range people {
		parties[person.ID] = &Party{Person: person, Premises: premises[person.ID]}
	}
	rows, err := queries.ListShared(ctx, query.ListSharedParams{NetworkID: networkID, UserIds: store.List(members)})
	if err != nil {
		return nil, fmt.Errorf("read intents: %w", err)
	}
	for _, row := range rows {
		held := Intent{row.ID, Statement{row.Text, Side(row.Side)}, row.Incognito, row.State == "paused", int(row.Room)}
		if party := parties[row.UserID]; party != nil && (withPaused || !held.Paused) {
			party.Intents = append(party.Intents, held)
		}
	}
	return parties, nil
}

// Rooms returns, by intent, the room that these people have set, and which of them have set any.
func Rooms(ctx context.Context, from store.Querier, userIDs []string) (rooms map[string]int, owners []string, err error) {
	rows, err := query.New(from).ListRooms(ctx, store.List(userIDs))
	rooms = make(map[string]int, len(rows))
	for _, row := range rows {
		rooms[row.ID], owners = int(row.Room), append(owners, row.UserID)
	}
	return rooms, owners, err
}
