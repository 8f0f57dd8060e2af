package dispatch

import (
	"context"
	"fmt"
	"slices"

	"parley/internal/core/store"
	"parley/internal/workspace/dispatch/internal/query"
)

// Route says who may serve a message for a skill. The zero Route takes whoever offers the skill.
type Route struct {
	// Role serves it if nobody offers the skill: those of that role who offer the most of the Specialisations, as skills or roles.
	Role            string
	Specialisations []string
	// Confined keeps it from whoever can reach outside the room's sandbox.
	Confined bool
}

func (r Route) admits(p party) bool { return !r.Confined || p.Sandboxed() || p.role != "" }

func (s *Service) routeOf(ctx context.Context, from store.Querier, m query.BusMessage) (Route, error) {
	name := named(m.Address, skillPrefix)
	if name == "" || s.Route == nil {
		return Route{}, nil
	}
	return s.Route(ctx, from, roomID(m), name)
}

// routed returns who serves a message that names no recipient. All of them do so at one address.
func (s *Service) routed(ctx context.Context, from store.Querier, route Route, m query.BusMessage, at place) ([]party, error) {
	parties, err := s.servingAt(ctx, from, route, m, m.Address, at)
	if err != nil || len(parties) > 0 || route.Role == "" {
		return parties, err
	}
	return s.servingAt(ctx, from, route, m, rolePrefix+route.Role, at)
}

// servingAt returns those who serve an address and whom a message's route admits. Its sender is not among them.
func (s *Service) servingAt(ctx context.Context, from store.Querier, route Route, m query.BusMessage, address string, at place) (best []party, err error) {
	parties, err := s.serving(ctx, from, address, at)
	parties = slices.DeleteFunc(parties, func(p party) bool { return p.ID == m.SenderID || !route.admits(p) })
	if err != nil || address == m.Address {
		return parties, err
	}
	most := 0
	for _, p := range parties {
		queues, err := s.queuesOf(ctx, from, p)
		if err != nil {
			return nil, fmt.Errorf("read specialisations: %w", err)
		}
		held := len(slices.DeleteFunc(slices.Clone(route.Specialisations), func(name string) bool {
			return !slices.Contains(queues, skillPrefix+name) && !slices.Contains(queues, rolePrefix+name)
		}))
		if held > most {
			best, most = nil, held
		}
		if held == most {
			best = append(best, p)
		}
	}
	return best, nil
}

// onRoute reports whether a waiting message's route, as it stands now, takes in a party.
func (s *Service) onRoute(ctx context.Context, from store.Querier, p party, t query.Task, m query.BusMessage) (bool, error) {
	route, err := s.routeOf(ctx, from, m)
	if err != nil || !forFirstReady(m) || t.Queue == m.Address {
		return route.admits(p), err
	}
	at, err := s.placeOf(ctx, from, m)
	if err != nil {
		return false, err
	}
	parties, err := s.servingAt(ctx, from, route, m, t.Queue, at)
	return slices.ContainsFunc(parties, func(other party) bool { return other.ID == p.ID }), err
}

// BuiltIn reports whether one of Parley's own agents offers a skill.
func (s *Service) BuiltIn(skill string) bool {
	return slices.ContainsFunc(s.host.staffOffers(), func(o query.BusOffer) bool { return o.Address == skillPrefix+skill })
}
