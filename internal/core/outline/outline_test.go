package outline_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"parley/internal/core/outline"
)

type sections = []outline.Section

func at(depth int, heading, body string) outline.Section {
	return outline.Section{Depth: depth, Heading: heading, Body: body}
}

func TestSplit(t *testing.T) {
	for markdown, want := range map[string]sections{
		"":                                  {},
		"\uFEFFa\r\n\r\n# One #\r\nb  \r\n": {at(0, "", "a"), at(1, "One", "b  ")},
		"One\nmore\n===\nTwo\n---\n\n    c": {at(1, "One more", ""), at(2, "Two", "    c")},
		"# A\n### C\n###### F\nx\n#":        {at(1, "A", ""), at(3, "C", "###### F\nx"), at(1, "", "")},
		"```\n# a\n```\n> # b\n- # c\n#tag": {at(0, "", "```\n# a\n```\n> # b\n- # c\n#tag")},
		"[a]: /b\nOne\n===\n[a]":            {at(0, "", "[a]: /b"), at(1, "One", "[a]")},
		"x\na|b\n-|-\n---":                  {at(0, "", "x\na|b\n-|-\n---")},
		"a|b\n-|-\nc|d\n---":                {at(0, "", "a|b\n-|-\nc|d\n---")},
		"---\ntitle: T\n---\n# C# *and* F#": {at(0, "", "---\ntitle: T\n---"), at(1, "C# *and* F#", "")},
	} {
		if got := outline.Split(markdown); !slices.Equal(got, want) {
			t.Errorf("%q: got %#v, want %#v", markdown, got, want)
		}
	}
}

func TestTidyMarkdownComesBackWhole(t *testing.T) {
	const markdown = "Before [it].\n\n# One\n\n* a\n*   b\n\n\n```go\n# x\n```\n\n### Three\n\n## Two\n\n[it]: https://example.org\n"
	if got := outline.Join(outline.Split(markdown)); got != markdown {
		t.Errorf("got %q", got)
	}
}

var hostile = rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{
	"\n", "\n", "\n", "\n\n", "\r", "\r\n", " ", "    ", "\t", "\f", "\v", "#", "# ", "## ", "###### ", " #", "\\", "===", "---", "a", "b: c",
	"```", "````", "~~~", "> ", "- ", "1. ", "<!--", "-->", "<pre>", "<SCRIPT", "<?", "<!A", "<![CDATA[", "<div>", "[a]: b", "[a]", "|", "-|-", "\na|b\n-|-\n",
	"\uFEFF", "\x00", "\xff", "\u00a0", "*", "`",
}), 0, 40), func(parts []string) string { return strings.Join(parts, "") })

func TestJoinKeepsSections(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		markdown := hostile.Draw(t, "markdown")
		want := outline.Split(markdown)
		if got := outline.Split(outline.Join(want)); !slices.Equal(got, want) {
			t.Fatalf("got %#v, want %#v", got, want)
		}
		last := outline.Section{Depth: 2, Heading: "Last #", Body: "end"}
		joined := outline.Join(sections{{Depth: 1, Heading: "First", Body: markdown}, last})
		if got := outline.Split(joined); got[len(got)-1] != last {
			t.Fatalf("the last section was swallowed in %q", joined)
		}
	})
}

func TestPlainText(t *testing.T) {
	got := outline.PlainText("# A *b*\n\n- [x] [c++](http://x) \\* &amp; `&amp;`\n\n| d | `e\\|f` |\n|-|-|\n\n```\ng\n```\n<p>h</p>\n\nList<String> ![i](j)\n\n[k]: l")
	if want := "A b\nc++ * & &amp;\nd e|f\ng\nh\nList<String> i"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// Each of these takes goldmark minutes or gigabytes when it is not held back.
func TestHostileMarkdownEnds(t *testing.T) {
	const n = 50_000
	repeat := strings.Repeat
	for _, markdown := range []string{
		repeat("- ", n) + "a" + repeat("\n", n), repeat(">", 4*n), repeat("[a](", n), repeat("*a_ ", n), repeat("[", n) + repeat("]", n),
		repeat("[a]: b\n", n), repeat("a|", n) + "\n" + repeat("-|", n) + repeat("\na", n), repeat("a <!--", n), "a|b\n-|-" + repeat("\n`\\|`", n),
	} {
		markdown += "\n\n# End"
		if got := outline.Split(markdown); got[len(got)-1].Heading != "End" || !strings.HasSuffix(outline.PlainText(markdown), "End") {
			t.Errorf("the end of %.20q was lost", markdown)
		}
	}
}
