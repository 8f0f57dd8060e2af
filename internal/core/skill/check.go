package skill

import (
	"reflect"

	"github.com/danielgtaylor/huma/v2"

	"parley/internal/core/fault"
)

// Check holds decoded JSON to the tags of In, as the gate does for a tool.
func Check[In any](arguments map[string]any) error {
	registry := huma.NewMapRegistry("#/$defs/", huma.DefaultSchemaNamer)
	schema := inline(registry, huma.SchemaFromType(registry, reflect.TypeFor[In]()))
	if err := Clean(arguments); err != nil {
		return err
	}
	var result huma.ValidateResult
	huma.Validate(registry, schema, huma.NewPathBuffer(nil, 0), huma.ModeWriteToServer, arguments, &result)
	if len(result.Errors) > 0 {
		return fault.New(fault.Invalid, "Check the form: %s.", Problems(result.Errors))
	}
	return nil
}
