package wording

import (
	"slices"
	"strings"
)

// patterns are set phrases. In each, spaces separate the slots, "|" separates
// a slot's choices, a final "?" makes a slot optional, and "*" is any word.
type patterns [][]slot

type slot struct {
	choices  set
	optional bool
}

func compile(sources ...string) patterns {
	compiled := make(patterns, len(sources))
	for i, source := range sources {
		for _, part := range strings.Fields(source) {
			choices, optional := strings.CutSuffix(part, "?")
			compiled[i] = append(compiled[i], slot{setOf(strings.ReplaceAll(choices, "|", " ")), optional})
		}
	}
	return compiled
}

// prefix returns the length of the longest match at the start of p, or 0.
func (all patterns) prefix(p phrase) int {
	longest := 0
	for _, slots := range all {
		longest = max(longest, matchSlots(slots, p))
	}
	return longest
}

// match reports whether the whole of p is one of the patterns.
func (all patterns) match(p phrase) bool { return len(p) > 0 && all.prefix(p) == len(p) }

// matchSlots returns the length of the longest match, or -1.
func matchSlots(slots []slot, p phrase) int {
	if len(slots) == 0 {
		return 0
	}
	length := -1
	if first := slots[0]; len(p) > 0 && (first.choices[p[0].text] || first.choices["*"] && !p[0].isMark()) {
		if rest := matchSlots(slots[1:], p[1:]); rest >= 0 {
			length = rest + 1
		}
	}
	if slots[0].optional {
		length = max(length, matchSlots(slots[1:], p))
	}
	return length
}

// find returns the bounds of the first match in p.
func (all patterns) find(p phrase) (start, end int, found bool) {
	for i := range p {
		if length := all.prefix(p[i:]); length > 0 {
			return i, i + length, true
		}
	}
	return 0, 0, false
}

func (all patterns) within(p phrase) bool {
	_, _, found := all.find(p)
	return found
}

// less returns p without its first match.
func (p phrase) less(all patterns) phrase {
	if start, end, found := all.find(p); found {
		return slices.Concat(p[:start], p[end:])
	}
	return p
}

// opening returns what follows a match that only openers come before.
func (all patterns) opening(p phrase) (rest phrase, found bool) {
	for i, w := range p {
		if length := all.prefix(p[i:]); length > 0 {
			return p[i+length:], true
		}
		if !openers[w.text] && !w.isMark() {
			break
		}
	}
	return p, false
}
