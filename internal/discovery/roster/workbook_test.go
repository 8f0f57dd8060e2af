package roster_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"parley/internal/discovery/roster"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// workbook has an empty first sheet, and then one for each text: its first
// line is the name, and commas part the cells.
func workbook(t *testing.T, sheets ...string) *excelize.File {
	t.Helper()
	book := excelize.NewFile()
	for _, sheet := range sheets {
		lines := strings.Split(sheet, "\n")
		_, err := book.NewSheet(lines[0])
		must(t, err)
		for i, line := range lines[1:] {
			cells := strings.Split(line, ",")
			must(t, book.SetSheetRow(lines[0], fmt.Sprint("B", i+1), &cells))
		}
	}
	return book
}

func saved(t *testing.T, book *excelize.File) string {
	t.Helper()
	b, err := book.WriteToBuffer()
	must(t, err)
	return b.String()
}

func TestRosterSheetIsFound(t *testing.T) {
	t.Parallel()
	book := workbook(t,
		"Read me\nWhat we need\nBring a badge\nBe kind\nArrive early",
		"Old\nName,Needs\nZed,Tin",
		"Staff\nName,Email\nYan,yan@example.org",
		"Guests\nSpring fair\n\nName,Needs\nAna,Clay\nBo")
	must(t, book.SetSheetVisible("Old", false))
	must(t, book.MergeCell("Guests", "B1", "C1"))
	must(t, book.SetCellDefault("Guests", "C5", "Wool"))
	file := saved(t, book)

	r := read(t, file)
	hasPeople(t, r, "Ana | seeks Clay", "Bo | seeks Wool")
	contains(t, described(r), `sheet "Guests"`, `sheets not read: "Staff", "Read me"`)

	hasPeople(t, readWith(t, roster.Options{Sheet: "old"}, file), "Zed | seeks Tin")
	refuses(t, roster.Options{Sheet: "New"}, file, `no sheet "New"`, `"Guests"`)
	refuses(t, roster.Options{Sheet: "Guests"}, "Name,Needs\nAna,Clay\n", "leave out --sheet")
}

func TestFormulaGivesItsSavedResult(t *testing.T) {
	t.Parallel()
	book := workbook(t)
	book.Sheet.Clear() // excelize cannot write a result beside a formula
	book.Pkg.Store("xl/worksheets/sheet1.xml", []byte(`<worksheet><sheetData>
<row r="1"><c r="A1" t="str"><v>Needs</v></c></row>
<row r="2"><c r="A2" t="str"><f>PROPER("wool")</f><v>Wool</v></c></row>
</sheetData></worksheet>`))
	hasPeople(t, read(t, saved(t, book)), "Row 2 | seeks Wool")
}

func TestSeveralRosterSheets(t *testing.T) {
	t.Parallel()
	sides := saved(t, workbook(t, "Mentees\nName,Needs\nAna,Tax", "Mentors\nName,Skills\nBo,Law"))
	hasPeople(t, read(t, sides), "Ana | seeks Tax", "Bo | offers Law")

	years := saved(t, workbook(t, "Spring\nName,Needs\nAna,Tax", "Autumn\nName,Needs\nBo,Law"))
	refuses(t, roster.Options{}, years, "both hold a roster", `--sheet "Spring,Autumn"`)
	both := roster.Options{Sheet: "Spring,Autumn", Columns: []string{"Autumn:Needs=offering"}}
	hasPeople(t, readWith(t, both, years), "Ana | seeks Tax", "Bo | offers Law")
}

func TestWorkbookLimits(t *testing.T) {
	t.Parallel()
	// One shared string in many cells is small as XML and large once read.
	file := saved(t, workbook(t, "Guests\nName,Needs"+strings.Repeat("\nAna,"+strings.Repeat("clay ", 2000), 200)))
	equal(t, len(read(t, file).People), 1)
	refuses(t, roster.Options{MaxUnpackedBytes: 1 << 10}, file, "1 KB", "--max-unpacked-bytes")
	refuses(t, roster.Options{MaxUnpackedBytes: 1 << 20}, file, "1 MB", "--max-unpacked-bytes")
	refuses(t, roster.Options{MaxRows: 10}, file, "--max-rows")
	refuses(t, roster.Options{MaxCellBytes: 100}, file, `sheet "Guests": row 2, column C`)
	refuses(t, roster.Options{}, saved(t, workbook(t)), "empty")
}
