// Package workshop is the pages on which a room gets skills and agents of its own.
package workshop

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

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
	input := map[string]any{}
	for _, f := range s.Input {
		if written := v.Text(inputName(f)); written != "" {
			input[f.Name] = typed(f, written)
		} else if !f.Optional && f.Kind == declared.List {
			input[f.Name] = []any{}
		}
	}
	var sent dispatch.Message
	err = v.Call(declared.CallSkill, map[string]any{
		"roomId": v.Path("id"), "skill": s.Name, "input": input, "declarationId": v.Text("declaration"), "chainId": cmp.Or(v.Text("chain"), v.Text("task")),
	}, &sent)
	if err != nil {
		return err
	}
	return v.Go(tasks.Path(sent.ID), "Called.")
}

func inputName(f declared.Field) string { return "input." + f.Name }

// typed reads a form's text as its field has it. What does not fit stays text, for the skill's schema to refuse.
func typed(f declared.Field, written string) (value any) {
	if f.Kind == declared.String {
		return written
	}
	if json.Unmarshal([]byte(written), &value) == nil {
		if _, isList := value.([]any); isList || f.Kind != declared.List {
			return value
		}
	}
	if number, err := strconv.ParseFloat(written, 64); err == nil && number-number == 0 && (f.Kind == declared.Float || f.Kind == declared.Integer) {
		return number // such as .5, which is not JSON
	} else if f.Kind != declared.List {
		return written
	}
	items := []any{}
	for line := range strings.Lines(written) {
		if line = strings.TrimSpace(line); line != "" {
			items = append(items, typed(*cmp.Or(f.Items, &declared.Field{Kind: declared.String}), line))
		}
	}
	return items
}

func fieldOf(f declared.Field) ui.Field {
	field := ui.Field{Name: inputName(f), Label: f.Name, Required: !f.Optional && f.Kind != declared.List, Hint: "Takes " + f.Wants() + "."}
	switch f.Kind {
	case declared.String:
		field.Rows = 2
	case declared.List:
		field.Rows, field.Hint = 3, "One item on each line, or a list in JSON."
	case declared.Object:
		field.Rows, field.Hint = 3, "Takes an object, in JSON"+strings.TrimSuffix(": "+names(f.Fields), ": ")+"."
	}
	if f.Optional {
		field.Hint += " Optional."
	}
	return field
}

var truths = []ui.Option{{Label: "Not given"}, {Value: "true", Label: "Yes"}, {Value: "false", Label: "No"}}

func names(schema declared.Schema) string {
	var all []string
	for _, f := range schema {
		all = append(all, f.Name+" ("+string(f.Kind)+")")
	}
	return strings.Join(all, ", ")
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
