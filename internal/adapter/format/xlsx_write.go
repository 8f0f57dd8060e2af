package format

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/mattn/go-runewidth"
	"github.com/xuri/excelize/v2"
	east "github.com/yuin/goldmark/extension/ast"

	"parley/internal/core/fault"
	"parley/internal/core/outline"
)

// Our own form: a first sheet with a row for each heading and paragraph, and a sheet for each table.
const (
	documentSheet          = "Document"
	partColumn, textColumn = "Part", "Text (Markdown)"

	partHeading, partText, partContinued, partTable = "Heading", "Text", "Continued", "Table"

	mostCellBytes = excelize.TotalCellChars / 2 // which leaves room for escapes
	// excelize takes time by the square of each of these.
	mostTableSheets, mostCellLinks = 200, 5000
)

type xlsxWriter struct {
	*job
	book                       *excelize.File
	strong, text, figure, link int // styles
	row, tables, links         int
	err                        error // the first
}

func (w *xlsxWriter) check(err error) { w.err = cmp.Or(w.err, err) }

func writeXLSX(j *job, title, markdown string) ([]byte, error) {
	w := &xlsxWriter{job: j, book: excelize.NewFile()}
	defer w.book.Close() //nolint:errcheck // it has no temporary files
	const asText = 49    // keeps "=1+1" text even after someone edits the cell
	w.strong, w.text = w.newStyle(asText, &excelize.Font{Bold: true}), w.newStyle(asText, nil)
	w.figure, w.link = w.newStyle(0, nil), w.newStyle(asText, &excelize.Font{Color: "0B57A4", Underline: "single"})
	w.check(w.book.SetDocProps(&excelize.DocProperties{Title: title, Creator: "Parley"}))
	w.check(w.book.SetSheetName(w.book.GetSheetName(0), documentSheet))
	w.layOutSheet(documentSheet, []int{12, 100})
	w.part(partColumn, textColumn, w.strong)

	r := markdownReader{job: j, source: []byte(printable(markdown))}
	from := 0
	for node := outline.Parse(r.source).FirstChild(); node != nil; node = node.NextSibling() {
		typed, ok := node.(*east.Table)
		if !ok {
			continue
		}
		blocks := r.table(typed, nil)
		if len(blocks) == 0 || !w.fits(blocks[0]) {
			w.warn("A table that no sheet could hold was kept as Markdown.")
			continue
		}
		start, end := tableBounds(typed, r.source)
		w.sections(string(r.source[from:start]))
		w.table(blocks[0])
		from = end
	}
	w.sections(string(r.source[from:]))
	if w.err != nil {
		return nil, w.err
	}
	out, err := w.book.WriteToBuffer()
	if err != nil {
		return nil, err
	}
	return out.Bytes(), nil
}

func tableBounds(node *east.Table, source []byte) (start, end int) {
	start = bytes.LastIndexByte(source[:node.FirstChild().Pos()], '\n') + 1
	end = start
	for range node.ChildCount() + 1 { // a line for each row, and the rule
		line, _, _ := bytes.Cut(source[end:], []byte("\n"))
		end = min(end+len(line)+1, len(source))
	}
	return start, end
}

func (w *xlsxWriter) newStyle(numberFormat int, font *excelize.Font) int {
	if font != nil {
		font.Family, font.Size = "Calibri", 11
	}
	id, err := w.book.NewStyle(&excelize.Style{NumFmt: numberFormat, Font: font, Alignment: &excelize.Alignment{Vertical: "top", WrapText: true}})
	w.check(err)
	return id
}

func (w *xlsxWriter) layOutSheet(name string, widths []int) {
	for i, width := range widths[:min(len(widths), 100)] {
		column, _ := excelize.ColumnNumberToName(i + 1) // a sheet has a hundred
		w.check(w.book.SetColWidth(name, column, column, float64(width)))
	}
	w.check(w.book.SetPanes(name, &excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}))
}

var paragraphBreak = regexp.MustCompile(`\S\n\n\S`)

