package format

import (
	"fmt"
	"html"
	"strings"
)

const pageHead = `<!doctype html>
<html>
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<style>
:root { color-scheme: light dark }
body { font: 1rem/1.55 system-ui, sans-serif; max-width: 46rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word }
h1.title { font-size: 2.4rem }
li > p { margin: .25rem 0 }
pre { background: #8882; padding: .75rem; white-space: pre-wrap }
blockquote { border-left: 3px solid #8888; margin-left: 0; padding-left: 1rem }
table { border-collapse: collapse; margin: 1rem 0 }
th, td { border: 1px solid #8888; padding: .3rem .6rem; vertical-align: top }
th:not([align]) { text-align: left }
</style>
`

func writeHTML(j *job, title, markdown string) ([]byte, error) {
	var out strings.Builder
	blocks := j.blocksOf(markdown)
	fmt.Fprintf(&out, "%s<title>%s</title>\n</head>\n<body>\n", pageHead, html.EscapeString(title))
	if showsTitle(title, blocks) {
		fmt.Fprintf(&out, "<h1 class=\"title\">%s</h1>\n", html.EscapeString(title))
	}
	var open []*frame
	headings := anchors{}
	for _, b := range blocks {
		box := changeFrames(&out, open, b.in)
		switch open = b.in; b.kind {
		case paragraph:
			fmt.Fprintf(&out, "<p>%s%s</p>\n", box, htmlSpans(b.spans))
		case heading:
			fmt.Fprintf(&out, "<h%d id=\"%s\">%s</h%[1]d>\n", b.level, headings.add(b.spans), htmlSpans(b.spans))
		case listing:
			class := ""
			if languageName.MatchString(b.language) {
				class = ` class="language-` + b.language + `"`
			}
			fmt.Fprintf(&out, "<pre><code%s>%s\n</code></pre>\n", class, html.EscapeString(b.code))
		case rule:
			out.WriteString("<hr>\n")
		case table:
			out.WriteString("<table>\n<thead>\n" + htmlRow("th", b.rows[0], b.aligns) + "</thead>\n")
			for _, row := range b.rows[1:] {
				out.WriteString(htmlRow("td", row, b.aligns))
			}
			out.WriteString("</table>\n")
		}
	}
	changeFrames(&out, open, nil)
	out.WriteString("</body>\n</html>\n")
	return []byte(out.String()), nil
}

// changeFrames closes and opens lists and quotations. It returns the box of a task that it opened.
func changeFrames(out *strings.Builder, from, to []*frame) (box string) {
	n, left := shared(from, to)
	sameList := n < len(to) && to[n].follows(left)
	for i := len(from) - 1; i >= n; i-- {
		switch f := from[i]; {
		case f.quote:
			out.WriteString("</blockquote>\n")
		case i == n && sameList:
			out.WriteString("</li>\n")
		case f.numbered:
			out.WriteString("</li>\n</ol>\n")
		default:
			out.WriteString("</li>\n</ul>\n")
		}
	}
	for i, f := range to[n:] {
		switch {
		case f.quote:
			out.WriteString("<blockquote>\n")
		case i == 0 && sameList:
			out.WriteString("<li>")
		case f.numbered:
			fmt.Fprintf(out, "<ol start=\"%d\">\n<li>", f.number)
		default:
			out.WriteString("<ul>\n<li>")
		}
		if box = f.box; box != "" {
			box += " "
		}
	}
	return box
}

func htmlRow(tag string, row []cell, aligns []string) string {
	var out strings.Builder
	for i, c := range row {
		align := ""
		if aligns[i] != "" {
			align = ` align="` + aligns[i] + `"`
		}
		fmt.Fprintf(&out, "<%s%s>%s</%[1]s>", tag, align, htmlSpans(c))
	}
	return "<tr>" + out.String() + "</tr>\n"
}

func htmlSpans(spans []span) string {
	var out strings.Builder
	for _, s := range spans {
		text := strings.ReplaceAll(html.EscapeString(s.text), "\n", "<br>")
		for i, look := range []style{mono, struck, italic, bold} {
			if tag := []string{"code", "del", "em", "strong"}[i]; s.style&look != 0 {
				text = "<" + tag + ">" + text + "</" + tag + ">"
			}
		}
		if s.link != "" {
			text = `<a href="` + html.EscapeString(s.link) + `">` + text + "</a>"
		}
		out.WriteString(text)
	}
	return out.String()
}
