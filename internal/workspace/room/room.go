// Package room is the workspace's tree of projects, rooms and bureaus: who is
// in each, and the chat that they share.
package room

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/acl"
	"parley/internal/core/bus"
	"parley/internal/core/conversation"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/workspace/room/internal/query"
)

// The events of a room, which is their subject and their bus.Object.
const (
	// Opened names the "kind", and the "introduction" if one opened it.
	Opened  bus.Type = "room.opened"
	Changed bus.Type = "room.changed"
	// Deleting comes while the room is still there, after that of each room in it.
	Deleting bus.Type = "room.deleting"
	// Invited, Joined and Left name the "member" and their "kind".
	Invited bus.Type = "room.invited"
	Joined  bus.Type = "room.joined"
	Left    bus.Type = "room.left"
	// Posted names the "message". Its "mentions" are ids with commas between them, and its
	// "hops" count how often agents have called on agents here since a person spoke.
	Posted bus.Type = "room.message_posted"
)

// Kind is what a room is for. It is also the type of its object in access rules.
type Kind string

const (
	Project Kind = "project"
	Plain   Kind = "room"
	// Bureau is a room that takes tasks under its own id, as an agent does.
	Bureau Kind = "bureau"
)

// Room is a project, a room or a bureau. Its id also names the group of its members in access rules.
type Room struct {
	ID             string    `json:"id"`
	Kind           Kind      `json:"kind" enum:"project,room,bureau"`
	ParentID       string    `json:"parentId,omitempty"`
	Title          string    `json:"title"`
	Purpose        string    `json:"purpose"`
	Private        bool      `json:"private" doc:"Only its members see it: not those of what holds it, nor an admin"`
	Sandbox        bool      `json:"sandbox" doc:"It is a sandbox, or lies in one"`
	IntroductionID string    `json:"opportunityId,omitempty" doc:"The introduction that opened it"`
	ChainID        string    `json:"chainId" doc:"The chain in which it opened"`
	CreatedAt      time.Time `json:"createdAt"`
	ActiveAt       time.Time `json:"activeAt"`

	row query.Room
}

func roomOf(row query.Room) Room {
	return Room{
		row.ID, Kind(row.Kind), row.ParentID, row.Title, row.Purpose, row.Private, row.Sandbox != "", row.IntroductionID,
		row.ChainID, store.Time(row.CreatedAt), store.Time(row.ActiveAt), row,
	}
}

// Object is the room's name in access rules.
func (r Room) Object() acl.Object { return acl.Object(string(r.Kind) + ":" + r.ID) }

// RootID is the project that holds the room, or else the top of its tree.
func (r Room) RootID() string { return r.row.RootID }

// ProjectMark begins every ProjectGroup.
const ProjectMark = "within:"

// ProjectGroup names, in access rules, the members of all the rooms in this one's tree.
func (r Room) ProjectGroup() string { return ProjectMark + r.row.RootID }

// SandboxID is the sandbox that the room is or lies in, or "".
func (r Room) SandboxID() string { return acl.Object(r.row.Sandbox).ID() }

// groups returns those, besides its own, that the room and its members belong to.
func (r Room) groups() []string {
	if r.Sandbox {
		return []string{r.ProjectGroup(), acl.Sandbox(acl.Object(r.row.Sandbox))}
	}
	return []string{r.ProjectGroup()}
}

// Limits bound rooms.
type Limits struct {
	// PerPerson counts the rooms that a person has named, and Depth those that lie in one another.
	PerPerson, Depth, Members int
}

// DefaultLimits are those of a server that sets none.
var DefaultLimits = Limits{PerPerson: 500, Depth: 8, Members: 500}

// Service keeps rooms.
type Service struct {
	DB            *store.DB
	Bus           *bus.Bus
	Conversations *conversation.Service
	Limits        Limits
	// Origin is where people reach the server.
	Origin string
	// Acquainted reports whether who's person shares a network with another, or was introduced to them.
	Acquainted func(ctx context.Context, from store.Querier, who access.Actor, otherID string) (bool, error)
	// Staff are the built-in agents, which can be mentioned in every room.
	Staff []Participant
}

var errMissing = fault.New(fault.NotFound, "There is no such room.")

// Find returns a room. It checks no permission, and leaves an empty Title empty.
func Find(ctx context.Context, from store.Querier, id string) (Room, error) {
	return one(query.New(from).GetRoom(ctx, id))
}

func one(row query.Room, err error) (Room, error) {
	if errors.Is(err, sql.ErrNoRows) {
		return Room{}, errMissing
	} else if err != nil {
		return Room{}, fmt.Errorf("read a room: %w", err)
	}
	return roomOf(row), nil
}

func many(rows []query.Room, err error) ([]Room, error) {
	if err != nil {
		return nil, fmt.Errorf("read rooms: %w", err)
	}
	rooms := make([]Room, len(rows))
	for i, row := range rows {
		rooms[i] = roomOf(row)
	}
	return rooms, nil
}

// Get is Find for someone who needs to do an operation there. A room that they may not read is missing.
func Get(ctx context.Context, from store.Querier, who access.Actor, id string, operation acl.Operation) (Room, error) {
	r, err := Find(ctx, from, id)
	if err != nil {
		return r, err
	}
	viewer := acl.For(from, who)
	if reads, err := viewer.Judge(ctx, acl.Read, r.Object()); err != nil {
		return Room{}, err
	} else if !reads.Allow {
		return Room{}, errMissing
	}
	if may, err := viewer.Judge(ctx, operation, r.Object()); err != nil {
		return Room{}, err
	} else if !may.Allow {
		return Room{}, fault.New(fault.Forbidden, "That needs the right %q in this %s. Ask someone who is in charge of it.", operation, r.Kind)
	}
	return r, nil
}

// Path returns a room and those that hold it, nearest first. It checks no permission.
func Path(ctx context.Context, from store.Querier, id string) (path []Room, err error) {
	for id != "" {
		r, err := Find(ctx, from, id)
		if err != nil {
			return nil, err
		}
		path, id = append(path, r), r.ParentID
	}
	return path, nil
}

// subtree returns a room and all that lies in it, each before what holds it.
func subtree(ctx context.Context, from store.Querier, top Room) ([]Room, error) {
	tree, err := many(query.New(from).ListTree(ctx, top.RootID()))
	found := []Room{top}
	for i := 0; i < len(found); i++ {
		for _, r := range tree {
			if r.ParentID == found[i].ID {
				found = append(found, r)
			}
		}
	}
	slices.Reverse(found)
	return found, err
}

// Hold is Get for a change. It keeps the room, its members and its tree as they are until the transaction ends.
func Hold(ctx context.Context, tx *store.Tx, who access.Actor, id string, operation acl.Operation) (Room, error) {
	if _, err := findLocked(ctx, tx, id); err != nil {
		return Room{}, err
	}
	return Get(ctx, tx, who, id, operation)
}

// findLocked is Find, and then locks the room's tree. It checks no permission.
func findLocked(ctx context.Context, tx *store.Tx, id string) (Room, error) {
	r, err := Find(ctx, tx, id)
	if err != nil {
		return r, err
	}
	return r, lock(ctx, tx, r)
}

func lock(ctx context.Context, tx *store.Tx, r Room) error { return tx.Lock(ctx, "rooms "+r.RootID()) }

func (s *Service) emit(ctx context.Context, tx *store.Tx, who access.Actor, kind bus.Type, r Room, detail bus.Detail) (bus.Cause, error) {
	detail[bus.Object] = string(r.Object())
	return s.Bus.Emit(ctx, tx, who, kind, r.ID, detail)
}
