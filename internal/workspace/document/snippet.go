package document

import (
	"strings"
	"unicode/utf8"
)

// snippet returns a line of plain text from around the first of the terms in a section.
func snippet(markdown string, terms []string) string {
	const (
		lead, length = 60, 220 // bytes
		mostParsed   = 4000
	)
	if len(markdown) > mostParsed {
		markdown = around(markdown, locate(markdown, terms), mostParsed/2, mostParsed)
	}
	words, at := plain(markdown), 0
	if len(words) > length {
		at = locate(words, terms)
	}
	return strings.Join(strings.Fields(around(words, at, lead, length)), " ")
}

// locate returns where the first word lies that has one of the terms, or 0.
func locate(text string, terms []string) int {
	for t := range tokens(text) {
		word := text[t.start:t.end]
		for _, term := range terms {
			if !mayBe(word, term) {
				continue
			}
			if found := termOf(word); found == term || t.single && found != "" && strings.HasPrefix(term, found) && pairs(text[t.end:], term[len(found):]) {
				return t.start
			}
		}
	}
	return 0
}

// mayBe spares most words the stemmer, which leaves their first letters alone.
func mayBe(word, term string) bool {
	for i := range min(len(word), max(len(term)-2, 1)) {
		if word[i] >= utf8.RuneSelf {
			return true
		} else if word[i]|0x20 != term[i]|0x20 {
			return false
		}
	}
	return true
}

// pairs reports whether text starts with the second character of a pair.
func pairs(text, second string) bool {
	for t := range tokens(text) {
		return t.start == 0 && termOf(text[:t.end]) == second
	}
	return false
}

// around cuts out some bytes that start a little before at, between words if it can, and marks the cuts.
func around(text string, at, lead, length int) string {
	const slack = 20
	start := max(0, min(at-lead, len(text)-length))
	end := min(len(text), start+length)
	before, after := "", ""
	if start > 0 {
		before = "…"
		start += strings.IndexAny(text[start:start+slack], " \n") + 1
	}
	if end < len(text) {
		after = "…"
		if space := strings.LastIndexAny(text[end-slack:end], " \n"); space >= 0 {
			end += space - slack
		}
	}
	return before + strings.ToValidUTF8(text[start:end], "") + after
}
