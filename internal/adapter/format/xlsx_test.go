package format_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
)

func xlsx(rows string) []byte {
	const space = `xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main" xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships"`
	related := func(kind, target string) string {
		return `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"><Relationship Id="a" ` +
			`Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/` + kind + `" Target="` + target + `"/></Relationships>`
	}
	return zipOf("_rels/.rels", related("officeDocument", "xl/workbook.xml"), "xl/_rels/workbook.xml.rels", related("worksheet", "worksheets/sheet1.xml"),
		"xl/workbook.xml", "<workbook "+space+`><sheets><sheet name="S" sheetId="1" r:id="a"/></sheets></workbook>`,
		"xl/worksheets/sheet1.xml", "<worksheet "+space+"><sheetData>"+rows+"</sheetData></worksheet>")
}

func TestAnyWorkbook(t *testing.T) {
	expect(t, read(t, "a.xlsx", fixture("libreoffice.xlsx")), `# Trees

Planted \*so far\*

| Tree | Day | Alive |
| --- | --- | --- |
| [Apple](https://example.org/apple) | 2026-03-04 | 75% |
| Pear \| quince<br>by the wall |  | [Count](https://example.org/count) |

# Notes

\# of stakes: 40
`, "Merged", `hidden sheet "Wages"`)
	sparse := xlsx(`<row r="1"><c r="A1"><v>1</v></c><c r="B1"><f>A1</f></c></row><row r="1048576"><c r="XFD1048576"><v>2</v></c></row>`)
	expect(t, read(t, "a.xlsx", sparse), "# S\n\n1\n\n2\n", "without a result")
}

func TestWorkbookHasRealCellsAndNoFormula(t *testing.T) {
	long := strings.Repeat("🌳 a", 12_000)
	markdown := "# =1+1\n\n@SUM(1)\n\n|  |  |  |\n| --- | --- | --- |\n| =2+2 | 007 | 1.5 |\n\n" + long + "\n\n| a |\n| --- |\n| " + long + " |\n"
	exported := write(t, "xlsx", "T", markdown)
	expect(t, read(t, "a.xlsx", exported.Data), markdown)
	book := must(excelize.OpenReader(bytes.NewReader(exported.Data)))
	for _, c := range []struct {
		sheet, cell, value string
		isText             bool
	}{{"Document", "B2", "=1+1", true}, {"Table 1", "A2", "=2+2", true}, {"Table 1", "B2", "007", true}, {"Table 1", "C2", "1.5", false}} {
		value, formula, kind := must(book.GetCellValue(c.sheet, c.cell)), must(book.GetCellFormula(c.sheet, c.cell)), must(book.GetCellType(c.sheet, c.cell))
		if value != c.value || formula != "" || (kind == excelize.CellTypeSharedString) != c.isText {
			t.Errorf("%v holds %q of type %v, with formula %q", c, value, kind, formula)
		}
	}
}
