package terms_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"parley/internal/discovery/terms"
)

// Random letters reach no rule, so most pieces come from the rules' own words.
var texts = rapid.Custom(func(t *rapid.T) string {
	known := rapid.SampledFrom(strings.Split("I|we|need|someone|a|not|no|can't|only|ideally|is|are|and|or|but|"+
		"in|near|based|München|Bay Area|Portland|OR|U.S.|remote|in person|online|local|lessons|within 5 km of|"+
		"budget|under|from|per|hour|$|€|k|5|12|1,500|2.5|18:30|raising|cheques|free|unpaid|volunteer|"+
		"on|Mondays|Fri|weekends|evenings|pm|after|until|by|between|June|May|busy|office hours|"+
		"-|–|/|+|,|.|(|)|:|’|\n", "|"))
	noise := rapid.OneOf(rapid.String(), rapid.Map(rapid.SliceOf(rapid.Byte()), func(b []byte) string { return string(b) }))
	var text strings.Builder
	for range rapid.IntRange(0, 16).Draw(t, "length") {
		text.WriteString(rapid.OneOf(known, known, known, known, known, noise).Draw(t, "piece"))
		text.WriteString(rapid.SampledFrom([]string{" ", " ", " ", ""}).Draw(t, "space"))
	}
	return text.String()
})

func TestReadingAnyText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			text := texts.Draw(t, "text")
			got, spans := terms.Read(text)
			boundaries := map[int]bool{len(text): true}
			for at := range text {
				boundaries[at] = true
			}
			at := 0
			for _, span := range spans {
				if span.Start < at || span.End <= span.Start || !boundaries[span.Start] || !boundaries[span.End] {
					t.Fatalf("bad spans %v in %q", spans, text)
				}
				at = span.End
			}
			if m := got.Money; !(m.Low >= 0) || m.High != 0 && !(m.High >= m.Low) {
				t.Fatalf("bad range %+v in %q", m, text)
			}
			if utf8.ValidString(text) && !utf8.ValidString(got.Money.Quote+got.Time.Quote) {
				t.Fatalf("broken quote in %+v", got)
			}
		}
	})
}

func TestComparingAnyTexts(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 10 {
			a, b := read(texts.Draw(t, "a")), read(texts.Draw(t, "b"))
			if terms.Clash(a.Time, b.Time) != terms.Clash(b.Time, a.Time) {
				t.Fatal("Clash is not symmetric")
			}
			var unstated terms.Terms
			if terms.Clash(a.Time, unstated.Time) || terms.Unaffordable(a.Money, unstated.Money) || terms.Unaffordable(unstated.Money, a.Money) {
				t.Fatal("saying nothing is a mismatch")
			}
		}
	})
}
