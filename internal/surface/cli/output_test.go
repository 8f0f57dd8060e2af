package cli_test

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
)

func openWorkbook(t *testing.T, path string) *excelize.File {
	t.Helper()
	book, err := excelize.OpenFile(path)
	must(t, err)
	t.Cleanup(func() { must(t, book.Close()) })
	return book
}

func sheetText(t *testing.T, book *excelize.File, sheet string) string {
	t.Helper()
	rows, err := book.GetRows(sheet)
	must(t, err)
	return fmt.Sprint(rows)
}

func TestResultsAndProgressGoToTheirOwnStreams(t *testing.T) {
	got := succeeded(t, newDesk(t).try("match", "guests.csv"))
	wantText(t, got.stdout, "& Ben", "A violin teacher", "Matched by keywords only",
		"3 people, 1 introduction, 0 declined in negotiation, 1 unmatched.")
	wantText(t, got.stderr, "guests.csv: 3 rows read", "E looking_for")
	wantNoText(t, got.stdout, "rows read")
	wantNoText(t, got.stderr, "boiler")
	wantFiles(t, ".", "guests.csv")
}

func TestCSVAndScores(t *testing.T) {
	newDesk(t).match("guests.csv", "--out", "out.CSV", "--scores", "scores.csv")
	rows := readCSV(t, "out.CSV")
	if len(rows) != 2 {
		t.Fatalf("got %q, want one introduction", rows)
	}
	wantList(t, rows[0], "seeker_email", "candidate_email", "score", "seeker_name", "candidate_name", "relation", "reason")
	wantList(t, rows[1][:2], "ana@example.org", "ben@example.org")
	wantList(t, rows[1][3:6], "Ana", "Ben", "seeker-provider")
	wantText(t, rows[1][6], "“A plumber to fix my boiler”", "“Plumbing and boiler repair”")

	scores := readCSV(t, "scores.csv")
	wantList(t, scores[0], "seeker_email", "candidate_email", "score")
	wantList(t, scores[1][:2], "ana@example.org", "ben@example.org")

	info, err := os.Stat("out.CSV")
	must(t, err)
	if runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("others may read the report: %v", info.Mode())
	}
}

func TestJSON(t *testing.T) {
	got := newDesk(t).report("guests.csv")
	if len(got.Introductions) != 1 || len(got.Introductions[0].Turns) < 2 {
		t.Fatalf("got %+v, want one negotiated introduction", got)
	}
	pair := got.Introductions[0]
	wantList(t, []string{got.Judge, pair.SeekerEmail, pair.CandidateEmail, pair.Turns[0].Action, pair.Turns[len(pair.Turns)-1].Action},
		"keywords only", "ana@example.org", "ben@example.org", "outreach", "accept")
	if pair.Score < 50 || pair.Score > 100 {
		t.Errorf("score %v", pair.Score)
	}
	wantText(t, fmt.Sprint(got.Unmatched), "[{cy@example.org Cy Found nobody who offers “A violin teacher”.}]")
	wantText(t, fmt.Sprint(got.People),
		"{ana@example.org [{A plumber to fix my boiler seeks}]}", "{ben@example.org [{Plumbing and boiler repair offers}]}")
}

func TestXLSX(t *testing.T) {
	newDesk(t).match("guests.csv", "--out", "out.xlsx")
	book := openWorkbook(t, "out.xlsx")
	wantText(t, sheetText(t, book, "Introductions"), "Ana ana@example.org Ben ben@example.org")
	wantText(t, sheetText(t, book, "By person"), "Ben ben@example.org Ana ana@example.org")
	wantText(t, sheetText(t, book, "Unmatched"), "Cy cy@example.org")
	wantText(t, sheetText(t, book, "Keywords only"), "Matched by keywords only")
}

func TestHTML(t *testing.T) {
	newDesk(t).match("guests.csv", "--out", "out.html", "--network", "Spring mixer")
	page := read(t, "out.html")
	wantText(t, page, "<h1>Spring mixer</h1>", "Matched by keywords only", `id="network"`, "What the agents said",
		"Found nobody who offers", "Nobody gets more than 3 introductions")
	wantNoText(t, page, "http://", "https://")
}

func TestHostileCellsStayText(t *testing.T) {
	d := newDesk(t)
	d.write("hostile.csv", "name,email,looking_for,offering\n"+
		"=1+1,ana@example.org,A plumber to fix my boiler \x1b[2J\x1b]0;title\a,\n"+
		"<img src=x onerror=alert(1)>,ben@example.org,,Plumbing and \x00 boiler repair\n")
	for _, out := range []string{"out.csv", "out.html", "out.xlsx"} {
		got := d.match("hostile.csv", "--out", out)
		wantText(t, got.stdout, "1 introduction")
		wantNoText(t, got.stdout+got.stderr, "\x1b", "\a", "\x00")
	}
	for _, cell := range readCSV(t, "out.csv")[1] {
		if strings.HasPrefix(cell, "=") {
			t.Errorf("a spreadsheet would run %q", cell)
		}
	}
	wantText(t, read(t, "out.html"), "&lt;img src=x")
	wantNoText(t, read(t, "out.html"), "<img", "\x00")

	book := openWorkbook(t, "out.xlsx")
	formula, err := book.GetCellFormula("Introductions", "A2")
	must(t, err)
	value, err := book.GetCellValue("Introductions", "A2")
	must(t, err)
	wantList(t, []string{formula, value}, "", "=1+1")
}

func TestNamesakesWithoutEmailAreToldApart(t *testing.T) {
	d := newDesk(t)
	d.write("names.csv", "name,looking_for,offering\nAna,A plumber to fix my boiler,\nCy,Violin lessons,\n"+
		"Ben,,Plumbing and boiler repair\nBen,,Violin lessons\n")
	wantText(t, d.match("names.csv", "--out", "out.csv", "--scores", "scores.csv").stdout, "Ben (1)", "Ben (2)", "2 introductions")
	wantList(t, readCSV(t, "out.csv")[1][:2], "", "")
	wantText(t, read(t, "scores.csv"), "Ben (1)", "Ben (2)")
}
