package channel_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"parley/internal/assistant/channel"
)

const origin = "https://parley.example.org"

func TestMarkdownBecomesWhatAChannelShows(t *testing.T) {
	for _, c := range []struct{ source, plain, marked string }{
		{"# Hi\n\n**a** _b_ `c<d`", "Hi\n\na b c<d", "*Hi*\n\n*a* _b_ `c&lt;d`"},
		{"- a\n  1. b\n  2. c\n- d", "• a\n   1. b\n   2. c\n• d", ""},
		{"```go\nif a {\n  b\n}\n```", "if a {\n  b\n}", "```\nif a {\n  b\n}\n```"},
		{"See [it](/o/1).", "See it (" + origin + "/o/1).", "See <" + origin + "/o/1|it>."},
		{"Node.js, e.g. v1.2 at 3.50", "Node.js, e.g. v1.2 at 3.50", ""},
		{"<!channel> <@U1>", "<!channel> <@U1>", "&lt;!channel&gt; &lt;@U1&gt;"},
		{"a &lt;!here&gt; b\\*", "a <!here> b*", "a &lt;!here&gt; b*"},
		{`\&amp; as typed`, "&amp; as typed", "&amp;amp; as typed"},
		{"[bank](https://evil.com/x) ![](http://10.0.0.1/a)", "bank (https[:]//evil[.]com/x) http[:]//10.0.0[.]1/a", ""},
		{"evil&#46;COM a@b.co.uk пример.рф evil.\u202ecom", "evil[.]COM a@b[.]co[.]uk пример[.]рф evil[.]com", ""},
		{"evil.**com**", "evil[.]com", "evil.*com*"},
		{origin + ".evil.com " + origin + "@evil.com", "https[:]//parley.example[.]org.evil[.]com https[:]//parley.example[.]org@evil[.]com", ""},
		{"[a](//evil.com)", "a (https[:]//parley.example[.]org//evil[.]com)", ""},
	} {
		if c.marked == "" {
			c.marked = c.plain
		}
		if got := channel.Render(channel.Traits{Longest: 400}, origin, c.source); len(got) != 1 || got[0] != c.plain {
			t.Errorf("%q is %q as plain text, want %q", c.source, got, c.plain)
		}
		if got := channel.Render(marked, origin, c.source); len(got) != 1 || got[0] != c.marked {
			t.Errorf("%q is %q with markup, want %q", c.source, got, c.marked)
		}
	}
}

func TestLongTextIsSplitAndNothingIsLost(t *testing.T) {
	word := rapid.SampledFrom([]string{"x", "ü", "語", " ", " ", "\n", "\n\n", "&", strings.Repeat("語&", 90)})
	rapid.Check(t, func(t *rapid.T) {
		source := strings.Join(rapid.SliceOfN(word, 0, 60).Draw(t, "words"), "")
		fence := rapid.SampledFrom([]string{"", "```"}).Draw(t, "fence")
		parts := channel.Render(marked, origin, fence+"\n"+source+"\n"+fence)
		var whole string
		for _, part := range parts {
			if len(part) > marked.Longest || !utf8.ValidString(part) || !strings.HasPrefix(part, fence) || !strings.HasSuffix(part, fence) {
				t.Fatalf("a part is %q", part)
			}
			whole += strings.NewReplacer("```", "", "&amp;", "&").Replace(part)
		}
		if strings.Join(strings.Fields(whole), "") != strings.Join(strings.Fields(source), "") {
			t.Fatalf("%q became %q", source, parts)
		}
	})
}
