// Package tasks is the pages of the agent bus: a room's messages, who serves them, and each one's results.
package tasks

import (
	"slices"
	"strings"

	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/surface/web/rooms"
	"parley/internal/surface/web/site"
	"parley/internal/surface/web/ui"
	"parley/internal/surface/wire"
	"parley/internal/workspace/bureau"
	"parley/internal/workspace/dispatch"
	"parley/internal/workspace/room"
)

func Mount(s *site.Site) {
	s.Handle("GET /rooms/{id}/tasks", s.As("list_bus_messages"), showTab)
	s.Handle("POST /rooms/{id}/tasks", s.As("publish_bus_message"), send)
	s.Handle("POST /rooms/{id}/offers", s.As("offer_on_bus"), offer)
	mountMessage(s)
}

// Path is the address of a bus message.
func Path(messageID string) string { return "/tasks/" + messageID }

// board is a room's tab.
type board struct {
	room.Details
	me       string
	messages []dispatch.Message
	// earlier is the id of the last message, if older ones follow.
	earlier  string
	names    map[string]room.Participant
	servers  []dispatch.Server
	audience []room.Participant
	// taken holds a bureau's own open tasks.
	taken []bureau.Summary
	// address is where a bureau takes tasks over A2A.
	address string
}

func showTab(v *site.Visit) (err error) {
	const size = 20
	b, from := board{me: v.Me.ID}, v.Site.Gate.DB.Read()
	if b.Details, err = rooms.Read(v); err != nil {
		return err
	}
	if b.messages, err = v.Site.Dispatch.List(v, v.Who, b.Room.ID, v.Query("before"), size+1); err != nil {
		return err
	}
	if len(b.messages) > size {
		b.earlier, b.messages = b.messages[size-1].ID, b.messages[:size]
	}
	if b.names, err = namesIn(v, b.messages...); err != nil {
		return err
	}
	if b.servers, err = v.Site.Dispatch.Servers(v, from, v.Who, b.Room.ID); err != nil {
		return err
	}
	if b.audience, err = v.Site.Rooms.Mentionable(v, from, b.Room.Room, b.Members); err != nil {
		return err
	}
	if b.taken, err = v.Site.Bureaus.List(v, v.Who, bureau.Listing{RoomID: b.Room.ID}); err != nil {
		return err
	}
	if b.Room.Kind == room.Bureau {
		b.address = v.Site.Origin + wire.BureauPath(b.Room.ID)
	}
	return rooms.Show(v, b.Details, rooms.Tasks, boardPage(b))
}

func namesIn(v *site.Visit, messages ...dispatch.Message) (map[string]room.Participant, error) {
	var ids []string
	for _, m := range messages {
		ids = append(ids, m.SenderID, m.RecipientID)
		for _, t := range m.Tasks {
			ids = append(ids, t.AgentID)
		}
	}
	return v.Site.Rooms.Names(v, v.Site.Gate.DB.Read(), ids...)
}

// addressees are the choices of the form's "to", each an argument of publish_bus_message and its value.
func (b board) addressees() (options []ui.Option) {
	for _, p := range b.audience {
		if p.ID != b.me {
			options = append(options, ui.Option{Value: "recipientId " + p.ID, Label: p.Name})
		}
	}
	for _, server := range b.servers {
		for _, role := range server.Roles {
			if option := (ui.Option{Value: "role " + role, Label: "Any " + role}); !slices.Contains(options, option) {
				options = append(options, option)
			}
		}
	}
	return options
}

// offered lists a server's roles and skills, but for one that only repeats its name.
func offered(server dispatch.Server) string {
	repeats := func(word string) bool { return strings.EqualFold(word, server.Name) }
	return strings.Join(slices.DeleteFunc(slices.Concat(server.Roles, server.Skills), repeats), ", ")
}

var ways = []ui.Option{
	{Label: "The first who is ready"},
	{Value: string(dispatch.ByRoom), Label: "All of them; the room picks the best"},
	{Value: string(dispatch.ByEvaluator), Label: "All of them; an evaluator picks the best"},
	{Value: string(dispatch.ByAcceptance), Label: "All of them; the best record wins"},
}

func send(v *site.Visit) error {
	key, value, _ := strings.Cut(v.Text("to"), " ")
	if key != "role" && key != "recipientId" || v.Text("text") == "" {
		return fault.New(fault.Invalid, "Say what the task is, and whom it is for.")
	}
	arguments := map[string]any{"roomId": v.Path("id"), "type": "task", "text": v.Text("text"), key: value}
	if key == "role" && v.On("chooser") {
		arguments["chooser"] = v.Text("chooser")
	}
	var sent dispatch.Message
	if err := v.Call("publish_bus_message", arguments, &sent); err != nil {
		return err
	}
	return v.Go(Path(sent.ID), "")
}

// offerers are the visitor's agents in the room, and the bureaus that can be called on in it.
func (b board) offerers() (options []ui.Option) {
	for _, p := range b.audience {
		if p.OwnerID == b.me || p.Kind == access.KindBureau {
			options = append(options, ui.Option{Value: p.ID, Label: p.Name})
		}
	}
	return options
}

var reaches = []ui.Option{
	{Value: "room", Label: "This room"},
	{Value: "within", Label: "This room, and those in it"},
	{Value: string(dispatch.Project), Label: "This whole project"},
	{Value: string(dispatch.Workspace), Label: "Every room that it can read"},
}

func offer(v *site.Visit) error {
	list := func(field string) []string {
		return strings.Fields(strings.ToLower(strings.ReplaceAll(v.Text(field), ",", " ")))
	}
	arguments := map[string]any{"agentId": v.Text("agent"), "roles": list("roles"), "skills": list("skills")}
	switch reach := v.Text("reach"); dispatch.Preset(reach) {
	case dispatch.Workspace:
	case dispatch.Project:
		arguments["preset"], arguments["roomId"] = reach, v.Path("id")
	default:
		arguments["scopes"] = []dispatch.Scope{{RoomID: v.Path("id"), Recursive: reach == "within"}}
	}
	return v.Back("Saved.", v.Call("offer_on_bus", arguments, nil))
}
