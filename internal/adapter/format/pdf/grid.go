package pdf

import (
	"cmp"
	"math"
	"slices"
)

// grid is a table while its lines are gathered.
type grid struct {
	lines   []*line
	columns []box
	step    float64 // the widest so far, from one line to the next
	walls   []box   // gaps between phrases of one line, which no column may close
}

// cells returns a line's phrases, with a list's marker joined to its text.
func (l *line) cells() []*phrase {
	if first := l.phrases[0]; len(l.phrases) > 1 && markerLength(first.words) == len(first.words) && !l.isRuled() {
		if next := l.phrases[1]; next.left-first.right < 2.5*l.size && (len(l.phrases) == 2 || isBullet(first.first().text)) {
			return append([]*phrase{{first.union(next.box), slices.Concat(first.words, next.words)}}, l.phrases[2:]...)
		}
	}
	return l.phrases
}

// isRuled reports whether a line lies in a grid of rules. Two alone are a frame, except in Write's files.
func (l *line) isRuled() bool {
	p, y := l.flow.page, l.base-l.size/3
	p.checkTime()
	left, right := math.Inf(1), math.Inf(-1)
	for _, s := range p.shapes {
		if s.isRuleDown(y) && (!l.flow.column || s.apart(l.flow.box) < 2*l.size) {
			left, right = min(left, s.middle()), max(right, s.middle())
		}
	}
	return left <= l.left && right >= l.right && (p.ours || p.ruleDown(left+l.size, right-l.size, y))
}

func placed(ph *phrase, l *line) box {
	return box{left: ph.left - l.flow.shift, right: ph.right - l.flow.shift}
}

// fit widens the columns to hold a line, unless that would join two cells of some line.
func (g *grid) fit(l *line) bool {
	l.flow.page.checkTime()
	all, walls, cells := slices.Clone(g.columns), slices.Clone(g.walls), l.cells()
	for i, cell := range cells {
		all = append(all, placed(cell, l))
		if i > 0 {
			walls = append(walls, box{left: placed(cells[i-1], l).right, right: placed(cell, l).left})
		}
	}
	slices.SortFunc(all, func(a, b box) int { return cmp.Compare(a.left, b.left) })
	columns := all[:1]
	for _, b := range all[1:] {
		if n := len(columns) - 1; b.left < columns[n].right+1 {
			columns[n].right = max(columns[n].right, b.right)
		} else {
			columns = append(columns, b)
		}
	}
	var kept []box
	for _, wall := range walls {
		from, to := columns[columnAt(columns, wall.left)], columns[columnAt(columns, wall.right)]
		if from == to {
			return false
		}
		kept = append(kept, box{left: from.right, right: to.left})
	}
	slices.SortFunc(kept, func(a, b box) int { return cmp.Or(cmp.Compare(a.left, b.left), cmp.Compare(a.right, b.right)) })
	g.columns, g.walls = columns, slices.Compact(kept)
	return true
}

func columnAt(columns []box, x float64) int {
	at, _ := slices.BinarySearchFunc(columns, x, func(c box, x float64) int { return cmp.Compare(c.right+0.5, x) })
	return min(at, len(columns)-1)
}

func (g *grid) columnOf(ph *phrase, l *line) int { return columnAt(g.columns, placed(ph, l).left) }

// nextTable finds the first table in lines[at:], which takes lines[from:to].
func (l *layout) nextTable(lines []*line, at int) (found []*passage, from, to int) {
	for start := at; start < len(lines); start++ {
		g := &grid{}
		if !l.opensTable(lines[start], lines[start+1:]) || !g.fit(lines[start]) {
			continue
		}
		for to = start + 1; to < len(lines) && l.takes(g, lines[to-1], lines[to], lines[to+1:]); {
			to++
		}
		for from = start; from > at && l.overhangs(g, lines[from-1], lines[from]); {
			from--
		}
		g.lines = lines[from:to]
		if !g.isAligned() {
			start = max(start, to-50) // or a long run would be tried again from each of its lines
			continue
		}
		g.joinColumns()
		if g.isProse() {
			return l.passages(g.byColumn()), from, to
		}
		if rows := l.rejoined(withoutRepeatedHead(l.rows(g))); (len(g.columns) > 1 || l.doc.ours) && (len(rows) > 1 || lines[start].isRuled()) {
			return []*passage{{block: block{kind: table, rows: rows}, lines: g.lines}}, from, to
		}
	}
	return nil, len(lines), len(lines)
}

