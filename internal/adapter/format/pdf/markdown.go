package pdf

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// printer writes blocks as Markdown.
type printer struct {
	ours       bool
	known      map[string]bool // the document's words, by which a hyphen at a line's end is judged
	hyphenates bool
}

func newPrinter(d *document) *printer {
	p := &printer{ours: d.ours, known: map[string]bool{}}
	words := d.words()
	broken := func(i int) bool {
		return i >= 0 && i+1 < len(words) && strings.HasSuffix(words[i].text, "-") && !words[i].beside(words[i+1])
	}
	for i, w := range words {
		if !broken(i) && !broken(i-1) {
			p.known[bare(w.text)] = true
		}
	}
	breaks, lines := 0, 1
	for i, w := range words {
		if i > 0 && !w.beside(words[i-1]) {
			lines++
		}
		if broken(i) && startsLower(words[i+1].text) {
			breaks++
			p.hyphenates = p.hyphenates || p.known[bare(w.text)+bare(words[i+1].text)]
		}
	}
	// Typesetters, which draw no spaces, hyphenate; browsers and word processors seldom do.
	spaced := len(slices.DeleteFunc(words, func(w *word) bool { return !w.spaced }))
	p.hyphenates = p.hyphenates || spaced < lines || breaks > 2 && breaks*20 > lines
	return p
}

func bare(text string) string {
	return strings.ToLower(strings.TrimFunc(text, func(r rune) bool { return !unicode.IsLetter(r) }))
}

func (p *printer) print(blocks []*block) string {
	var out strings.Builder
	var open []string // the marker of each list item that is open
	var before *block
	for _, b := range blocks {
		if before != nil && before.quoted != b.quoted {
			open = nil
		}
		marker := ""
		if b.kind == item {
			marker = listMarker(b, open)
		}
		if before != nil {
			out.WriteString(between(before, b, marker, open))
		}
		if b.kind == item {
			open = open[:min(len(open), b.depth-1)]
		} else {
			open = open[:min(len(open), b.depth)]
		}
		prefix := strings.Repeat(" ", len(strings.Join(open, "")))
		if b.quoted {
			prefix = "> " + prefix
		}
		for line := range strings.SplitSeq(marker+p.body(b), "\n") {
			out.WriteString(strings.TrimRight(prefix+line, " ") + "\n")
		}
		if b.kind == item {
			open = append(open, marker)
		}
		before = b
	}
	return out.String()
}

// between is the blank line before a block, which the items of a list go without.
func between(before, b *block, marker string, open []string) string {
	mayInterrupt := marker == "- " || marker == "1. "
	if before.kind == item && b.kind == item && before.quoted == b.quoted {
		if b.depth > len(open) && mayInterrupt || b.depth <= len(open) && (b.depth > 1 || (open[0] == "- ") == (marker == "- ")) {
			return ""
		}
	}
	if before.quoted && b.quoted {
		return ">\n"
	}
	return "\n"
}

func listMarker(b *block, open []string) string {
	if !counter.MatchString(b.marker) {
		return "- "
	}
	if numbers := digits.FindAllString(b.marker, -1); len(numbers) > 0 {
		return last(numbers) + ". "
	}
	n := 0 // Markdown has no letters or numerals to count with
	if b.depth <= len(open) {
		n, _ = strconv.Atoi(strings.TrimSuffix(open[b.depth-1], ". ")) // a bullet counts as none
	}
	return strconv.Itoa(n+1) + ". "
}

var checkboxes = map[string]string{"☐": "[ ] ", "☑": "[x] ", "☒": "[x] "}

func (p *printer) body(b *block) string {
	switch b.kind {
	case heading:
		text := p.inline(b.words, style{bold: true, italic: every(b.words, isItalic)})
		if strings.HasSuffix(text, "#") && !strings.HasSuffix(text, `\#`) {
			text = text[:len(text)-1] + `\#`
		}
		return strings.Repeat("#", min(b.level, deepestHeading)) + " " + text
	case code:
		text := codeOf(b.words)
		fence := strings.Repeat("`", max(3, longestTicks(text)+1))
		return fence + "\n" + text + "\n" + fence
	case table:
		return p.table(b.rows)
	case item:
		if len(b.words) > 1 && checkboxes[b.words[0].text] != "" {
			return checkboxes[b.words[0].text] + p.inline(b.words[1:], style{})
		}
	}
	return checkboxes[b.marker] + escapeStart(p.inline(b.words, style{}))
}

