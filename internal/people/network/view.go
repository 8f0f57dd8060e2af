package network

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/acl"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/people/account"
	"parley/internal/people/network/internal/query"
)

// View is a network as one caller may see it.
type View struct {
	ID          string    `json:"networkId"`
	Title       string    `json:"title"`
	Prompt      string    `json:"prompt"`
	ImageURL    string    `json:"imageUrl"`
	Policy      Policy    `json:"joinPolicy"`
	Cap         int       `json:"introductionCap"`
	MemberCount int       `json:"memberCount"`
	Personal    bool      `json:"isPersonal"`
	CreatedAt   time.Time `json:"createdAt"`
	// Owner is the oldest one, and zero for a network that has none.
	Owner Person `json:"owner,omitzero"`
	// LinkCode is shown to owners alone.
	LinkCode string `json:"linkCode,omitempty"`

	// The rest is the caller's own standing. An admin can have a Role and no JoinedAt.

	Role         Role       `json:"role,omitempty"`
	JoinedAt     *time.Time `json:"joinedAt,omitempty"`
	MemberPrompt string     `json:"memberPrompt,omitempty"`
	AutoAssign   bool       `json:"autoAssign"`

	invitedAs Role
	suspended bool
}

// Person is someone's id and name.
type Person struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

func (v View) joined() bool { return v.JoinedAt != nil }

// Invited reports whether an invitation waits for the caller.
func (v View) Invited() bool { return v.invitedAs != "" }

func (v View) visible() bool { return v.Role != "" || v.invitedAs != "" || v.Policy == Open }

var (
	errNoNetwork  = fault.New(fault.NotFound, "There is no such network, or it is only for its members.")
	errNoID       = fault.New(fault.Invalid, "Say which network: give a networkId from read_networks.")
	errOutOfScope = fault.New(fault.Forbidden, "This agent is limited to one network, and cannot act outside it.")
	errPersonal   = fault.New(fault.Forbidden, "Your personal network cannot be joined, changed, left or deleted.")
	errNotOwner   = fault.New(fault.Forbidden, "Only an owner of the network can do that.")
)

// describe returns those of the networks that exist within who's scope, visible or not.
func describe(ctx context.Context, from store.Querier, who access.Actor, ids ...string) ([]View, error) {
	ids = slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return !who.Reaches(id) })
	rows, err := query.New(from).Describe(ctx, query.DescribeParams{UserID: who.Person, Ids: store.List(ids)})
	if err != nil {
		return nil, fmt.Errorf("read networks: %w", err)
	}
	var ownerIDs []string
	for _, row := range rows {
		ownerIDs = append(ownerIDs, row.OwnerID)
	}
	owners, ownersErr := account.List(ctx, from, ownerIDs)
	admin, adminErr := acl.IsAdmin(ctx, from, who)
	if err := errors.Join(ownersErr, adminErr); err != nil {
		return nil, err
	}
	views := make([]View, len(rows))
	for i, row := range rows {
		v := View{
			ID: row.ID, Title: row.Title, Prompt: row.Prompt, ImageURL: row.ImageUrl, Policy: Policy(row.JoinPolicy),
			Cap: int(row.IntroductionCap), MemberCount: int(row.MemberCount), CreatedAt: store.Time(row.CreatedAt),
			Role: Role(row.Role.String), MemberPrompt: row.MemberPrompt.String, AutoAssign: row.AutoAssign.Bool,
			invitedAs: Role(row.InvitedAs.String), suspended: row.SuspendedAt.Valid,
		}
		if row.JoinedAt.Valid {
			v.JoinedAt = new(store.Time(row.JoinedAt.Int64))
		}
		if at := slices.IndexFunc(owners, func(p account.Person) bool { return p.ID == row.OwnerID }); at >= 0 {
			v.Owner = Person{row.OwnerID, owners[at].Name}
		} else if admin && !v.suspended {
			v.Role = RoleOwner
		}
		// The code lets people in, so an agent that may not invite does not see it.
		if v.Role == RoleOwner && who.May(access.Networks) {
			v.LinkCode = row.LinkCode.String
		}
		views[i] = v
	}
	return views, nil
}

// personal returns the network that each person has to themselves. It has no row.
func personal(ctx context.Context, from store.Querier, who access.Actor) (View, error) {
	user, err := account.Details(ctx, from, who.Person)
	return View{
		ID: who.Person, Title: "Personal network", Prompt: "What you share with no community.", Policy: InviteOnly, MemberCount: 1,
		Personal: true, CreatedAt: user.CreatedAt, Owner: Person{who.Person, user.Name}, Role: RoleOwner, JoinedAt: &user.CreatedAt,
	}, err
}

// Get returns a network that who belongs to, is invited to or could join.
func Get(ctx context.Context, from store.Querier, who access.Actor, id string) (View, error) {
	if id == who.Person {
		return personal(ctx, from, who)
	}
	views, err := describe(ctx, from, who, id)
	if err != nil {
		return View{}, err
	}
	if len(views) > 0 && views[0].suspended {
		return View{}, errSuspended
	}
	if len(views) == 0 || !views[0].visible() {
		return View{}, errNoNetwork
	}
	return views[0], nil
}

// Get is the function of that name, for a surface.
func (s *Service) Get(ctx context.Context, who access.Actor, id string) (View, error) {
	return Get(ctx, s.DB.Read(), who, id)
}

// changeable is Get for a caller who is about to write. No id means a scoped agent's own network.
func changeable(ctx context.Context, from store.Querier, who access.Actor, id string) (View, error) {
	switch {
	case id == "" && who.Network == "":
		return View{}, errNoID
	case id == "":
		return changeable(ctx, from, who, who.Network)
	case id == who.Person:
		return View{}, errPersonal
	case !who.Reaches(id):
		return View{}, errOutOfScope
	}
	return Get(ctx, from, who, id)
}

// Owned returns a network to an owner of it, or to their agent. No id means a scoped agent's own network.
func Owned(ctx context.Context, from store.Querier, who access.Actor, id string) (View, error) {
	v, err := changeable(ctx, from, who, id)
	if err == nil && v.Role != RoleOwner {
		return View{}, errNotOwner
	}
	return v, err
}

// Mine returns the networks that who belongs to or administers, the personal one last.
func (s *Service) Mine(ctx context.Context, who access.Actor) ([]View, error) {
	from := s.DB.Read()
	ids, err := Of(ctx, from, who.Person)
	if err != nil {
		return nil, fmt.Errorf("read memberships: %w", err)
	}
	if admin, err := acl.IsAdmin(ctx, from, who); err != nil {
		return nil, err
	} else if admin {
		ownerless, err := query.New(from).ListOwnerless(ctx)
		if err != nil {
			return nil, fmt.Errorf("read networks: %w", err)
		}
		ids = append(ids, ownerless...)
	}
	views, err := describe(ctx, from, who, ids...)
	if err != nil {
		return nil, err
	}
	own, err := personal(ctx, from, who)
	return append(slices.DeleteFunc(views, func(v View) bool { return v.suspended }), own), err
}

// Public returns the newest open networks that who has not joined, oldest first.
func (s *Service) Public(ctx context.Context, who access.Actor) ([]View, error) {
	views, _, err := s.Browse(ctx, who, Window{Most: 200})
	slices.Reverse(views)
	return views, err
}
