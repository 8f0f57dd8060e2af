package pdf

import (
	"maps"
	"slices"
	"strings"
)

func (t *tagReader) readTable(e *element, within block) {
	t.end()
	t.open = nil
	var rows [][][]*word
	var collect func(*element)
	collect = func(e *element) {
		for _, kid := range e.children() {
			switch kid.role {
			case "THead", "TBody", "TFoot", "NonStruct":
				collect(kid)
			case "TR":
				if row := cellsOf(kid); len(slices.Concat(row...)) > 0 {
					rows = append(rows, row)
				}
			default: // a caption
				t.read(kid, within)
				t.end()
			}
		}
	}
	collect(e)
	if len(rows) == 0 {
		return
	}
	t.alignShortRows(rows)
	// LibreOffice starts a new table on each page.
	if n := len(t.blocks); n > 0 && t.blocks[n-1].kind == table {
		before := t.blocks[n-1]
		if len(before.rows[0]) == len(rows[0]) && slices.Concat(last(before.rows)...)[0].page < slices.Concat(rows[0]...)[0].page {
			before.rows = withoutRepeatedHead(append(before.rows, rows...))
			return
		}
	}
	t.blocks = append(t.blocks, &block{kind: table, rows: withoutRepeatedHead(rows), depth: within.depth, quoted: within.quoted})
}

// cellsOf places cells by their index, since PDFium does not show an empty one.
func cellsOf(row *element) (cells [][]*word) {
	const mostEmpty = 50
	next := 0
	for _, index := range slices.Sorted(maps.Keys(row.kids)) {
		cells, next = append(cells, make([][]*word, min(index-next, mostEmpty))...), index+1
		kid := row.kids[index]
		if words := kid.allWords(); len(words) > 0 || kid.role == "TD" || kid.role == "TH" { // not the row's shading
			cells = append(cells, withoutRepeats(words))
		}
	}
	return cells
}

// alignShortRows moves cells under their columns, where empty or spanned cells have no tag.
func (t *tagReader) alignShortRows(rows [][][]*word) {
	full := slices.MaxFunc(rows, func(a, b [][]*word) int { return len(a) - len(b) })
	t.spendCells(len(rows) * len(full))
	columns := make([]box, len(full))
	for _, row := range rows {
		for i, cell := range row {
			for _, w := range cell {
				if len(row) == len(full) && columns[i] == (box{}) {
					columns[i] = w.box
				} else if len(row) == len(full) {
					columns[i] = columns[i].union(w.box)
				}
			}
		}
	}
	for r, row := range rows {
		aligned, at := make([][]*word, len(full)), 0
		for i, cell := range row {
			for len(cell) > 0 && len(full)-at > len(row)-i && columns[at+1].apart(cell[0].box) < columns[at].apart(cell[0].box) {
				at++
			}
			aligned[at] = cell
			at++
		}
		rows[r] = aligned
	}
}

// withoutRepeats keeps one copy of a head cell that is drawn on every page.
func withoutRepeats(words []*word) []*word {
	n := slices.IndexFunc(words, func(w *word) bool { return w.page != words[0].page })
	if n > 0 && len(words)%n == 0 && textOf(words)+" " == strings.Repeat(textOf(words[:n])+" ", len(words)/n) {
		return words[:n]
	}
	return words
}
