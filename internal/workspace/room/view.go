package room

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"parley/internal/core/access"
	"parley/internal/core/acl"
	"parley/internal/core/store"
	"parley/internal/workspace/room/internal/query"
)

// Participant is whoever can speak or write: a person, an agent or a bureau.
type Participant struct {
	ID      string      `json:"id"`
	Name    string      `json:"name"`
	Kind    access.Kind `json:"kind" enum:"person,agent,bureau,system"`
	OwnerID string      `json:"ownerId,omitempty" doc:"An agent's person. A built-in one has none."`
}

// Person returns who answers for a participant, and with whose account its name goes: a person themselves, or an agent's owner.
func (p Participant) Person() string {
	if p.Kind == access.KindPerson {
		return p.ID
	}
	return p.OwnerID
}

// Names says who each id is, even if they are gone. A room's id gives a bureau. It checks no permission.
func (s *Service) Names(ctx context.Context, from store.Querier, ids ...string) (map[string]Participant, error) {
	builtIn := access.AgentOf("").ID
	asked := make([]string, len(ids))
	for i, id := range ids {
		asked[i] = strings.TrimPrefix(id, builtIn)
	}
	rows, err := query.New(from).Names(ctx, store.List(asked))
	if err != nil {
		return nil, fmt.Errorf("read names: %w", err)
	}
	names := map[string]Participant{access.System.ID: {ID: access.System.ID, Name: "Parley", Kind: access.KindSystem}}
	for _, member := range s.Staff {
		names[member.ID] = member
	}
	for _, row := range rows {
		found := Participant{row.ID, row.Name, access.Kind(row.Kind), row.OwnerID}
		switch {
		case found.Kind == access.KindPerson:
			own := access.AgentOf(row.ID).ID
			names[own] = Participant{own, row.Name + "’s agent", access.KindAgent, row.ID}
		case found.Kind != access.KindAgent && row.Name == "":
			found.Kind, found.Name = access.KindBureau, untitled
		case found.Kind != access.KindAgent:
			found.Kind = access.KindBureau
		}
		names[row.ID] = found
	}
	for _, id := range ids {
		if _, known := names[id]; !known {
			names[id] = Participant{ID: id, Name: "Someone who has left", Kind: access.KindPerson}
		}
	}
	return names, nil
}

const untitled = "Untitled room"

// View is a room as one caller has it.
type View struct {
	Room
	Joined    bool  `json:"joined" doc:"Whether you are a member, or only see it from above"`
	Unread    int64 `json:"unread"`
	Mentioned bool  `json:"mentioned" doc:"An unread message mentions you"`
}

// List returns the rooms that who may read, the most lately active first.
func (s *Service) List(ctx context.Context, who access.Actor) ([]View, error) {
	objects, err := acl.For(s.DB.Read(), who).Reach(ctx, acl.Read, string(Project), string(Plain), string(Bureau))
	if err != nil {
		return nil, err
	}
	readable := make([]string, len(objects))
	for i, object := range objects {
		readable[i] = object.ID()
	}
	rooms, err := many(query.New(s.DB.Read()).ListRooms(ctx, store.List(readable)))
	if err != nil {
		return nil, err
	}
	return s.views(ctx, who, rooms)
}

func (s *Service) views(ctx context.Context, who access.Actor, rooms []Room) ([]View, error) {
	own, err := query.New(s.DB.Read()).ListSeats(ctx, who.Person)
	if err != nil {
		return nil, fmt.Errorf("read a member's rooms: %w", err)
	}
	if err := s.Entitle(ctx, rooms); err != nil {
		return nil, err
	}
	views := make([]View, len(rooms))
	for i, r := range rooms {
		views[i].Room = r
		if at := slices.IndexFunc(own, func(held seat) bool { return held.RoomID == r.ID && held.Joined }); at >= 0 {
			held := own[at]
			views[i] = View{r, true, r.row.LastOrdinal - held.ReadOrdinal, held.MentionedOrdinal > held.ReadOrdinal}
		}
	}
	return views, nil
}

// Entitle gives each room that has no title the names of its first people.
func (s *Service) Entitle(ctx context.Context, rooms []Room) error {
	const most = 3
	bare := ids(slices.DeleteFunc(slices.Clone(rooms), func(r Room) bool { return r.Title != "" }))
	if len(bare) == 0 {
		return nil
	}
	members, err := s.members(ctx, s.DB.Read(), bare...)
	for i, r := range rooms {
		var names []string
		for _, member := range members[r.ID] {
			if member.Kind == access.KindPerson && !member.Invited && len(names) < most {
				names = append(names, member.Name)
			}
		}
		if slices.Sort(names); len(names) > 0 {
			rooms[i].Title = strings.Join(names, " & ")
		} else if r.Title == "" {
			rooms[i].Title = untitled
		}
	}
	return err
}

