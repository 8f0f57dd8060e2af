package pdf_test

import (
	"bytes"
	"compress/zlib"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"parley/internal/adapter/format/pdf"
	"parley/internal/core/fault"
	"parley/internal/core/outline"
)

// reader is shared, because loading PDFium takes seconds. Only tests that are not parallel may set its limits.
var reader = &pdf.Reader{MostMemoryMB: 64}

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.checks", "12"); err != nil { // the command line can still ask for more
		panic(err)
	}
	m.Run()
}

func fixture(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

type fataler interface {
	Helper()
	Fatalf(string, ...any)
}

func read(t fataler, data []byte) outline.Imported {
	t.Helper()
	got, err := reader.Read(context.Background(), data)
	if err != nil {
		t.Fatalf("read: %v", err)
	}
	if all := got.Title + got.Markdown; !utf8.ValidString(all) || strings.Contains(all, "\x00") {
		t.Fatalf("not clean text: %q", all)
	}
	return got
}

func wantSame(t fataler, got, want string) {
	t.Helper()
	gotLines, wantLines := strings.Split(got+"\n(end)", "\n"), strings.Split(want+"\n(end)", "\n")
	for i := range min(len(gotLines), len(wantLines)) {
		if gotLines[i] != wantLines[i] {
			t.Fatalf("line %d is\n%q, want\n%q, in\n%s", i+1, gotLines[i], wantLines[i], got)
		}
	}
}

func wantRefusal(t *testing.T, data []byte, cause string) {
	t.Helper()
	if _, err := reader.Read(t.Context(), data); !fault.Is(err, fault.Invalid) || !strings.Contains(err.Error(), cause) {
		t.Errorf("got %v, want a refusal that says %q", err, cause)
	}
}

// drawn makes a PDF of one page from its content stream. /F is Helvetica, and /U a font that maps to nothing.
func drawn(content string) []byte {
	var packed bytes.Buffer
	packer, _ := zlib.NewWriterLevel(&packed, zlib.BestSpeed)
	_, _ = packer.Write([]byte(content))
	_ = packer.Close()
	return fmt.Appendf(nil, `%%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents 4 0 R/Resources<</Font<<
/F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>
/U<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding<</Differences[65/uniE001]>>>>>>>>>> endobj
4 0 obj <</Length %d/Filter/FlateDecode>> stream
%s
endstream endobj
trailer <</Root 1 0 R>>
%%%%EOF`, packed.Len(), packed.Bytes())
}

func TestOtherProgramsFilesReadAsTheirSource(t *testing.T) {
	t.Parallel()
	want := string(fixture(t, "sample.md"))
	for _, name := range []string{
		"chromium-tagged", "chromium-plain", "chromium-ruled", "chromium-columns",
		"libreoffice-tagged", "libreoffice-plain", "pandoc-groff", "pandoc-weasyprint",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			got := read(t, fixture(t, name+".pdf"))
			wantSame(t, got.Markdown, want)
			if len(got.Warnings) > 0 || strings.HasPrefix(name, "chromium") && got.Title != "Handbook" {
				t.Errorf("title %q, warnings %q", got.Title, got.Warnings)
			}
		})
	}
}

