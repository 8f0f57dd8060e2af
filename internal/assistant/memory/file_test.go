package memory_test

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"parley/internal/core/access"
	"parley/internal/core/store"
	"parley/internal/surface/api/apitest"
)

const notes = `---
updated: 2026-01-04
---
# MEMORY.md
<!-- kept by
my assistant -->

## Allergies
- peanuts
- **Shellfish**, mildly

## Family
* Inês
  * is my sister, and she
    lives in Évora
1. [x] Two cats

***
# Work
| Client | Rate |
|---|---|
| Barro | €60 |
`

func TestImportReadsFilesAsPeopleSaveThem(t *testing.T) {
	s := apitest.Start(t, store.Config{}, apitest.NoEncoder)
	ana := access.Person(s.User("ana").ID)
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(notes, "\n", "\r\n"))
	const noted = "Allergies: peanuts|Allergies: Shellfish, mildly|Family: Inês: is my sister, and she lives in Évora|Family: Two cats|Work: Client: Barro; Rate: €60"
	for _, c := range []struct{ name, content, want, refusal string }{
		{"MEMORY.md", notes, noted, ""},
		{"MEMORY.MD", "\uFEFF" + strings.ReplaceAll(notes, "\n", "\r\n"), noted, ""},
		{"notepad.txt", wide, noted, ""},
		{"old.txt", "Likes caf\xe9s\rlikes tea\r\rLikes tea.", "Likes cafés|likes tea", ""},
		{"", "Here is what I remember about you:\n\n```\n[2025-03-01] - Runs a bakery.\n[2025-04-01] - Has a son.\n```", "[2025-03-01] - Runs a bakery.|[2025-04-01] - Has a son.", ""},
		{"", "**Never suggest:**\n• meat\n\nI have been looking for a studio near the river for a year, and\nwould share one.\n-5 is my limit",
			"Never suggest: meat|I have been looking for a studio near the river for a year, and would share one.|-5 is my limit", ""},
		{"", "Tools\n-----\nVim\nC#", "Tools: Vim|Tools: C#", ""},
		{"log.txt", "\x1b[1;32m- Tea\x1b[0m", "Tea", ""},
		{"a.json", `["Tea", " ", null, "Jazz"]`, "Tea|Jazz", ""},
		{"a.json", `{"memories":[{"id":1,"Content":"Tea"},{"memory":"Jazz"},{"key":"City","value":"Porto"}]}`, "Tea|Jazz|City: Porto", ""},
		{"a.jsonl", `{"name":"Inês","observations":["is a dentist"]}` + "\n" + `{"text":"Tea"}`, "Inês: is a dentist|Tea", ""},
		{"", "```json\n[\"Tea\"]\n```", "Tea", ""},
		{"a.json", "[\"Tea\",\n\"Jazz\" \"Rain\"]", "", "near line 2"},
		{"a.json", `["Tea", {"id": 2}]`, "", "item 2 has no text"},
		{"a.json", `["Tea"`, "", "ends too early"},
		{"a.txt", "Tea\n\n" + strings.Repeat("a", 2049), "", "line 3. One memory can be at most 2 KB"},
		{"a.md", "# Memory\n", "", "no memory in it"},
		{"a.txt", `{\rtf1 Tea}`, "", "not plain text"},
		{"a.docx", "Tea", "", "not plain text"},
	} {
		added, _, err := s.Memory.Import(t.Context(), ana, c.name, []byte(c.content))
		if (err == nil) != (c.refusal == "") || err != nil && !strings.Contains(err.Error(), c.refusal) {
			t.Errorf("%.40q: %v, want %q", c.content, err, c.refusal)
		}
		file, _ := s.Memory.Markdown(t.Context(), ana)
		if got := strings.Join(strings.Split(strings.TrimSpace(string(file)), "\n- ")[1:], "|"); got != c.want {
			t.Errorf("%.40q:\n got %s\nwant %s", c.content, got, c.want)
		}
		if again, repeats, _ := s.Memory.Import(t.Context(), ana, "MEMORY.md", file); again != 0 || repeats != added {
			t.Errorf("%.40q: its download read back as %d new and %d repeats", c.content, again, repeats)
		}
		if err := s.Memory.RemoveAll(t.Context(), ana); err != nil {
			t.Fatal(err)
		}
	}

	s.Memory.Limits.PersonBytes = 10
	for _, c := range []struct{ content, refusal string }{{"Tea\nJazz\nRain", "10 bytes, which this passes at line 3"}, {"Tea\nJazz", ""}, {"Sun\nRain", "4 bytes over"}} {
		if _, _, err := s.Memory.Import(t.Context(), ana, "", []byte(c.content)); (err == nil) != (c.refusal == "") || err != nil && !strings.Contains(err.Error(), c.refusal) {
			t.Errorf("%q: %v, want %q", c.content, err, c.refusal)
		}
	}
	if kept, _ := s.Memory.List(t.Context(), ana); len(kept) != 2 {
		t.Errorf("a refused import left %v", kept)
	}
}
