package document

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/kljensen/snowball/english"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// token is a word of a text, and where it lies.
type token struct {
	start, end int
	// single is a character of a script without spaces, which is also indexed with the next one.
	single bool
}

func isWordPart(c rune) bool {
	if c < utf8.RuneSelf {
		return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9'
	}
	return unicode.IsLetter(c) || unicode.IsNumber(c) || unicode.IsMark(c) && !unicode.Is(unicode.Variation_Selector, c)
}

// unspaced holds for scripts in which spaces do not set words apart, or not their endings.
func unspaced(c rune) bool {
	return c >= 0x0E00 && (c == 'ー' || c == 'ｰ' ||
		unicode.In(c, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar))
}

// attached holds for what is part of the character before it.
func attached(c rune) bool {
	return unicode.IsMark(c) && isWordPart(c) || c == 'ﾞ' || c == 'ﾟ' || 0x1160 <= c && c <= 0x11FF // the last are Hangul's vowels and finals
}

// tokens cuts text into words and symbols such as emoji. The ends of C++, A+ and C# belong to their words.
func tokens(text string) iter.Seq[token] {
	skip := func(at int, within func(rune) bool) int {
		for at < len(text) {
			c, size := utf8.DecodeRuneInString(text[at:])
			if !within(c) {
				break
			}
			at += size
		}
		return at
	}
	return func(yield func(token) bool) {
		for at := 0; at < len(text); {
			c, size := utf8.DecodeRuneInString(text[at:])
			t := token{start: at, end: at + size}
			switch {
			case !isWordPart(c):
				if c < utf8.RuneSelf || !unicode.Is(unicode.So, c) {
					at = t.end
					continue
				}
			case unspaced(c):
				t.end, t.single = skip(t.end, attached), true
			default:
				t.end = skip(t.end, func(c rune) bool { return isWordPart(c) && !unspaced(c) })
				t.end += suffix(text[at:t.end], text[t.end:])
			}
			if at = t.end; !yield(t) {
				return
			}
		}
	}
}

// suffix returns how much of rest belongs to the word before it.
func suffix(word, rest string) int {
	if strings.HasPrefix(rest, "++") {
		return 2
	}
	if rest == "" || len(word) > 1 || word[0] <= '9' || rest[0] != '#' && rest[0] != '+' {
		return 0
	}
	if next, _ := utf8.DecodeRuneInString(rest[1:]); unicode.IsLetter(next) && !unspaced(next) { // as in a+b
		return 0
	}
	return 1
}

var plainLetters = strings.NewReplacer("ø", "o", "ł", "l", "đ", "d", "ð", "d", "æ", "ae", "œ", "oe", "ı", "i", "þ", "th")

// fold takes away case, width and accents. The marks that are letters in their own scripts stay.
func fold(word string) string {
	if !strings.ContainsFunc(word, func(c rune) bool { return c >= utf8.RuneSelf }) {
		return strings.ToLower(word)
	}
	if !strings.ContainsFunc(word, isWordPart) { // a symbol
		return word
	}
	return plainLetters.Replace(norm.NFC.String(strings.Map(func(c rune) rune {
		if !isWordPart(c) && c != '+' && c != '#' || c < 0x0900 && unicode.IsMark(c) {
			return -1
		}
		return c
	}, norm.NFKD.String(cases.Fold().String(norm.NFKD.String(word))))))
}

// termOf returns what a word is indexed and sought as, which may be nothing.
func termOf(word string) string {
	const most = 60 // characters
	term := clip(fold(word), most)
	if len(term) <= 3 || strings.ContainsFunc(term, func(c rune) bool { return c < 'a' || c > 'z' }) {
		return term
	}
	return english.Stem(term, true)
}

// lexicon remembers the terms of words, since stemming is slow.
type lexicon map[string]string

func (l lexicon) term(word string) string {
	term, known := l[word]
	if !known {
		term = termOf(word)
		l[word] = term
	}
	return term
}

// terms returns those of a text. In a script without spaces those are each character and each
// pair of them; a query needs only the pairs, unless a character stands alone.
func (l lexicon) terms(text string, query bool) (terms []string) {
	var last token
	lastTerm, run := "", 0
	for t := range tokens(text) {
		term := l.term(text[t.start:t.end])
		if t.single && last.single && last.end == t.start {
			if run++; query && run == 1 {
				terms = terms[:len(terms)-1]
			}
			if terms = append(terms, lastTerm+term); !query {
				terms = append(terms, term)
			}
		} else if run = 0; term != "" {
			terms = append(terms, term)
		} else {
			t.single = false
		}
		last, lastTerm = t, term
	}
	return terms
}
