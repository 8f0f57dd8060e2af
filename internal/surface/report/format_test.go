package report_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"parley/internal/discovery/summary"
	"parley/internal/surface/report"
)

func TestFormatOf(t *testing.T) {
	for path, want := range map[string]report.Format{
		"a.csv": report.CSV, "a.b/OUT.Json": report.JSON, "a.csv.XLSX": report.XLSX, "a.html": report.HTML,
	} {
		got, err := report.FormatOf(path)
		must(t, err)
		equal(t, path, got, want)
	}
	for _, path := range []string{"", "csv", "a.pdf", "a.csv/b"} {
		if _, err := report.FormatOf(path); err == nil || !strings.Contains(err.Error(), ".csv, .json, .xlsx or .html") {
			t.Errorf("FormatOf(%q) = %v, want an error that names the formats", path, err)
		}
	}
	if report.Format("").Write(io.Discard, community()) == nil {
		t.Error("the zero Format wrote a report")
	}
}

var errFull = errors.New("disk full")

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errFull }

func TestAFailedWriteIsReported(t *testing.T) {
	errs := map[string]error{
		"table":  report.Table(fullDisk{}, community(), 80),
		"scores": report.NewScoreWriter(fullDisk{}).Flush(),
	}
	for _, f := range []report.Format{report.CSV, report.JSON, report.XLSX, report.HTML} {
		errs[string(f)] = f.Write(fullDisk{}, community())
	}
	for name, err := range errs {
		if !errors.Is(err, errFull) {
			t.Errorf("%s: got %v, want %v", name, err, errFull)
		}
	}
}

func TestCSV(t *testing.T) {
	equal(t, "file", written(t, report.CSV, community()).String(),
		"seeker_email,candidate_email,score,seeker_name,candidate_name,relation,reason\n"+
			"ana@example.org,bo@example.org,87.5,Ana Reis,Bo Lund,seeker-provider,"+pianoReason+"\n")
}

func TestCSVCellsAreNeverFormulas(t *testing.T) {
	for text, want := range map[string]string{
		"=1+1": "'=1+1", "+1": "'+1", "-1": "'-1", "@SUM(A1)": "'@SUM(A1)", "\t=1": "'\t=1", "\r=1": "'\r=1",
		"a=b": "a=b", "": "", "say \"hi\",\n=1": "say \"hi\",\n=1",
	} {
		rows, err := csv.NewReader(written(t, report.CSV, saying(text))).ReadAll()
		must(t, err)
		equal(t, text, rows[1:], [][]string{{want, want, "87.5", want, want, "seeker-provider", want}})
	}
}

func TestScoreWriter(t *testing.T) {
	var out bytes.Buffer
	scores := report.NewScoreWriter(&out)
	must(t, scores.Write("ana@example.org", "bo@example.org", 0.123456))
	must(t, scores.Write("=1", `a,"b"`, -2))
	must(t, scores.Flush())
	rows, err := csv.NewReader(&out).ReadAll()
	must(t, err)
	equal(t, "rows", rows, [][]string{
		{"seeker_email", "candidate_email", "score"},
		{"ana@example.org", "bo@example.org", "0.1235"},
		{"'=1", `a,"b"`, "-2.0000"},
	})
}

func parseJSON(t *testing.T, text string) (value map[string]any) {
	t.Helper()
	must(t, json.Unmarshal([]byte(text), &value))
	return value
}