func (l *layout) opensTable(ln *line, rest []*line) bool {
	if ln.isRuled() {
		return true
	}
	cells := ln.cells()
	if len(cells) < 2 || every(ln.words, isMono) || len(rest) == 0 {
		return false
	}
	// PDFium overlooks a space that is drawn alone, so a narrow gap needs a short line, and a row close below.
	narrow := len(cells) == 2 && cells[1].left-cells[0].right < 0.6*ln.size
	return !narrow || (len(ln.words) < 8 || every(ln.words, isBold)) && rest[0].size == ln.size && rest[0].base-ln.base < (l.leading+0.6)*ln.size
}

// takes adds the line below to a table, if it belongs there.
func (l *layout) takes(g *grid, before, ln *line, rest []*line) bool {
	sameFlow, step := before.flow == ln.flow, (ln.base-before.base)/ln.size
	if sameFlow && before.isRuled() && ln.isRuled() {
		for y := before.base; y < ln.base; y += 3 { // a rule runs all the way, unless this is another table
			if p := ln.flow.page; !p.ruleDown(p.left, ln.left, y) && !p.ruleDown(p.left, ln.left, y+2) {
				return false
			}
		}
		g.fit(ln) // a cell that spans columns does not fit, and goes into its first
		return true
	}
	if before.isRuled() != ln.isRuled() || sameFlow && step > 4.5 || ln.size > 1.15*max(before.size, l.doc.bodySize) {
		return false
	}
	g.closeGaps(ln)
	if len(ln.cells()) == 1 && !ln.isRuled() {
		inFirst := placed(ln.phrases[0], ln).left < g.columns[0].right
		if (inFirst || isBullet(ln.words[0].text)) && !(l.tight(before, ln) && ln.size == before.size) && !g.resumes(before, ln, rest) {
			return false
		}
	}
	if sameFlow {
		if step > 1.3*g.step && every(ln.words, isBold) && !every(before.words, isBold) && len(ln.cells()) > 1 && len(rest) > 0 && len(rest[0].cells()) > 1 {
			return false // the head of another table
		}
		g.step = max(g.step, step)
	}
	return g.fit(ln)
}

// closeGaps joins phrases that lie in one column: justifying a narrow cell stretches its spaces.
func (g *grid) closeGaps(ln *line) {
	for i := len(ln.phrases) - 1; i > 0; i-- {
		ln.flow.page.checkTime()
		a, b := ln.phrases[i-1], ln.phrases[i]
		if column := g.columns[g.columnOf(a, ln)]; column.apart(placed(a, ln)) < 0 && column.apart(placed(b, ln)) < 0 && a.apart(b.box) < 4*ln.size {
			ln.phrases = slices.Replace(ln.phrases, i-1, i+1, &phrase{a.union(b.box), slices.Concat(a.words, b.words)})
		}
	}
}

// resumes reports whether a line with only a first cell is soon followed by a fuller one, at the table's own pace.
func (g *grid) resumes(before, ln *line, rest []*line) bool {
	if every(ln.words, isBold) && (len(rest) == 0 || rest[0].base-ln.base > ln.size) {
		return false
	}
	for _, next := range rest[:min(8, len(rest))] {
		if next.flow == ln.flow && next.base-ln.base < ln.size { // they overlap
			return true
		}
		if before.flow == ln.flow && g.step > 0 && (ln.base-before.base)/ln.size > g.step+0.15 {
			return false
		}
		if len(next.cells()) > 1 {
			return next.flow != ln.flow || !every(next.words, isBold)
		}
		before, ln = ln, next
	}
	return false
}

