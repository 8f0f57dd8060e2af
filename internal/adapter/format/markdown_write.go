package format

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"parley/internal/core/outline"
)

func (j *job) markdown(blocks []block) string { return j.layOut(blocks, j.markdownLines) }

// layOut puts each block's lines behind the markers of its lists and quotations, which plain text shares with Markdown.
func (j *job) layOut(blocks []block, linesOf func(block) string) string {
	var out strings.Builder
	var before block
	markers := map[*frame]string{}
	for i, b := range blocks {
		n, left := shared(before.in, b.in)
		var first, rest, around string
		for depth, f := range b.in {
			if depth >= n {
				markers[f] = marker(f, depth == n && f.follows(left), depth == n && left != nil, markers[left])
			}
			indent := markers[f]
			if !f.quote {
				indent = strings.Repeat(" ", len(indent))
			}
			if rest += indent; depth < n {
				first, around = rest, rest
			} else {
				first += markers[f]
			}
		}
		if i > 0 && !tight(before, b, n, left) {
			out.WriteString(strings.TrimRight(around, " ") + "\n")
		}
		if n < len(b.in) && b.kind == paragraph {
			first += map[string]string{boxOpen: "[ ] ", boxDone: "[x] "}[b.in[len(b.in)-1].box]
		}
		for line := range strings.SplitSeq(linesOf(b), "\n") {
			if j.spend(len(first) + len(line)); line == "" {
				first = strings.TrimRight(first, " ")
			}
			out.WriteString(first + line + "\n")
			first = rest
		}
		before = b
	}
	return out.String()
}

// marker changes the sign after the number when a list begins right after another, or the two would be one.
func marker(f *frame, sameList, adjacent bool, earlier string) string {
	switch {
	case f.quote:
		return "> "
	case !f.numbered:
		return "- "
	}
	sign := ". "
	if sameList && strings.HasSuffix(earlier, ") ") || !sameList && adjacent && strings.HasSuffix(earlier, ". ") {
		sign = ") "
	}
	return fmt.Sprint(min(max(f.number, 0), 999_999_999), sign)
}

// tight reports whether b opens a list item that needs no blank line above it.
func tight(before, b block, n int, left *frame) bool {
	if n == len(b.in) || b.in[n].quote {
		return false
	}
	item := b.in[n]
	return item.follows(left) || left == nil && n > 0 && !b.in[n-1].quote && before.kind == paragraph && (!item.numbered || item.number == 1)
}

var (
	backticks    = regexp.MustCompile("`+")
	closingMarks = regexp.MustCompile(`(^|\s)(#+)$`)
	blockMark    = regexp.MustCompile(`(?m)^(?:[#>=|+-]|:-)`)
	numberMark   = regexp.MustCompile(`(?m)^(\d+)([.)](?:\s|$))`)
	languageName = regexp.MustCompile(`^[\w+#.-]+$`)
)

func (j *job) markdownLines(b block) string {
	switch b.kind {
	case heading:
		return strings.Repeat("#", b.level) + " " + closingMarks.ReplaceAllString(j.inline(b.spans), `$1\$2`)
	case listing:
		fence := fenceFor(b.code, 3)
		return fence + languageName.FindString(b.language) + "\n" + b.code + "\n" + fence
	case rule:
		return "***"
	case table:
		inCell := strings.NewReplacer("|", `\|`, "\n", "<br>")
		var lines []string
		for _, row := range b.rows {
			var cells []string
			for _, c := range row {
				cells = append(cells, inCell.Replace(j.inline(c)))
			}
			lines = append(lines, tableLine(cells))
		}
		var rules []string
		for _, align := range b.aligns {
			rules = append(rules, map[string]string{"": "---", "center": ":---:", "right": "---:"}[align])
		}
		return strings.Join(slices.Insert(lines, 1, tableLine(rules)), "\n")
	}
	return asParagraph(j.inline(b.spans))
}

func tableLine(cells []string) string { return "| " + strings.Join(cells, " | ") + " |" }

func asParagraph(inline string) string {
	inline = numberMark.ReplaceAllString(blockMark.ReplaceAllString(inline, `\$0`), `$1\$2`)
	return strings.ReplaceAll(inline, "\n", "  \n")
}

func fenceFor(code string, least int) string {
	for _, run := range backticks.FindAllString(code, -1) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}

