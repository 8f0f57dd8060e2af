// Package rooms is the pages of projects, rooms and bureaus: their list, their chat and their people.
// Other areas add tabs to a room's page through Show.
package rooms

import (
	"slices"

	"github.com/a-h/templ"

	"parley/internal/core/access"
	"parley/internal/core/acl"
	"parley/internal/core/fault"
	"parley/internal/surface/web/site"
	"parley/internal/surface/web/ui"
	"parley/internal/workspace/room"
)

func Mount(s *site.Site) {
	s.Link(site.Link{Label: "Rooms", Path: "/rooms", Icon: "room", Order: 40, Under: []string{"/tasks/", "/bureaus/"}, Count: countWaiting})
	s.Handle("GET /rooms", s.As("list_rooms"), showList)
	s.Handle("GET /rooms/new", s.As("create_room"), showNew)
	s.Handle("POST /rooms", s.As("create_room"), create)
	s.Handle("GET /o/{id}/room", s.As("read_room"), goToIntroduced)
	mountChat(s)
	mountPeople(s)
}

func countWaiting(v *site.Visit) (int, error) {
	assigned, err := v.Site.Dispatch.Assigned(v, v.Site.Gate.DB.Read(), v.Who)
	if err != nil {
		return 0, err
	}
	rooms, err := v.Site.Rooms.Waiting(v, v.Who)
	return rooms + len(assigned), err
}

// Path is the address of a room's chat. Those of its other tabs lie under it.
func Path(roomID string) string { return "/rooms/" + roomID }

// Tab is a part of a room's page, by what it adds to the room's Path.
type Tab string

const (
	Chat      Tab = ""
	Documents Tab = "/documents"
	Tasks     Tab = "/tasks"
	People    Tab = "/people"
)

// Read returns the room that the address names as {id}.
func Read(v *site.Visit) (room.Details, error) { return v.Site.Rooms.Read(v, v.Who, v.Path("id")) }

// Show sends a room's page with one tab's content, whose Live parts follow the room.
func Show(v *site.Visit, d room.Details, tab Tab, content templ.Component) error {
	return v.Show(d.Room.Title, tabPage(d, tab, content))
}

// May reports whether the visitor may do something in the room.
func May(d room.Details, operation acl.Operation) bool { return slices.Contains(d.May, operation) }

func tabs(d room.Details, current Tab) []ui.Link {
	link := func(label string, tab Tab) ui.Link {
		return ui.Link{Label: label, Path: Path(d.Room.ID) + string(tab), Current: tab == current}
	}
	return []ui.Link{link("Chat", Chat), link("Documents", Documents), link("Tasks", Tasks), link("People", People)}
}

var (
	kindNames = map[room.Kind]string{room.Project: "Project", room.Plain: "Room", room.Bureau: "Bureau"}
	kindIcons = map[room.Kind]string{room.Project: "folder", room.Plain: "room", room.Bureau: "people"}
)

// branch is a room in the list, with those in it.
type branch struct {
	room.View
	inside []branch
}

// grow returns the rooms whose holder is not listed, each with those in it.
func grow(all []room.View) []branch {
	listed := map[string]bool{}
	inside := map[string][]room.View{}
	for _, view := range all {
		listed[view.ID] = true
	}
	for _, view := range all {
		holder := view.ParentID
		if !listed[holder] {
			holder = ""
		}
		inside[holder] = append(inside[holder], view)
	}
	var under func(string) []branch
	under = func(id string) (found []branch) {
		for _, view := range inside[id] {
			found = append(found, branch{view, under(view.ID)})
		}
		return found
	}
	return under("")
}

func showList(v *site.Visit) error {
	all, err := v.Site.Rooms.List(v, v.Who)
	if err != nil {
		return err
	}
	invitations, err := v.Site.Rooms.Invitations(v, v.Who)
	if err != nil {
		return err
	}
	assigned, err := v.Site.Dispatch.Assigned(v, v.Site.Gate.DB.Read(), v.Who)
	if err != nil {
		return err
	}
	trees, paging := grow(all), v.Paging("page", 30)
	return v.Show("Rooms", listPage(v.Me.ID, invitations, assigned, ui.Cut(trees, paging), paging, len(trees)))
}

func showNew(v *site.Visit) error {
	var parent room.Room
	if id := v.Query("in"); id != "" {
		d, err := v.Site.Rooms.Read(v, v.Who, id)
		if err != nil {
			return err
		}
		parent = d.Room.Room
	}
	return v.Show("New room", newPage(parent))
}

func kindOptions(nested bool) []ui.Option {
	options := []ui.Option{
		{Value: string(room.Plain), Label: "Room", Hint: "A chat for people and agents, with its documents."},
		{Value: string(room.Bureau), Label: "Bureau", Hint: "A team that takes tasks as one agent does, splits them, and sends back one result."},
		{Value: string(room.Project), Label: "Project", Hint: "Holds rooms and bureaus. Its members see all of them that are not private."},
	}
	if nested {
		return options[:2]
	}
	return options
}

func create(v *site.Visit) error {
	var opened room.Opening
	err := v.Call("create_room", map[string]any{
		"title": v.Text("title"), "kind": v.Text("kind"), "purpose": v.Text("purpose"), "parentId": v.Text("parent"),
		"private": v.On("private"), "sandbox": v.On("sandbox"),
	}, &opened)
	if err != nil {
		return err
	}
	return v.Go(Path(opened.RoomID), "")
}

func goToIntroduced(v *site.Visit) error {
	r, err := room.OfIntroduction(v, v.Site.Gate.DB.Read(), v.Who, v.Path("id"))
	if fault.Is(err, fault.NotFound) {
		return fault.New(fault.NotFound, "This introduction has no room that you are in. One opens when both people have said yes.")
	} else if err != nil {
		return err
	}
	return v.Go(Path(r.ID), "")
}

// about says whose an agent is, or that a participant is a bureau.
func about(p room.Participant, members []room.Member) string {
	owner := slices.IndexFunc(members, func(m room.Member) bool { return m.ID == p.OwnerID })
	switch {
	case p.Kind == access.KindBureau:
		return "Bureau"
	case p.Kind != access.KindAgent:
		return ""
	case p.OwnerID == "":
		return "Built in"
	case owner < 0 || p.ID == access.AgentOf(p.OwnerID).ID:
		return "Agent"
	}
	return members[owner].Name + "’s agent"
}
