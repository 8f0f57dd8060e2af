package enrolment

import (
	"context"
	"maps"
	"slices"
	"strings"

	"parley/internal/core/store"
	"parley/internal/discovery/intent"
	"parley/internal/people/account"
	"parley/internal/people/network"
)

// identify gives each row the id of the user that it stands for, if any, and
// returns the unclaimed members from an earlier roster for whom no row stands.
func identify(ctx context.Context, tx *store.Tx, networkID string, rows []row) (gone []string, err error) {
	ids, err := network.Members(ctx, tx, networkID)
	if err != nil {
		return nil, err
	}
	members, err := intent.Parties(ctx, tx, networkID, ids)
	if err != nil {
		return nil, err
	}
	byName := map[string][]*intent.Party{} // those without an address
	for _, member := range slices.SortedFunc(maps.Values(members), func(a, b *intent.Party) int { return account.Compare(a.Person, b.Person) }) {
		if name := strings.ToLower(member.Name); member.Email == "" {
			byName[name] = append(byName[name], member)
		}
	}
	// Unchanged rows choose first, so that namesakes do not trade places.
	for _, fits := range []func(row, *intent.Party) bool{unchanged, func(row, *intent.Party) bool { return true }} {
		for i, r := range rows {
			if r.Email != "" || r.ID != "" {
				continue
			}
			name := strings.ToLower(r.Name)
			if at := slices.IndexFunc(byName[name], func(member *intent.Party) bool { return fits(r, member) }); at >= 0 {
				rows[i].ID = byName[name][at].ID
				byName[name] = slices.Delete(byName[name], at, at+1)
			}
		}
	}
	for i, r := range rows {
		if r.Email != "" {
			if rows[i].ID, err = account.IDByEmail(ctx, tx, r.Email); err != nil {
				return nil, err
			}
		}
		if rows[i].ID != "" {
			if rows[i].claimed, err = account.Claimed(ctx, tx, rows[i].ID); err != nil {
				return nil, err
			}
		}
		delete(members, rows[i].ID)
	}
	listed, err := network.FromRoster(ctx, tx, networkID)
	if err != nil {
		return nil, err
	}
	for _, id := range listed {
		if members[id] == nil {
			continue
		}
		if claimed, err := account.Claimed(ctx, tx, id); err != nil {
			return nil, err
		} else if !claimed {
			gone = append(gone, id)
		}
	}
	return gone, nil
}

func unchanged(r row, member *intent.Party) bool {
	said, held := map[intent.Statement]bool{}, map[intent.Statement]bool{}
	for _, statement := range r.statements {
		said[statement] = true
	}
	for _, shared := range member.Intents {
		held[shared.Statement] = true
	}
	return r.Profile == member.Profile && maps.Equal(said, held)
}
