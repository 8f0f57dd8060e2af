package workshop

import (
	"strings"

	"parley/internal/surface/web/rooms"
	"parley/internal/surface/web/site"
	"parley/internal/workspace/constructor"
	"parley/internal/workspace/declared"
	"parley/internal/workspace/room"
)

func mountAgents(s *site.Site) {
	s.Handle("GET /rooms/{id}/constructed", s.As("list_constructed_agents"), showAgents)
	s.Handle("POST /rooms/{id}/constructed", s.As("construct_agent"), func(v *site.Visit) error {
		var made constructor.Made
		err := v.Call("construct_agent", map[string]any{
			"roomId": v.Path("id"), "description": v.Text("description"), "name": v.Text("name"), "role": strings.ToLower(v.Text("role")), "skills": v.All("skills"),
		}, &made)
		return v.Back(made.Name+" is in the room. Call on it with @"+made.Name+".", err)
	})
	s.Handle("POST /agents/{id}/instructions", s.As("instruct_agent"), func(v *site.Visit) error {
		return v.Back("Saved.", v.Call("instruct_agent", map[string]any{"agentId": v.Path("id"), "instructions": v.Text("instructions")}, nil))
	})
}

// bench is the page of a room's constructed agents.
type bench struct {
	room.Details
	me       string
	agents   []constructor.Agent
	skills   []declared.Skill
	hasModel bool
}

func showAgents(v *site.Visit) (err error) {
	b := bench{me: v.Me.ID, hasModel: v.Site.Models.Available()}
	if b.Details, b.skills, err = readSkills(v); err != nil {
		return err
	}
	if b.agents, err = v.Site.Constructor.List(v, v.Who, b.Room.ID); err != nil {
		return err
	}
	return rooms.Show(v, b.Details, rooms.People, agentsPage(b))
}

func (b bench) about(a constructor.Agent) string {
	parts := append(append([]string{}, a.Roles...), a.Skills...)
	for _, m := range b.Members {
		if m.ID == a.OwnerID {
			return strings.TrimSuffix(m.Name+"’s agent · "+strings.Join(parts, ", "), " · ")
		}
	}
	return strings.Join(parts, ", ")
}
