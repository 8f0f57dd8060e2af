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
	walls   []box // gaps between phrases of one line, which no column may close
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

// isRuled reports whether a line has a vertical rule on each side.
func (l *line) isRuled() bool {
	p, y := l.flow.page, l.base-l.size/3
	return p.ruleDown(l.flow.left-3*l.size, l.left, y) && p.ruleDown(l.right, p.right, y)
}

func placed(ph *phrase, l *line) box {
	return box{left: ph.left - l.flow.shift, right: ph.right - l.flow.shift}
}

// fit widens the columns to hold a line, unless that would join two cells of some line.
func (g *grid) fit(l *line) bool {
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
		if first := lines[start]; len(first.cells()) < 2 || every(first.words, isMono) && !first.isRuled() || !g.fit(first) {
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
			continue
		}
		g.joinColumns()
		if g.isProse() {
			return l.passages(g.byColumn()), from, to
		}
		if rows := withoutRepeatedHead(l.rows(g)); len(g.columns) > 1 && (len(rows) > 1 || lines[start].isRuled()) {
			return []*passage{{block: block{kind: table, rows: rows}, lines: g.lines}}, from, to
		}
	}
	return nil, len(lines), len(lines)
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
	if before.isRuled() != ln.isRuled() || sameFlow && step > 3.4 || ln.size > 1.15*max(before.size, l.doc.bodySize) {
		return false
	}
	if len(ln.cells()) == 1 && !ln.isRuled() {
		inFirst := placed(ln.phrases[0], ln).left < g.columns[0].right
		rowFollows := len(rest) > 0 && rest[0].flow == ln.flow && (rest[0].base-ln.base < 1.05*ln.size ||
			len(rest[0].cells()) > 1 && !every(ln.words, isBold) && math.Abs(rest[0].base-ln.base-step*ln.size) < 1)
		if (inFirst || isBullet(ln.words[0].text)) && !rowFollows && !(l.tight(before, ln) && ln.size == before.size) {
			return false
		}
	}
	return g.fit(ln)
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
	ruled := first.isRuled() && p.ruleDown(first.phrases[0].right, last(first.phrases).left, y)
	for {
		best, narrowest := -1, math.Inf(1)
		for i := range len(g.columns) - 1 {
			a, b := g.columns[i], g.columns[i+1]
			parted := slices.ContainsFunc(g.walls, func(wall box) bool {
				return columnAt(g.columns, wall.left) == i && columnAt(g.columns, wall.right) == i+1
			})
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

// rows parts the lines by the rules between them, or else by the order of
// drawing: a row is finished before the next begins, further to the left.
func (l *layout) rows(g *grid) (rows [][][]*word) {
	type drawn struct{ order, column int }
	earliest := make([]drawn, len(g.lines)+1) // of each line and those below it
	earliest[len(g.lines)].order = math.MaxInt
	ruleAbove, rules := make([]bool, len(g.lines)), 0
	for i, ln := range slices.Backward(g.lines) {
		earliest[i] = earliest[i+1]
		for _, cell := range ln.cells() {
			if cell.first().order < earliest[i].order {
				earliest[i] = drawn{cell.first().order, g.columnOf(cell, ln)}
			}
		}
		if i > 0 && len(g.columns) > 1 && g.lines[i-1].flow == ln.flow {
			gutter := (g.columns[0].right+g.columns[1].left)/2 + ln.flow.shift
			if ruleAbove[i] = ln.flow.page.ruleAcross(g.lines[i-1].base, ln.base-ln.size/2, gutter); ruleAbove[i] && i > 1 {
				rules++
			}
		}
	}
	byRules := l.doc.ours || rules > 1 && rules*8 > len(g.lines)
	var latest drawn
	for i, ln := range g.lines {
		starts := i == 0 || ruleAbove[i]
		if next := earliest[i]; !starts && g.lines[i-1].flow != ln.flow {
			starts = next.column == 0 && !l.isOpenAbove(g, ln)
		} else if !starts && !byRules && latest.order < next.order {
			starts = next.column == 0 && latest.column > 0 || !l.tight(g.lines[i-1], ln)
		}
		if starts {
			rows = append(rows, make([][]*word, len(g.columns)))
		}
		for _, cell := range ln.cells() {
			at := g.columnOf(cell, ln)
			last(rows)[at] = append(last(rows)[at], cell.words...)
			if cell.first().order > latest.order {
				latest = drawn{cell.first().order, at}
			}
		}
	}
	return rows
}

// isOpenAbove reports whether a row goes on from the page before, which Write shows by drawing no rule over it.
func (l *layout) isOpenAbove(g *grid, ln *line) bool {
	return l.doc.ours && !ln.flow.page.ruleAcross(ln.flow.page.top, ln.base, g.columns[0].right)
}

// withoutRepeatedHead drops the copies of the first row that open later pages and columns.
func withoutRepeatedHead(rows [][][]*word) (kept [][][]*word) {
	var head string
	var before *word
	for i, row := range rows {
		words := slices.Concat(row...)
		if i == 0 {
			head = textOf(words)
		} else if opens := words[0].page != before.page || words[0].base < before.base; opens && textOf(words) == head {
			continue
		}
		kept, before = append(kept, row), words[0]
	}
	return kept
}
