package llm

import (
	"bytes"
	"encoding/json"
	"maps"
	"strings"
)

// portable returns a schema that every server takes: Ollama drops a $ref, and OpenAI wants an
// object to list its properties. Most need no change, and keep the order in which a model writes.
func portable(schema json.RawMessage) (json.RawMessage, error) {
	if !bytes.Contains(schema, []byte(`"$ref"`)) && bytes.Contains(schema, []byte(`"properties"`)) {
		return schema, nil
	}
	root := object{"type": "object"}
	if len(schema) > 0 {
		root = nil
		if err := json.Unmarshal(schema, &root); err != nil {
			return nil, err
		}
	}
	whole := (&inliner{root: root, open: map[string]bool{"#": true}}).schema(root).(object)
	if whole["type"] == "object" && whole["properties"] == nil {
		whole["properties"] = object{}
	}
	return json.Marshal(whole)
}

// mostReferences stops a schema from someone's MCP server that doubles at each level.
const mostReferences = 500

// inliner replaces each reference by its target. One that loops or leads nowhere allows any value.
type inliner struct {
	root     object
	open     map[string]bool
	followed int
}

func (in *inliner) schema(node any) any {
	switch node := node.(type) {
	case []any:
		list := make([]any, len(node))
		for i, item := range node {
			list[i] = in.schema(item)
		}
		return list
	case object:
		whole := object{}
		if reference, ok := node["$ref"].(string); ok {
			maps.Copy(whole, in.follow(reference))
		}
		for keyword, value := range node {
			switch keyword {
			case "$ref", "$defs", "definitions":
			case "const", "default", "enum", "examples":
				whole[keyword] = value
			case "properties", "patternProperties": // their keys are names, not keywords
				named, _ := value.(object)
				inlined := object{}
				for name, property := range named {
					inlined[name] = in.schema(property)
				}
				whole[keyword] = inlined
			default:
				whole[keyword] = in.schema(value)
			}
		}
		return whole
	}
	return node
}

var unescapePointer = strings.NewReplacer("~1", "/", "~0", "~")

func (in *inliner) follow(reference string) object {
	path, local := strings.CutPrefix(reference, "#/")
	if in.followed++; !local || in.open[reference] || in.followed > mostReferences {
		return nil
	}
	target := in.root
	for step := range strings.SplitSeq(path, "/") {
		target, _ = target[unescapePointer.Replace(step)].(object)
	}
	in.open[reference] = true
	defer delete(in.open, reference)
	return in.schema(target).(object)
}

// isStrict reports whether each object is closed and requires all its properties. OpenAI refuses "strict" otherwise.
func isStrict(schema json.RawMessage) bool {
	var node struct {
		Properties map[string]json.RawMessage `json:"properties"`
		Required   []string                   `json:"required"`
		More       any                        `json:"additionalProperties"`
		Items      json.RawMessage            `json:"items"`
		AnyOf      []json.RawMessage          `json:"anyOf"`
		Type       any                        `json:"type"`
	}
	if json.Unmarshal(schema, &node) != nil {
		return false
	}
	if (node.Properties != nil || node.Type == "object") && (node.More != false || len(node.Required) != len(node.Properties)) {
		return false
	}
	parts := node.AnyOf
	for _, property := range node.Properties {
		parts = append(parts, property)
	}
	if node.Items != nil {
		parts = append(parts, node.Items)
	}
	for _, part := range parts {
		if !isStrict(part) {
			return false
		}
	}
	return true
}
