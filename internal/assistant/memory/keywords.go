package memory

import (
	"regexp"
	"slices"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/kljensen/snowball/english"
)

// word also matches a single Chinese or Japanese character, since those scripts have no spaces.
var word = regexp.MustCompile(`[\p{Han}\p{Hiragana}\p{Katakana}]|[^\P{L}\p{Han}\p{Hiragana}\p{Katakana}][\pL\pM\pN']*|\pN+`)

// denial stands for every way to say no.
const denial = "not"

// stemmed spares each recall from stemming a whole memory again.
var stemmed, _ = lru.New[string, string](50_000) // fails only on a size below 1

// keywords returns the stems of the words that say something, each once. A denial is such a word.
func keywords(text string) []string {
	var stems []string
	for _, found := range word.FindAllString(strings.ReplaceAll(strings.ToLower(text), "’", "'"), -1) {
		stem, known := stemmed.Get(found)
		if !known {
			stem = stemOf(found)
			stemmed.Add(found, stem)
		}
		if stem != "" && !slices.Contains(stems, stem) {
			stems = append(stems, stem)
		}
	}
	return stems
}

func stemOf(word string) string {
	if word == "not" || word == "no" || strings.HasSuffix(word, "n't") {
		return denial
	}
	if start, _, _ := strings.Cut(word, "'"); english.IsStopWord(start) {
		return ""
	}
	return english.Stem(word, true)
}
