package format_test

import (
	"log/slog"
	"strings"
	"testing"
	"unicode/utf8"

	"parley/internal/adapter/format"
	"parley/internal/core/fault"
	"parley/internal/core/outline"
	"parley/internal/testenv"
)

// logWatch fails a test when a panic of ours is logged, which Import would otherwise pass off as a damaged file.
type logWatch struct{ *testing.T }

func (w logWatch) Write(line []byte) (int, error) {
	if !strings.Contains(string(line), "github.com/xuri/") {
		w.Errorf("%s", line)
	}
	return len(line), nil
}

// small has a limit within what testenv.Frugal allows.
var small = format.Converter{MostUnpackedBytes: 8 << 20}

func watchLog(t *testing.T) {
	usual := slog.Default()
	t.Cleanup(func() { slog.SetDefault(usual) })
	slog.SetDefault(slog.New(slog.NewTextHandler(logWatch{t}, nil)))
}

func importsOrRefuses(t *testing.T, name string, data []byte) {
	watchLog(t)
	got, err := small.Import(t.Context(), name, data)
	if err != nil && !fault.Is(err, fault.Invalid) || err == nil && got.Title == "" ||
		!utf8.ValidString(got.Title+got.Markdown) || strings.Contains(got.Title+got.Markdown, "\x00") {
		t.Fatalf("got %q, %q, %v", got.Title, got.Markdown, err)
	}
}

func FuzzDOCX(f *testing.F) {
	for _, c := range wordCases {
		f.Add(c.body, wordStyles, wordNumbering)
	}
	f.Fuzz(func(t *testing.T, body, styles, numbering string) {
		file := testenv.Zip("word/document.xml", "<document><body>"+body+"</body></document>", "word/styles.xml", styles, "word/numbering.xml", numbering,
			"word/_rels/document.xml.rels", wordRelations, "word/footnotes.xml", `<footnotes><footnote id="7">`+body+"</footnote></footnotes>")
		defer testenv.Frugal(t, len(file))()
		importsOrRefuses(t, "a.docx", file)
	})
}

func FuzzXLSX(f *testing.F) {
	testenv.FuzzWorkbook(f, func(t *testing.T, file []byte) { importsOrRefuses(t, "a.xlsx", file) })
}

func FuzzTextFormats(f *testing.F) {
	testenv.FuzzText(f, []string{
		`<title>T</title><style>.a{font-weight:bold}</style><h1>A</h1><ol start="3"><li>«<b class=a>b</b>»<pre>c</pre></ol><a href="https://example.org">d</a>`,
		`<table><tr><th colspan="2">a<tr><td rowspan="2"><blockquote>b</blockquote><td><img alt="c" src="d">«<td>e»</table>`,
		`{"title":"T","sections":[{"heading":"A","body":"b","sections":[«{"heading":"C"},»{}]}]}`,
		"Title\n=====\n\n- a\n  b\n\n«1. c\n»", "a,b\n\"c\n\",«d,»\n", "---\ntitle: T\n---\n# A",
	}, func(t *testing.T, text string) {
		for _, name := range []string{"a.html", "a.json", "a.txt", "a.csv", "a.md"} {
			importsOrRefuses(t, name, []byte(text))
		}
	})
}

func FuzzExport(f *testing.F) {
	testenv.FuzzText(f, []string{
		"# A *b*\n\n- [x] [c](https://example.org) `d`\n  1. e\n\n> f\n\n| g | h |\n|:-|-:|\n| i | ~~j~~ |\n\n```go\nk\n```\n", "«> - »a\n\n<p>b</p>",
	}, func(t *testing.T, text string) {
		watchLog(t)
		markdown := outline.Join(outline.Split(text)) // as a document holds it
		for _, name := range []string{"text", "html", "docx", "xlsx", "json", "pdf"} {
			exported, err := small.Export(t.Context(), name, "T", markdown)
			if err != nil && !fault.Is(err, fault.Invalid) {
				t.Fatalf("as %s, %q gives %v, which is no refusal", name, markdown, err)
			} else if err != nil || name == "pdf" { // reading one takes too long
				continue
			}
			got, err := small.Import(t.Context(), "a."+exported.Extension, exported.Data)
			if err != nil && strings.Contains(err.Error(), "damaged") || err == nil && name == "json" && got.Markdown != markdown {
				t.Errorf("as %s, %q came back as %q, %v", name, markdown, got.Markdown, err)
			}
		}
	})
}
