package pdf_test

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"parley/internal/adapter/format/pdf"
)

func write(t fataler, title, markdown string) ([]byte, []string) {
	t.Helper()
	data, warnings, err := pdf.Write(title, markdown, func() {})
	if err != nil {
		t.Fatalf("write: %v", err)
	}
	return data, warnings
}

func TestWriteThenRead(t *testing.T) {
	t.Parallel()
	for name, markdown := range map[string]string{
		"sample":            string(fixture(t, "sample.md")),
		"tasks and quotes":  "- [x] Done\n- [ ] Open ~~or not~~ yet\n\n> Said once.\n>\n> Said twice.\n",
		"marks as text":     "\\* star\n\n\\# hash\n\n1\\. one\n\n2\\. two\n\n| a \\| b |\n|---|\n| \\<i> |\n",
		"a very long word":  "Before " + strings.Repeat("abcdefghij", 40) + " after.\n",
		"a very tall row":   "| Name | Story |\n|---|---|\n| Ana | " + strings.Repeat("and so on ", 700) + "end |\n| Bo | None |\n",
		"bold is no header": "**Take care**\n\nCafé, Ελλάδα, Россия.\n",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			data, warnings := write(t, "Plan (ü)", markdown)
			got := read(t, data)
			wantSame(t, got.Markdown, markdown)
			if got.Title != "Plan (ü)" || len(warnings) > 0 {
				t.Errorf("title %q, warnings %q", got.Title, warnings)
			}
		})
	}
}

func TestWhatCannotBeShownIsReported(t *testing.T) {
	t.Parallel()
	data, warnings := write(t, "", "Go to 東京, then 東 again. ![A map](map.png) [Run](javascript:run())")
	wantSame(t, read(t, data).Markdown, "Go to ��, then � again. A map Run\n")
	for _, want := range []string{"3 in all", "U+6771 '東'", "U+4EAC '京'", "Pictures"} {
		if !strings.Contains(strings.Join(warnings, "\n"), want) {
			t.Errorf("warnings %q lack %q", warnings, want)
		}
	}
}

// words makes text in the form that Read writes, so that the two compare as strings.
func words(t *rapid.T, most int, marked bool) string {
	word := rapid.OneOf(rapid.StringMatching(`[a-z]{2,9}[,.]?`), rapid.StringMatching(`[A-ZÉЖ][a-zéλ]{1,12}`),
		rapid.SampledFrom([]string{"well-known", "12", `a\*b`, `\<p>`, "x#y", "C++"}))
	picked := rapid.SliceOfN(word, 1, most).Draw(t, "words")
	for i := 1; marked && i < len(picked); i += 2 {
		if !strings.Contains(picked[i], `\`) {
			form := rapid.SampledFrom([]string{"%s", "%s", "%s", "**%s**", "*%s*", "`%s`", "[%s](https://example.org/a?b=c)"})
			picked[i] = fmt.Sprintf(form.Draw(t, "form"), picked[i])
		}
	}
	return strings.Join(picked, " ")
}

func list(t *rapid.T, indent string) (text string) {
	ordered := rapid.Bool().Draw(t, "ordered")
	for i := range rapid.IntRange(1, 3).Draw(t, "items") {
		marker := "- "
		if ordered {
			marker = fmt.Sprintf("%d. ", i+1)
		}
		text += indent + marker + words(t, 25, true) + "\n"
		if len(indent) < 4 && rapid.IntRange(0, 3).Draw(t, "nest") == 3 {
			text += list(t, indent+strings.Repeat(" ", len(marker)))
		}
	}
	return text
}

func table(t *rapid.T) (text string) {
	columns := rapid.IntRange(1, 5).Draw(t, "columns")
	for row := range rapid.IntRange(1, 8).Draw(t, "rows") {
		text += fmt.Sprintf("| r%d", row)
		for range columns - 1 {
			if text += " | "; row == 0 || rapid.IntRange(0, 5).Draw(t, "filled") > 0 {
				text += words(t, 12, row > 0)
			}
		}
		if text += " |\n"; row == 0 {
			text += "|" + strings.Repeat("---|", columns) + "\n"
		}
	}
	return text
}

func TestAnyDocumentSurvivesWriteThenRead(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		var blocks []string
		for range rapid.IntRange(1, 5).Draw(t, "sections") {
			blocks = append(blocks, strings.Repeat("#", rapid.IntRange(1, 5).Draw(t, "level"))+" "+words(t, 12, false)+"\n")
			for _, kind := range rapid.SliceOfNDistinct(rapid.IntRange(0, 3), 0, 3, rapid.ID).Draw(t, "kinds") {
				switch kind {
				case 0:
					blocks = append(blocks, list(t, ""))
				case 1:
					blocks = append(blocks, table(t))
				default:
					blocks = append(blocks, words(t, 90, true)+"\n")
				}
			}
		}
		markdown := strings.Join(blocks, "\n")
		data, _ := write(t, "", markdown)
		wantSame(t, read(t, data).Markdown, markdown)
	})
}