func (w *xlsxWriter) sections(markdown string) {
	for _, section := range outline.Split(markdown) {
		if section.Depth > 0 && len(section.Heading) < mostCellBytes {
			w.part(fmt.Sprint(partHeading, " ", section.Depth), section.Heading, w.strong)
		} else if section.Depth > 0 {
			section.Body = strings.TrimSuffix(outline.Join([]outline.Section{section}), "\n")
		}
		from := 0
		for _, at := range paragraphBreak.FindAllStringIndex(section.Body, -1) {
			end := at[0] + strings.IndexByte(section.Body[at[0]:], '\n')
			w.part(partText, section.Body[from:end], w.text)
			from = end + 2
		}
		if section.Body != "" {
			w.part(partText, section.Body[from:], w.text)
		}
	}
}

// part adds a row, and more of them for text that one cell cannot hold.
func (w *xlsxWriter) part(name, text string, style int) {
	for first := true; first || text != ""; first, name = false, partContinued {
		end := min(len(text), mostCellBytes)
		for end < len(text) && !utf8.RuneStart(text[end]) {
			end--
		}
		if w.row++; w.row > excelize.TotalRows {
			panic(stop{fault.New(fault.Invalid, "This document has more paragraphs than the %d rows of a sheet. Export it as DOCX.", excelize.TotalRows)})
		}
		w.set(documentSheet, position{1, w.row}, name, style)
		w.set(documentSheet, position{2, w.row}, text[:end], style)
		text = text[end:]
	}
}

// plainNumber matches what a spreadsheet shows just as it was typed.
var plainNumber = regexp.MustCompile(`^(0|-?[1-9]\d{0,8}|-?(0|[1-9]\d{0,5})\.\d{0,2}[1-9])$`)

// cellEscape matches what a spreadsheet would read as a character's code. excelize leaves it as it is.
var cellEscape = regexp.MustCompile(`_x[[:xdigit:]]{4}`)

func (w *xlsxWriter) set(sheet string, at position, text string, style int) (name string) {
	w.spend(nodeBytes + len(text))
	name, err := excelize.CoordinatesToCellName(at[0], at[1])
	if w.check(err); sheet != documentSheet && style == w.text && plainNumber.MatchString(text) {
		figure, _ := strconv.ParseFloat(text, 64) // it has matched
		w.check(w.book.SetCellFloat(sheet, name, figure, -1, 64))
		style = w.figure
	} else if text != "" {
		w.check(w.book.SetCellStr(sheet, name, cellEscape.ReplaceAllString(text, "_x005F$0")))
	}
	w.check(w.book.SetCellStyle(sheet, name, name, style))
	return name
}

func (w *xlsxWriter) fits(b block) bool {
	return w.tables < mostTableSheets && len(b.aligns) <= excelize.MaxColumns && len(b.rows) <= excelize.TotalRows &&
		!slices.ContainsFunc(slices.Concat(b.rows...), func(c cell) bool { return len(spelledOut(c)) > mostCellBytes })
}

func (w *xlsxWriter) table(b block) {
	const longestCellLink = 2000
	w.tables++
	name, widths := fmt.Sprint(partTable, " ", w.tables), make([]int, len(b.aligns))
	w.part(partTable, name, w.text)
	_, err := w.book.NewSheet(name)
	w.check(err)
	for y, row := range b.rows {
		for x, c := range row {
			text, style, link := spelledOut(c), w.text, ""
			if bare := without(c, emphasis|mono); len(bare) == 1 && scheme.MatchString(bare[0].link) && len(bare[0].link) <= longestCellLink && w.links < mostCellLinks {
				text, style, link = bare[0].text, w.link, bare[0].link
			} else if y == 0 {
				style = w.strong
			}
			if text != wordsOf(c) || slices.ContainsFunc(c, func(s span) bool { return s.style != 0 }) {
				w.warn("In tables, emphasis was left off, and a link in part of a cell was written out.")
			}
			if at := w.set(name, position{x + 1, y + 1}, text, style); link != "" {
				w.links++
				w.check(w.book.SetCellHyperLink(name, at, link, "External"))
			}
			widths[x] = min(max(widths[x], 10, runewidth.StringWidth(text)+3), 60)
		}
	}
	w.layOutSheet(name, widths)
}
