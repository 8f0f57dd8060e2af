package guide_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"parley/internal/surface/api/apitest"
)

var (
	toolName = regexp.MustCompile("`([a-z]+(?:_[a-z]+)+)`")
	// A row of the table of calls, and an argument in it with its mark.
	callRow  = regexp.MustCompile("(?m)^\\| [^|]+ \\| `([a-z_]+)` \\| (.+) \\|$")
	argument = regexp.MustCompile("`(\\w+)`(\\*?)")
)

func TestPagesNameOnlyRealToolsAndArguments(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		agent := s.User("ana").Agent
		read := func(topic any) string {
			return agent.MustTool("read_docs", apitest.M{"topic": topic}).Str("content")
		}
		for _, topic := range agent.MustTool("read_docs", nil).Get("topics").([]any) {
			names := toolName.FindAllStringSubmatch(read(topic), -1)
			if len(names) == 0 {
				t.Errorf("%s names no tool", topic)
			}
			for _, name := range names {
				if tool := s.Gate.Skill(name[1]); tool == nil || tool.Unlisted {
					t.Errorf("%s names %s, which is no tool", topic, name[1])
				}
			}
		}
		page := read("mcp_agent_guide")
		rows := callRow.FindAllStringSubmatch(page, -1)
		if want := strings.Count(page, "\n| ") - 1; len(rows) != want || t.Failed() {
			t.Fatalf("read %d of %d calls", len(rows), want)
		}
		for _, row := range rows {
			input := s.Gate.Skill(row[1]).Input
			var required []string
			for _, named := range argument.FindAllStringSubmatch(row[2], -1) {
				if input.Properties[named[1]] == nil {
					t.Errorf("%s takes no %s", row[1], named[1])
				}
				if named[2] != "" {
					required = append(required, named[1])
				}
			}
			if !slices.Equal(slices.Sorted(slices.Values(required)), slices.Sorted(slices.Values(input.Required))) {
				t.Errorf("%s requires %v, and the page says %v", row[1], input.Required, required)
			}
		}
	}, apitest.NoEncoder)
}
