package intent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/discovery/intent/internal/query"
	"parley/internal/people/network"
)

// own returns those of its person's intents that who reaches, newest first.
func own(ctx context.Context, from store.Querier, who access.Actor) ([]View, error) {
	rows, rowsErr := query.New(from).ListOwn(ctx, who.Person)
	assignments, assignmentsErr := query.New(from).ListOwnAssignments(ctx, who.Person)
	if err := errors.Join(rowsErr, assignmentsErr); err != nil {
		return nil, fmt.Errorf("read intents: %w", err)
	}
	networks := map[string][]string{}
	for _, a := range assignments {
		networks[a.IntentID] = append(networks[a.IntentID], a.NetworkID)
	}
	views := []View{}
	for _, row := range rows {
		v := viewOf(row)
		v.Room, v.source, v.found = int(row.Room), Source{row.SourceType, row.SourceTitle}, findingOf(row.Finding)
		v.Networks = slices.DeleteFunc(append([]string{}, networks[v.ID]...), func(id string) bool { return !who.Reaches(id) })
		v.beyond = len(v.Networks) < len(networks[v.ID])
		// One that has ended no longer says where it was, and taking an incognito
		// one out of its network must not show it to the agents of all others.
		if who.Network == "" || len(v.Networks) > 0 || !v.beyond && v.Live() && !v.Incognito {
			views = append(views, v)
		}
	}
	return views, nil
}

func get(ctx context.Context, from store.Querier, who access.Actor, id string) (View, error) {
	views, err := own(ctx, from, who)
	if err != nil {
		return View{}, err
	}
	return store.ByPrefix(views, func(v View) string { return v.ID }, id, "intent")
}

// Get returns one of who's own intents, by its id or the start of it.
func (s *Service) Get(ctx context.Context, who access.Actor, id string) (View, error) {
	v, err := get(ctx, s.DB.Read(), who, id)
	if err != nil {
		return v, err
	}
	return s.explained(ctx, who, v)
}

// All returns every one of who's own intents, newest first, with no Reading.
func (s *Service) All(ctx context.Context, who access.Actor) ([]View, error) {
	return own(ctx, s.DB.Read(), who)
}

// Paging chooses a page of a list.
type Paging struct {
	Limit int `json:"limit,omitempty" minimum:"1" maximum:"100"`
	Page  int `json:"page,omitempty" minimum:"1" maximum:"1000000"`
}

// Listing is a page of intents.
type Listing struct {
	Intents    []View `json:"intents"`
	Count      int    `json:"count"`
	TotalCount int    `json:"totalCount"`
	TotalPages int    `json:"totalPages"`
	Limit      int    `json:"limit"`
	Page       int    `json:"page"`
}

func (p Paging) bounds() (skip, most int) {
	most = cmp.Or(p.Limit, 100)
	return (cmp.Or(p.Page, 1) - 1) * most, most
}

func (p Paging) listing(views []View, total int) Listing {
	_, most := p.bounds()
	return Listing{views, len(views), total, (total + most - 1) / most, most, cmp.Or(p.Page, 1)}
}

// Own returns a page of those of who's intents that keep passes.
func (s *Service) Own(ctx context.Context, who access.Actor, paging Paging, keep func(View) bool) (Listing, error) {
	views, err := own(ctx, s.DB.Read(), who)
	return paging.of(slices.DeleteFunc(views, func(v View) bool { return !keep(v) })), err
}

func (p Paging) of(views []View) Listing {
	skip, most := p.bounds()
	return p.listing(views[min(skip, len(views)):min(skip+most, len(views))], len(views))
}

// Filter says whose intents to read, and where.
type Filter struct {
	NetworkID string `json:"networkId,omitempty" maxLength:"100" doc:"A network of yours, to read what its members share"`
	UserID    string `json:"userId,omitempty" maxLength:"100" doc:"One person, in the networks that you share"`
	Paging
}

// Read returns active intents: who's own, or those that members show each other.
func (s *Service) Read(ctx context.Context, who access.Actor, f Filter) (Listing, error) {
	if (f.UserID == "" || f.UserID == who.Person) && (f.NetworkID == "" || f.NetworkID == who.Person) {
		return s.Own(ctx, who, f.Paging, func(v View) bool {
			return v.Status == StatusActive && (f.NetworkID == "" || len(v.Networks) == 0)
		})
	}
	networks, err := network.Of(ctx, s.DB.Read(), who.Person)
	if err != nil {
		return Listing{}, fmt.Errorf("read memberships: %w", err)
	}
	networks = slices.DeleteFunc(networks, func(id string) bool { return !who.Reaches(id) || f.NetworkID != "" && id != f.NetworkID })
	if f.NetworkID != "" && len(networks) == 0 {
		return Listing{}, fault.New(fault.NotFound, "You are in no such network. read_networks lists yours.")
	}
	skip, most := f.bounds()
	rows, err := query.New(s.DB.Read()).ListInNetworks(ctx, query.ListInNetworksParams{
		NetworkIds: store.List(networks), Owner: f.UserID, Viewer: who.Person, Most: int64(most), Skip: int64(skip),
	})
	if err != nil {
		return Listing{}, fmt.Errorf("read intents: %w", err)
	}
	views, total := make([]View, len(rows)), 0
	for i, row := range rows {
		views[i] = viewOf(row.Intent)
		views[i].UserName, total = row.Name, int(row.Total)
	}
	return f.listing(views, total), nil
}

// Counts returns how many intents each member shows in a network. It checks no
// permission: it is for services, which do.
func Counts(ctx context.Context, from store.Querier, networkID string) (map[string]int, error) {
	rows, err := query.New(from).CountShown(ctx, networkID)
	counts := make(map[string]int, len(rows))
	for _, row := range rows {
		counts[row.UserID] = int(row.Shown)
	}
	return counts, err
}

// Export returns all of a person's intents, and the proposals that still wait.
func (s *Service) Export(ctx context.Context, who access.Actor) (any, error) {
	type exported struct {
		View
		Finding *Finding       `json:"finding,omitempty"`
		Fits    map[string]Fit `json:"fits,omitempty"`
	}
	views, viewsErr := own(ctx, s.DB.Read(), who)
	fits, fitsErr := s.fits(ctx, views)
	all := make([]exported, len(views))
	for i, v := range views {
		v.Source = v.source
		all[i] = exported{v, v.found, fits[v.ID]}
	}
	proposals, proposalsErr := s.proposals(ctx, who.Person)
	return map[string]any{"intents": all, "proposals": proposals}, errors.Join(viewsErr, fitsErr, proposalsErr)
}