func (p *printer) table(rows [][][]*word) string {
	width := len(slices.MaxFunc(rows, func(a, b [][]*word) int { return len(a) - len(b) }))
	var lines []string
	for i, row := range rows {
		cells := make([]string, width)
		for j, cell := range row {
			cells[j] = strings.ReplaceAll(p.inline(cell, style{bold: i == 0}), "|", `\|`)
		}
		if lines = append(lines, "| "+strings.Join(cells, " | ")+" |"); i == 0 {
			lines = append(lines, "|"+strings.Repeat("---|", width))
		}
	}
	return strings.Join(lines, "\n")
}

// codeOf rebuilds indents and blank lines from where the words lie.
func codeOf(words []*word) string {
	left, step := math.Inf(1), 1.7*words[0].size
	for i, w := range words {
		left = min(left, w.left)
		if i > 0 && !w.beside(words[i-1]) && w.base > words[i-1].base {
			step = min(step, w.base-words[i-1].base)
		}
	}
	count := func(length, unit float64) int { return int(min(200, max(0, math.Round(length/max(unit, 1))))) }
	var text strings.Builder
	for i, w := range words {
		from := left
		if i > 0 && w.beside(words[i-1]) {
			from = words[i-1].right
		} else if i > 0 {
			text.WriteString(strings.Repeat("\n", max(1, count(w.base-words[i-1].base, step))))
		}
		text.WriteString(strings.Repeat(" ", count(w.left-from, w.width()/float64(utf8.RuneCountInString(w.text)))) + w.text)
	}
	return text.String()
}

var ticks = regexp.MustCompile("`+")

func longestTicks(text string) (longest int) {
	for _, run := range ticks.FindAllString(text, -1) {
		longest = max(longest, len(run))
	}
	return longest
}

// span is text in one style, and the space before it.
type span struct {
	style
	space string
	text  []byte
}

// inline joins words into one line. What is implied, such as a heading's bold, is not marked.
func (p *printer) inline(words []*word, implied style) string {
	var spans []*span
	for i, w := range words {
		s, space := w.style, ""
		s.bold, s.italic = s.bold && !implied.bold, s.italic && !implied.italic
		if i > 0 {
			var cut int
			space, cut = p.joint(words[i-1], w)
			last(spans).text = last(spans).text[:len(last(spans).text)-cut]
		}
		if i == 0 || last(spans).style != s {
			spans = append(spans, &span{style: s, space: space})
			space = ""
		}
		last(spans).text = append(last(spans).text, space+strings.ReplaceAll(w.text, "\u00AD", "")...)
	}
	return marked(spans)
}

// joint returns what goes between two words, and how many bytes of hyphen to cut from the first.
func (p *printer) joint(a, b *word) (space string, cut int) {
	if a.touches(b) {
		return "", 0
	}
	if a.beside(b) || p.ours && a.spaced {
		return " ", 0
	}
	end, size := utf8.DecodeLastRuneInString(a.text)
	start, _ := utf8.DecodeRuneInString(b.text)
	switch {
	case p.ours, end == '\u00AD', isUnspaced(end) && isUnspaced(start), a.link != "" && a.link == b.link && strings.Contains(a.link, a.text+b.text):
		return "", 0
	case end == '-' && a.link != "" && strings.Contains(a.link, a.text[:len(a.text)-1]+b.text):
		return "", size
	case end == '‐' && unicode.IsLetter(start): // browsers hyphenate with U+2010
		return "", size
	case end != '-' || a.spaced:
		return " ", 0
	case a.text == "-" && !unicode.IsLower(start):
		return " ", 0
	}
	head, tail := bare(a.text), bare(b.text)
	compound := p.known[head+"-"+tail] || p.known[head] && p.known[tail] || strings.Contains(head+tail, "-")
	if unicode.IsLower(start) && head != "" && (p.known[head+tail] || p.hyphenates && !compound) {
		return "", size
	}
	return "", 0
}

func isUnspaced(r rune) bool {
	return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai) || strings.ContainsRune("。、，ー", r)
}
