package guide_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"parley/internal/adapter/llm/llmtest"
	"parley/internal/app"
	"parley/internal/assistant/chat"
	"parley/internal/assistant/guide"
	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/surface/api/apitest"
)

func folder(t *testing.T, files ...string) string {
	dir := t.TempDir()
	for _, content := range files {
		own, err := os.MkdirTemp(dir, "")
		if err == nil {
			err = os.WriteFile(filepath.Join(own, "SKILL.md"), []byte(content), 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestGuidesAreListedAndReadOnDemand(t *testing.T) {
	dir := folder(t, "\uFEFF---\r\nname: booking-a-room\r\ndescription: >\r\n  Book the\r\n  meeting room.\r\nlicense: MIT\r\n---\r\nAsk Odile for the key.\r\n",
		"---\nname: first-message\ndescription: Ours.\n---\nBe brief.")
	fake := llmtest.Start(t, func(p llmtest.Prompt) (answer llmtest.Answer) {
		if answer.Text = "Done."; !p.Contains("Odile") {
			answer.Calls = append(answer.Calls, llmtest.Call("read_guide", apitest.M{"name": "Booking a room"}))
		}
		return answer
	})
	s := apitest.Start(t, store.Config{}, apitest.NoEncoder, apitest.Model(fake), apitest.Configure(func(c *app.Config) { c.Assistant.Guides = dir }))
	ana := s.User("ana")
	if _, err := s.Chat.Send(t.Context(), access.Person(ana.ID), chat.Message{Text: "I need the room"}); err != nil {
		t.Fatal(err)
	}
	s.Drain()
	if prompts := fake.Prompts(); len(prompts) != 2 || !prompts[0].Contains("booking-a-room: Book the meeting room.") || !prompts[0].Offers("read_guide") {
		t.Errorf("the prompts were %v", prompts)
	}
	ana.Browser.MustTool("read_guide", apitest.M{"name": "first-message"}).Is("text", "Be brief.")
	ana.Browser.Tool("read_guide", apitest.M{"name": "../secret"}).Refused("booking-a-room, daily-summary")
	if s.Gate.Skill("read_weather") != nil {
		t.Error("a server without a weather service offers the weather")
	}

	builtIn, err := guide.Load("")
	if err != nil || len(builtIn) != 3 {
		t.Fatal(builtIn, err)
	}
	for _, one := range builtIn {
		for _, name := range regexp.MustCompile(`[a-z]+(_[a-z]+)+`).FindAllString(one.Text, -1) {
			if s.Gate.Skill(name) == nil {
				t.Errorf("%s names %s, which is no tool", one.Name, name)
			}
		}
	}
}

func TestABadGuideIsNamedWithItsFault(t *testing.T) {
	const good = "---\nname: a\ndescription: b\n---\nc"
	for want, files := range map[string][]string{
		"holds no guide":          nil,
		"SKILL.md: it must start": {"# Just text"},
		"line 3":                  {"---\nname: a\ndescription: b: c\n---\nd"},
		"its name":                {"---\nname: A b\ndescription: c\n---\nd"},
		"its description":         {"---\nname: a\n---\nc"},
		"no instructions":         {"---\nname: a\ndescription: b\n---"},
		"named a too":             {good, good},
		"64 KB":                   {good + strings.Repeat("c", 64<<10)},
	} {
		if _, err := guide.Load(folder(t, files...)); !fault.Is(err, fault.Invalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
