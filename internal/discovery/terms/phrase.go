package terms

import (
	"slices"
	"strings"
)

type wordSet map[string]bool

func words(list string) wordSet {
	set := wordSet{}
	for word := range strings.FieldsSeq(list) {
		set[word] = true
	}
	return set
}

// phraseSet matches short runs of words.
type phraseSet struct {
	byFirst, byLast map[string][]phrase
}

// phrase holds the words that may stand at each position.
type phrase [][]string

// phrases compiles comma-separated patterns, in which "|" separates alternatives
// and "?" makes a position optional: "at my|your own? home".
func phrases(patterns string) phraseSet {
	set := phraseSet{map[string][]phrase{}, map[string][]phrase{}}
	for pattern := range strings.SplitSeq(patterns, ",") {
		variants := []phrase{nil}
		for position := range strings.FieldsSeq(pattern) {
			position, optional := strings.CutSuffix(position, "?")
			var longer []phrase
			for _, p := range variants {
				longer = append(longer, append(slices.Clone(p), strings.Split(position, "|")))
			}
			if optional {
				longer = append(longer, variants...)
			}
			variants = longer
		}
		for _, p := range variants {
			for _, word := range p[0] {
				set.byFirst[word] = append(set.byFirst[word], p)
			}
			for _, word := range p[len(p)-1] {
				set.byLast[word] = append(set.byLast[word], p)
			}
		}
	}
	return set
}

// skip returns the end of the longest phrase that starts at token i, or else i.
func (s *sentence) skip(i int, set phraseSet) int {
	end := i
	for _, p := range set.byFirst[s.word(i)] {
		if i+len(p) > end && s.matches(i, p) {
			end = i + len(p)
		}
	}
	return end
}

// skipBack returns the start of the longest phrase that ends before token i, or else i.
func (s *sentence) skipBack(i int, set phraseSet) int {
	start := i
	for _, p := range set.byLast[s.word(i-1)] {
		if i-len(p) < start && s.matches(i-len(p), p) {
			start = i - len(p)
		}
	}
	return start
}

func (s *sentence) startsAt(i int, set phraseSet) bool { return s.skip(i, set) > i }

func (s *sentence) endsAt(i int, set phraseSet) bool { return s.skipBack(i, set) < i }

func (s *sentence) matches(i int, p phrase) bool {
	for n, alternatives := range p {
		if !slices.Contains(alternatives, s.word(i+n)) {
			return false
		}
	}
	return true
}
