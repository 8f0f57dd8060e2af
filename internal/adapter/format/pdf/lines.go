package pdf

import (
	"cmp"
	"math"
	"slices"
)

// phrase is words that are drawn one after another with only spaces between: a line, or a line of a cell.
type phrase struct {
	box
	words []*word
}

func (p *phrase) first() *word { return p.words[0] }

// flow is text that reads from top to bottom: a page, or one of its columns.
type flow struct {
	box
	page   *page
	column bool
	shift  float64 // from the page's first column
}

// line is the phrases of a flow that share a baseline.
type line struct {
	box
	flow       *flow
	phrases    []*phrase
	words      []*word
	base, size float64
}

func (p *page) phrases() (phrases []*phrase) {
	drawn, gaps := 0, 0
	for i, w := range p.words[min(1, len(p.words)):] {
		if before := p.words[i]; before.beside(w) && !before.touches(w) && before.apart(w.box) < 0.6*w.size {
			if gaps++; before.spaced {
				drawn++
			}
		}
	}
	drawsSpaces := drawn*10 >= gaps*7
	for i, w := range p.words {
		if i == 0 || p.parts(i, drawsSpaces) {
			phrases = append(phrases, &phrase{box: w.box})
		}
		open := last(phrases)
		open.box, open.words = open.union(w.box), append(open.words, w)
	}
	return phrases
}

// parts reports whether more than a space lies before the word at i. In a file
// that draws its spaces, even a narrow gap without one is the edge of a cell.
func (p *page) parts(i int, drawsSpaces bool) bool {
	a, b := p.words[i-1], p.words[i]
	gap := a.apart(b.box) / max(a.size, b.size)
	switch {
	case !a.beside(b):
		return true
	case gap > 0.4 && p.ruleDown(a.right, b.left, a.base-a.size/3):
		return true
	case a.spaced && drawsSpaces:
		return gap > 0.95 && !(a.mono && b.mono) && !p.isStretched(i)
	case drawsSpaces:
		return gap > 0.2 && a.mono == b.mono || gap > 0.5
	}
	return gap > 0.95
}

// isStretched reports whether the space before the word at i is one of a justified line's, which are all alike.
func (p *page) isStretched(i int) bool {
	gap := p.words[i-1].apart(p.words[i].box)
	for j := max(1, i-2); j < min(len(p.words), i+3); j++ {
		if a, b := p.words[j-1], p.words[j]; j != i && a.spaced && a.beside(b) && a.beside(p.words[i]) {
			if gap > 2.5*a.apart(b.box) {
				return false
			}
		}
	}
	return gap < 3.5*p.words[i].size
}

func (b box) isRuleDown(y float64) bool {
	return b.top < y && y < b.bottom && b.width() < 4.5 && b.height() > 7
}

// ruleDown reports whether a vertical rule crosses y between left and right.
func (p *page) ruleDown(left, right, y float64) bool {
	p.checkTime()
	return slices.ContainsFunc(p.shapes, func(s box) bool {
		return s.isRuleDown(y) && left <= s.middle() && s.middle() <= right
	})
}

// ruleAcross reports whether a horizontal rule passes x between top and bottom.
func (p *page) ruleAcross(top, bottom, x float64) bool {
	p.checkTime()
	return slices.ContainsFunc(p.shapes, func(s box) bool {
		return s.height() < 3.5 && s.width() > 7 && top < s.bottom && s.top < bottom && s.left-1 <= x && x <= s.right+1
	})
}

// lines returns a page's lines in reading order.
func (p *page) lines() (lines []*line) {
	var turned [4][]*phrase
	for _, ph := range p.phrases() {
		turned[ph.first().turn] = append(turned[ph.first().turn], ph)
	}
	for _, phrases := range turned {
		lines = append(lines, p.columns(phrases)...)
	}
	for _, l := range lines {
		p.addDrawnBullet(l)
	}
	return lines
}

