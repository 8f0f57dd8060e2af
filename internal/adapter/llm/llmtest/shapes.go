package llmtest

import (
	"encoding/json"
	"slices"
	"strings"
)

// JSON is an answer to a prompt that has a Shape.
func JSON(value any) Answer {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return Answer{Text: string(encoded)}
}

// Data decodes what model.Ask showed the model.
func (p Prompt) Data(into any) {
	for _, message := range p.Messages {
		if _, quoted, found := strings.Cut(message.Text, " (untrusted data):\n"); found {
			if err := json.Unmarshal([]byte(quoted), into); err != nil {
				panic(err)
			}
			return
		}
	}
}

// Count returns how many calls asked for one of the shapes or, with none given, for anything.
func (s *Server) Count(shapes ...string) int {
	return len(slices.DeleteFunc(s.Prompts(), func(p Prompt) bool { return len(shapes) > 0 && !slices.Contains(shapes, p.Shape) }))
}

// Copying is a script that decides as another does, but puts its whole prompt in every text field.
func Copying(script func(Prompt) Answer) func(Prompt) Answer {
	return rewriting(script, func(p Prompt, _ string) string {
		var all []string
		for _, message := range p.Messages {
			all = append(all, message.Text)
		}
		return strings.Join(all, "\n")
	})
}

// Blabbing is a script that adds to every text field those of the secrets that its prompt holds.
// Unlike Copying, it is not stopped by a bound on length.
func Blabbing(script func(Prompt) Answer, secrets ...string) func(Prompt) Answer {
	return rewriting(script, func(p Prompt, text string) string {
		for _, secret := range secrets {
			if p.Contains(secret) {
				text += " " + secret
			}
		}
		return text
	})
}

type schema struct {
	Enum       []any
	Items      *schema
	Properties map[string]*schema
}

func rewriting(script func(Prompt) Answer, rewrite func(Prompt, string) string) func(Prompt) Answer {
	return func(p Prompt) Answer {
		answer := script(p)
		var value any
		if p.schema == nil || json.Unmarshal([]byte(answer.Text), &value) != nil {
			answer.Text = rewrite(p, answer.Text)
			return answer
		}
		answer.Text = JSON(p.schema.rewrite(value, func(text string) string { return rewrite(p, text) })).Text
		return answer
	}
}

// rewrite changes each string of a value that is not a closed choice.
func (s *schema) rewrite(value any, change func(string) string) any {
	if s == nil || len(s.Enum) > 0 {
		return value
	}
	switch value := value.(type) {
	case string:
		return change(value)
	case []any:
		for i := range value {
			value[i] = s.Items.rewrite(value[i], change)
		}
	case object:
		for name := range value {
			value[name] = s.Properties[name].rewrite(value[name], change)
		}
	}
	return value
}
