package network

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/store"
	"parley/internal/people/account"
	"parley/internal/people/network/internal/query"
)

// Member is someone in a network, or invited to it. Of an invitee it holds only
// what the inviter gave.
type Member struct {
	UserID string `json:"userId"`
	Name   string `json:"name"`
	Avatar string `json:"avatar"`
	// Email is for the network's owners.
	Email       string    `json:"email,omitempty"`
	Permissions []Role    `json:"permissions"`
	IntentCount int       `json:"intentCount"`
	JoinedAt    time.Time `json:"joinedAt"`
	Invited     bool      `json:"invited,omitempty"`
	// Unclaimed is set only by People, and for an owner.
	Unclaimed bool `json:"-"`
}

func memberOf(row query.ListRollRow) Member {
	return Member{
		UserID: row.UserID, Name: row.Name, Avatar: row.Avatar, Email: row.Email.String,
		Permissions: []Role{Role(row.Role)}, JoinedAt: store.Time(row.CreatedAt),
	}
}

func inviteeOf(row query.ListInviteesRow) Member {
	return Member{UserID: row.UserID, Email: row.Email, Permissions: []Role{Role(row.Role)}, JoinedAt: store.Time(row.CreatedAt), Invited: true}
}

// roll returns a network's members, oldest first.
func roll(ctx context.Context, from store.Querier, networkID string) ([]Member, error) {
	rows, err := query.New(from).ListRoll(ctx, networkID)
	if err != nil {
		return nil, fmt.Errorf("read members: %w", err)
	}
	members := make([]Member, len(rows))
	for i, row := range rows {
		members[i] = memberOf(row)
	}
	return members, nil
}

func invitees(ctx context.Context, from store.Querier, networkID string) ([]Member, error) {
	rows, err := query.New(from).ListInvitees(ctx, networkID)
	if err != nil {
		return nil, fmt.Errorf("read invitations: %w", err)
	}
	invited := make([]Member, len(rows))
	for i, row := range rows {
		invited[i] = inviteeOf(row)
	}
	return invited, nil
}

// standing returns one member or invitee, as the holder of v may see them.
func standing(ctx context.Context, from store.Querier, v View, userID string) (Member, error) {
	row, err := query.New(from).GetMember(ctx, query.GetMemberParams{NetworkID: v.ID, UserID: userID})
	found := memberOf(query.ListRollRow(row))
	if errors.Is(err, sql.ErrNoRows) {
		var invited query.GetInviteeRow
		invited, err = query.New(from).GetInvitee(ctx, query.GetInviteeParams{NetworkID: v.ID, UserID: userID})
		found = inviteeOf(query.ListInviteesRow(invited))
	}
	if errors.Is(err, sql.ErrNoRows) {
		return Member{}, errNoMember
	} else if err != nil {
		return Member{}, fmt.Errorf("read member: %w", err)
	}
	if v.Role != RoleOwner {
		found.Email = ""
	}
	return found, nil
}

// Member returns one member or invitee, to an owner.
func (s *Service) Member(ctx context.Context, who access.Actor, id, userID string) (Member, error) {
	v, err := Owned(ctx, s.DB.Read(), who, id)
	if err != nil {
		return Member{}, err
	}
	return standing(ctx, s.DB.Read(), v, userID)
}

// Fellows returns a network's members, without their addresses, to one of them.
func (s *Service) Fellows(ctx context.Context, who access.Actor, id string) ([]Member, error) {
	v, err := s.Get(ctx, who, id)
	switch {
	case err != nil:
		return nil, err
	case v.Role == "":
		return nil, errNotJoined
	}
	members, err := s.counted(ctx, v)
	for i := range members {
		members[i].Email = ""
	}
	return members, err
}

// Roll returns a network's members and its invitees, to an owner.
func (s *Service) Roll(ctx context.Context, who access.Actor, id string) (members, invited []Member, err error) {
	v, err := s.Get(ctx, who, id)
	switch {
	case err != nil:
		return nil, nil, err
	case v.Role != RoleOwner:
		return nil, nil, errNotOwner
	}
	if members, err = s.counted(ctx, v); err != nil {
		return nil, nil, err
	}
	invited, err = invitees(ctx, s.DB.Read(), id)
	return members, invited, err
}

func (s *Service) counted(ctx context.Context, v View) ([]Member, error) {
	if v.Personal {
		return []Member{{UserID: v.ID, Name: v.Owner.Name, Permissions: []Role{RoleOwner}, JoinedAt: v.CreatedAt}}, nil
	}
	members, err := roll(ctx, s.DB.Read(), v.ID)
	if err != nil || s.IntentCounts == nil {
		return members, err
	}
	counts, err := s.IntentCounts(ctx, s.DB.Read(), v.ID)
	for i := range members {
		members[i].IntentCount = counts[members[i].UserID]
	}
	return members, err
}

// Shares reports whether who's person and another are in one network, within who's scope.
func Shares(ctx context.Context, from store.Querier, who access.Actor, otherID string) (bool, error) {
	count, err := query.New(from).CountShared(ctx, query.CountSharedParams{UserID: who.Person, OtherID: otherID, Scope: who.Network})
	if err != nil {
		return false, fmt.Errorf("read memberships: %w", err)
	}
	return count > 0, nil
}

// Named returns those who share a network with who's person, within who's
// scope, and whose name holds the text. SQLite folds the case of ASCII alone,
// so the names are compared here.
func Named(ctx context.Context, from store.Querier, who access.Actor, text string) ([]Found, error) {
	rows, err := query.New(from).ListFellows(ctx, query.ListFellowsParams{UserID: who.Person, Scope: who.Network})
	if err != nil {
		return nil, fmt.Errorf("read members: %w", err)
	}
	people, text := []Found{}, strings.ToLower(strings.TrimSpace(text))
	for _, row := range rows {
		if strings.Contains(strings.ToLower(row.Name), text) {
			people = append(people, Found{ID: row.ID, Name: row.Name, Avatar: row.Avatar})
		}
	}
	return people, nil
}

// Found is someone who could be invited. Email is only ever the one searched for.
type Found struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	Email     string `json:"email"`
	Avatar    string `json:"avatar"`
	Unvouched bool   `json:"unvouched,omitempty" doc:"Found by an address that someone has claimed, and for which no admin has vouched"`
}

// Search finds people to invite: by name among who's fellow members, or anyone
// by their whole address. It leaves out the members of the network, if one is given.
func (s *Service) Search(ctx context.Context, who access.Actor, text, networkID string) ([]Found, error) {
	const most = 20
	inside := map[string]bool{}
	if networkID != "" {
		members, err := s.Fellows(ctx, who, networkID)
		if err != nil {
			return nil, err
		}
		for _, member := range members {
			inside[member.UserID] = true
		}
	}
	found, text := []Found{}, strings.ToLower(strings.TrimSpace(text))
	if text == "" {
		return found, nil
	}
	people, err := Named(ctx, s.DB.Read(), who, text)
	if err != nil {
		return nil, err
	}
	for _, person := range people {
		if !inside[person.ID] && len(found) < most {
			found = append(found, person)
		}
	}
	if !strings.Contains(text, "@") || who.Network != "" {
		return found, nil
	}
	id, err := account.IDByEmail(ctx, s.DB.Read(), text)
	if err != nil || id == "" || inside[id] || id == who.Person {
		return found, err
	}
	t, err := tiesOf(ctx, s.DB.Read(), id)
	// The address stands in for a name, which the caller may have no right to.
	return append(found, Found{ID: id, Name: text, Email: text, Unvouched: t.doubtful()}), err
}
