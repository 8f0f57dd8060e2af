package declared

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"parley/internal/core/skill"
)

// Kind is what sort of value a field holds.
type Kind string

const (
	String  Kind = "string"
	Integer Kind = "integer"
	Float   Kind = "float"
	Boolean Kind = "boolean"
	List    Kind = "list"
	Object  Kind = "object"
	Any     Kind = "any"
)

// Field is a named value, or with no name an item of a list.
type Field struct {
	Name     string `json:"name,omitempty"`
	Kind     Kind   `json:"type" enum:"string,integer,float,boolean,list,object,any"`
	Optional bool   `json:"optional,omitempty"`
	Items    *Field `json:"items,omitempty" doc:"What a list holds, if it says"`
	Fields   Schema `json:"fields,omitempty" doc:"What an object holds, if it says"`
}

// Schema is the fields of an object, in the order of their declaration. The object holds no others.
type Schema []Field

var kindWords = map[Kind]string{
	String: "text", Integer: "a whole number", Float: "a number", Boolean: "true or false", List: "a list", Object: "an object", Any: "any value",
}

// Wants says in words what the field takes.
func (f Field) Wants() string { return kindWords[f.Kind] }

// misfits says where data does not fit, or "".
func (s Schema) misfits(data map[string]any) string {
	const most = 5
	var plain map[string]any // Parley's own agents give Go's types
	if encoded, err := json.Marshal(data); err != nil || json.Unmarshal(encoded, &plain) != nil {
		return "it is not JSON"
	}
	found := s.check("", plain)
	if len(found) > most {
		found = append(found[:most], fmt.Sprintf("and %d more", len(found)-most))
	}
	return strings.Join(found, "; ")
}

func (s Schema) check(prefix string, data map[string]any) (found []string) {
	for _, f := range s {
		if value := data[f.Name]; value != nil {
			found = append(found, f.check(prefix+f.Name, value)...)
		} else if !f.Optional {
			found = append(found, fmt.Sprintf("%s is missing, and must be %s", prefix+f.Name, f.Wants()))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(data)) {
		if !slices.ContainsFunc(s, func(f Field) bool { return f.Name == name }) {
			found = append(found, skill.Quote(prefix+name)+" is no field of it")
		}
	}
	return found
}

func (f Field) check(path string, value any) (found []string) {
	fits := false
	switch value := value.(type) {
	case string:
		fits = f.Kind == String
	case bool:
		fits = f.Kind == Boolean
	case float64:
		fits = f.Kind == Float || f.Kind == Integer && value == math.Trunc(value)
	case []any:
		fits = f.Kind == List
		for i := 0; f.Items != nil && i < len(value); i++ {
			found = append(found, f.Items.check(fmt.Sprintf("%s[%d]", path, i), value[i])...)
		}
	case map[string]any:
		if fits = f.Kind == Object; len(f.Fields) > 0 {
			found = f.Fields.check(path+".", value)
		}
	}
	if !fits && f.Kind != Any {
		return []string{path + " must be " + f.Wants()}
	}
	return found
}

// JSONSchema returns the schema as a model takes it.
func (s Schema) JSONSchema() map[string]any {
	properties, required := map[string]any{}, []string{}
	for _, f := range s {
		if properties[f.Name] = f.jsonSchema(); !f.Optional {
			required = append(required, f.Name)
		}
	}
	return map[string]any{"type": "object", "properties": properties, "required": required, "additionalProperties": false}
}

func (f Field) jsonSchema() map[string]any {
	switch {
	case len(f.Fields) > 0:
		return f.Fields.JSONSchema()
	case f.Kind == Any:
		return map[string]any{}
	case f.Kind == Float:
		return map[string]any{"type": "number"}
	case f.Items != nil:
		return map[string]any{"type": "array", "items": f.Items.jsonSchema()}
	case f.Kind == List:
		return map[string]any{"type": "array", "items": map[string]any{}}
	}
	return map[string]any{"type": string(f.Kind)}
}