func TestUnusualLayouts(t *testing.T) {
	t.Parallel()
	var across, left, right string
	for i := range 6 {
		a, b := fmt.Sprintf("on the left hand side is line %d and", i), fmt.Sprintf("on the far right side is line %d and", i)
		across += fmt.Sprintf("BT /F 12 Tf 72 %d Td (%s) Tj 240 0 Td (%s) Tj ET ", 600-14*i, a, b)
		left, right = left+a+" ", right+b+" "
	}
	for name, c := range map[string]struct{ content, want string }{
		"sideways":             {"BT /F 12 Tf 0 1 -1 0 200 100 Tm (First line.) Tj 0 -30 Td (Second line.) Tj ET", "First line. Second line."},
		"a note up the margin": {"BT /F 12 Tf 72 600 Td (The text of the page.) Tj 0 1 -1 0 30 300 Tm (Draft) Tj ET", "The text of the page. Draft"},
		"drawn from below":     {"BT /F 12 Tf 72 500 Td (Last.) Tj 0 100 Td (First.) Tj ET", "First. Last."},
		"columns drawn across": {across, left + strings.TrimSpace(right)},
		"only a number":        {"BT /F 12 Tf 72 800 Td (1) Tj ET", "1"},
	} {
		if got := strings.Join(strings.Fields(read(t, drawn(c.content)).Markdown), " "); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAListWithDrawnBulletsDoesNotLieInTheNumberedOneBeforeIt(t *testing.T) {
	t.Parallel()
	data := drawn("/LI <</MCID 0>> BDC BT /F 12 Tf 72 600 Td (1. First) Tj ET EMC /LI <</MCID 1>> BDC BT /F 12 Tf 85.3 570 Td (Other) Tj ET EMC")
	for at, tags := range map[string]string{
		"/Pages 2 0 R": "/MarkInfo<</Marked true>>/StructTreeRoot 5 0 R",
		"/Contents":    "/StructParents 0",
		"trailer": `5 0 obj <</Type/StructTreeRoot/K[6 0 R 7 0 R]/ParentTree<</Nums[0[8 0 R 9 0 R]]>>>> endobj
6 0 obj <</Type/StructElem/S/L/P 5 0 R/K[8 0 R]>> endobj
7 0 obj <</Type/StructElem/S/L/P 5 0 R/K[9 0 R]>> endobj
8 0 obj <</Type/StructElem/S/LI/P 6 0 R/Pg 3 0 R/K 0>> endobj
9 0 obj <</Type/StructElem/S/LI/P 7 0 R/Pg 3 0 R/K 1>> endobj
`,
	} {
		data = bytes.Replace(data, []byte(at), []byte(tags+at), 1)
	}
	wantSame(t, read(t, data).Markdown, "1. First\n\n- Other\n")
}

func TestWhatIsLeftOutIsReported(t *testing.T) {
	t.Parallel()
	const text = "BT /F 12 Tf 72 600 Td (Some text) Tj "
	annotated := func(annotation string) []byte {
		return bytes.Replace(drawn(text+"ET"), []byte("/Contents"), []byte("/Annots[<</Type/Annot/Rect[72 500 200 520]"+annotation+">>]/Contents"), 1)
	}
	for want, data := range map[string][]byte{
		"Comments and form fields":          annotated("/Subtype/Text/Contents(Check this)"),
		"form fields were left out":         annotated("/Subtype/Widget/FT/Tx/T(name)/V(Ada)"),
		"scanned, were left out: 2.":        fixture(t, "part-scanned.pdf"),
		"Pictures were left out":            drawn(text + "ET q 50 0 0 50 72 400 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q"),
		"no character are shown as �: 2 in": drawn(text + "/U 12 Tf (AA) Tj ET"),
	} {
		if got := read(t, data).Warnings; len(got) != 1 || !strings.Contains(got[0], want) {
			t.Errorf("warnings %q, want %q", got, want)
		}
	}
}

func TestBadFilesAreRefusedByCause(t *testing.T) {
	t.Parallel()
	good := fixture(t, "chromium-plain.pdf")
	wantRefusal(t, nil, "empty")
	wantRefusal(t, []byte("Dear all"), "not a PDF")
	wantRefusal(t, good[:len(good)*9/10], "cut short")
	wantRefusal(t, []byte("%PDF-1.7\nnothing of use\n%%EOF"), "damaged")
	wantRefusal(t, fixture(t, "encrypted.pdf"), "encrypted")
	wantRefusal(t, fixture(t, "scanned.pdf"), "scanned")
	wantRefusal(t, make([]byte, 25<<20+1), "limit of 25 MB")
	wantRefusal(t, drawn(strings.Repeat(" ", 70<<20)), "limit of 64 MB")
	sparse := "BT /F 12 Tf 72 700 Td " + strings.Repeat("(a) Tj 40 0 Td ", 2000) + "ET BT /F 12 Tf 72 686 Td " + strings.Repeat("(a) Tj 40 0 Td (b) Tj -40 -14 Td ", 1600)
	wantRefusal(t, drawn(sparse+"ET"), "limit of 3000000 cells")
	read(t, good)
}

func TestLimitsAreNamedAndLeaveTheReaderWorking(t *testing.T) {
	good := fixture(t, "chromium-plain.pdf")
	reader.MostPages = 1
	wantRefusal(t, good, "the limit is 1.")
	reader.MostPages, reader.MostCharacters = 0, 100
	wantRefusal(t, good, "limit of 100 characters")
	reader.MostCharacters, reader.MostTime = 0, 5*time.Millisecond
	slow := drawn(strings.Repeat("q Q ", 2<<20))
	wantRefusal(t, slow, "limit of 5ms")
	// Quick to extract, and hours to lay out: two rows of a ruled table that lie very far apart.
	const far = "1000000000000.0"
	endless := "BT /F 12 Tf 72 700 Td (Top) Tj 0 -" + far + " Td (Bottom) Tj ET "
	for _, x := range []string{"50", "300", "550"} {
		endless += x + " 800 1 -2" + far + " re f "
	}
	reader.MostTime = 200 * time.Millisecond
	wantRefusal(t, drawn(endless), "limit of 200ms")
	reader.MostTime = 0
	read(t, good)

	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Millisecond)
	defer cancel()
	if _, err := reader.Read(ctx, slow); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v, want the context's error", err)
	}
	read(t, good)
}
