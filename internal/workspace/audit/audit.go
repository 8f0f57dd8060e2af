// Package audit tells people what happened and who can see it: chains of events,
// a section's trail and the reasons for access, each as far as its reader may know.
package audit

import (
	"cmp"
	"context"

	"parley/internal/core/access"
	"parley/internal/core/acl"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/workspace/document"
	"parley/internal/workspace/room"
)

// Service only reads.
type Service struct {
	DB        *store.DB
	Bus       *bus.Bus
	Rooms     *room.Service
	Documents *document.Service
	// Introduction returns one of who's own introductions, or NotFound.
	Introduction func(ctx context.Context, who access.Actor, id string) (Introduction, error)
	// Agent returns an agent as it stands now, or a Conflict if it cannot act.
	Agent func(ctx context.Context, agentID string) (access.Actor, error)

	wordings map[bus.Type]Wording
}

// Thing is a project, a room, a bureau or a document.
type Thing struct {
	Object acl.Object `json:"object"`
	Title  string     `json:"title"`

	// room is the thing itself, or the one that it lies in, if any.
	room room.Room
}

var errNoThing = fault.New(fault.NotFound, "There is no such project, room, bureau or document.")

// find returns a thing. It checks no permission.
func (s *Service) find(ctx context.Context, from store.Querier, object acl.Object) (Thing, error) {
	if object == document.Object(object.ID()) {
		d, err := document.Find(ctx, from, object.ID())
		thing := Thing{Object: object, Title: d.Title}
		if err == nil && d.RoomID != "" {
			thing.room, err = room.Find(ctx, from, d.RoomID)
		}
		return thing, err
	}
	r, err := room.Find(ctx, from, object.ID())
	if fault.Is(err, fault.NotFound) || err == nil && r.Object() != object {
		return Thing{}, errNoThing
	}
	return Thing{object, r.Title, r}, err
}

func (t Thing) isRoom() bool { return t.Object == t.room.Object() }

// reader is one actor's view, for one call.
type reader struct {
	*Service
	from   store.Querier
	who    access.Actor
	viewer *acl.Viewer
	things map[acl.Object]*Thing
	names  map[string]room.Participant
	// groups holds the room of each group that was asked about, or nil.
	groups map[string]*Thing
}

func (s *Service) reader(from store.Querier, who access.Actor) *reader {
	return &reader{s, from, who, acl.For(from, who), map[acl.Object]*Thing{}, map[string]room.Participant{}, map[string]*Thing{}}
}

func (r *reader) may(ctx context.Context, operation acl.Operation, object acl.Object) (bool, error) {
	verdict, err := r.viewer.Judge(ctx, operation, object)
	return verdict.Allow, err
}

// thing returns nil for what is hidden, gone or no Thing.
func (r *reader) thing(ctx context.Context, object acl.Object) (*Thing, error) {
	if known, asked := r.things[object]; asked {
		return known, nil
	}
	r.things[object] = nil
	if reads, err := r.may(ctx, acl.Read, object); err != nil || !reads {
		return nil, err
	}
	found, err := r.find(ctx, r.from, object)
	if fault.Is(err, fault.NotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if found.Title == "" && found.isRoom() {
		rooms := []room.Room{found.room}
		err = r.Rooms.Entitle(ctx, rooms)
		found.Title = rooms[0].Title
	}
	found.Title = cmp.Or(found.Title, "Untitled")
	r.things[object] = &found
	return &found, err
}

// need is thing for one that must be there.
func (r *reader) need(ctx context.Context, object acl.Object) (Thing, error) {
	thing, err := r.thing(ctx, object)
	if thing == nil {
		return Thing{}, cmp.Or(err, errNoThing)
	}
	return *thing, err
}

// name checks no permission.
func (r *reader) name(ctx context.Context, id string) (room.Participant, error) {
	if known, asked := r.names[id]; asked {
		return known, nil
	}
	names, err := r.Rooms.Names(ctx, r.from, id)
	r.names[id] = names[id]
	return names[id], err
}
