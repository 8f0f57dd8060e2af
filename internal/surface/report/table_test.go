package report_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mattn/go-runewidth"

	"parley/internal/discovery/summary"
	"parley/internal/surface/report"
)

func init() {
	runewidth.DefaultCondition.EastAsianWidth = false // whatever the locale of the machine
}

func table(t *testing.T, s *summary.Summary, width int) string {
	t.Helper()
	var out strings.Builder
	must(t, report.Table(&out, s, width))
	return out.String()
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%.2000s", part, text)
		}
	}
}

func TestTable(t *testing.T) {
	equal(t, "table", "\n"+table(t, community(), 68), `
Score  Who should meet  Why
─────  ───────────────  ────────────────────────────────────────────
 87.5  Ana Reis         Ana seeks “a piano teacher”. Bo offers
       & Bo Lund        “piano lessons”.

Unmatched        Why
───────────────  ───────────────────────────────────────────────────
Cy Park          Nobody else is in Oslo.

3 people, 1 introduction, 1 declined in negotiation, 1 unmatched.
`)
}

func TestTableWithoutIntroductions(t *testing.T) {
	equal(t, "table", table(t, &summary.Summary{}, 0),
		"No introductions.\n\n0 people, 0 introductions, 0 declined in negotiation, 0 unmatched.\n")
}

func TestTableFitsTheTerminal(t *testing.T) {
	for _, text := range []string{
		pianoReason,
		strings.Repeat("ピアノの先生を探しています", 8),
		strings.Repeat("👩\u200d🔬 é ", 40),
		strings.Repeat("x", 30000),
		strings.Repeat("\u1100", 35), // one cluster, wider than a column
	} {
		for _, width := range []int{24, 41, 63, 64, 80, 133} {
			out := table(t, saying(text), width)
			for line := range strings.Lines(out) {
				if got := runewidth.StringWidth(line); got > width {
					t.Errorf("a line of %d columns in a terminal of %d: %q", got, width, line)
				}
			}
			if len(out) > 10000 {
				t.Errorf("one introduction took %d bytes", len(out))
			}
		}
	}
}

func TestTableCannotDriveTheTerminal(t *testing.T) {
	out := table(t, saying("a\x1b[2J\r\u202e\ab"), 80)
	if strings.ContainsAny(out, "\x1b\r\u202e\a") {
		t.Errorf("control characters in %q", out)
	}
	contains(t, out, "a b")
}

func TestTableTellsNamesakesApart(t *testing.T) {
	s := community()
	for i := range s.People {
		s.People[i].Name = "Sam"
	}
	contains(t, table(t, s, 100), "Sam (ana@example.org)", "& Sam (bo@example.org)", "Sam (3)")
}

func TestTableShowsTheStartOfALargeResult(t *testing.T) {
	s := crowd(1201, tree)
	for i := range 30 {
		id := fmt.Sprint("alone", i)
		s.People = append(s.People, summary.Person{ID: id, Email: id + "@example.org"})
		s.Unmatched = append(s.Unmatched, summary.Unmatched{Person: id, Why: "Wrote nothing."})
	}
	out := table(t, s, 100)
	equal(t, "introductions shown", strings.Count(out, "Both row."), 100)
	equal(t, "unmatched shown", strings.Count(out, "Wrote nothing."), 25)
	contains(t, out, "best 100 of 1,200 introductions. --out", "alone0@example.org", "5 more unmatched", "1,231 people")
}

func TestPlain(t *testing.T) {
	for text, want := range map[string]string{
		"Zoë 李 👩\u200d🔬":                 "Zoë 李 👩\u200d🔬",
		" a\r\n\tb\u2028c ":              "a b c",
		"\x1b[1;31mred\x1b[0m":           "red",
		"\x1b]0;title\aa\x1b]8;;x\x1b\\": "a",
		"\x1b\x1b[0m[2J":                 "[2J",
		"a\x00\b\x7f\u009bb":             "ab",
		"a\u202eb\u2066c\u200f":          "abc",
		"a\x9bb":                         "a\uFFFDb",
	} {
		equal(t, fmt.Sprintf("Plain(%q)", text), report.Plain(text), want)
	}
}
