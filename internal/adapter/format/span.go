package format

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

type style uint8

const (
	bold style = 1 << iota
	italic
	struck
	mono

	emphasis = bold | italic | struck
)

func (s style) with(other style, on bool) style {
	if on {
		return s | other
	}
	return s &^ other
}

// span is text in one style. A newline in it is a line break.
type span struct {
	text  string
	style style
	link  string
}

type cell = []span

func (j *job) span(text string, s style, link string) span {
	j.spend(nodeBytes + len(text) + len(link))
	return span{printable(text), s, link}
}

func wordsOf(spans []span) string {
	var words strings.Builder
	for _, s := range spans {
		words.WriteString(s.text)
	}
	return words.String()
}

// tidy joins spans that look alike, and drops the space at each end of each line, and empty lines.
func tidy(spans []span) []span {
	var kept, gap []span // gap is the space since the last word
	var lineEnd *span    // the break since the last word
	for _, s := range spans {
		for line := range strings.Lines(s.text) {
			body := strings.TrimSuffix(line, "\n")
			words := strings.TrimSpace(body)
			lead := len(body) - len(strings.TrimLeftFunc(body, unicode.IsSpace))
			gap = append(gap, span{body[:lead], s.style, s.link})
			if words != "" {
				if last := len(kept) - 1; last >= 0 && lineEnd != nil {
					if lineEnd.link != s.link || lineEnd.link != kept[last].link {
						lineEnd.link = ""
					}
					kept = append(kept, *lineEnd)
				} else if last >= 0 {
					kept = append(kept, gap...)
				}
				kept = append(kept, span{words, s.style, s.link})
				gap, lineEnd = append(gap[:0], span{body[lead+len(words):], s.style, s.link}), nil
			}
			if body != line {
				lineEnd = &span{text: "\n", link: s.link}
			}
		}
	}
	return merged(kept)
}

func merged(spans []span) (joined []span) {
	spans = slices.DeleteFunc(spans, func(s span) bool { return s.text == "" })
	for len(spans) > 0 {
		first := spans[0]
		n := leading(spans, func(s span) bool { return s.style == first.style && s.link == first.link })
		joined, spans = append(joined, span{wordsOf(spans[:n]), first.style, first.link}), spans[n:]
	}
	return joined
}

// leading counts the spans at the start that pass a test.
func leading(spans []span, test func(span) bool) (n int) {
	for n < len(spans) && test(spans[n]) {
		n++
	}
	return n
}

// allIn reports whether every word has a style.
func allIn(spans []span, wanted style) bool {
	return !slices.ContainsFunc(spans, func(s span) bool { return s.style&wanted == 0 && strings.TrimSpace(s.text) != "" })
}

func without(spans []span, unwanted style) []span {
	spans = slices.Clone(spans)
	for i := range spans {
		spans[i].style &^= unwanted
	}
	return merged(spans)
}

// unbolded is for headings, whose weight is their look and no emphasis.
func unbolded(spans []span) []span {
	if allIn(spans, bold) {
		return without(spans, bold)
	}
	return spans
}

var monospace = regexp.MustCompile(`(?i)\bmono(space)?\b|courier|consolas|menlo|monaco|lucida console|inconsolata|\bcode\b`)

// shifted writes a raised or lowered number in the characters for that, so that 10² does not become 102.
func shifted(text, position string) string {
	const level = "0123456789+-()"
	signs := []rune(map[string]string{"sup": "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾", "sub": "₀₁₂₃₄₅₆₇₈₉₊₋₍₎"}[position[:min(3, len(position))]])
	if len(signs) == 0 || strings.Trim(text, level+" ") != "" {
		return text
	}
	return strings.Map(func(r rune) rune {
		if i := strings.IndexRune(level, r); i >= 0 {
			return signs[i]
		}
		return r
	}, text)
}