// Member is a participant with a place in a room.
type Member struct {
	Participant
	AddedBy string `json:"addedBy"`
	Invited bool   `json:"invited" doc:"They have yet to join"`
	Chief   bool   `json:"chief" doc:"They are in charge of the room"`
}

func (s *Service) members(ctx context.Context, from store.Querier, roomIDs ...string) (map[string][]Member, error) {
	seats, err := seatsIn(ctx, from, roomIDs...)
	if err != nil {
		return nil, err
	}
	all := make([]string, len(seats))
	for i, held := range seats {
		all[i] = held.MemberID
	}
	names, err := s.Names(ctx, from, all...)
	members := map[string][]Member{}
	for _, held := range seats {
		members[held.RoomID] = append(members[held.RoomID], Member{Participant: names[held.MemberID], AddedBy: held.AddedBy, Invited: !held.Joined})
	}
	return members, err
}

// Members returns who is in a room or invited to it, oldest first. It checks no permission.
func (s *Service) Members(ctx context.Context, from store.Querier, r Room) ([]Member, error) {
	members, err := s.members(ctx, from, r.ID)
	if err != nil {
		return nil, err
	}
	chiefs, err := chiefsOf(ctx, from, r)
	found := append([]Member{}, members[r.ID]...)
	for i := range found {
		found[i].Chief = slices.Contains(chiefs, found[i].ID)
	}
	return found, err
}

// Details is all of a room but its chat.
type Details struct {
	Room    View            `json:"room"`
	Members []Member        `json:"members"`
	Staff   []Participant   `json:"staff" doc:"The built-in agents, which can be mentioned in any room"`
	Above   []Room          `json:"above" doc:"What holds it, nearest first, as far as you may see"`
	Inside  []Room          `json:"inside"`
	May     []acl.Operation `json:"may" doc:"What you may do here"`
}

// Read returns a room's details.
func (s *Service) Read(ctx context.Context, who access.Actor, id string) (d Details, err error) {
	from := s.DB.Read()
	r, err := Get(ctx, from, who, id, acl.Read)
	if err != nil {
		return d, err
	}
	views, err := s.views(ctx, who, []Room{r})
	if err != nil {
		return d, err
	}
	d = Details{Room: views[0], Staff: append([]Participant{}, s.Staff...)}
	if d.Members, err = s.Members(ctx, from, r); err != nil {
		return d, err
	}
	viewer := acl.For(from, who)
	if d.Above, err = Path(ctx, from, r.ParentID); err != nil {
		return d, err
	}
	if d.Inside, err = children(ctx, from, r); err != nil {
		return d, err
	}
	for _, rooms := range []*[]Room{&d.Above, &d.Inside} {
		if *rooms, err = s.readable(ctx, viewer, *rooms); err != nil {
			return d, err
		}
	}
	for _, operation := range []acl.Operation{acl.Read, acl.Write, acl.Create, acl.Use, acl.Deploy, acl.Delete, acl.ManageACL} {
		if verdict, err := viewer.Judge(ctx, operation, r.Object()); err != nil {
			return d, err
		} else if verdict.Allow {
			d.May = append(d.May, operation)
		}
	}
	return d, nil
}

func children(ctx context.Context, from store.Querier, r Room) ([]Room, error) {
	tree, err := many(query.New(from).ListTree(ctx, r.RootID()))
	return slices.DeleteFunc(tree, func(inner Room) bool { return inner.ParentID != r.ID }), err
}

func (s *Service) readable(ctx context.Context, viewer *acl.Viewer, rooms []Room) ([]Room, error) {
	objects := make([]acl.Object, len(rooms))
	for i, r := range rooms {
		objects[i] = r.Object()
	}
	objects, err := viewer.Filter(ctx, acl.Read, objects)
	if err != nil {
		return nil, err
	}
	rooms = append([]Room{}, slices.DeleteFunc(rooms, func(r Room) bool { return !slices.Contains(objects, r.Object()) })...)
	return rooms, s.Entitle(ctx, rooms)
}

// OfIntroduction returns the room that an introduction opened, if who may read it.
func OfIntroduction(ctx context.Context, from store.Querier, who access.Actor, introductionID string) (Room, error) {
	r, err := one(query.New(from).ByIntroduction(ctx, introductionID))
	if err != nil {
		return r, err
	}
	return Get(ctx, from, who, r.ID, acl.Read)
}

// Waiting counts the rooms in which a person has an invitation or an unread message.
func (s *Service) Waiting(ctx context.Context, who access.Actor) (int, error) {
	count, err := query.New(s.DB.Read()).CountWaiting(ctx, who.Person)
	return int(count), err
}
