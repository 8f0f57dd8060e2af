package format

import (
	"maps"
	"slices"
	"strings"
)

// A sheet is a grid of cells, from a workbook or a CSV file, in which tables and their titles must be found.

type sheetRow struct {
	number int
	cells  []sheetCell // those with text
}

type sheetCell struct {
	column int
	span
}

// position is a column and a row, from 1.
type position [2]int

func (j *job) newSheetRow(number int, values []string, links map[position]string) sheetRow {
	j.spend(1 + len(values)*nodeBytes/4) // a far-off cell costs all the empty ones before it
	row := sheetRow{number: number}
	for i, value := range values {
		if strings.TrimSpace(value) != "" {
			row.cells = append(row.cells, sheetCell{i, j.span(value, 0, links[position{i + 1, number}])})
		}
	}
	return row
}

// tablesOf cuts a sheet into tables at its empty rows, unless the same columns go on below. A cell alone above a table is a paragraph.
func (j *job) tablesOf(rows []sheetRow) (blocks []block) {
	for len(rows) > 0 {
		gap := func(i int) bool { return rows[i].number > rows[i-1].number+1 }
		lone := 0
		for lone < len(rows) && len(rows[lone].cells) == 1 && (lone == 0 || !gap(lone)) {
			lone++
		}
		const mostTitleLines = 3
		isTitle := lone == 1 || lone > 1 && lone < len(rows) && (!gap(lone) || lone <= mostTitleLines && len(rows[lone].cells) > 1)
		if lone == 1 && len(rows) > 1 && !gap(1) && len(rows[1].cells) == 2 && rows[1].cells[1].column == rows[0].cells[0].column {
			isTitle = false // a header over figures, with none over their labels
		}
		if isTitle {
			for _, row := range rows[:lone] {
				blocks = append(blocks, newParagraph(nil, []span{row.cells[0].span})...)
			}
			rows = rows[lone:]
			continue
		}
		n := 1
		for n < len(rows) && (!gap(n) || rows[n].reach() == rows[0].reach()) {
			n++
		}
		blocks, rows = append(blocks, j.tableOf(rows[:n])...), rows[n:]
	}
	return blocks
}

func (r sheetRow) reach() [2]int { return [2]int{r.cells[0].column, r.cells[len(r.cells)-1].column} }

// tableOf leaves out the columns that are empty.
func (j *job) tableOf(rows []sheetRow) []block {
	columns := map[int]int{}
	for _, row := range rows {
		for _, c := range row.cells {
			columns[c.column] = 0
		}
	}
	for i, column := range slices.Sorted(maps.Keys(columns)) {
		columns[column] = i
	}
	j.spend(len(rows) * len(columns) * nodeBytes / 2)
	cells := make([][]cell, len(rows))
	for i, row := range rows {
		cells[i] = make([]cell, len(columns))
		for _, c := range row.cells {
			cells[i][columns[c.column]] = cell{c.span}
		}
	}
	return j.newTable(nil, cells, nil)
}
