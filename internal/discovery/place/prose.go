package place

import (
	"unicode"
	"unicode/utf8"
)

var (
	// Most two-letter codes mean something else in a sentence: "in AI", "in HR".
	proseCodes = wordSet("uk us eu sf la ny dc hk nz nj kl tx fl nl bc")
	// Sizeable places whose names more often mean a subject, a tool or a date.
	proseHomonyms = wordSet(`mobile reading enterprise spring independence surprise paradise
		march may august java delphi maya ada julia aurora act gcc gta rsa prc drc man
		sale male bar university college union commerce mission liberty
		tamil hausa yoruba mandarin bengali marathi urdu latin asana`)
)

// IsName reports whether words met in a sentence can be trusted to name a place.
// The smaller the place and the commoner the word, the more it takes: "london"
// and "Bath" are places, "bath" and "Swift" are not.
func IsName(words string) bool {
	key := fold(words)
	if proseHomonyms[key] || nowhere[key] {
		return false
	}
	if len(key) <= 2 {
		return proseCodes[key] && (isUpper(words) || key != "us" && key != "la")
	}
	readings := lookup(words)
	if len(readings) == 0 {
		return false
	}
	const town, city = 10, 90 // thousands of inhabitants
	first, _ := utf8.DecodeRuneInString(words)
	capital, best := unicode.IsUpper(first), readings[0]
	switch {
	case len(key) == 3 && isUpper(words):
		return best.weight >= city && !best.everyday && fold(best.Name) != key
	case best.everyday:
		return capital && best.weight >= city
	case capital:
		return best.weight >= town
	default:
		return best.weight >= city
	}
}
