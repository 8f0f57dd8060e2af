package bureau

import (
	"context"
	"slices"

	"parley/internal/core/access"
	"parley/internal/core/outline"
	"parley/internal/core/store"
	"parley/internal/workspace/room"
)

// Crew is who can take part in a bureau's work.
type Crew struct {
	// People decide on splits.
	People []room.Participant
	// Hands can be given a subtask: the members, and the open bureaus directly in it. So can the Staff.
	Hands, Staff []room.Participant
}

func (c Crew) all() []room.Participant { return slices.Concat(c.Hands, c.Staff) }

// Has reports whether a subtask can be given to an id.
func (c Crew) Has(id string) bool { return has(c.all(), id) }

func has(participants []room.Participant, id string) bool {
	return slices.ContainsFunc(participants, func(p room.Participant) bool { return p.ID == id })
}

// Crew returns that of a room. It checks no permission.
func (s *Service) Crew(ctx context.Context, from store.Querier, r room.Room) (crew Crew, err error) {
	members, err := s.Rooms.Members(ctx, from, r)
	if err != nil {
		return crew, err
	}
	audience, err := s.Rooms.Mentionable(ctx, from, r, members)
	if err != nil {
		return crew, err
	}
	for _, p := range audience {
		switch {
		case has(s.Rooms.Staff, p.ID):
			crew.Staff = append(crew.Staff, p)
			continue
		case p.Kind == access.KindPerson:
			crew.People = append(crew.People, p)
		case p.Kind == access.KindBureau:
			if inner, err := room.Find(ctx, from, p.ID); err != nil {
				return crew, err
			} else if inner.SandboxID() != r.SandboxID() {
				continue
			}
		}
		crew.Hands = append(crew.Hands, p)
	}
	if len(crew.People) > 0 {
		return crew, nil
	}
	// A member leaves with the person who brought it in, so a bureau with no people has only those that serve it from outside.
	servers, err := s.Dispatch.Servers(ctx, from, access.System, r.ID)
	for _, server := range servers {
		if server.ID != r.ID && !crew.Has(server.ID) {
			crew.Hands = append(crew.Hands, server.Participant)
		}
	}
	return crew, err
}

// Name returns whom a subtask is for as Markdown, and the person with whose account that name goes.
func (c Crew) Name(to Assignee) (name, personID string) {
	for _, p := range c.all() {
		if p.ID == to.AssigneeID {
			return outline.Escape(outline.Clip(p.Name, 100)), p.Person()
		}
	}
	if to.Role != "" {
		return "Any " + outline.Escape(to.Role), ""
	}
	return "Someone who has left", ""
}
