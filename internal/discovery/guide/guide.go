// Package guide tells agents how Parley works, through read_docs.
package guide

import (
	"context"
	"embed"
	"slices"
	"strings"

	"parley/internal/core/access"
	"parley/internal/core/skill"
)

//go:embed topics/*.md
var files embed.FS

// topics are in the order of reading.
var topics = []string{
	"mcp_agent_guide", "identity-context", "premises", "signals", "communities-networks", "opportunities", "negotiations", "workflows",
}

type (
	request struct {
		Topic string `json:"topic,omitempty" maxLength:"200" doc:"Leave it out for the list of topics"`
	}
	page struct {
		Topic   string   `json:"topic"`
		Content string   `json:"content"`
		Topics  []string `json:"topics"`
	}
)

// Skill returns read_docs.
func Skill() *skill.Skill {
	return skill.Define(skill.Definition{
		Name: "read_docs", Needs: access.Anyone,
		Description: "Read how Parley works. Start with mcp_agent_guide. Topics: " + strings.Join(topics, ", ") + ".",
	}, func(_ context.Context, _ access.Actor, in request) (page, error) {
		topic := strings.ToLower(strings.TrimSpace(in.Topic))
		if !slices.Contains(topics, topic) {
			return page{"topics", "Ask for one of these topics: " + strings.Join(topics, ", ") + ".", topics}, nil
		}
		content, err := files.ReadFile("topics/" + topic + ".md")
		return page{topic, string(content), topics}, err
	})
}
