package rooms

import (
	"slices"
	"strings"

	"parley/internal/core/access"
	"parley/internal/core/acl"
	"parley/internal/surface/web/site"
	"parley/internal/surface/web/ui"
	"parley/internal/workspace/room"
)

func mountPeople(s *site.Site) {
	// act runs a skill on the room, with further arguments from the visit.
	act := func(pattern, name, notice string, arguments func(*site.Visit) map[string]any) {
		s.Handle("POST /rooms/{id}"+pattern, s.As(name), func(v *site.Visit) error {
			all := arguments(v)
			all["roomId"] = v.Path("id")
			return v.Back(notice, v.Call(name, all, nil))
		})
	}
	s.Handle("GET /rooms/{id}/people", s.As("read_room"), func(v *site.Visit) error { return showPeople(v, nil) })
	act("/people/{member}/invite", "invite_to_room", "Invited.", func(v *site.Visit) map[string]any { return map[string]any{"userId": v.Path("member")} })
	act("/agents", "add_room_agent", "Brought in.", func(v *site.Visit) map[string]any { return map[string]any{"memberId": v.Text("member")} })
	act("/people/{member}/chief", "set_room_chief", "Saved.", func(v *site.Visit) map[string]any {
		return map[string]any{"userId": v.Path("member"), "chief": v.On("chief")}
	})
	act("/settings", "update_room", "Saved.", func(v *site.Visit) map[string]any {
		changes := map[string]any{"purpose": v.Text("purpose"), "private": v.On("private")}
		if v.Text("title") != v.Text("was") { // a room that goes by its people's names keeps doing so
			changes["title"] = v.Text("title")
		}
		return changes
	})
	s.Handle("POST /rooms/{id}/people/{member}/remove", s.As("remove_room_member"), remove)
	s.Handle("POST /rooms/{id}/link", s.As("create_room_link"), func(v *site.Visit) error {
		var link room.Link
		if err := v.Call("create_room_link", map[string]any{"roomId": v.Path("id")}, &link); err != nil {
			return err
		}
		return showPeople(v, &link)
	})
	s.Handle("POST /rooms/{id}/delete", s.As("delete_room"), func(v *site.Visit) error {
		if err := v.Call("delete_room", map[string]any{"roomId": v.Path("id")}, nil); err != nil {
			return err
		}
		return v.Go("/rooms", "Deleted.")
	})
	s.Handle("POST /rooms/{id}/join", s.As("join_room"), func(v *site.Visit) error { return join(v, "roomId", v.Path("id")) })
	s.Handle("GET /r/{code}", s.As("join_room"), func(v *site.Visit) error {
		invitation, err := v.Site.Rooms.Preview(v, v.Who, v.Path("code"))
		if err != nil {
			return err
		}
		return v.Show("Join "+invitation.Title, linkPage(invitation, v.Path("code")))
	})
	s.Handle("POST /r/{code}", s.As("join_room"), func(v *site.Visit) error { return join(v, "code", v.Path("code")) })
}

func join(v *site.Visit, by, value string) error {
	var opened room.Opening
	if err := v.Call("join_room", map[string]any{by: value}, &opened); err != nil {
		return err
	}
	return v.Go(Path(opened.RoomID), "")
}

func remove(v *site.Visit) error {
	err := v.Call("remove_room_member", map[string]any{"roomId": v.Path("id"), "memberId": v.Path("member")}, nil)
	if err == nil && v.Path("member") == v.Me.ID {
		return v.Go("/rooms", "")
	}
	return v.Back("Removed.", err)
}

// roster is the page of a room's people.
type roster struct {
	room.Details
	me string
	// sought is the name that the visitor looks for, and found who bears it.
	sought    string
	found     []room.Participant
	bringable []ui.Option
	link      *room.Link
}

func (r roster) holds(id string) bool {
	return slices.ContainsFunc(r.Members, func(m room.Member) bool { return m.ID == id })
}

func (r roster) mayInvite() bool { return May(r.Details, acl.Write) && May(r.Details, acl.Create) }

func (r roster) mayRemove(m room.Member) bool {
	return m.ID != r.me && !m.Chief && (m.AddedBy == r.me || May(r.Details, acl.ManageACL))
}

func (r roster) at(m room.Participant, action string) string {
	return Path(r.Room.ID) + "/people/" + m.ID + "/" + action
}

func showPeople(v *site.Visit, link *room.Link) (err error) {
	r := roster{me: v.Me.ID, sought: v.Query("find"), link: link}
	if r.Details, err = Read(v); err != nil {
		return err
	}
	if r.found, err = Acquaintances(v, r.sought); err != nil {
		return err
	}
	r.found = slices.DeleteFunc(r.found, func(p room.Participant) bool { return r.holds(p.ID) })
	if r.bringable, err = bringable(v, r.Room.Room); err != nil {
		return err
	}
	r.bringable = slices.DeleteFunc(r.bringable, func(o ui.Option) bool { return r.holds(o.Value) })
	if link != nil {
		return v.ShowOnce(r.Room.Title, Path(r.Room.ID)+string(People), tabPage(r.Details, People, peoplePage(r)))
	}
	return Show(v, r.Details, People, peoplePage(r))
}

// Acquaintances returns the people of that name whom the visitor has met or shares a network with.
func Acquaintances(v *site.Visit, name string) (found []room.Participant, err error) {
	if name == "" {
		return nil, nil
	}
	add := func(id, name string) {
		if p := (room.Participant{ID: id, Name: name, Kind: access.KindPerson}); !slices.Contains(found, p) {
			found = append(found, p)
		}
	}
	conversations, err := v.Site.Direct.List(v, v.Who)
	if err != nil {
		return nil, err
	}
	for _, c := range conversations {
		if !c.Other.Former && strings.Contains(strings.ToLower(c.Other.Name), strings.ToLower(name)) {
			add(c.Other.ID, c.Other.Name)
		}
	}
	fellows, err := v.Site.Networks.Search(v, v.Who, name, "")
	for _, fellow := range fellows {
		add(fellow.ID, fellow.Name)
	}
	return found, err
}

// bringable returns the visitor's own agents, and the bureaus that they are in.
func bringable(v *site.Visit, into room.Room) ([]ui.Option, error) {
	options := []ui.Option{{Value: access.AgentOf(v.Me.ID).ID, Label: "Your built-in agent"}}
	agents, err := v.Site.Agents.List(v, v.Who)
	if err != nil {
		return nil, err
	}
	for _, a := range agents {
		if a.OwnerID != "" {
			options = append(options, ui.Option{Value: a.ID, Label: a.Name})
		}
	}
	rooms, err := v.Site.Rooms.List(v, v.Who)
	for _, r := range rooms {
		if r.Kind == room.Bureau && r.Joined && r.ID != into.ID && r.SandboxID() == into.SandboxID() {
			options = append(options, ui.Option{Value: r.ID, Label: r.Title + " (bureau)"})
		}
	}
	return options, err
}
