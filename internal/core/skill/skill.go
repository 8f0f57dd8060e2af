// Package skill is the registry of what can be asked of Parley, and the gate
// that every call passes: permission, access rules, autonomy, and then the work.
package skill

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
)

// Definition is all that the gate and the surfaces know of a skill.
type Definition struct {
	Name, Description string
	Needs             access.Need
	// Autonomy is the most that any agent has in it. It is zero for a skill that changes nothing.
	Autonomy access.Autonomy
	// Unlisted keeps it from being a tool: only routes call it.
	Unlisted bool
	// AllowedAfter, if set, refuses a call unless an event of one of these types is in its chain.
	AllowedAfter []bus.Type
	Audit        Audit
	// Phrase words a call that waits for approval. By default the description's first sentence does.
	Phrase Phrase
	// Remote means that another server does the work, and wrote the description and the result.
	Remote bool
}

// Skill is a Definition with its work.
type Skill struct {
	Definition
	// Input is a JSON Schema, from the input type's huma tags.
	Input *huma.Schema
	// Output is the type of its result, or nil if that is not known.
	Output reflect.Type

	registry huma.Registry
	decode   func([]byte) (any, error)
	run      func(context.Context, access.Actor, any) (any, error)
	describe func(any) map[string]any
	terms    func(context.Context, access.Actor, any) (any, Terms, error)
}

// Noter is an input that has something to add to its request for approval.
type Noter interface{ ApprovalNote() map[string]any }

// Define makes a skill. A field of In is required unless it is omitempty.
func Define[In, Out any](definition Definition, run func(context.Context, access.Actor, In) (Out, error)) *Skill {
	registry, schema := schemaOf[In]()
	return &Skill{
		Definition: definition, registry: registry, Input: schema, Output: reflect.TypeFor[Out](),
		decode: func(arguments []byte) (any, error) {
			var in In
			err := json.Unmarshal(arguments, &in)
			return in, err
		},
		run: func(ctx context.Context, who access.Actor, in any) (any, error) { return run(ctx, who, in.(In)) },
		describe: func(in any) map[string]any {
			if noter, ok := in.(Noter); ok {
				return noter.ApprovalNote()
			}
			return nil
		},
	}
}

// inline replaces references, which not every client follows, and lets unknown
// keys pass, to be dropped.
func inline(registry huma.Registry, schema *huma.Schema) *huma.Schema {
	if schema.Ref != "" {
		description := schema.Description
		schema = new(*registry.SchemaFromRef(schema.Ref))
		schema.Description = description
	}
	schema.Nullable = false
	if schema.AdditionalProperties == false {
		schema.AdditionalProperties = nil
	}
	for name, property := range schema.Properties {
		schema.Properties[name] = inline(registry, property)
	}
	if schema.Items != nil {
		schema.Items = inline(registry, schema.Items)
	}
	return schema
}

// parse checks arguments against the schema, and returns them as the input type.
func (s *Skill) parse(arguments map[string]any) (any, error) {
	if problems := misfits(s.registry, s.Input, arguments); problems != "" {
		return nil, badArguments(problems)
	}
	encoded, err := json.Marshal(arguments)
	if err != nil {
		return nil, err
	}
	in, err := s.decode(encoded)
	if err != nil { // a number too large for its field, say
		return nil, badArguments("a value is out of range")
	}
	return in, nil
}

const badArgumentsCode = "INVALID_ARGUMENTS"

func badArguments(problems string) error {
	return fault.With(fault.New(fault.Invalid, "Bad arguments: %s.", problems), map[string]any{"code": badArgumentsCode})
}

// IsBadArguments reports whether a call failed its schema, and so never ran.
func IsBadArguments(err error) bool {
	refusal, ok := errors.AsType[*fault.Error](err)
	return ok && refusal.Extra["code"] == badArgumentsCode
}

// Problems puts huma's findings into a sentence that names each field.
func Problems(found []error) string {
	const most = 5
	var problems []string
	for _, err := range found[:min(most, len(found))] {
		detail, ok := err.(*huma.ErrorDetail) //nolint:errorlint // huma returns it bare
		if !ok || strings.Contains(detail.Message, "json:") || strings.Contains(detail.Message, "parsing") {
			detail = &huma.ErrorDetail{Message: "a value is of the wrong type, or out of range"}
		}
		field := strings.TrimPrefix(strings.TrimPrefix(detail.Location, "body"), ".")
		problems = append(problems, strings.TrimPrefix(fmt.Sprintf("%s: %s", field, detail.Message), ": "))
	}
	slices.Sort(problems)
	return strings.Join(problems, "; ")
}

// Clean readies decoded JSON for a schema. It drops nulls, which clients send
// for what they leave out, and refuses a NUL, which PostgreSQL cannot store.
func Clean(value any) error {
	switch value := value.(type) {
	case string:
		if strings.ContainsRune(value, 0) {
			return fault.New(fault.Invalid, "Text cannot hold a NUL character.")
		}
	case []any:
		for _, item := range value {
			if err := Clean(item); err != nil {
				return err
			}
		}
	case map[string]any:
		for key, item := range value {
			if item == nil {
				delete(value, key)
			} else if err := Clean([]any{key, item}); err != nil {
				return err
			}
		}
	}
	return nil
}
