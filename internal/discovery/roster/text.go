package roster

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/unicode/norm"
)

var terminalCode = regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]`)

// clean returns a cell as its writer meant it: in NFC, with single spaces and
// \n line breaks, and with nothing invisible in it.
func clean(cell string) string {
	cell = unguard(strings.TrimSpace(cell))
	if isPlain(cell) {
		return cell
	}
	if strings.Contains(cell, "\x1b") {
		cell = terminalCode.ReplaceAllString(cell, "")
	}
	cell = strings.ReplaceAll(undoDoubleEncoding(cell), "\r\n", "\n")

	var b strings.Builder
	b.Grow(len(cell))
	last, gap := '\n', false
	for _, r := range cell {
		switch {
		case r >= '\n' && r <= '\r' || r == '\u0085' || r == '\u2028' || r == '\u2029':
			r = '\n'
		case unicode.IsSpace(r):
			gap = true
			continue
		case isInvisible(r, last):
			continue
		case gap && last != '\n':
			b.WriteByte(' ')
		}
		b.WriteRune(halfWidth(r))
		last, gap = r, false
	}
	return norm.NFC.String(strings.TrimSpace(b.String()))
}

// halfWidth undoes the wide Latin letters and digits of East Asian keyboards.
// Wide punctuation stays, since it belongs to those scripts.
func halfWidth(r rune) rune {
	if r >= '０' && r <= '９' || r >= '＠' && r <= 'Ｚ' || r >= 'ａ' && r <= 'ｚ' {
		return r - '０' + '0'
	}
	return r
}

func isPlain(s string) bool {
	for i := range len(s) {
		if s[i] < ' ' || s[i] > '~' {
			return false
		}
	}
	return !strings.Contains(s, "  ")
}

func isInvisible(r, previous rune) bool {
	if r == '\u200C' || r == '\u200D' {
		// Joiners are spelling in Persian, Indic scripts and emoji.
		return previous < '\u0600'
	}
	return unicode.IsControl(r) || r > '~' && unicode.Is(unicode.Cf, r)
}

// unguard removes what exporters add to stop a spreadsheet from evaluating a cell.
func unguard(cell string) string {
	switch {
	case len(cell) > 1 && cell[0] == '\'' && strings.IndexByte("=+-@", cell[1]) >= 0:
		return cell[1:]
	case len(cell) > 2 && strings.HasPrefix(cell, `="`) && strings.IndexByte(cell[2:], '"') == len(cell)-3:
		return strings.TrimSpace(cell[2 : len(cell)-1])
	}
	return cell
}

// undoDoubleEncoding mends UTF-8 that was opened as Windows-1252 and saved
// again, as in "ZÃ¼rich".
func undoDoubleEncoding(cell string) string {
	if !strings.ContainsAny(cell, "ÂÃÄÅâï") {
		return cell
	}
	original := make([]byte, 0, len(cell))
	for _, r := range cell {
		b, ok := charmap.Windows1252.EncodeRune(r)
		if !ok && r > 0xFF {
			return cell
		} else if !ok {
			b = byte(r) // Windows passes its five undefined bytes through
		}
		original = append(original, b)
	}
	if !utf8.Valid(original) {
		return cell
	}
	return string(original)
}

func oneLine(s string) string { return strings.Join(strings.Fields(clean(s)), " ") }

// excerpt fits text from a file into a message.
func excerpt(s string) string {
	const most = 60
	runes := []rune(oneLine(s))
	if len(runes) > most {
		return string(runes[:most-1]) + "…"
	}
	return string(runes)
}

// fold reduces text to lower-case words without accents or punctuation, the
// form in which it is compared and looked up.
func fold(s string) string {
	var b strings.Builder
	b.Grow(len(s))
	gap := false
	for _, r := range norm.NFD.String(s) {
		switch {
		case r >= '\u0300' && r <= '\u036F':
		case unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r):
			if gap && b.Len() > 0 {
				b.WriteByte(' ')
			}
			b.WriteRune(unicode.ToLower(r))
			gap = false
		default:
			gap = true
		}
	}
	return b.String()
}

// phrases is a set of short folded texts.
type phrases map[string]bool

// longestPhrase spares long cells the work of folding.
const longestPhrase = 40

func newPhrases(commaSeparated string) phrases {
	set := phrases{}
	for phrase := range strings.SplitSeq(commaSeparated, ",") {
		set[fold(phrase)] = true
	}
	return set
}

func (p phrases) has(s string) bool { return len(s) <= longestPhrase && p[fold(s)] }

func hasLetter(s string) bool { return strings.ContainsFunc(s, unicode.IsLetter) }
