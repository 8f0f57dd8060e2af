package pdf

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

var (
	counter    = regexp.MustCompile(`^\(?(\d{1,3}|\d{1,2}(\.\d{1,2})+|[a-zA-Z]|[ivx]{2,5}|[IVX]{2,5})[.)]$`)
	dash       = regexp.MustCompile(`^[-–—*+o]$`)
	endsPhrase = regexp.MustCompile(`[.!?:;。]["'”’)]*$`)
)

func isBullet(text string) bool {
	return utf8.RuneCountInString(text) == 1 && strings.Contains("•◦▪▫■□●○‣⁃·∙◆◇♦❖➢➤►▸▶✓✔☐☑☒", text)
}

// markerLength counts the words at the start that may be a list's marker.
func markerLength(words []*word) int {
	n := 1
	for n < min(3, len(words)) && words[n-1].touches(words[n]) && !isBullet(words[0].text) {
		n++
	}
	if text := textOf(words[:n]); isBullet(text) || counter.MatchString(text) || dash.MatchString(text) {
		return n
	}
	return 0
}

// passage is a block while its lines are gathered.
type passage struct {
	block
	lines      []*line
	markerSize int // in words
}

// edge is where the passage starts, and textEdge where its text does, after any marker.
func (p *passage) edge() float64 { return p.lines[0].left - p.lines[0].flow.shift }
func (p *passage) textEdge() float64 {
	if p.markerSize == 0 {
		return p.edge()
	}
	return p.lines[0].words[p.markerSize].left - p.lines[0].flow.shift
}

// layout finds blocks by where their lines lie.
type layout struct {
	doc     *document
	leading float64 // from baseline to baseline within a paragraph, in font sizes
	text    box     // around the text of all pages
}

func (d *document) layoutBlocks(pages []*page) []*block {
	var lines []*line
	for _, p := range pages {
		lines = append(lines, p.lines()...)
	}
	if len(lines) == 0 {
		return nil
	}
	l := &layout{doc: d}
	l.measure(lines)
	var passages []*passage
	for at := 0; at < len(lines); {
		found, from, to := l.nextTable(lines, at)
		passages = append(passages, l.passages(lines[at:from])...)
		passages, at = append(passages, found...), to
	}
	return l.nest(passages)
}

func (l *layout) measure(lines []*line) {
	l.text = lines[0].box
	for _, ln := range lines {
		if ln.words[0].turn == 0 {
			l.text = l.text.union(ln.box)
		}
	}
	var ends []float64
	for i, ln := range lines[1:] {
		if before := lines[i]; len(before.phrases) == 1 && len(before.words) > 4 && !every(before.words, isMono) && startsLower(ln.words[0].text) {
			ends = append(ends, before.right)
		}
	}
	if slices.Sort(ends); len(ends) >= 8 { // a wide table or a long line of code does not move the margin
		l.text.right = ends[len(ends)*7/8]
	} else if p := lines[0].flow.page; l.text.width() < p.width()/2 { // no line is full, so suppose equal margins
		l.text.right = max(l.text.right, p.right-(l.text.left-p.left))
	}
	if l.doc.ours {
		l.leading, l.text.left, l.text.right = leading, margin, margin+textWidth
		return
	}
	var steps []float64
	for i, ln := range lines[1:] {
		before := lines[i]
		if step := (ln.base - before.base) / ln.size; before.flow == ln.flow && before.size == ln.size && len(before.phrases) == 1 &&
			step > 0.9 && step < 2.6 && len(before.words) > 4 && !endsPhrase.MatchString(last(before.words).text) && startsLower(ln.words[0].text) {
			steps = append(steps, step)
		}
	}
	l.leading = 1.35
	if slices.Sort(steps); len(steps) > 0 {
		l.leading = steps[len(steps)/2]
	}
}

func startsLower(text string) bool {
	r, _ := utf8.DecodeRuneInString(text)
	return unicode.IsLower(r)
}

// tight reports whether b is no further below a than the lines of a paragraph are.
func (l *layout) tight(a, b *line) bool {
	return a.flow == b.flow && b.base-a.base < (l.leading+0.18)*max(a.size, b.size)
}

// wraps reports whether a ended because b's first word did not fit.
func (l *layout) wraps(a, b *line) bool {
	area := l.text
	if a.flow.column {
		area = a.flow.box
	}
	end := 1
	for end < len(b.words) && b.words[end-1].touches(b.words[end]) {
		end++
	}
	if a.right+a.size+b.words[end-1].right-b.left > area.right {
		return true
	}
	// Its own margin may be narrower than the page's.
	if l.doc.ours || len(a.words) < 4 {
		return false
	}
	if endsPhrase.MatchString(last(a.words).text) {
		return math.Abs(a.right-b.right) < 0.5 && math.Abs(a.left-b.left) < 0.5 && len(a.words) > 5 // justified
	}
	return startsLower(b.words[0].text) || a.width() > 0.8*area.width()
}

