package api

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/core/skill"
)

// expose adds a route that is a skill and nothing else. The skill's arguments come from the path,
// whose placeholders bear their names, and from the query of a GET or DELETE, or else the JSON body.
func (a *API) expose(pattern, name string, options ...func(*huma.Operation)) {
	s := a.Gate.Skill(name)
	summary, _, _ := strings.Cut(strings.TrimSuffix(s.Description, "."), ". ")
	route(a, pattern, summary, s.Definition, func(ctx context.Context, who access.Actor, _ *struct{}) (*reply[any], error) {
		arguments, err := argumentsOf(requestOf(ctx), s)
		if err != nil {
			return nil, err
		}
		return ok(a.Gate.Run(ctx, who, s, arguments))
	}, options...)

	a.describe(a.operation(pattern), s)
}

func hasBody(method string) bool { return method != http.MethodGet && method != http.MethodDelete }

func argumentsOf(r *http.Request, s *skill.Skill) (arguments map[string]any, err error) {
	if hasBody(r.Method) {
		if err := json.NewDecoder(r.Body).Decode(&arguments); err != nil && !errors.Is(err, io.EOF) {
			return nil, fault.New(fault.Invalid, "The body must be a JSON object.")
		}
	}
	if arguments == nil {
		arguments = map[string]any{}
	}
	for name, values := range r.URL.Query() {
		if !hasBody(r.Method) {
			arguments[name] = typed(s.Input.Properties[name], values)
		}
	}
	for name, schema := range s.Input.Properties {
		if value := r.PathValue(name); value != "" {
			arguments[name] = typed(schema, []string{value})
		}
	}
	return arguments, nil
}

// typed reads text from an address as its schema has it. What does not fit stays text, for the gate to refuse.
func typed(schema *huma.Schema, values []string) any {
	var value any
	switch {
	case schema == nil || schema.Type == huma.TypeString:
	case schema.Type == huma.TypeArray:
		items := make([]any, len(values))
		for i := range values {
			items[i] = typed(schema.Items, values[i:i+1])
		}
		return items
	case json.Unmarshal([]byte(values[0]), &value) == nil:
		return value
	}
	return values[0]
}

// describe puts a skill's schemas into the OpenAPI document.
func (a *API) describe(operation *huma.Operation, s *skill.Skill) {
	body := &huma.Schema{Type: huma.TypeObject, Properties: map[string]*huma.Schema{}}
	for _, name := range slices.Sorted(maps.Keys(s.Input.Properties)) {
		schema, required := s.Input.Properties[name], slices.Contains(s.Input.Required, name)
		switch {
		case strings.Contains(operation.Path, "{"+name+"}"):
			operation.Parameters = append(operation.Parameters, &huma.Param{Name: name, In: "path", Required: true, Schema: schema})
		case !hasBody(operation.Method):
			operation.Parameters = append(operation.Parameters, &huma.Param{Name: name, In: "query", Required: required, Schema: schema, Description: schema.Description})
		default:
			if body.Properties[name] = schema; required {
				body.Required = append(body.Required, name)
			}
		}
	}
	if len(body.Properties) > 0 {
		operation.RequestBody = &huma.RequestBody{Required: len(body.Required) > 0, Content: map[string]*huma.MediaType{"application/json": {Schema: body}}}
	}
	for status, response := range operation.Responses {
		if strings.HasPrefix(status, "2") {
			response.Content = map[string]*huma.MediaType{"application/json": {Schema: a.huma.OpenAPI().Components.Schemas.Schema(s.Output, true, s.Name)}}
		}
	}
}
