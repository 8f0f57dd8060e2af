package llm

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"parley/internal/core/model"
)

// shape holds a reply to a schema, since servers may ignore response_format. A nil shape takes any reply.
type shape struct {
	model.Tool
	schema *jsonschema.Resolved
}

func newShape(wanted *model.Tool) (*shape, error) {
	if wanted == nil {
		return nil, nil
	}
	var schema jsonschema.Schema
	if err := json.Unmarshal(wanted.Schema, &schema); err != nil {
		return nil, fmt.Errorf("the schema of %s: %w", wanted.Name, err)
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		return nil, fmt.Errorf("the schema of %s: %w", wanted.Name, err)
	}
	return &shape{*wanted, resolved}, nil
}

// explain puts the schema in the prompt: a local server bounds the output by it, but does not show it to the model.
func (s *shape) explain(messages []model.Message) []model.Message {
	if s == nil {
		return messages
	}
	rule := strings.TrimSpace(s.Description + "\nAnswer with JSON alone, which fits this schema: " + string(s.Schema))
	// Some chat templates take one system message only.
	if len(messages) > 0 && messages[0].Role == model.System {
		rule, messages = messages[0].Text+"\n\n"+rule, messages[1:]
	}
	return append([]model.Message{{Role: model.System, Text: rule}}, messages...)
}

// enforce leaves bare JSON in the reply, or adds what was wrong to the request, for the next attempt.
func (s *shape) enforce(reply *model.Reply, request *model.Request) error {
	if s == nil || len(reply.Calls) > 0 {
		return nil
	}
	if reply.Cut {
		return &failure{advice: "The model ran out of tokens before its answer was whole. Try again, or name another model with --llm-model."}
	}
	text := unwrapped(reply.Text)
	var value any
	err := json.Unmarshal([]byte(text), &value)
	if err == nil {
		err = s.schema.Validate(value)
	}
	if err == nil {
		reply.Text = text
		return nil
	}
	request.Messages = append(slices.Clip(request.Messages),
		model.Message{Role: model.Assistant, Text: reply.Text},
		model.Message{Role: model.User, Text: fmt.Sprintf("That does not fit the schema: %.300s\nAnswer again, with the JSON alone.", err)})
	return &failure{advice: "The model's answer does not have the form that was asked for. Name a model that has structured output with --llm-model.", passing: true}
}

// unwrapped drops the thinking and the code fence that models put around JSON.
func unwrapped(text string) string {
	if json.Valid([]byte(text)) {
		return strings.TrimSpace(text)
	}
	if _, after, thought := strings.Cut(text, "</think>"); thought {
		text = after
	}
	if first, last := strings.Index(text, "```"), strings.LastIndex(text, "```"); last >= first+3 && !json.Valid([]byte(text)) {
		text = strings.TrimPrefix(text[first+3:last], "json")
	}
	return strings.TrimSpace(text)
}
