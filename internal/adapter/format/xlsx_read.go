package format

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"parley/internal/core/archive"
	"parley/internal/core/outline"
)

type sheet struct {
	name string
	rows []sheetRow // those with text
}

func readXLSX(f officeFile, data []byte) (outline.Imported, error) {
	if err := f.Weigh(f.most); errors.Is(err, archive.ErrTooDeep) {
		return outline.Imported{}, errTooDeep
	} else if errors.Is(err, archive.ErrDamaged) {
		return outline.Imported{}, errDamaged
	} else if err != nil {
		return outline.Imported{}, f.tooLarge()
	}
	main, related, title, err := f.open("xl/workbook.xml")
	if err != nil {
		return outline.Imported{}, err
	}
	for _, part := range related { // excelize would pass over a fault in these
		if part.kind == "sharedStrings" || part.kind == "styles" {
			if _, err := f.parse(part.target, func(e *element) bool { return e.name == "sst" || e.name == "styleSheet" }); err != nil {
				return outline.Imported{}, err
			}
		}
	}
	// Equal limits keep people's text out of temporary files.
	book, err := excelize.OpenReader(bytes.NewReader(data), excelize.Options{
		UnzipSizeLimit: f.most, UnzipXMLSizeLimit: f.most, ShortDatePattern: "yyyy-mm-dd", // the usual date has no order of its own
	})
	if err != nil {
		return outline.Imported{}, errDamaged
	}
	defer book.Close() //nolint:errcheck // it is only read
	var sheets []sheet
	for _, e := range main.find("sheet") {
		s, part := sheet{name: e.attr("name")}, related[e.attr("id")]
		if state := e.attr("state"); state != "" && state != "visible" {
			f.warn(fmt.Sprintf("The hidden sheet %.40q was left out.", oneLine(s.name)))
		} else if part.kind == "chartsheet" {
			f.leftOut("Charts and pictures")
		} else if s.rows, err = f.sheetRows(book, s.name, part.target); err != nil {
			return outline.Imported{}, err
		} else if len(s.rows) > 0 {
			sheets = append(sheets, s)
		}
	}
	return outline.Imported{Title: realTitle(title), Markdown: f.workbookMarkdown(sheets), Format: "xlsx"}, nil
}

// sheetRows returns cells as the spreadsheet last showed them.
func (f officeFile) sheetRows(book *excelize.File, name, part string) ([]sheetRow, error) {
	links, err := f.sheetLinks(part)
	if err != nil {
		return nil, err
	}
	cursor, err := book.Rows(name)
	if err != nil {
		return nil, errDamaged
	}
	defer cursor.Close() //nolint:errcheck // Error reports it
	var rows []sheetRow
	for n := 1; cursor.Next(); n++ {
		values, err := cursor.Columns()
		if err != nil {
			return nil, errDamaged
		}
		if row := f.newSheetRow(n, values, links); len(row.cells) > 0 {
			rows = append(rows, row)
		}
	}
	if cursor.Error() != nil {
		return nil, errDamaged
	}
	return rows, nil
}

var linkFormula = regexp.MustCompile(`(?i)^HYPERLINK\(\s*"([^"]+)"\s*[,;)]`)

// sheetLinks also finds what excelize's row reader passes over in silence: broken XML, drawings and comments.
func (f officeFile) sheetLinks(part string) (map[position]string, error) {
	related, err := f.relations(part)
	if err != nil {
		return nil, err
	}
	links := map[position]string{}
	link := func(cells, address string) {
		first, last, _ := strings.Cut(cells, ":")
		left, top, _ := excelize.CellNameToCoordinates(first) // a bad name matches no cell
		right, bottom, _ := excelize.CellNameToCoordinates(cmp.Or(last, first))
		address = f.safeLink(address)
		for x := left; x <= min(right, left+16); x++ {
			for y := top; y <= min(bottom, top+1000); y++ {
				f.spend(nodeBytes)
				links[position{x, y}] = address
			}
		}
	}
	root, err := f.parse(part, func(e *element) bool {
		switch e.name {
		case "c":
			formula, value := e.child("f"), e.child("v")
			if formula == nil {
				break
			} else if address := linkFormula.FindSubmatch(formula.text); address != nil {
				link(e.attr("r"), string(address[1]))
			}
			if value == nil || len(value.text) == 0 && e.attr("t") != "str" {
				f.leftOut("Formulas that were saved without a result")
			}
		case "hyperlink":
			if address := related[e.attr("id")].target; address != "" {
				link(e.attr("ref"), strings.TrimSuffix(address+"#"+e.attr("location"), "#"))
			}
		case "mergeCell":
			f.warn(mergedCells)
		case "drawing":
			if drawn, _ := f.parse(related[e.attr("id")].target, nil); len(drawn.all()) > 0 { // Google Sheets always writes an empty one
				f.warn("Charts and pictures on sheets were left out.")
			}
		case "legacyDrawing":
			f.warn("Comments on cells were left out.")
		}
		return e.name != "row"
	})
	if err == nil && root == nil {
		err = errDamaged
	}
	return links, err
}

// workbookMarkdown reads back a sheet in our own form, and makes a section of each other sheet.
func (j *job) workbookMarkdown(sheets []sheet) string {
	var parts []string
	unused := map[string][]sheetRow{}
	for _, s := range sheets {
		unused[s.name] = s.rows
	}
	if len(sheets) > 0 && isOurs(sheets[0]) {
		delete(unused, sheets[0].name)
		parts = append(parts, j.documentSheet(sheets[0].rows[1:], unused))
	}
	for _, s := range sheets {
		if rows, ok := unused[s.name]; ok {
			parts = append(parts, j.markdown(append(newHeading(nil, 1, []span{j.span(s.name, 0, "")}), j.tablesOf(rows)...)))
		}
	}
	return strings.Join(parts, "\n")
}

func isOurs(s sheet) bool {
	header := s.rows[0].cells
	return len(header) == 2 && header[0].text == partColumn && header[1].text == textColumn
}

var headingPart = regexp.MustCompile(`^` + partHeading + ` ([1-5])$`)

func (j *job) documentSheet(rows []sheetRow, tables map[string][]sheetRow) string {
	var out strings.Builder
	for _, row := range rows {
		part, texts := "", []string{}
		for _, c := range row.cells {
			if c.column == 0 {
				part = strings.TrimSpace(c.text)
			} else {
				texts = append(texts, c.text)
			}
		}
		text := strings.Join(texts, "\n\n")
		if part != partContinued && out.Len() > 0 {
			out.WriteString("\n\n")
		}
		if level := headingPart.FindStringSubmatch(part); level != nil {
			text = strings.TrimSuffix(outline.Join([]outline.Section{{Depth: number(level[1], 1), Heading: text}}), "\n")
		} else if cells, ok := tables[text]; ok && part == partTable {
			delete(tables, text)
			text = strings.TrimSuffix(j.markdown(j.ourTable(cells)), "\n")
		} else if part != partText && part != partContinued { // someone's own note
			text = strings.TrimLeft(part+" "+text, " ")
		}
		out.WriteString(text)
	}
	return out.String() + "\n"
}

// ourTable keeps a header that is empty, as Markdown's often is.
func (j *job) ourTable(rows []sheetRow) []block {
	if rows[0].number > 1 {
		rows = slices.Insert(rows, 0, sheetRow{})
	}
	return j.tableOf(rows)
}