func (l *layout) passages(lines []*line) (passages []*passage) {
	for _, ln := range lines {
		if len(passages) == 0 || !l.continues(last(passages), ln) {
			p := &passage{}
			if n := markerLength(ln.words); every(ln.words, isMono) {
				p.kind = code
			} else if n > 0 && n < len(ln.words) {
				p.kind, p.markerSize = item, n
			}
			passages = append(passages, p)
		}
		p := last(passages)
		if p.kind == code && !every(ln.words, isMono) {
			p.kind = paragraph
		}
		p.lines, p.words = append(p.lines, ln), append(p.words, ln.words...)
	}
	return passages
}

func (l *layout) continues(p *passage, ln *line) bool {
	before := last(p.lines)
	sameFlow := before.flow == ln.flow
	if p.kind == code && every(ln.words, isMono) {
		return !sameFlow || ln.base-before.base < 4.5*ln.size
	}
	mixed := slices.ContainsFunc(before.words, isMono) || slices.ContainsFunc(ln.words, isMono)
	if sameFlow && !l.tight(before, ln) || math.Abs(before.size-ln.size) > 0.04*ln.size && !mixed || before.words[0].turn != ln.words[0].turn {
		return false
	}
	indent := (ln.left - ln.flow.shift - p.textEdge()) / ln.size
	if n := markerLength(ln.words); n > 0 && n < len(ln.words) {
		hangs := len(ln.phrases[0].words) == n || p.kind == item && math.Abs(indent) > 0.1
		if isBullet(ln.words[0].text) || hangs || indent > 0.1 || strings.HasSuffix(last(before.words).text, ":") {
			return false
		}
	}
	if ln.size > 1.15*l.doc.bodySize && sameFlow { // a heading on two lines
		return true
	}
	if !l.wraps(before, ln) || p.kind == code && len(p.lines) > 1 {
		return false
	}
	if !sameFlow && (endsPhrase.MatchString(last(before.words).text) && !l.isFull(before) || every(before.words, isBold) != every(ln.words, isBold)) {
		return false
	}
	if math.Abs(before.middle()-ln.middle()) < 1 && len(p.lines) == 1 {
		return true
	}
	if len(p.lines) > 1 {
		return math.Abs(ln.left-ln.flow.shift-before.left+before.flow.shift) < 0.7*ln.size || math.Abs(before.middle()-ln.middle()) < 1
	}
	return indent < 0.7 || !endsPhrase.MatchString(last(before.words).text)
}

func (l *layout) isFull(ln *line) bool {
	if ln.flow.column {
		return ln.right > ln.flow.right-3*ln.size
	}
	return ln.right > l.text.right-3*ln.size
}

// isItem doubts a marker that could begin a sentence: it must hang, be indented, or have a fellow.
func (l *layout) isItem(passages []*passage, at int) bool {
	p := passages[at]
	first := p.lines[0]
	if isBullet(p.words[0].text) {
		return true
	}
	if first.size > 1.08*l.doc.bodySize {
		return false
	}
	fellow := false
	for _, i := range []int{at - 1, at + 1} {
		if i >= 0 && i < len(passages) && passages[i].markerSize > 0 && passages[i].lines[0].size <= 1.08*l.doc.bodySize {
			fellow = fellow || !dash.MatchString(p.words[0].text) || passages[i].words[0].text == p.words[0].text
		}
	}
	if every(p.words, isBold) && !fellow {
		return false
	}
	hangs := len(first.phrases[0].words) == p.markerSize || len(p.lines) > 1 && p.lines[1].left > first.left+1
	indent := (p.edge() - l.text.left) / first.size
	return hangs || fellow && !l.doc.ours || indent > 0.5 && indent < 8 && !l.isQuoted(first)
}

func (l *layout) isQuoted(ln *line) bool {
	p, y := ln.flow.page, ln.base-ln.size/3
	return p.ruleDown(max(l.text.left+ln.flow.shift-2*ln.size, ln.left-8*ln.size), ln.left, y) && !p.ruleDown(ln.right, p.right, y)
}

// nest gives each passage its depth in lists, by its indent.
func (l *layout) nest(passages []*passage) (blocks []*block) {
	var open []*passage
	for i, p := range passages {
		first := p.lines[0]
		if p.kind == item && !l.isItem(passages, i) {
			p.kind = paragraph
		}
		if p.quoted = p.kind != table && l.isQuoted(first); len(open) > 0 && last(open).quoted != p.quoted {
			open = nil
		}
		for len(open) > 0 {
			parent, slack := last(open), first.size/2
			if p.kind == item && p.textEdge() > parent.textEdge()+slack && p.edge() > parent.edge()+slack ||
				p.kind != item && p.edge() > max(parent.edge()+slack, parent.textEdge()-3*slack) && p.edge() < parent.textEdge()+2*slack {
				break
			}
			open = open[:len(open)-1]
		}
		if p.kind == item {
			open = append(open, p)
			p.marker, p.words = textOf(p.words[:p.markerSize]), p.words[p.markerSize:]
		}
		p.depth = len(open)
		p.centred = first.left > l.text.left+2*first.size && math.Abs(first.middle()-first.flow.page.middle()) < 2*first.size
		blocks = append(blocks, &p.block)
	}
	return blocks
}
