package dispatch

import (
	"context"
	"fmt"
	"slices"

	"parley/internal/core/access"
	"parley/internal/core/acl"
	"parley/internal/core/store"
	"parley/internal/workspace/dispatch/internal/query"
	"parley/internal/workspace/room"
)

// Server is someone whom a message can reach by role or skill.
type Server struct {
	room.Participant
	Roles    []string `json:"roles"`
	Skills   []string `json:"skills"`
	Accepted int64    `json:"accepted" doc:"How often people accepted a result of theirs"`
	Rejected int64    `json:"rejected"`
}

// Servers returns who serves in a room, or with no room who serves the caller: the built-in agents first.
func (s *Service) Servers(ctx context.Context, from store.Querier, who access.Actor, roomID string) ([]Server, error) {
	at, err := s.placeFor(ctx, from, who, roomID, acl.Read)
	if err != nil {
		return nil, err
	}
	rows, err := query.New(from).AllOffers(ctx)
	if err != nil {
		return nil, fmt.Errorf("read offers: %w", err)
	}
	var ids []string
	addresses := map[string][]string{}
	for _, o := range append(s.host.staffOffers(), rows...) {
		if reaches, err := s.offerReaches(ctx, from, o, at); err != nil {
			return nil, err
		} else if reaches && !slices.Contains(addresses[o.AgentID], o.Address) {
			if addresses[o.AgentID] = append(addresses[o.AgentID], o.Address); len(addresses[o.AgentID]) == 1 {
				ids = append(ids, o.AgentID)
			}
		}
	}
	names, err := s.rooms.Names(ctx, from, ids...)
	servers := make([]Server, len(ids))
	for i := 0; i < len(ids) && err == nil; i++ {
		var record query.RecordRow
		record, err = query.New(from).Record(ctx, ids[i])
		servers[i] = Server{names[ids[i]], []string{}, []string{}, record.Accepted, record.Rejected}
		for _, address := range addresses[ids[i]] {
			if role := named(address, rolePrefix); role != "" {
				servers[i].Roles = append(servers[i].Roles, role)
			} else {
				servers[i].Skills = append(servers[i].Skills, named(address, skillPrefix))
			}
		}
	}
	return servers, err
}