// inline writes spans as Markdown. Whether a * counts as emphasis depends on its
// neighbours, so the result is read back, and emphasis gives way before text does.
func (j *job) inline(spans []span) string {
	if !slices.ContainsFunc(spans, func(s span) bool { return s.style&emphasis != 0 }) {
		return marked(spans)
	}
	if typed := marked(spans); j.readsAs(typed, spans) {
		return typed
	}
	var onWords []span
	for _, s := range spans {
		before, words, after := cutEdges(s.text, func(r rune) bool { return !isWord(r) || s.style&mono != 0 })
		onWords = append(onWords, span{before, s.style & mono, s.link}, span{words, s.style, s.link}, span{after, s.style & mono, s.link})
	}
	if typed := marked(merged(onWords)); j.readsAs(typed, spans) {
		return typed
	}
	j.warn("Some emphasis that Markdown cannot express was left off its text.")
	return marked(without(spans, emphasis))
}

func (j *job) readsAs(typed string, spans []span) bool {
	trial := markdownReader{job: &job{ctx: j.ctx, most: j.most, times: map[string]int{}}, source: []byte(asParagraph(typed))}
	first := outline.Parse(trial.source).FirstChild()
	return first != nil && wordsOf(trial.spans(first)) == wordsOf(spans)
}

func cutEdges(text string, isEdge func(rune) bool) (before, middle, after string) {
	rest := strings.TrimLeftFunc(text, isEdge)
	middle = strings.TrimRightFunc(rest, isEdge)
	return text[:len(text)-len(rest)], middle, rest[len(middle):]
}

var (
	emphases = []struct {
		style style
		mark  string
	}{{italic, "*"}, {bold, "**"}, {struck, "~~"}}
	bareAddress = regexp.MustCompile(`^https?://[!-~]+$`)
)

// marked wraps whichever style or link reaches furthest around the others.
func marked(spans []span) string {
	var parts []string
	for len(spans) > 0 {
		first := spans[0]
		n := leading(spans, func(s span) bool { return s.link != "" && s.link == first.link })
		outer, mark := style(0), ""
		for _, e := range emphases {
			if reach := leading(spans, func(s span) bool { return s.style&e.style != 0 }); reach > n {
				n, outer, mark = reach, e.style, e.mark
			}
		}
		switch {
		case n == 0 && first.style&mono != 0:
			n, parts = 1, append(parts, codeSpan(first.text))
		case n == 0:
			n, parts = 1, append(parts, escaped(first.text))
		case outer != 0:
			before, words, after := cutEdges(marked(without(spans[:n], outer)), unicode.IsSpace)
			if words == "" {
				mark = ""
			}
			parts = append(parts, before+mark+words+mark+after)
		default:
			if last := len(parts) - 1; last >= 0 && strings.HasSuffix(parts[last], "!") {
				parts[last] = strings.TrimSuffix(parts[last], "!") + `\!` // or the link would be a picture
			}
			parts = append(parts, markedLink(slices.Clone(spans[:n])))
		}
		spans = spans[n:]
	}
	return strings.Join(parts, "")
}

var (
	reference   = regexp.MustCompile(`&#?\w+;`)
	parentheses = strings.NewReplacer("(", `\(`, ")", `\)`)
)

func markedLink(spans []span) string {
	link := spans[0].link
	if len(spans) == 1 && spans[0].text == link && spans[0].style == 0 && bareAddress.MatchString(link) {
		return "<" + link + ">"
	}
	for i := range spans {
		spans[i].link = ""
	}
	return "[" + marked(spans) + "](" + reference.ReplaceAllString(parentheses.Replace(link), `\$0`) + ")"
}

func codeSpan(code string) string {
	fence := fenceFor(code, 1)
	if strings.Trim(code, "`") != code || strings.HasPrefix(code, " ") && strings.HasSuffix(code, " ") && strings.Trim(code, " ") != "" {
		code = " " + code + " "
	}
	return fence + code + fence
}

// escaped leaves alone the signs that mean nothing where they stand, as in snake_case or a < b.
func escaped(text string) string {
	var out strings.Builder
	before := ' '
	for i, r := range text {
		after, _ := utf8.DecodeRuneInString(text[i+utf8.RuneLen(r):])
		if strings.ContainsRune("\\*`[]~", r) || r == '<' && after != ' ' || r == '_' && !(isWord(before) && isWord(after)) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
		before = r
	}
	return reference.ReplaceAllString(out.String(), `\$0`)
}
