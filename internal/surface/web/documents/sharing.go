package documents

import (
	"slices"
	"strings"

	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/surface/web/rooms"
	"parley/internal/surface/web/site"
	"parley/internal/surface/web/ui"
	"parley/internal/workspace/document"
	"parley/internal/workspace/room"
)

// roles are named as the lists of share_document are.
var roles = []ui.Option{
	{Value: "readers", Label: "Can read and suggest"},
	{Value: "writers", Label: "Can edit"},
	{Value: "readOnly", Label: "Cannot edit or suggest"},
	{Value: "restrictions", Label: "Cannot see it"},
}

func mountSharing(s *site.Site) {
	shares := s.As("share_document")
	share := func(v *site.Visit, key string, value any) error {
		return v.Back("Saved.", v.Call("share_document", map[string]any{"documentId": v.Path("id"), key: value}, nil))
	}
	s.Handle("GET /documents/{id}/sharing", s.As("read_document"), showSharing)
	s.Handle("POST /documents/{id}/visibility", shares, func(v *site.Visit) error { return share(v, "visibility", v.Text("visibility")) })
	s.Handle("POST /documents/{id}/people/{member}", shares, func(v *site.Visit) error {
		role := v.Text("role")
		if v.On("remove") {
			role = "remove"
		} else if !slices.ContainsFunc(roles, func(o ui.Option) bool { return o.Value == role }) {
			return fault.New(fault.Invalid, "Choose what they may do.")
		}
		return share(v, role, []string{v.Path("member")})
	})
	s.Handle("POST /documents/{id}/room", s.As("bind_document"), func(v *site.Visit) error {
		placing := map[string]any{"documentId": v.Path("id"), "roomId": v.Text("room")}
		if binding := bindingOf(v.Text("binding")); binding != "" && v.Text("room") != "" {
			placing["binding"] = binding
		}
		return v.Back("Saved.", v.Call("bind_document", placing, nil))
	})
}

// sharing is the page of who sees a document.
type sharing struct {
	paper
	named []holder
	// sought is the name that the visitor looks for, and found who bears it.
	sought string
	found  []room.Participant
	rooms  []ui.Option
}

type holder struct {
	room.Participant
	role string
}

func showSharing(v *site.Visit) (err error) {
	s := sharing{sought: v.Query("find"), rooms: []ui.Option{{Label: "No room"}}}
	if s.paper, err = read(v, 0); err != nil {
		return err
	} else if s.Access == nil {
		return v.Show(s.Title, sharingPage(s))
	}
	for i, list := range [][]room.Participant{s.Access.Readers, s.Access.Writers, s.Access.ReadOnly, s.Access.Restrictions} {
		for _, p := range list {
			if p.ID != s.RoomID { // its rule is the visibility's
				s.named = append(s.named, holder{p, roles[i].Value})
			}
		}
	}
	seen, err := v.Site.Rooms.List(v, v.Who)
	if err != nil {
		return err
	}
	for _, r := range seen {
		s.rooms = append(s.rooms, ui.Option{Value: r.ID, Label: r.Title})
	}
	if s.RoomID != "" && s.home.Room.ID == "" {
		s.rooms = append(s.rooms, ui.Option{Value: s.RoomID, Label: "A room that you cannot see"})
	}
	if err := s.find(v, seen); err != nil {
		return err
	}
	return v.Show(s.Title, sharingPage(s))
}

// find looks among the people whom the visitor knows, the document's room, their rooms and their agents.
func (s *sharing) find(v *site.Visit, seen []room.View) error {
	if s.sought == "" {
		return nil
	}
	candidates, err := rooms.Acquaintances(v, s.sought)
	if err != nil {
		return err
	}
	consider := func(p room.Participant) {
		if strings.Contains(strings.ToLower(p.Name), strings.ToLower(s.sought)) {
			candidates = append(candidates, p)
		}
	}
	for _, member := range s.home.Members {
		if member.Kind == access.KindPerson {
			consider(member.Participant)
		}
	}
	for _, r := range seen {
		consider(room.Participant{ID: r.ID, Name: r.Title, Kind: access.KindBureau})
	}
	agents, err := v.Site.Agents.List(v, v.Who)
	for _, a := range agents {
		if a.OwnerID != "" {
			consider(room.Participant{ID: a.ID, Name: a.Name, Kind: access.KindAgent})
		}
	}
	listed := map[string]bool{s.me: true, s.Owner.ID: true, s.RoomID: true}
	for _, h := range s.named {
		listed[h.ID] = true
	}
	for _, p := range candidates {
		if !listed[p.ID] {
			s.found, listed[p.ID] = append(s.found, p), true
		}
	}
	return err
}

func (s sharing) visibilities() []ui.Option {
	options := []ui.Option{
		{Value: string(document.Internal), Label: "Only its owner", Hint: "And whoever is named below."},
		{Value: string(document.Bureau), Label: "Its room, and those above", Hint: "The room’s members can edit it, and so can the members of any room or project that holds it."},
		{Value: string(document.Project), Label: "Its project", Hint: "Members of every room in the project can also read it and suggest."},
		{Value: string(document.Public), Label: "Everyone on this server", Hint: "Anyone who is signed in can read it and suggest. It is not on the open web."},
	}
	if s.RoomID == "" {
		return slices.Delete(options, 1, 3)
	} else if s.Binding != "" || s.Owner.ID == s.RoomID {
		options[0].Label, options[0].Hint = "Only the room’s own members", "And its owner, and whoever is named below."
	}
	return options
}
