package format_test

import (
	"strings"
	"testing"

	"golang.org/x/net/html"
)

func TestPages(t *testing.T) {
	for name, c := range map[string]struct {
		page, want string
		warnings   []string
	}{
		"unsafe": {
			`<script>x()</script><p onclick="x()"><a href=" JaVa&#9;script:x()">a</a> <a href="data:text/html,x">b</a> &lt;script&gt;<img src="data:x"><iframe src="x"></iframe><i hidden>c</i>`,
			"a b \\<script>\n", []string{"Scripts", "unsafe", "Pictures", "Embedded", "Hidden"},
		},
		"Google Docs": {
			`<style>.c1{color:#000;font-weight:700}.c2{font-style:italic}</style><b style="font-weight:normal"><p class="title">T</p><p><span class="c1 c2">a</span>
			<a href="https://www.google.com/url?q=https://example.org/?x%3D1&amp;sa=D">b</a></p>
			<ol class="lst-kix_x-0"><li>c</ol><ul class="lst-kix_x-1"><li>d</ul><ol class="lst-kix_x-0" start="2"><li>e</ol></b>`,
			"***a*** [b](https://example.org/?x=1)\n\n1. c\n   - d\n2. e\n", nil,
		},
		"Word": {
			`<p style='mso-list:l0 level1 lfo1'><![if !supportLists]><span style='mso-list:Ignore'>3.<span>&nbsp;</span></span><![endif]>a<o:p></o:p></p>
			<p style='mso-list:l0 level2 lfo1'><span style='mso-list:Ignore'>o</span>b</p><p><o:p>&nbsp;</o:p></p>`,
			"3. a\n   - b\n", nil,
		},
		"loose lists": {
			`<ul><li><input type=checkbox checked> a</li><ul><li>b<br>c</ul><li></li></ul>d<pre class="lang-go">` + "```</pre>",
			"- [x] a\n  - b  \n    c\n\nd\n\n````go\n```\n````\n", nil,
		},
		"tables": {
			`<table><tr><td><h1>A</h1><table><caption>b</caption><tr><th rowspan=2>c<th colspan=2 align=right>d<tr><td>e<td><code>|</code></table></table>`,
			"# A\n\nb\n\n| c | d |  |\n| --- | ---: | --- |\n|  | e | `\\|` |\n", []string{"Merged"},
		},
		"a declared encoding": {"<meta charset=windows-1251><p>\xcf\xf0\xe8\xe2\xe5\xf2", "Привет\n", nil},
	} {
		t.Run(name, func(t *testing.T) { expect(t, read(t, "a.html", []byte(c.page)), c.want, c.warnings...) })
	}
}

func TestExportedPageRunsAndLoadsNothing(t *testing.T) {
	exported := write(t, "html", "</title><script>x()</script>", `<script>x()</script>

[a](javascript:x()) [b](&#106;avascript:x()) <vbscript:x> [c](\\\\host) <img src=x onerror=x()> ![d](https://example.org/"onclick="x)

`+"```\"onclick=\"x\n</pre><script>\n```")
	links := 0
	for node := range must(html.Parse(strings.NewReader(string(exported.Data)))).Descendants() {
		if node.Type == html.ElementNode && (node.Data == "script" || node.Data == "img") {
			t.Errorf("the page has a %s", node.Data)
		}
		for _, a := range node.Attr {
			if a.Key == "href" && strings.HasPrefix(a.Val, "https://example.org/") {
				links++
			} else if a.Key == "href" || strings.HasPrefix(a.Key, "on") {
				t.Errorf("the page has %s=%q", a.Key, a.Val)
			}
		}
	}
	if links != 1 || len(exported.Warnings) != 2 {
		t.Errorf("%d links, and the warnings %q", links, exported.Warnings)
	}
}
