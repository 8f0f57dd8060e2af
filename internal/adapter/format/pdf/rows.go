package pdf

import (
	"math"
	"slices"
)

// rows parts the lines by the rules between them, or else by the order of
// drawing: a row is finished before the next begins, further to the left.
func (l *layout) rows(g *grid) (rows [][][]*word) {
	l.doc.spendCells(len(g.lines) * (len(g.columns) - 1)) // one column may be tried again from each of its lines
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
		if i > 0 && g.lines[i-1].flow == ln.flow {
			gutter := (g.columns[0].right+g.columns[min(1, len(g.columns)-1)].left)/2 + ln.flow.shift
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
			// Write draws no rule over a row that goes on from the page before.
			starts = !l.doc.ours || ln.flow.page.ruleAcross(ln.flow.page.top, ln.base, g.columns[0].right)
		} else if !starts && !byRules && latest.order < next.order {
			starts = next.column < latest.column && (next.column == 0 || len(ln.cells()) > 1) || !l.tight(g.lines[i-1], ln)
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

// rejoined mends rows that a page break has cut. A first cell that is empty, where others are not, shows the cut.
func (l *layout) rejoined(rows [][][]*word) (kept [][][]*word) {
	headless := 0
	for _, row := range rows {
		if len(row[0]) == 0 {
			headless++
		}
	}
	for i, row := range rows {
		words := slices.Concat(row...)
		if i < 2 || l.doc.ours || !opensFlow(words[0], slices.Concat(rows[i-1]...)[0]) || len(row[0]) > 0 && len(last(kept)[0]) > 0 ||
			headless*3 >= len(rows) && (words[0].mono || !startsLower(words[0].text)) {
			kept = append(kept, row)
			continue
		}
		for j, cell := range row {
			last(kept)[j] = append(last(kept)[j], cell...)
		}
	}
	return kept
}

func opensFlow(w, before *word) bool { return w.page != before.page || w.base < before.base }

// withoutRepeatedHead drops the copies of the first row that open later pages and columns.
func withoutRepeatedHead(rows [][][]*word) (kept [][][]*word) {
	var head string
	var before *word
	for i, row := range rows {
		words := slices.Concat(row...)
		if i == 0 {
			head = textOf(words)
		} else if opensFlow(words[0], before) && textOf(words) == head {
			continue
		}
		kept, before = append(kept, row), words[0]
	}
	return kept
}