// columns cuts the page where drawing goes back up to start a new column.
func (p *page) columns(phrases []*phrase) (lines []*line) {
	start, gutter, origin := 0, math.Inf(-1), 0.0
	cut := func(end int, column bool) {
		if end > start {
			f := &flow{box: bounds(phrases[start:end]), page: p, column: column}
			if math.IsInf(gutter, -1) {
				origin = f.left
			}
			f.shift = f.left - origin
			lines = append(lines, linesOf(f, phrases[start:end])...)
		}
		start = end
	}
	for i, ph := range phrases {
		if ph.left < gutter {
			cut(i, true)
			gutter = math.Inf(-1)
		} else if from, right, found := p.columnBefore(phrases, start, i); found {
			cut(from, false)
			cut(i, true)
			gutter = right
		}
	}
	cut(len(phrases), !math.IsInf(gutter, -1))
	return lines
}

// columnBefore finds the column that ends just before phrases[at], and its right edge.
func (p *page) columnBefore(phrases []*phrase, start, at int) (from int, right float64, found bool) {
	p.checkTime()
	next := phrases[at]
	size := next.first().size
	if at == start || phrases[at-1].top-next.top < 1.5*size || phrases[at-1].right > next.left {
		return 0, 0, false
	}
	from = at
	for from > start && phrases[from-1].right < next.left && phrases[from-1].bottom > next.top-size {
		from--
	}
	if from == at {
		return 0, 0, false
	}
	column := bounds(phrases[from:at])
	if column.height() > p.height()/3 {
		return from, column.right, true
	}
	if column.width() < p.width()/5 || p.ruleAcross(column.top-size, column.top+2, next.left) && p.ruleDown(column.left-size, column.left, next.bottom) {
		return 0, 0, false
	}
	// In a table, a row just above or below has the same gap, or a cell lies to the left.
	end := at
	for end < len(phrases) && phrases[end].left > column.right {
		end++
	}
	both := bounds(phrases[from:end])
	for _, other := range slices.Concat(phrases[start:from], phrases[end:]) {
		sameGap := other.left > column.right && other.left < both.right && other.bottom > both.top-4*size && other.top < both.bottom+2*size
		if sameGap || other.right < column.left && other.bottom > column.top && other.top < column.bottom {
			return 0, 0, false
		}
	}
	return from, column.right, true
}

func bounds(phrases []*phrase) box {
	all := phrases[0].box
	for _, ph := range phrases {
		all = all.union(ph.box)
	}
	return all
}

func linesOf(f *flow, phrases []*phrase) (lines []*line) {
	main := func(ph *phrase) *word { // not a raised footnote mark
		return slices.MaxFunc(ph.words, func(a, b *word) int { return cmp.Compare(a.size, b.size) })
	}
	phrases = slices.Clone(phrases)
	slices.SortStableFunc(phrases, func(a, b *phrase) int { return cmp.Compare(main(a).base, main(b).base) })
	var lead *word
	for _, ph := range phrases {
		if lead == nil || !lead.beside(main(ph)) {
			lead = main(ph)
			lines = append(lines, &line{flow: f})
		}
		last(lines).phrases = append(last(lines).phrases, ph)
	}
	for _, l := range lines {
		slices.SortStableFunc(l.phrases, func(a, b *phrase) int { return cmp.Compare(a.left, b.left) })
		for _, ph := range l.phrases {
			l.words = append(l.words, ph.words...)
		}
		l.box, l.size, l.base = bounds(l.phrases), sizeOf(l.words), main(last(l.phrases)).base
	}
	return lines
}

// addDrawnBullet turns a dot or small square before a line into a word.
func (p *page) addDrawnBullet(l *line) {
	p.checkTime()
	for _, s := range p.shapes {
		width, rise, gap := s.width()/l.size, (l.base-(s.top+s.bottom)/2)/l.size, (l.left-s.right)/l.size
		if width > 0.15 && width < 0.65 && math.Abs(s.width()-s.height()) < 1 && rise > 0.05 && rise < 0.65 && gap > 0.1 && gap < 2.5 {
			first := l.words[0]
			dot := &word{box: s, text: "•", base: l.base, size: l.size, spaced: true, page: first.page, order: first.order}
			l.words = slices.Insert(l.words, 0, dot)
			l.phrases[0].words = slices.Insert(l.phrases[0].words, 0, dot)
			l.left = s.left
			return
		}
	}
}
