package format_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"
	"pgregory.net/rapid"

	"parley/internal/core/outline"
)

var (
	punctuation = regexp.MustCompile(`[[:punct:]]`)
	awkward     = rapid.SampledFrom([]string{
		"tree", "Zoë", "林檎", "🌳", "*", "**a**", "_b_", "c_d", "#", "|", "<b>", "&amp;", "[e](f)", "`", `\`, "1.", "-", "+", ">", "=1+1", "~~", "!", "42", `"`, "_x0041_", "---",
	})
	plainWord = rapid.SampledFrom([]string{"pear", "Zoë", "林檎", "42", "a*b", "c|d", "e_f"})
)

// writer draws documents from what a format is said to keep.
type writer struct {
	*rapid.T
	marks, marksInCells, anyNesting bool
}

func (w writer) upTo(n int) int { return rapid.IntRange(1, n).Draw(w.T, "n") }

func (w writer) several(n int, separator string, one func() string) string {
	var parts []string
	for range w.upTo(n) {
		parts = append(parts, one())
	}
	return strings.Join(parts, separator)
}

func (w writer) line(marks bool) string {
	// Plain text has no escapes, so a line of it starts with a word.
	start := map[bool]string{false: "So "}[w.marks]
	return start + w.several(4, " ", func() string {
		escaped := func(words *rapid.Generator[string]) string {
			return punctuation.ReplaceAllString(words.Draw(w.T, "word"), `\$0`)
		}
		if !marks || w.upTo(2) == 1 {
			return escaped(awkward)
		}
		shapes := []string{"a **%s** z", "*%s*", "~~%s~~", "***%s***", "**a *%s* z**", "[%s](https://example.org/a_\\(b\\)?c=1&d)", "[a **%s**](mailto:a@example.org)"}
		if shape := w.upTo(len(shapes) + 1); shape <= len(shapes) {
			return fmt.Sprintf(shapes[shape-1], escaped(plainWord))
		}
		return "`` <a> *b* ` ``"
	})
}

func (w writer) paragraph() string {
	return w.several(2, "  \n", func() string { return w.line(w.marks) })
}

func indented(first, rest, text string) string {
	return first + strings.ReplaceAll(text, "\n", "\n"+rest)
}

func (w writer) list(depth int) string {
	numbered, number := w.upTo(2) == 1, w.upTo(12)
	return w.several(3, "\n\n", func() string {
		marker, text := "- ", []string{"", "[ ] ", "[x] "}[w.upTo(3)-1]+w.paragraph()
		if number++; numbered {
			marker = fmt.Sprint(number-1, ". ")
		}
		if depth < 3 && w.upTo(2) == 2 {
			text += "\n\n" + w.block(depth+1)
		}
		return indented(marker, strings.Repeat(" ", len(marker)), text)
	})
}

func (w writer) block(depth int) string {
	switch w.upTo(6) {
	case 1:
		return w.list(depth)
	case 2:
		if w.anyNesting && depth < 3 {
			return indented("> ", "> ", w.block(depth+1))
		}
		return indented("> ", "> ", w.paragraph())
	case 3:
		return "````\n" + w.several(3, "\n\t", func() string { return awkward.Draw(w.T, "code") }) + "\n\n```\n````"
	case 4:
		columns := w.upTo(3)
		row := func() string {
			cells := "| So" // a header that is all bold comes back plain
			for range columns {
				cells += " " + w.line(w.marksInCells) + " |"
			}
			return cells
		}
		return row() + "\n|" + strings.Repeat("-|", columns) + "\n" + w.several(3, "\n", row)
	case 5:
		return "***"
	}
	return w.paragraph()
}

func (w writer) document() string {
	return w.several(4, "\n\n", func() string {
		return strings.Repeat("#", w.upTo(6)) + " Of " + w.line(w.marks) + "\n\n" + w.several(2, "\n\nThen\n\n", func() string { return w.block(0) })
	}) + "\n"
}

var (
	reference = goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough, extension.TaskList), goldmark.WithRendererOptions(html.WithUnsafe()))
	looseness = regexp.MustCompile(`\n*</?p>\n*|\n*(</?(?:ul|ol|li|pre|table|blockquote|hr)\b[^>]*>)\n*`)
)

// drawn is the document as goldmark alone draws it, whether its lists are tight or loose.
func drawn(markdown string) string {
	var out strings.Builder
	must(0, reference.Convert([]byte(markdown), &out))
	return regexp.MustCompile(`¶+`).ReplaceAllString(looseness.ReplaceAllString(out.String(), "¶$1¶"), "\n")
}

func TestExportThenImport(t *testing.T) {
	for name, w := range map[string]writer{
		"text": {anyNesting: true},
		"docx": {marks: true, marksInCells: true},
		"xlsx": {marks: true, anyNesting: true},
		"html": {marks: true, marksInCells: true, anyNesting: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rapid.Check(t, func(t *rapid.T) {
				w.T = t
				markdown := w.document()
				exported := write(t, name, "A <title>", markdown)
				got := read(t, "A <title>."+exported.Extension, exported.Data)
				if drawn(got.Markdown) != drawn(markdown) || got.Title != "A <title>" || len(got.Warnings)+len(exported.Warnings) > 0 {
					t.Fatalf("wrote\n%s\nread %q, %q, %q\n%s", markdown, got.Title, exported.Warnings, got.Warnings, got.Markdown)
				}
			})
		})
	}
}

func TestMarkdownAndJSONAreExact(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		markdown := "<b>Before</b> ![a][b]\n\n" + writer{t, true, true, true}.document() + "\n[b]: c\n"
		if got := read(t, "a.md", write(t, "md", "A", markdown).Data); got.Markdown != markdown {
			t.Fatalf("Markdown came back as %q", got.Markdown)
		}
		if got := read(t, "a.json", write(t, "json", "A", markdown).Data); got.Markdown != markdown || got.Title != "A" {
			t.Fatalf("JSON came back as %q, %q", got.Title, got.Markdown)
		}
	})
}

// Runs may meet anywhere in Word, but Markdown's marks work only in some places.
func TestAnyRunsKeepTheirText(t *testing.T) {
	t.Parallel()
	looks := rapid.SampledFrom([]string{"", "", "<b/>", "<i/>", "<b/><i/>", "<strike/>", `<rStyle val="VerbatimChar"/>`, `<rStyle val="VerbatimChar"/><b/>`})
	rapid.Check(t, func(t *rapid.T) {
		var runs, want string
		for _, text := range rapid.SliceOfN(rapid.OneOf(awkward, rapid.SampledFrom([]string{" ", "&", "lt;", "<", "[", "]", ":", "(", "x"})), 1, 8).Draw(t, "texts") {
			run := r(looks.Draw(t, "look"), strings.NewReplacer("&", "&amp;", "<", "&lt;").Replace(text))
			if rapid.IntRange(0, 3).Draw(t, "linked") == 3 {
				run = `<hyperlink id="web">` + run + "</hyperlink>"
			}
			runs, want = runs+run, want+text
		}
		got := read(t, "a.docx", docx(p("", runs)+styled("Punkt", "end")+p(`<pStyle val="Punkt"/>`, runs))).Markdown
		if !slices.Equal(strings.Fields(outline.PlainText(got)), strings.Fields(want+" end "+want)) {
			t.Fatalf("%q became %q", want, got)
		}
	})
}
