package ui_test

import (
	"strings"
	"testing"

	"parley/internal/surface/web/ui"
)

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
		"a|b\n-|-":                        "<p>a|b<br>\n-|-</p>",
		strings.Repeat(">", 1001):         `<p class="prose">` + strings.Repeat("&gt;", 1001) + "</p>",
		"3. c":                            "<ol start=\"3\">\n<li>c</li>\n</ol>",
	} {
		var drawn strings.Builder
		if err := ui.Markdown(source).Render(t.Context(), &drawn); err != nil {
			t.Fatal(err)
		}
		if want = `<div class="markdown">` + want + "\n</div>"; drawn.String() != want {
			t.Errorf("%q:\n got %q\nwant %q", source, drawn.String(), want)
		}
	}
}

func TestUnmarkedKeepsOnlyTheWords(t *testing.T) {
	if got := ui.Unmarked("**Tom & Jo**\n\n- [a < b](https://example.org)"); got != "Tom & Jo a < b" {
		t.Errorf("got %q", got)
	}
}
