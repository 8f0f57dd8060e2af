package roster

import (
	"strings"
	"unicode"
)

// isAddress reports whether s is one bare email address. It is stricter than
// net/mail, for which "ana@gmail" is valid.
func isAddress(s string) bool {
	local, domain, found := strings.Cut(s, "@")
	if !found || len(s) > 254 || strings.Contains(s, "..") {
		return false
	}
	dot := strings.LastIndexByte(domain, '.')
	return madeOf(local, ".!#$%&'*+=?^_~-") && madeOf(domain, ".-") &&
		local[0] != '.' && domain[0] != '.' && dot > 0 && len(domain)-dot > 2 && hasLetter(domain[dot:])
}

func madeOf(s, punctuation string) bool {
	return s != "" && !strings.ContainsFunc(s, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(punctuation, r)
	})
}

// firstAddress finds the first address in a cell, in lower case, or nothing.
func firstAddress(cell string) string {
	if !strings.Contains(cell, "@") {
		return ""
	}
	parts := func(r rune) bool { return strings.ContainsRune(" \n,;:/|<>()[]\"", r) }
	for word := range strings.FieldsFuncSeq(cell, parts) {
		word, _, _ = strings.Cut(word, "?") // mailto:ana@example.org?subject=Hi
		if word = strings.Trim(word, ".'"); isAddress(word) {
			return strings.ToLower(word)
		}
	}
	return ""
}

// displayName returns the name in "Ana Silva <ana@example.org>", or nothing.
func displayName(cell string) string {
	name, _, found := strings.Cut(cell, "<")
	if !found || strings.Contains(name, "@") {
		return ""
	}
	return strings.Trim(oneLine(name), `"' `)
}

// nameFromAddress makes "Ana Silva" of "ana.silva+mixer@example.org".
func nameFromAddress(address string) string {
	local, _, _ := strings.Cut(address, "@")
	local, _, _ = strings.Cut(local, "+")
	words := strings.FieldsFunc(local, func(r rune) bool { return r == '.' || r == '_' || r == '-' })
	for i, word := range words {
		runes := []rune(word)
		runes[0] = unicode.ToUpper(runes[0])
		words[i] = string(runes)
	}
	return strings.Join(words, " ")
}
