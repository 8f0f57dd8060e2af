package pdf

import (
	"slices"

	east "github.com/yuin/goldmark/extension/ast"
)

const (
	cellPadding = 4.0
	ruleWidth   = 0.5
	cellLeading = smallSize * leading
	mostColumns = 12 // side by side; the rest follow as another table
)

func (w *writer) table(node *east.Table) {
	var rows [][][]run
	for row := node.FirstChild(); row != nil; row = row.NextSibling() {
		cells := make([][]run, len(node.Alignments))
		for i, cell := 0, row.FirstChild(); cell != nil && i < len(cells); i, cell = i+1, cell.NextSibling() {
			cells[i] = w.runs(cell, style{bold: len(rows) == 0})
		}
		rows = append(rows, cells)
	}
	if len(w.markers) > 0 {
		w.paragraph(nil, textSize)
	}
	for from := 0; from < len(node.Alignments); from += mostColumns {
		to := min(from+mostColumns, len(node.Alignments))
		part := make([][][]run, len(rows))
		for i, row := range rows {
			part[i] = row[from:to]
		}
		if from > 0 {
			w.space(blockGap)
		}
		w.grid(part, node.Alignments[from:to])
	}
}

func (w *writer) grid(rows [][][]run, alignments []east.Alignment) {
	const room = pageBottom - margin
	widths := w.columnWidths(rows)
	var head [][][]run
	for i, row := range rows {
		cells := make([][][]run, len(row))
		for j, cell := range row {
			cells[j] = w.wrap(cell, widths[j]-2*cellPadding, smallSize)
		}
		height := rowHeight(lineCount(cells))
		if height > room/2 { // it will be split
			height = rowHeight(2)
		}
		if i == 0 {
			head = cells
			w.need(height + rowHeight(2))
		} else if w.y+height > pageBottom {
			if w.newPage(); rowHeight(lineCount(head)) < room/4 {
				w.row(head, widths, alignments, true)
			}
		}
		w.row(cells, widths, alignments, i == 0)
	}
}

func lineCount(cells [][][]run) int {
	return len(slices.MaxFunc(cells, func(a, b [][]run) int { return len(a) - len(b) }))
}

func rowHeight(lines int) float64 { return float64(lines)*cellLeading + 2*cellPadding }

// row draws wrapped cells, on as many pages as they take. No rule marks where it is split.
func (w *writer) row(cells [][][]run, widths []float64, alignments []east.Alignment, isHead bool) {
	for from, count := 0, lineCount(cells); from < count; {
		if from > 0 {
			w.newPage()
		}
		to := min(count, from+max(1, int((pageBottom-w.y-2*cellPadding+0.01)/cellLeading)))
		area := box{margin + w.indent, w.y, margin + w.indent, w.y + rowHeight(to-from)}
		for _, width := range widths {
			area.right += width
		}
		if isHead {
			w.fill(area, shadeGrey)
		}
		if from == 0 {
			w.fill(box{area.left, area.top, area.right, area.top + ruleWidth}, ruleGrey)
		}
		if to == count {
			w.fill(box{area.left, area.bottom, area.right + ruleWidth, area.bottom + ruleWidth}, ruleGrey)
		}
		x := area.left
		for j, lines := range cells {
			w.fill(box{x, area.top, x + ruleWidth, area.bottom}, ruleGrey)
			for k := from; k < min(to, len(lines)); k++ {
				inset := cellPadding
				switch spare := widths[j] - 2*cellPadding - w.lineWidth(lines[k], smallSize); alignments[j] {
				case east.AlignRight:
					inset += spare
				case east.AlignCenter:
					inset += spare / 2
				}
				w.drawLine(lines[k], x+inset, area.top+cellPadding+float64(k-from)*cellLeading+smallSize*1.05, smallSize)
			}
			x += widths[j]
		}
		w.fill(box{x, area.top, x + ruleWidth, area.bottom}, ruleGrey)
		w.space(area.height())
		from = to
	}
}

// columnWidths gives a narrow column all that it needs, and shares the rest evenly among the wide.
func (w *writer) columnWidths(rows [][][]run) []float64 {
	widths := make([]float64, len(rows[0]))
	for _, row := range rows {
		for j, cell := range row {
			widths[j] = max(widths[j], 3*smallSize, w.lineWidth(cell, smallSize)+2*cellPadding+1)
		}
	}
	room := textWidth - w.indent
	for i, width := range slices.Sorted(slices.Values(widths)) {
		if share := room / float64(len(widths)-i); width > share {
			for j := range widths {
				widths[j] = min(widths[j], share)
			}
			break
		}
		room -= width
	}
	return widths
}