func TestJSON(t *testing.T) {
	equal(t, "report", parseJSON(t, written(t, report.JSON, community()).String()), parseJSON(t, `{
		"judge": "all-MiniLM-L6-v2",
		"introductions": [{
			"seeker_email": "ana@example.org", "candidate_email": "bo@example.org", "score": 87.5,
			"seeker_name": "Ana Reis", "candidate_name": "Bo Lund", "relation": "seeker-provider", "reason": "`+pianoReason+`",
			"turns": [
				{"speaker": "seeker", "name": "Ana Reis", "action": "outreach", "message": "Could Bo teach Ana?"},
				{"speaker": "candidate", "name": "Bo Lund", "action": "accept", "message": "Gladly."}]}],
		"declined": [{
			"seeker_email": "ana@example.org", "candidate_email": "", "score": 61,
			"seeker_name": "Ana Reis", "candidate_name": "Cy Park", "relation": "seeker-provider", "reason": "Cy is in Oslo.",
			"turns": [{"speaker": "candidate", "name": "Cy Park", "action": "decline", "message": "Too far."}]}],
		"unmatched": [{"email": "", "name": "Cy Park", "reason": "Nobody else is in Oslo."}],
		"people": [
			{"email": "bo@example.org", "name": "Bo Lund", "intents": [{"text": "piano lessons", "side": "offers"}]},
			{"email": "ana@example.org", "name": "Ana Reis", "intents": [{"text": "a piano teacher", "side": "seeks"}]},
			{"email": "", "name": "Cy Park", "intents": []}]}`))

	equal(t, "empty report", parseJSON(t, written(t, report.JSON, &summary.Summary{}).String()),
		parseJSON(t, `{"judge": "", "introductions": [], "declined": [], "unmatched": [], "people": []}`))
}

func TestJSONKeepsExactText(t *testing.T) {
	const text = "=1 \"<b>\"\n\x1b[2J\\"
	got := parseJSON(t, written(t, report.JSON, saying(text)).String())
	equal[any](t, "unmatched", got["unmatched"], []any{map[string]any{"email": text, "name": text, "reason": text}})
}

func workbook(t *testing.T, s *summary.Summary) *excelize.File {
	t.Helper()
	book, err := excelize.OpenReader(written(t, report.XLSX, s))
	must(t, err)
	t.Cleanup(func() { must(t, book.Close()) })
	return book
}

func TestXLSX(t *testing.T) {
	book := workbook(t, community())
	equal(t, "sheets", book.GetSheetList(), []string{"Introductions", "By person", "Unmatched"})
	for sheet, want := range map[string][][]string{
		"Introductions": {{"Ana Reis", "ana@example.org", "Bo Lund", "bo@example.org", "87.5", "seeker-provider", pianoReason}},
		"By person": {
			{"Ana Reis", "ana@example.org", "Bo Lund", "bo@example.org", "87.5", "Has what Ana seeks", pianoReason},
			{"Bo Lund", "bo@example.org", "Ana Reis", "ana@example.org", "87.5", "Seeks what Bo offers", pianoReason},
		},
		"Unmatched": {{"Cy Park", "", "Nobody else is in Oslo."}},
	} {
		rows, err := book.GetRows(sheet)
		must(t, err)
		equal(t, sheet, rows[1:], want)
		panes, err := book.GetPanes(sheet)
		must(t, err)
		equal(t, sheet+" has a frozen header", panes.Freeze && panes.YSplit == 1, true)
	}
	kind, err := book.GetCellType("Introductions", "E2")
	must(t, err)
	if !slices.Contains([]excelize.CellType{excelize.CellTypeUnset, excelize.CellTypeNumber}, kind) {
		t.Errorf("the score has type %v, want a number", kind)
	}
}

func TestXLSXCellsStayText(t *testing.T) {
	full := strings.Repeat("é", 32767)
	for name, c := range map[string]struct{ text, want string }{
		"formula":        {"=1+1", "=1+1"},
		"number":         {"007", "007"},
		"markup":         {" </t>&amp; \"a\"\n_x0041_", " </t>&amp; \"a\"\n_x0041_"},
		"illegal in XML": {"a\x00\x1b\xffb", "a\uFFFD\uFFFD\uFFFDb"},
		"just fits":      {full, full},
		"too long":       {"a" + strings.Repeat("🎹", 20000), "a" + strings.Repeat("🎹", 16382) + "…"},
	} {
		book := workbook(t, saying(c.text))
		for _, sheet := range book.GetSheetList() {
			got, err := book.GetCellValue(sheet, "A2")
			must(t, err)
			formula, err := book.GetCellFormula(sheet, "A2")
			must(t, err)
			kind, err := book.GetCellType(sheet, "A2")
			must(t, err)
			if got != c.want || formula != "" || kind != excelize.CellTypeInlineString {
				t.Errorf("%s in %s: %.40q of type %v with formula %q, want the string %.40q", name, sheet, got, kind, formula, c.want)
			}
		}
	}
}
