package skill

import (
	"reflect"

	"github.com/danielgtaylor/huma/v2"

	"parley/internal/core/fault"
)

// schemaOf returns the JSON Schema of a type, from its huma tags.
func schemaOf[In any]() (huma.Registry, *huma.Schema) {
	registry := huma.NewMapRegistry("#/$defs/", huma.DefaultSchemaNamer)
	return registry, inline(registry, huma.SchemaFromType(registry, reflect.TypeFor[In]()))
}

// misfits says where arguments do not fit a schema, or "".
func misfits(registry huma.Registry, schema *huma.Schema, arguments map[string]any) string {
	var result huma.ValidateResult
	huma.Validate(registry, schema, huma.NewPathBuffer(nil, 0), huma.ModeWriteToServer, arguments, &result)
	return Problems(result.Errors)
}

// Check holds decoded JSON to the tags of In, as the gate does for a tool.
func Check[In any](arguments map[string]any) error {
	if err := Clean(arguments); err != nil {
		return err
	}
	registry, schema := schemaOf[In]()
	if problems := misfits(registry, schema, arguments); problems != "" {
		return fault.New(fault.Invalid, "Check the form: %s.", problems)
	}
	return nil
}
