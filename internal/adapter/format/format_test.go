package format_test

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"parley/internal/adapter/format"
	"parley/internal/core/fault"
	"parley/internal/core/outline"
)

var converter format.Converter

// failer is what testing.T and rapid.T share.
type failer interface {
	Helper()
	Fatalf(string, ...any)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func fixture(name string) []byte { return must(os.ReadFile(filepath.Join("testdata", name))) }

func read(t failer, name string, data []byte) outline.Imported {
	t.Helper()
	imported, err := converter.Import(context.Background(), name, data)
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return imported
}

func write(t failer, name, title, markdown string) outline.Exported {
	t.Helper()
	exported, err := converter.Export(context.Background(), name, title, markdown)
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return exported
}

// expect takes a word from each warning, in order.
func expect(t *testing.T, got outline.Imported, markdown string, warnings ...string) {
	t.Helper()
	if got.Markdown != markdown {
		t.Errorf("got\n%s\nwant\n%s", got.Markdown, markdown)
	}
	if !slices.EqualFunc(got.Warnings, warnings, strings.Contains) {
		t.Errorf("warned %q, want %q", got.Warnings, warnings)
	}
}

// zipOf takes names and contents in turn.
func zipOf(parts ...string) []byte {
	var out bytes.Buffer
	zipped := zip.NewWriter(&out)
	for part := range slices.Chunk(parts, 2) {
		must(must(zipped.Create(part[0])).Write([]byte(part[1])))
	}
	return must(&out, zipped.Close()).Bytes()
}

func TestFilesFromOtherPrograms(t *testing.T) {
	for _, name := range []string{"pandoc.docx", "libreoffice.docx", "pandoc.html", "libreoffice.html", "chromium.html"} {
		t.Run(name, func(t *testing.T) {
			got := read(t, "misnamed.bin", fixture(name))
			expect(t, got, string(fixture("sample.md")))
			if got.Title != "The orchard" || "."+got.Format != filepath.Ext(name) {
				t.Errorf("read as %q in %s", got.Title, got.Format)
			}
		})
	}
}

func TestExportsOpenInLibreOffice(t *testing.T) {
	if _, err := exec.LookPath("soffice"); err != nil {
		t.Skip("LibreOffice's soffice is not on the PATH")
	}
	t.Parallel()
	folder, sample := t.TempDir(), string(fixture("sample.md"))
	for name, want := range map[string]string{"docx": sample, "xlsx": strings.ReplaceAll(sample, "**Quince**", "Quince")} {
		file := filepath.Join(folder, "ours."+name)
		must(0, os.WriteFile(file, write(t, name, "The orchard", sample).Data, 0o600))
		said, err := exec.CommandContext(t.Context(), "soffice", "-env:UserInstallation=file://"+folder+"/profile",
			"--headless", "--convert-to", name, "--outdir", filepath.Join(folder, "saved"), file).CombinedOutput()
		saved, missing := os.ReadFile(filepath.Join(folder, "saved", "ours."+name))
		if err != nil || missing != nil {
			t.Fatalf("%s: %v: %s", name, errors.Join(err, missing), said)
		}
		expect(t, read(t, file, saved), want)
	}
}

func TestTitlesAndNames(t *testing.T) {
	for _, c := range []struct{ name, data, title, format string }{
		{`C:\Notes\plan v1.2.MD`, "# A", "plan v1.2", "markdown"},
		{"a.md", "---\ntitle: \"B: c\"\n---\nd", "B: c", "markdown"},
		{"a.md", "<!-- b -->\n<html> is a tag", "a", "markdown"},
		{"a.HTM", "<title>Untitled document</title>b", "a", "html"},
		{"a.doc", "<html><title>1984</title>b", "1984", "html"},
		{"a.txt", "%PDF is a signature", "a", "text"},
		{"", `{"title":"B","sections":[]}`, "B", "json"},
		{"", "b", "Untitled", "markdown"},
	} {
		if got := read(t, c.name, []byte(c.data)); got.Title != c.title || got.Format != c.format {
			t.Errorf("%s: read as %q in %s", c.name, got.Title, got.Format)
		}
	}
	for _, name := range append([]string{"TXT", "Md", "htm"}, format.Names...) {
		if got := write(t, name, "A", "b"); len(got.Data) == 0 || got.MediaType == "" || got.Extension == "" {
			t.Errorf("%s: got %+v", name, got)
		}
	}
	if _, err := converter.Export(t.Context(), "odt", "A", "b"); !fault.Is(err, fault.Invalid) {
		t.Errorf("an unknown format gave %v", err)
	}
}

func TestPDFIsToldByItsContent(t *testing.T) {
	t.Parallel()
	var own format.Converter
	_, err := own.Import(t.Context(), "a.txt", write(t, "pdf", "A", "b").Data[:20])
	if !fault.Is(err, fault.Invalid) || !strings.Contains(err.Error(), "PDF") {
		t.Errorf("the start of a PDF gave %v", err)
	}
	if err := own.Close(); err != nil {
		t.Error(err)
	}
}

func TestTextAndJSON(t *testing.T) {
	expect(t, read(t, "a.txt", []byte("Caf\xe9\r\n====\r\n*a* <b> c_d\r\nnext\r\n\r\n* [x] one\r\n\r\n3. three\r\n7. seven\r\n\r\n[e]: f\x00")),
		"# Café\n\n\\*a\\* \\<b> c_d  \nnext\n\n- [x] one\n\n3. three\n\n7) seven\n\n\\[e\\]: f\n")
	expect(t, read(t, "a.csv", []byte("sep=;\nPrices\nTree;Price\n\"a;b\";1,5\n")), "Prices\n\n| Tree | Price |\n| --- | --- |\n| a;b | 1,5 |\n")
	expect(t, read(t, "a.json", []byte(`{"sections":[{"heading":"A","sections":[{"heading":"B","body":"c"}]}]}`)), "# A\n\n## B\n\nc\n")
	expect(t, read(t, "a.json", []byte(`{"id":1,"sections":[{"depth":"2.0","heading":"A","body":"b"}]}`)), "## A\n\nb\n", "Keys other")
	expect(t, read(t, "a.csv", []byte(",2026\nApples,4\n")), "|  | 2026 |\n| --- | --- |\n| Apples | 4 |\n")
	expect(t, read(t, "a.json", []byte(`[{"z":"*","a":1.50},{"b":[1],"z":null}]`)), "| z | a | b |\n| --- | --- | --- |\n| \\* | 1.50 |  |\n|  |  | \\[1\\] |\n")
	expect(t, read(t, "a.json", []byte(`{"title":"A","other":1}`)), "```json\n{\n  \"title\": \"A\",\n  \"other\": 1\n}\n```\n", "as code")
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	repeat, whole := strings.Repeat, fixture("pandoc.docx")
	var lying bytes.Buffer
	zipped := zip.NewWriter(&lying)
	must(must(zipped.CreateRaw(&zip.FileHeader{Name: "word/document.xml", CompressedSize64: 2 << 20, UncompressedSize64: 10})).Write([]byte("<a>" + repeat(" ", 2<<20-3))))
	must(0, zipped.Close())
	var leftOpen strings.Builder
	for _, r := range "abcdefghijklmnopqrstuvwxyz" {
		leftOpen.WriteString("<b id=" + string(r) + ">")
	}
	small := format.Converter{MostUnpackedBytes: 1 << 20}
	for _, c := range []struct{ name, data, cause string }{
		{"a.docx", "", "empty"},
		{"a.md", " \r\n", "empty"},
		{"a.docx", string(docx("<p><r><drawing><blip/></drawing></r></p>")), "Pictures were left out"},
		{"a.docx", "\xD0\xCF\x11\xE0E\x00n\x00c\x00r\x00y\x00p\x00t\x00e\x00d\x00P\x00a\x00c\x00k\x00a\x00g\x00e\x00", "is encrypted"},
		{"a.doc", "\xD0\xCF\x11\xE0", "old Office file"},
		{"a.docx", string(zipOf("content.xml", "")), "OpenDocument"},
		{"a.docx", string(zipOf("a", "")), "zip archive"},
		{"a.docx", `{\rtf1 a}`, "rich text"},
		{"a.txt", "\x89PNG\r\n\x1a\n", "picture"},
		{"a.txt", repeat("\x01\x02a", 99), "binary"},
		{"a.txt", "\xcf\xf0\xe8\xe2\xe5\xf2 \xec\xe8\xf0", "UTF-8"},
		{"a.pdf", "words", "not the PDF"},
		{"a.docx", string(whole[:len(whole)/2]), "damaged"},
		{"a.docx", string(docx("<p>")), "damaged"},
		{"a.docx", lying.String(), "damaged"},
		{"a.xlsx", string(xlsx(`<row><c t="str"><v>a</v></c></row><row>`)), "damaged"},
		{"a.json", "{\n\"a\": }", "line 2"},
		{"a.docx", string(zipOf("word/document.xml", repeat(" ", 2<<20))), "limit of 1 MB"},
		{"a.docx", string(docx(`<tbl><tr><tc><tcPr><gridSpan val="99999999"/></tcPr></tc></tr></tbl>`)), "limit of 1 MB"},
		{"a.xlsx", string(xlsx(repeat(`<row><c r="XFD1"><v>1</v></c></row>`, 99))), "limit of 1 MB"},
		{"a.html", "<table>" + repeat("<tr><td colspan=999>a", 99), "limit of 1 MB"},
		{"a.html", "<p>" + leftOpen.String() + repeat("<p>a", 999), "limit of 1 MB"},
		{"a.docx", string(docx(repeat("<sdt>", 999))), "too deeply"},
		{"a.html", repeat("<div>", 999), "too deeply"},
		{"a.json", repeat("[", 999), "too deeply"},
	} {
		if _, err := small.Import(t.Context(), c.name, []byte(c.data)); !fault.Is(err, fault.Invalid) || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("%s %.30q: got %v, want %q", c.name, c.data, err, c.cause)
		}
	}
	ended, end := context.WithCancel(t.Context())
	end()
	if _, err := converter.Import(ended, "a.docx", whole); !errors.Is(err, context.Canceled) {
		t.Errorf("an ended request gave %v", err)
	}
}