// overhangs adds the line above, if it is the top of a cell that is taller than its neighbours.
func (l *layout) overhangs(g *grid, above, first *line) bool {
	near := l.tight(above, first) && (first.base-above.base < first.size || placed(above.phrases[0], above).left > g.columns[0].right || above.isRuled())
	return near && g.fit(above)
}

// isAligned tells columns from the chance gaps of justified text: two lines must share an edge or a centre.
func (g *grid) isAligned() bool {
	if g.lines[0].isRuled() {
		return true
	}
	wide := slices.ContainsFunc(g.walls, func(wall box) bool { return wall.width() > 0.5*g.lines[0].size })
	if !wide && (isBullet(g.lines[0].words[0].text) || len(g.lines) < 3 && !every(g.lines[0].words, isBold)) {
		return false
	}
	seen, split := map[[2]int]*line{}, 0
	for _, ln := range g.lines {
		for i, cell := range ln.cells()[1:] {
			if i == 0 {
				split++
			}
			b := placed(cell, ln)
			for side, x := range []float64{b.left, b.middle(), b.right} {
				if side == 2 && cell.left-ln.cells()[i].right < 1.4*ln.size {
					continue
				}
				for _, key := range [][2]int{{side, int(x)}, {side, int(x) + 1}} {
					if seen[key] != nil && seen[key] != ln {
						return true
					}
					seen[key] = ln
				}
			}
		}
	}
	return split > 1 && every(g.lines[0].words, isBold)
}

// joinColumns mends a column whose centred head misses its short cells.
func (g *grid) joinColumns() {
	first := g.lines[0]
	p, y := first.flow.page, first.base-first.size/3
	ruled := first.isRuled()
	for {
		p.checkTime()
		head, body := make([]bool, len(g.columns)), make([]bool, len(g.columns))
		inHead := true
		for i, ln := range g.lines {
			inHead = i == 0 || inHead && every(ln.words, isBold)
			for _, cell := range ln.cells() {
				if at := g.columnOf(cell, ln); inHead {
					head[at] = true
				} else if !every(ln.words, isBold) {
					body[at] = true
				}
			}
		}
		best, narrowest := -1, math.Inf(1)
		for i := range len(g.columns) - 1 {
			a, b := g.columns[i], g.columns[i+1]
			parted := head[i] == head[i+1] || body[i] == body[i+1] || head[i] && body[i] || head[i+1] && body[i+1]
			if ruled {
				parted = p.ruleDown(a.right+first.flow.shift, b.left+first.flow.shift, y)
			}
			if !parted && a.apart(b) < narrowest {
				best, narrowest = i, a.apart(b)
			}
		}
		if best < 0 {
			return
		}
		g.columns = slices.Replace(g.columns, best, best+2, g.columns[best].union(g.columns[best+1]))
	}
}

// isProse recognises columns of running text that were drawn a line at a time, right across the page.
func (g *grid) isProse() bool {
	cells, running := 0, 0
	for _, ln := range g.lines {
		for _, cell := range ln.cells() {
			column := g.columns[g.columnOf(cell, ln)]
			if cells++; len(cell.words) > 3 && cell.width() > 0.75*column.width() && startsLower(cell.first().text) {
				running++
			}
		}
	}
	first := g.lines[0]
	return len(g.lines) > 3 && running*2 > cells && !first.isRuled() && !every(first.words, isBold) &&
		math.Abs(g.columns[0].width()-last(g.columns).width()) < 0.2*g.columns[0].width()
}

func (g *grid) byColumn() (lines []*line) {
	for start := 0; start < len(g.lines); {
		from, columns := g.lines[start].flow, make([][]*phrase, len(g.columns))
		for ; start < len(g.lines) && g.lines[start].flow == from; start++ {
			for _, cell := range g.lines[start].cells() {
				at := g.columnOf(cell, g.lines[start])
				columns[at] = append(columns[at], cell)
			}
		}
		for i, phrases := range columns {
			if len(phrases) > 0 {
				f := &flow{box: bounds(phrases), page: from.page, column: true, shift: g.columns[i].left - g.columns[0].left}
				lines = append(lines, linesOf(f, phrases)...)
			}
		}
	}
	return lines
}
