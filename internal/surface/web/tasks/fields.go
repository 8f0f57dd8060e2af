package tasks

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"

	"parley/internal/surface/web/site"
	"parley/internal/surface/web/ui"
	"parley/internal/workspace/declared"
)

// Filled reads what was typed into a schema's Fields.
func Filled(v *site.Visit, schema declared.Schema) map[string]any {
	data := map[string]any{}
	for _, f := range schema {
		if written := v.Text(inputName(f)); written != "" {
			data[f.Name] = typed(f, written)
		} else if !f.Optional && f.Kind == declared.List {
			data[f.Name] = []any{}
		}
	}
	return data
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
		field.Rows, field.Hint = 3, "Takes an object, in JSON"+strings.TrimSuffix(": "+Names(f.Fields), ": ")+"."
	}
	if f.Optional {
		field.Hint += " Optional."
	}
	return field
}

var truths = []ui.Option{{Label: "Not given"}, {Value: "true", Label: "Yes"}, {Value: "false", Label: "No"}}

// Names lists a schema's fields with their types.
func Names(schema declared.Schema) string {
	var all []string
	for _, f := range schema {
		all = append(all, f.Name+" ("+string(f.Kind)+")")
	}
	return strings.Join(all, ", ")
}
