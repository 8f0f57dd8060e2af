// Package network holds communities and their members. People are matched only
// within a network that they share.
package network

import (
	"context"
	"fmt"
	"strconv"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/people/network/internal/query"
)

// The subject of Joined and Left is the person; their detail names the network.
const (
	Created    bus.Type = "network.created"
	CapChanged bus.Type = "network.cap_changed"
	Joined     bus.Type = "network.joined"
	Left       bus.Type = "network.left"
)

// DefaultCap is how many introductions one person gets in a network, at most.
const DefaultCap = 3

// Network is a community.
type Network struct {
	ID, Title string
	Cap       int
}

// Service creates networks and changes who is in them.
type Service struct{ bus *bus.Bus }

func New(events *bus.Bus) *Service { return &Service{events} }

var errOperatorOnly = fault.New(fault.Forbidden, "Only the operator can change a network.")

// Ensure returns the oldest network of that title, creating it if there is
// none, with its cap set.
func (s *Service) Ensure(ctx context.Context, tx *store.Tx, who access.Actor, title string, limit int) (Network, error) {
	if who != access.System {
		return Network{}, errOperatorOnly
	}
	if limit < 1 {
		return Network{}, fault.New(fault.Invalid, "The cap on introductions must be at least 1, not %d.", limit)
	}
	if err := store.CheckText("The title", title); err != nil {
		return Network{}, err
	}
	if err := tx.Lock(ctx, "network "+title); err != nil {
		return Network{}, err
	}
	existing, err := List(ctx, tx)
	if err != nil {
		return Network{}, err
	}
	for _, found := range existing {
		if found.Title == title {
			found.Cap = limit
			return found, s.setCap(ctx, tx, who, found)
		}
	}
	created := Network{store.NewID(), title, limit}
	err = query.New(tx).InsertNetwork(ctx, query.InsertNetworkParams{
		ID: created.ID, Title: title, IntroductionCap: int64(limit), CreatedAt: tx.Now,
	})
	if err != nil {
		return Network{}, fmt.Errorf("create network: %w", err)
	}
	_, err = s.bus.Emit(ctx, tx, who, Created, created.ID, nil)
	return created, err
}

func (s *Service) setCap(ctx context.Context, tx *store.Tx, who access.Actor, network Network) error {
	changed, err := query.New(tx).SetCap(ctx, query.SetCapParams{ID: network.ID, IntroductionCap: int64(network.Cap)})
	if err != nil || changed == 0 {
		return err
	}
	_, err = s.bus.Emit(ctx, tx, who, CapChanged, network.ID, bus.Detail{"cap": strconv.Itoa(network.Cap)})
	return err
}

// Join makes a person a member. Repeating it changes nothing.
func (s *Service) Join(ctx context.Context, tx *store.Tx, who access.Actor, networkID, userID string) error {
	if who != access.System {
		return errOperatorOnly
	}
	added, err := query.New(tx).InsertMembership(ctx, query.InsertMembershipParams{UserID: userID, NetworkID: networkID, CreatedAt: tx.Now})
	if err != nil || added == 0 {
		return err
	}
	_, err = s.bus.Emit(ctx, tx, who, Joined, userID, bus.Detail{"network": networkID})
	return err
}

// Leave ends a membership. Repeating it changes nothing.
func (s *Service) Leave(ctx context.Context, tx *store.Tx, who access.Actor, networkID, userID string) error {
	if !who.ActsFor(userID) {
		return errOperatorOnly
	}
	removed, err := query.New(tx).DeleteMembership(ctx, query.DeleteMembershipParams{UserID: userID, NetworkID: networkID})
	if err != nil || removed == 0 {
		return err
	}
	_, err = s.bus.Emit(ctx, tx, who, Left, userID, bus.Detail{"network": networkID})
	return err
}

// List returns every network, oldest first. Like Members and Of, it checks no
// permission: it is for services, which do.
func List(ctx context.Context, from store.Querier) ([]Network, error) {
	rows, err := query.New(from).ListNetworks(ctx)
	if err != nil {
		return nil, fmt.Errorf("read networks: %w", err)
	}
	networks := make([]Network, len(rows))
	for i, row := range rows {
		networks[i] = Network{row.ID, row.Title, int(row.IntroductionCap)}
	}
	return networks, nil
}

// Members returns the ids of a network's members.
func Members(ctx context.Context, from store.Querier, networkID string) ([]string, error) {
	return query.New(from).ListMembers(ctx, networkID)
}

// Of returns the ids of a person's networks.
func Of(ctx context.Context, from store.Querier, userID string) ([]string, error) {
	return query.New(from).ListNetworksOf(ctx, userID)
}
