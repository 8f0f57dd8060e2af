package format

import (
	"encoding/csv"
	"regexp"
	"strings"

	"parley/internal/core/outline"
)

var separatorLine = regexp.MustCompile(`^sep=([,;|\t])\n`)

// readCSV takes the separator under which most rows have the same width. With none, the file is text.
func readCSV(j *job, text string) outline.Imported {
	var best [][]string
	bestScore := 0
	separators := "\t;,"
	if told := separatorLine.FindStringSubmatch(text); told != nil {
		separators, text = told[1], text[len(told[0]):]
	}
	j.spend(2 * nodeBytes * strings.Count(text, "\n"))
	for _, separator := range separators {
		j.spend(nodeBytes * strings.Count(text, string(separator)))
		reader := csv.NewReader(strings.NewReader(text))
		reader.Comma, reader.FieldsPerRecord = separator, -1
		records, _ := reader.ReadAll() // none, if the quotes do not fit this separator
		widths := map[int]int{}
		for _, record := range records {
			if widths[len(record)]++; len(record) > 1 && widths[len(record)] > bestScore {
				best, bestScore = records, widths[len(record)]
			}
		}
	}
	if best == nil {
		j.warn("No table was found, so the file was read as text.")
		return readText(j, text)
	}
	var rows []sheetRow
	for i, record := range best {
		if row := j.newSheetRow(i, record, nil); len(row.cells) > 0 {
			rows = append(rows, row)
		}
	}
	return outline.Imported{Markdown: j.markdown(j.tablesOf(rows)), Format: "text"}
}
