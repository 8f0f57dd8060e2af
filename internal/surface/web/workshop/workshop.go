// Package workshop is the pages on which a room gets skills and agents of its own.
package workshop

import (
	"cmp"
	"slices"

	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/surface/web/rooms"
	"parley/internal/surface/web/site"
	"parley/internal/surface/web/tasks"
	"parley/internal/surface/web/ui"
	"parley/internal/workspace/declared"
	"parley/internal/workspace/dispatch"
	"parley/internal/workspace/room"
)

func Mount(s *site.Site) {
	s.Handle("GET /rooms/{id}/skills", s.As("list_declared_skills"), showSkills)
	s.Handle("POST /rooms/{id}/skills", s.As("declare_skills"), func(v *site.Visit) error {
		return v.Back("Declared.", v.Call("declare_skills", map[string]any{"roomId": v.Path("id"), "yaml": v.Raw("yaml")}, nil))
	})
	s.Handle("GET /rooms/{id}/skills/{name}", s.As("list_declared_skills"), showSkill)
	s.Handle("POST /rooms/{id}/skills/{name}", s.As(declared.CallSkill), call)
	s.Handle("POST /rooms/{id}/skills/{name}/remove", s.As("remove_declared_skill"), func(v *site.Visit) error {
		return v.Back("Removed.", v.Call("remove_declared_skill", map[string]any{"roomId": v.Path("id"), "skill": v.Path("name")}, nil))
	})
	mountAgents(s)
}

func skillsPath(d room.Details) string { return rooms.Path(d.Room.ID) + "/skills" }

func readSkills(v *site.Visit) (d room.Details, skills []declared.Skill, err error) {
	if d, err = rooms.Read(v); err == nil {
		skills, err = declared.InForce(v, v.Site.Gate.DB.Read(), v.Who, d.Room.ID)
	}
	return d, skills, err
}

func readSkill(v *site.Visit) (room.Details, declared.Skill, error) {
	d, skills, err := readSkills(v)
	if i := slices.IndexFunc(skills, func(s declared.Skill) bool { return s.Name == v.Path("name") }); i >= 0 && err == nil {
		return d, skills[i], nil
	}
	return d, declared.Skill{}, cmp.Or(err, fault.New(fault.NotFound, "No skill of that name is declared here."))
}

func showSkills(v *site.Visit) error {
	d, skills, err := readSkills(v)
	if err != nil {
		return err
	}
	return rooms.Show(v, d, rooms.People, skillsPage(d, skills))
}

func showSkill(v *site.Visit) error {
	d, s, err := readSkill(v)
	if err != nil {
		return err
	}
	var earlier []ui.Option
	if len(s.AllowedAfter) > 0 {
		if earlier, err = chains(v, d.Room.ID); err != nil {
			return err
		}
	}
	return v.Show(s.Name, skillPage(d, s, earlier))
}

// chains lists those of a room's latest tasks, for a call to continue.
func chains(v *site.Visit, roomID string) (options []ui.Option, err error) {
	messages, err := v.Site.Dispatch.List(v, v.Who, roomID, "", 50)
	for _, m := range messages {
		label := m.Type + ", " + m.CreatedAt.In(v.Now().Location()).Format("2 Jan 15:04") + ", " + string(m.State)
		options = append(options, ui.Option{Value: m.ChainID, Label: label})
	}
	return options, err
}

func call(v *site.Visit) error {
	_, s, err := readSkill(v)
	if err != nil {
		return err
	}
	var sent dispatch.Message
	err = v.Call(declared.CallSkill, map[string]any{
		"roomId": v.Path("id"), "skill": s.Name, "input": tasks.Filled(v, s.Input), "declarationId": v.Text("declaration"), "chainId": cmp.Or(v.Text("chain"), v.Text("task")),
	}, &sent)
	if err != nil {
		return err
	}
	return v.Go(tasks.Path(sent.ID), "Called.")
}

var levelWords = map[string]string{
	access.ManualOnly.String():             "Only people call it",
	access.SuggestOnly.String():            "Agents only suggest it",
	access.ApproveBeforeExecution.String(): "Agents ask first",
	access.AutoWithinPolicy.String():       "Agents call it on their own",
	access.FullAutoSandbox.String():        "Only in a sandbox",
}

const sample = `skill:
  name: estimate_cost
  description: Estimates what a piece of work will cost
  agent_role: estimator
  input_schema:
    work: string
    budget: float (optional)
  output_schema:
    cost: float
    reasons: list of string
  autonomy: ApproveBeforeExecution
  audit_level: full`
