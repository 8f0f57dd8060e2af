package format

import (
	"cmp"

	"golang.org/x/net/html"
)

// isLayout reports whether a table only places things on the page.
func isLayout(node *html.Node) bool {
	cells, holdsPage := 0, false
	for inner := range node.Descendants() {
		if inner.Type != html.ElementNode {
			continue
		} else if inner.Data == "th" && !holdsPage {
			return false
		} else if inner.Data == "table" {
			return true
		} else if inner.Data == "td" {
			cells++
		}
		holdsPage = holdsPage || inner.Data == "h1" || inner.Data == "h2"
	}
	return cells <= 1 || holdsPage || attr(node, "role") == "presentation"
}

func (r *htmlReader) table(node *html.Node, at place) {
	var lines []*html.Node
	for part := range node.ChildNodes() {
		if part.Data == "caption" {
			r.inside(part, at)
			continue
		}
		for line := range part.ChildNodes() {
			if line.Type == html.ElementNode && line.Data == "tr" {
				lines = append(lines, line)
			}
		}
	}
	var rows [][]cell
	var aligns []string
	takenUntil := map[int]int{} // by column, the first row that is free of a cell above
	for y, line := range lines {
		var row []cell
		for td := range line.ChildNodes() {
			if td.Type != html.ElementNode || td.Data != "td" && td.Data != "th" {
				continue
			}
			for ; takenUntil[len(row)] > y; r.spend(nodeBytes) {
				row = append(row, nil)
			}
			inner := htmlReader{job: r.job, classes: r.classes}
			if inner.node(td, place{style: at.style, link: at.link}); y == 0 {
				aligns = append(append(aligns, make([]string, len(row)-len(aligns))...), alignment(cmp.Or(r.cssOf(td)["text-align"], attr(td, "align"))))
			}
			across, down := min(max(number(attr(td, "colspan"), 1), 1), 1000), number(attr(td, "rowspan"), 1)
			if r.spend(across * nodeBytes); across > 1 || down > 1 {
				r.warn(mergedCells)
			}
			for x := range across {
				takenUntil[len(row)+x] = y + down
			}
			row = append(append(row, r.flattened(inner.blocks)), make([]cell, across-1)...)
		}
		rows = append(rows, row)
	}
	r.blocks = append(r.blocks, r.newTable(at.in, rows, aligns)...)
}
