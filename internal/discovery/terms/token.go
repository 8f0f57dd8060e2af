package terms

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

type kind uint8

const (
	symbol kind = iota
	letters
	digits
)

type token struct {
	Span
	word    string // in lower case, with plain apostrophes and dashes
	kind    kind
	capital bool
	glued   bool // no space comes before it
	hyphen  bool // a hyphen joins it to the word before, and is no token itself
	taken   bool // part of a term
}

// sentences yields each sentence in turn. It reuses the sentence it yields.
func sentences(text string) iter.Seq[*sentence] {
	return func(yield func(*sentence) bool) {
		s := &sentence{text: text, tokens: make([]token, 0, 24)}
		for at := 0; at < len(text); {
			at = s.scan(at)
			if len(s.tokens) > 0 && !yield(s) {
				return
			}
		}
	}
}

var abbreviations = words(`approx max min rs st mt ft dr mr mrs ms eg ie vs incl excl ca hr hrs
	mon tue tues wed thu thur thurs fri jan feb apr aug sep sept oct nov dec`)

// scan reads one sentence's tokens, and returns where the next sentence starts.
func (s *sentence) scan(at int) int {
	s.tokens = s.tokens[:0]
	glued, hyphen := false, false
	for at < len(s.text) {
		r, size := utf8.DecodeRuneInString(s.text[at:])
		next := runeAt(s.text, at+size)
		last := s.at(len(s.tokens) - 1)
		t := token{Span: Span{at, at + size}, glued: glued, hyphen: hyphen}
		switch {
		case r == '.' && glued && abbreviations[last.word] && !s.startsSentence(at+size, last.word):
			at += size
			continue
		case strings.ContainsRune("\n;!?•|", r), r == '.' && !unicode.IsLetter(next) && !isDigit(next):
			return at + size
		case unicode.IsSpace(r):
			at, glued = at+size, false
			continue
		case isDash(r) && r != '—' && glued && last.kind == letters && unicode.IsLetter(next):
			at, hyphen = at+size, true
			continue
		case unicode.IsLetter(r):
			t.kind, t.capital, t.End = letters, unicode.IsUpper(r), wordEnd(s.text, at)
			t.word = strings.ToLower(s.text[at:t.End])
			if strings.ContainsAny(t.word, ".’") {
				t.word = plainWord.Replace(t.word)
			}
		case isDigit(r):
			t.kind, t.End = digits, numberEnd(s.text, at)
			t.word = s.text[at:t.End]
		case isDash(r):
			t.word = "-"
		default:
			t.word = s.text[at:t.End]
		}
		s.tokens = append(s.tokens, t)
		at, glued, hyphen = t.End, true, false
	}
	return at
}

var plainWord = strings.NewReplacer(".", "", "’", "'")

// startsSentence tells "$50 max. We need" from "St. Louis".
func (s *sentence) startsSentence(at int, abbreviation string) bool {
	return len(abbreviation) > 2 && unicode.IsUpper(runeAt(s.text, at+1))
}

// wordEnd keeps "can't" and "U.S." whole.
func wordEnd(text string, start int) int {
	at, run, dotted := start, 0, false
	for at < len(text) {
		r, size := utf8.DecodeRuneInString(text[at:])
		switch {
		case unicode.IsLetter(r) || unicode.Is(unicode.Mn, r):
			run++
		case (r == '\'' || r == '’') && unicode.IsLetter(runeAt(text, at+size)):
		case r == '.' && run == 1 && (dotted || isInitial(text, at+1)):
			run, dotted = 0, true
		default:
			return at
		}
		at += size
	}
	return at
}

func isInitial(text string, at int) bool {
	r := runeAt(text, at)
	return r < utf8.RuneSelf && unicode.IsLetter(r) && !unicode.IsLetter(runeAt(text, at+1))
}

// numberEnd keeps "1,500", "1 500", "2.5" and "18:30" whole.
func numberEnd(text string, start int) int {
	at := digitsEnd(text, start)
	for run := at - start; ; {
		r, size := utf8.DecodeRuneInString(text[at:])
		end := digitsEnd(text, at+size)
		length := end - at - size
		groups := strings.ContainsRune(" \u00a0\u202f'’", r) && run <= 3 && length == 3
		if length == 0 || !groups && !strings.ContainsRune(".,:", r) {
			return at
		}
		at, run = end, length
	}
}

func digitsEnd(text string, at int) int {
	for at < len(text) && isDigit(rune(text[at])) {
		at++
	}
	return at
}

func runeAt(text string, at int) rune {
	r, _ := utf8.DecodeRuneInString(text[min(at, len(text)):])
	return r
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func isDash(r rune) bool { return r == '-' || '‐' <= r && r <= '—' }
