package network

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"parley/internal/core/access"
	"parley/internal/core/store"
	"parley/internal/people/network/internal/query"
)

// Window chooses a page of a list, among the items that hold Search. A list says
// whether more follow, and not how many, so that its cost does not grow with it.
type Window struct {
	Search     string
	Skip, Most int
}

var literally = strings.NewReplacer("!", "!!", "%", "!%", "_", "!_")

// patterns returns the search for LIKE, in the three cases that a name is written
// in, since SQLite folds the case of ASCII alone.
func (w Window) patterns() (small, titled, capital string) {
	const longest = 254
	letters := []rune(strings.TrimSpace(w.Search))
	text := "%" + literally.Replace(string(letters[:min(longest, len(letters))])) + "%"
	return strings.ToLower(text), cases.Title(language.Und).String(text), strings.ToUpper(text)
}

// bounds asks for one more than fits, which cut takes off again.
func (w Window) bounds() (skip, most int64) { return int64(w.Skip), int64(w.Most + 1) }

func cut[T any](items []T, w Window) (page []T, more bool) {
	return items[:min(w.Most, len(items))], len(items) > w.Most
}

// Browse returns open networks that who could join, the newest first.
func (s *Service) Browse(ctx context.Context, who access.Actor, w Window) (views []View, more bool, err error) {
	asked := query.ListOpenParams{UserID: who.Person}
	asked.Small, asked.Titled, asked.Capital = w.patterns()
	asked.Skip, asked.Most = w.bounds()
	ids, err := query.New(s.DB.Read()).ListOpen(ctx, asked)
	if err != nil {
		return nil, false, fmt.Errorf("read open networks: %w", err)
	}
	ids, more = cut(ids, w)
	views, err = describe(ctx, s.DB.Read(), who, ids...)
	slices.Reverse(views)
	return views, more, err
}

// Group is one of a network's lists of people.
type Group string

const (
	GroupMembers   Group = "members"
	GroupInvited   Group = "invited"
	GroupSuspended Group = "suspended"
)

// People returns a page of a group: owners first, then the newest. Only an owner
// sees or searches addresses, or any group but the members.
func (s *Service) People(ctx context.Context, who access.Actor, id string, group Group, w Window) (people []Member, more bool, err error) {
	v, err := s.Get(ctx, who, id)
	switch {
	case err != nil:
		return nil, false, err
	case v.Role == "":
		return nil, false, errNotJoined
	case group == GroupMembers:
		people, err = s.pageMembers(ctx, v, w)
	case v.Role != RoleOwner:
		return nil, false, errNotOwner
	case group == GroupInvited:
		people, err = s.pageInvitees(ctx, v, w)
	default:
		people, err = s.pageSuspended(ctx, v, w)
	}
	if err != nil {
		return nil, false, fmt.Errorf("read %s: %w", group, err)
	}
	people, more = cut(people, w)
	return people, more, nil
}

func (s *Service) pageMembers(ctx context.Context, v View, w Window) ([]Member, error) {
	asked := query.PageMembersParams{NetworkID: v.ID, ByAddress: v.Role == RoleOwner}
	asked.Small, asked.Titled, asked.Capital = w.patterns()
	asked.Skip, asked.Most = w.bounds()
	rows, err := query.New(s.DB.Read()).PageMembers(ctx, asked)
	people := make([]Member, len(rows))
	for i, row := range rows {
		people[i] = Member{UserID: row.UserID, Name: row.Name, Avatar: row.Avatar, Permissions: []Role{Role(row.Role)}, JoinedAt: store.Time(row.CreatedAt)}
		if v.Role == RoleOwner {
			people[i].Email, people[i].Unclaimed = row.Email.String, row.ClaimedAt == 0
		}
	}
	return people, err
}

func (s *Service) pageInvitees(ctx context.Context, v View, w Window) ([]Member, error) {
	asked := query.PageInviteesParams{NetworkID: v.ID}
	asked.Small, _, _ = w.patterns()
	asked.Skip, asked.Most = w.bounds()
	rows, err := query.New(s.DB.Read()).PageInvitees(ctx, asked)
	people := make([]Member, len(rows))
	for i, row := range rows {
		people[i] = inviteeOf(query.ListInviteesRow{UserID: row.UserID, Role: row.Role, Email: row.Email, CreatedAt: row.CreatedAt})
		people[i].Unclaimed = row.ClaimedAt == 0
	}
	return people, err
}

// pageSuspended gives the time of each suspension as JoinedAt.
func (s *Service) pageSuspended(ctx context.Context, v View, w Window) ([]Member, error) {
	asked := query.PageSuspendedParams{NetworkID: v.ID}
	asked.Small, asked.Titled, asked.Capital = w.patterns()
	asked.Skip, asked.Most = w.bounds()
	rows, err := query.New(s.DB.Read()).PageSuspended(ctx, asked)
	people := make([]Member, len(rows))
	for i, row := range rows {
		people[i] = Member{UserID: row.UserID, Name: row.Name, Email: row.Email.String, JoinedAt: store.Time(row.CreatedAt)}
	}
	return people, err
}
