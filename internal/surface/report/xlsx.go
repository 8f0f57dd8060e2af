package report

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf16"

	"github.com/mattn/go-runewidth"
	"github.com/xuri/excelize/v2"

	"parley/internal/discovery/summary"
)

type sheet struct {
	name    string
	columns []column
	rows    [][]any // strings, int counts and float64 scores
}

type column struct {
	title string
	width int // in characters
}

type cellStyles struct{ header, text, score, count int }

func writeXLSX(w io.Writer, s *summary.Summary) error {
	people := newDirectory(s)
	sheets := []sheet{introductionsSheet(s, people), byPersonSheet(people), unmatchedSheet(s, people)}
	if text := caveat(s); text != "" {
		sheets = append(sheets, sheet{"Keywords only", []column{{"Note", 80}}, [][]any{{text}}})
	}
	return writeSheets(w, sheets)
}

func writeSheets(w io.Writer, sheets []sheet) (err error) {
	book := excelize.NewFile()
	defer func() { err = errors.Join(err, book.Close()) }()

	styles, err := addStyles(book)
	if err != nil {
		return err
	}
	if err := book.SetSheetName(book.GetSheetName(0), sheets[0].name); err != nil {
		return err
	}
	for _, sh := range sheets {
		if err := sh.addTo(book, styles); err != nil {
			return fmt.Errorf("sheet %s: %w", sh.name, err)
		}
	}
	return book.Write(w)
}

func introductionsSheet(s *summary.Summary, people directory) sheet {
	return sheet{
		name: "Introductions",
		columns: []column{
			{"Seeker", 24}, {"Seeker's email", 34}, {"Candidate", 24}, {"Candidate's email", 34},
			{"Score", 8}, {"Relation", 17}, {"Reason", 80},
		},
		rows: each(s.Introductions, func(p summary.Pair) []any {
			seeker, candidate := people[p.Seeker], people[p.Candidate]
			return []any{seeker.Name, seeker.Email, candidate.Name, candidate.Email, rounded(p.Score), string(p.Relation), p.Reason}
		}),
	}
}

// byPersonSheet has each introduction twice, once for each person, ready for a mail merge.
func byPersonSheet(people directory) sheet {
	sh := sheet{
		name: "By person",
		columns: []column{
			{"Name", 24}, {"Email", 34}, {"Should meet", 24}, {"Their email", 34},
			{"Score", 8}, {"Their part", 30}, {"Reason", 80},
		},
	}
	for _, m := range people.introduced() {
		for _, p := range m.pairs {
			other := people.other(m, p)
			sh.rows = append(sh.rows, []any{m.Name, m.Email, other.Name, other.Email, rounded(p.Score), m.role(p), p.Reason})
		}
	}
	return sh
}

func unmatchedSheet(s *summary.Summary, people directory) sheet {
	return sheet{
		name:    "Unmatched",
		columns: []column{{"Name", 24}, {"Email", 34}, {"Reason", 70}, {"What they wrote", 70}},
		rows: each(s.Unmatched, func(u summary.Unmatched) []any {
			m := people[u.Person]
			wrote := each(m.Intents, func(in summary.Intent) string { return in.Side + ": " + in.Text })
			return []any{m.Name, m.Email, u.Why, strings.Join(wrote, "\n")}
		}),
	}
}

func addStyles(book *excelize.File) (cellStyles, error) {
	const textFormat = 49 // keeps "=1+1" text even after someone edits the cell
	header, headerErr := book.NewStyle(&excelize.Style{
		Font:      &excelize.Font{Bold: true, Family: "Calibri", Size: 11},
		Fill:      excelize.Fill{Type: "pattern", Pattern: 1, Color: []string{"F3EDE4"}},
		Alignment: &excelize.Alignment{Vertical: "center"},
	})
	text, textErr := book.NewStyle(&excelize.Style{
		NumFmt:    textFormat,
		Alignment: &excelize.Alignment{Vertical: "top", WrapText: true},
	})
	score, scoreErr := book.NewStyle(&excelize.Style{
		CustomNumFmt: new("0.0"),
		Alignment:    &excelize.Alignment{Vertical: "top", Horizontal: "left"},
	})
	count, countErr := book.NewStyle(&excelize.Style{Alignment: &excelize.Alignment{Vertical: "top", Horizontal: "left"}})
	return cellStyles{header, text, score, count}, errors.Join(headerErr, textErr, scoreErr, countErr)
}

func (sh sheet) addTo(book *excelize.File, styles cellStyles) error {
	if _, err := book.NewSheet(sh.name); err != nil {
		return err
	}
	out, err := book.NewStreamWriter(sh.name)
	if err != nil {
		return err
	}
	for i, c := range sh.columns {
		if err := out.SetColWidth(i+1, i+1, float64(c.width)); err != nil {
			return err
		}
	}
	if err := out.SetPanes(&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}); err != nil {
		return err
	}
	header := each(sh.columns, func(c column) any { return excelize.Cell{StyleID: styles.header, Value: c.title} })
	if err := out.SetRow("A1", header, excelize.RowOpts{Height: 22}); err != nil {
		return err
	}
	for i, row := range sh.rows {
		cells := each(row, func(value any) any {
			if text, ok := value.(string); ok {
				return excelize.Cell{StyleID: styles.text, Value: fitCell(text)}
			}
			if _, ok := value.(int); ok {
				return excelize.Cell{StyleID: styles.count, Value: value}
			}
			return excelize.Cell{StyleID: styles.score, Value: value}
		})
		if err := out.SetRow(fmt.Sprint("A", i+2), cells, excelize.RowOpts{Height: sh.height(row)}); err != nil {
			return err
		}
	}
	return out.Flush()
}

// height estimates the points that a row's wrapped text needs. Left to the
// spreadsheet, one long answer would fill the screen.
func (sh sheet) height(row []any) float64 {
	const lineHeight, padding, mostLines = 15, 4, 10
	tallest := 1
	for i, value := range row {
		text, _ := value.(string)
		lines := 0
		for paragraph := range strings.Lines(text) {
			lines += 1 + runewidth.StringWidth(paragraph)/sh.columns[i].width
		}
		tallest = max(tallest, lines)
	}
	return float64(min(tallest, mostLines)*lineHeight + padding)
}

// fitCell marks the cut in text too long for a cell, which excelize would make
// silently. The limit counts UTF-16 units.
func fitCell(text string) string {
	if len(text) <= excelize.TotalCellChars {
		return text
	}
	units := utf16.Encode([]rune(text))
	if len(units) <= excelize.TotalCellChars {
		return text
	}
	kept := string(utf16.Decode(units[:excelize.TotalCellChars-1]))
	return strings.TrimSuffix(kept, "\uFFFD") + "…" // half a surrogate pair decodes to U+FFFD
}
