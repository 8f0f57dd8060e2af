package enrolment

import (
	"context"
	"slices"
	"strings"

	"parley/internal/core/store"
	"parley/internal/discovery/roster"
	"parley/internal/people/account"
	"parley/internal/people/network"
)

// members pairs a roster's rows with the people whom a network already has.
type members struct {
	left      map[string]bool     // whom no row has claimed yet
	nameAlone map[string][]string // those without an address, by name
}

func membersOf(ctx context.Context, tx *store.Tx, networkID string) (*members, error) {
	ids, err := network.Members(ctx, tx, networkID)
	if err != nil {
		return nil, err
	}
	people, err := account.List(ctx, tx, ids)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(people, account.Compare)
	m := &members{map[string]bool{}, map[string][]string{}}
	for _, person := range people {
		m.left[person.ID] = true
		if person.Email == "" {
			name := strings.ToLower(person.Name)
			m.nameAlone[name] = append(m.nameAlone[name], person.ID)
		}
	}
	return m, nil
}

// take returns the id of the user that a row stands for, or "" for someone new.
func (m *members) take(ctx context.Context, tx *store.Tx, person roster.Person) (id string, err error) {
	name := strings.ToLower(person.Name)
	if person.Email != "" {
		id, err = account.IDByEmail(ctx, tx, person.Email)
	} else if namesakes := m.nameAlone[name]; len(namesakes) > 0 {
		id, m.nameAlone[name] = namesakes[0], namesakes[1:]
	}
	delete(m.left, id)
	return id, err
}
