package llm

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"parley/internal/core/model"
)

type object = map[string]any

// reasoning is what servers want back with a message that called tools. It is a Message's Echo.
type reasoning struct {
	Text    string            `json:"reasoning,omitempty"`
	Content string            `json:"reasoning_content,omitempty"`
	Details []json.RawMessage `json:"reasoning_details,omitempty"`
}

type (
	sentMessage struct {
		Role    model.Role `json:"role"`
		Content *string    `json:"content"`
		Calls   []sentCall `json:"tool_calls,omitempty"`
		CallID  string     `json:"tool_call_id,omitempty"`
		reasoning
	}
	sentCall struct {
		ID       string `json:"id"`
		Type     string `json:"type"`
		Function struct {
			Name      string `json:"name"`
			Arguments string `json:"arguments"`
		} `json:"function"`
		Extra json.RawMessage `json:"extra_content,omitempty"`
	}
)

func (c *Client) encode(request model.Request) ([]byte, error) {
	messages := make([]sentMessage, len(request.Messages))
	for i, message := range request.Messages {
		messages[i] = encodeMessage(message)
	}
	body := object{"model": c.config.Model, "messages": messages, "stream": true, "stream_options": object{"include_usage": true}}
	if request.MaxTokens > 0 {
		name := "max_tokens" // the only one that Ollama reads
		if c.noMaxTokens.Load() {
			name = "max_completion_tokens"
		}
		body[name] = request.MaxTokens
	}
	var tools [][]byte
	for _, tool := range request.Tools {
		encoded, err := c.encodeTool(tool)
		if err != nil {
			return nil, fmt.Errorf("the schema of %s: %w", tool.Name, err)
		}
		tools = append(tools, encoded)
	}
	if shape := request.Shape; shape != nil && !c.noResponseFormat.Load() {
		schema, err := portable(shape.Schema)
		if err != nil {
			return nil, fmt.Errorf("the schema of %s: %w", shape.Name, err)
		}
		body["response_format"] = object{"type": "json_schema", "json_schema": object{"name": shape.Name, "strict": isStrict(schema), "schema": schema}}
		if c.onOpenRouter() {
			body["provider"] = object{"require_parameters": true}
		}
	}
	encoded, err := json.Marshal(body)
	if err != nil || tools == nil {
		return encoded, err
	}
	// Joined by hand, since Marshal would scan every tool again.
	return slices.Concat(encoded[:len(encoded)-1], []byte(`,"tools":[`), bytes.Join(tools, []byte(",")), []byte("]}")), nil
}

// encodeTool remembers its work: tools are most of a request, and the same few recur.
func (c *Client) encodeTool(tool model.Tool) ([]byte, error) {
	key := [3]string{tool.Name, tool.Description, string(tool.Schema)}
	if known, ok := c.tools.Get(key); ok {
		return known, nil
	}
	schema, err := portable(tool.Schema)
	if err != nil {
		return nil, err
	}
	encoded, err := json.Marshal(object{"type": "function", "function": object{"name": tool.Name, "description": tool.Description, "parameters": schema}})
	if err == nil {
		c.tools.Add(key, encoded)
	}
	return encoded, err
}

func encodeMessage(message model.Message) sentMessage {
	sent := sentMessage{Role: message.Role, CallID: message.CallID}
	if message.Text != "" || len(message.Calls) == 0 {
		sent.Content = &message.Text
	}
	if len(message.Echo) > 0 {
		_ = json.Unmarshal(message.Echo, &sent.reasoning) // an echo that is not ours is left out
	}
	for _, call := range message.Calls {
		one := sentCall{ID: call.ID, Type: "function", Extra: call.Echo}
		one.Function.Name, one.Function.Arguments = call.Name, call.Arguments
		// Servers parse past arguments, so one bad call would fail the thread for good.
		if !isObject(call.Arguments) {
			one.Function.Arguments = "{}"
		}
		sent.Calls = append(sent.Calls, one)
	}
	return sent
}

func isObject(text string) bool {
	var fields map[string]json.RawMessage
	return json.Unmarshal([]byte(text), &fields) == nil && fields != nil
}
