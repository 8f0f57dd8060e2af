package ui_test

import (
	"strings"
	"testing"

	"github.com/a-h/templ"

	"parley/internal/core/outline"
	"parley/internal/surface/web/ui"
)

func drawn(t *testing.T, component templ.Component) string {
	t.Helper()
	html, err := templ.ToGoHTML(t.Context(), component)
	if err != nil {
		t.Fatal(err)
	}
	return string(html)
}

func TestMarkdownDrawsNothingThatActsOrLoads(t *testing.T) {
	const outward = ` rel="nofollow noreferrer noopener" target="_blank"`
	for source, want := range map[string]string{
		"**a**\nb":                        "<p><strong>a</strong><br>\nb</p>",
		"<script>alert(1)</script>":       "<p>&lt;script&gt;alert(1)&lt;/script&gt;</p>",
		"a <b hx-get=x>b</b> <!-- c -->":  "<p>a &lt;b hx-get=x&gt;b&lt;/b&gt; &lt;!-- c --&gt;</p>",
		"[a](javascript:alert(1))":        "<p>a</p>",
		"[a](data:image/png;base64,AAAA)": "<p>a</p>",
		"![a](https://example.org/a.png)": `<p><a href="https://example.org/a.png"` + outward + ">a</a></p>",
		"![](https://example.org/a.png)":  `<p><a href="https://example.org/a.png"` + outward + ">https://example.org/a.png</a></p>",
		"see https://example.org":         `<p>see <a href="https://example.org"` + outward + ">https://example.org</a></p>",
		"[note]: tomorrow":                "<p>[note]: tomorrow</p>",
		"(www.example.org/a_(b)_c).":      `<p>(<a href="https://www.example.org/a_(b)_c"` + outward + ">www.example.org/a_(b)_c</a>).</p>",
		"jo@example.org!":                 `<p><a href="mailto:jo@example.org" rel="nofollow noreferrer">jo@example.org</a>!</p>`,
		"[![a](/a.png)](/b)":              `<p><a href="/b" rel="nofollow noreferrer">a</a></p>`,
		strings.Repeat("*a* ", 600) + "b": "<p>" + strings.Repeat("<em>a</em> ", 600) + "b</p>",
		`www\.example\.org https\://a`:    "<p>www.example.org https://a</p>",
		"3. c":                            "<ol start=\"3\">\n<li>c</li>\n</ol>",
	} {
		if got, want := drawn(t, ui.Markdown(source)), `<div class="markdown">`+want+"\n</div>"; got != want {
			t.Errorf("%q:\n got %q\nwant %q", source, got, want)
		}
	}
}

func TestUnmarkedKeepsOnlyTheWords(t *testing.T) {
	if got := ui.Unmarked("**Tom & Jo**\n\n- [a < b](https://example.org)"); got != "Tom & Jo a < b" {
		t.Errorf("got %q", got)
	}
}

func TestEachPassageHoldsItsOwnSection(t *testing.T) {
	passages := ui.Passages([]outline.Section{
		{Body: "---\nby: Jo\n---\nSee [the plan][p].\nSoon."},
		{Depth: 1, Heading: "A *b* <i>", Body: "```\nleft open"},
		{Depth: 2, Body: "a|b\n-|-:\n`x\\|y`|1<br>2"},
		{Depth: 2, Heading: "Tasks", Body: "- [x] dig\n- [ ] sow\n\n> # quoted\n\n[p]: /plan"},
	})
	for i, wants := range [][]string{
		{"<code>---\nby: Jo", `<a href="/plan"`, "</a>.\nSoon."},
		{"<code>left open\n</code>"},
		{`<div class="scroll"`, "<td><code>x|y</code></td>", `<td class="to-right">1<br>`},
		{`aria-label="Done:"></span>dig`, `aria-label="To do:"></span>sow`, "<h6>quoted</h6>\n</blockquote>\n</div>"},
	} {
		for _, want := range wants {
			if body := drawn(t, passages[i].Body); !strings.Contains(body, want) {
				t.Errorf("section %d has no %q: %q", i, want, body)
			}
		}
	}
	if heading := drawn(t, passages[1].Heading); heading != "A <em>b</em> &lt;i&gt;" || passages[1].Words != "A b <i>" {
		t.Errorf("the heading is %q, and its words are %q", heading, passages[1].Words)
	}
}

func TestASmallTextCannotMakeAHugePage(t *testing.T) {
	for _, source := range []string{
		"[a]: /" + strings.Repeat("a", 5000) + "\n\n" + strings.Repeat("[a]\n\n", 1000),
		strings.Repeat("|a", 1000) + "\n" + strings.Repeat("|-", 1000) + strings.Repeat("\n|", 1000),
		strings.Repeat(">", 10_000),
	} {
		if size := len(drawn(t, ui.Markdown(source))); size > 50*len(source) {
			t.Errorf("%.20q: %d bytes made %d", source, len(source), size)
		}
	}
}

func TestOnlyLinksToOtherServersOpenANewTab(t *testing.T) {
	ctx := ui.WithScene(t.Context(), ui.Scene{Origin: "https://parley.example"})
	for address, outward := range map[string]bool{
		"https://parley.example/rooms": false, "https://parley.example.org/rooms": true, "https://parley.example@example.org/": true,
		"https://example.org/?https://parley.example/": true,
	} {
		html, err := templ.ToGoHTML(ctx, ui.Markdown("[own](https://parley.example/) [a]("+address+")"))
		if err != nil || strings.Contains(string(html), "_blank") != outward {
			t.Errorf("%s: %s (%v)", address, html, err)
		}
	}
}
