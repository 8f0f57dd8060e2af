package format

import (
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"

	"parley/internal/core/charset"
	"parley/internal/core/outline"
)

// underlines are the signs under a heading in plain text, by its level.
const underlines = `=-.'"^`

// readText keeps a text's layout (headings, lists, quotations, lines) and takes every other sign as typed.
func readText(j *job, text string) outline.Imported {
	for i := range len(text) { // the parser makes its whole tree before any of it can be counted
		if text[i] == '\n' {
			j.spend(4 * nodeBytes)
		} else if strings.IndexByte("*_[`<>~|+-)", text[i]) >= 0 {
			j.spend(2 * nodeBytes)
		}
	}
	r := markdownReader{job: j, source: []byte(printable(charset.WithoutColours(text))), plain: true}
	r.children(outline.Parse(r.source), nil)
	return outline.Imported{Markdown: j.markdown(r.blocks), Format: "text"}
}

func writeText(j *job, _, markdown string) ([]byte, error) {
	return []byte(j.layOut(j.blocksOf(markdown), textLines)), nil
}

func textLines(b block) string {
	switch b.kind {
	case heading:
		words := spelledOut(b.spans)
		return words + "\n" + strings.Repeat(underlines[b.level-1:b.level], max(3, runewidth.StringWidth(words)))
	case listing:
		return "    " + strings.ReplaceAll(b.code, "\n", "\n    ")
	case rule:
		return "* * *"
	case table:
		return textTable(b.rows)
	}
	return spelledOut(b.spans)
}

func textTable(rows [][]cell) string {
	const widest = 40
	inCell := strings.NewReplacer("|", `\|`, "\n", " ")
	texts, widths := make([][]string, len(rows)), make([]int, len(rows[0]))
	for i, row := range rows {
		for column, c := range row {
			texts[i] = append(texts[i], inCell.Replace(spelledOut(c)))
			widths[column] = min(max(widths[column], 1, runewidth.StringWidth(texts[i][column])), widest)
		}
	}
	var rules, lines []string
	for _, width := range widths {
		rules = append(rules, strings.Repeat("-", width))
	}
	for _, row := range slices.Insert(texts, 1, rules) {
		for column := range row {
			row[column] = runewidth.FillRight(row[column], widths[column])
		}
		lines = append(lines, tableLine(row))
	}
	return strings.Join(lines, "\n")
}

// spelledOut returns the words, with each link's address after its own.
func spelledOut(spans []span) string {
	var out strings.Builder
	for len(spans) > 0 {
		link := spans[0].link
		n := leading(spans, func(s span) bool { return s.link == link })
		words := wordsOf(spans[:n])
		if out.WriteString(words); link != "" && link[0] != '#' && strings.TrimPrefix(link, "mailto:") != words {
			out.WriteString(" (" + link + ")")
		}
		spans = spans[n:]
	}
	return out.String()
}
