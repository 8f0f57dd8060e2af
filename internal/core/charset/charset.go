// Package charset reads a text file in whatever encoding it was saved.
package charset

import (
	"bytes"
	"errors"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	utf "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// sniffBytes is how much of a file's start tells what kind of file it is.
const sniffBytes = 4096

// ErrForeign means text in a code page that cannot be told from others.
var ErrForeign = errors.New("the text is neither Unicode nor a Western encoding")

// NotText is the error for a file that is something else. It says what, as "a binary file".
type NotText string

func (what NotText) Error() string { return "this is " + string(what) }

// Decode returns the file as valid UTF-8 with \n line ends, and the name of
// the encoding it was in.
func Decode(data []byte) (text, name string, err error) {
	name = "UTF-8"
	if wide, wideName := wideEncoding(data); wide != nil {
		if data, err = wide.NewDecoder().Bytes(data); err != nil {
			return "", "", NotText("damaged " + wideName + " text")
		}
		name = wideName
	}
	if looksBinary(data) {
		return "", "", NotText("a binary file")
	}
	text = strings.TrimLeft(string(data), "\uFEFF")
	// \r\r\n is what a CRLF writer leaves through a Windows text stream.
	for _, swap := range [][2]string{{"\x00", ""}, {"\r\r\n", "\n"}, {"\r\n", "\n"}, {"\r", "\n"}} {
		text = strings.ReplaceAll(text, swap[0], swap[1])
	}
	if utf8.ValidString(text) {
		return text, name, nil
	}
	return decodeLegacy(text, bytes.IndexByte(data, '\n') < 0)
}

// wideEncoding tells UTF-16 and UTF-32 by their mark, or UTF-16 by the zero
// half of every ASCII character.
func wideEncoding(data []byte) (encoding.Encoding, string) {
	var zeros [2]int
	start := bytes.TrimRight(data[:min(len(data), sniffBytes)], "\x00")
	for i, b := range start {
		if b == 0 {
			zeros[i%2]++
		}
	}
	zeroHalf := func(half int) bool { return zeros[half] > len(start)/16 && zeros[half] > 4*zeros[1-half] }
	marked := func(mark string) bool { return bytes.HasPrefix(data, []byte(mark)) }
	switch {
	case marked("\xFF\xFE\x00\x00"), marked("\x00\x00\xFE\xFF"):
		return utf32.UTF32(utf32.LittleEndian, utf32.UseBOM), "UTF-32"
	case marked("\xFE\xFF"), zeroHalf(0) && !marked("\xFF\xFE"):
		return utf.UTF16(utf.BigEndian, utf.UseBOM), "UTF-16 BE"
	case marked("\xFF\xFE"), zeroHalf(1):
		return utf.UTF16(utf.LittleEndian, utf.UseBOM), "UTF-16 LE"
	}
	return nil, ""
}

func looksBinary(data []byte) bool {
	start := bytes.TrimRight(data[:min(len(data), sniffBytes)], "\x00")
	controls := 0
	for _, b := range start {
		if b < ' ' && (b < '\t' || b > '\r') {
			controls++
		}
	}
	return controls > 8 && controls > len(start)/16
}

// decodeLegacy reads as Windows-1252 or Mac Roman the lines that are not
// UTF-8. The others stay, since rows get appended by different programs.
func decodeLegacy(text string, macLineEnds bool) (string, string, error) {
	var windows, mac, high, inRuns int
	for line := range strings.Lines(text) {
		if utf8.ValidString(line) {
			continue
		}
		run := 0
		for i := range len(line) {
			if line[i] < utf8.RuneSelf {
				run = 0
				continue
			}
			high++
			if run++; run > 2 {
				inRuns++
			}
			if fitsItsPlace(charmap.Windows1252, line, i) {
				windows++
			}
			if fitsItsPlace(charmap.Macintosh, line, i) {
				mac++
			}
		}
	}
	// Western words have an accent or two; other scripts are all high bytes.
	if inRuns > 3 && inRuns > high/3 {
		return "", "", ErrForeign
	}
	page, name := charmap.Windows1252, "Windows-1252"
	if mac > windows || mac == windows && macLineEnds {
		page, name = charmap.Macintosh, "Mac Roman"
	}
	var b strings.Builder
	for line := range strings.Lines(text) {
		if utf8.ValidString(line) {
			b.WriteString(line)
			continue
		}
		for i := range len(line) {
			b.WriteRune(page.DecodeByte(line[i]))
		}
	}
	return b.String(), name, nil
}

// fitsItsPlace reports whether a code page makes of line[i] a character that
// someone would write between its neighbours.
func fitsItsPlace(page *charmap.Charmap, line string, i int) bool {
	before, r, after := ' ', page.DecodeByte(line[i]), ' '
	if i > 0 {
		before = page.DecodeByte(line[i-1])
	}
	if i+1 < len(line) {
		after = page.DecodeByte(line[i+1])
	}
	follows, precedes := unicode.IsLetter(before), unicode.IsLetter(after)
	switch {
	case strings.ContainsRune("’–—…\u00A0", r):
		return true
	case strings.ContainsRune("‘“„«¿¡", r):
		return !follows
	case strings.ContainsRune("”»€£•°®™©", r):
		return !precedes
	case r == 'š' || r == 'ž': // also Mac Roman's ö and û, which sit between consonants
		return strings.ContainsRune("aeiou", before) || strings.ContainsRune("aeiou", after)
	case r == 'Ÿ':
		return false
	case unicode.IsLower(r):
		return follows || precedes || r == 'à' || r == 'é' || r == 'è'
	case unicode.IsUpper(r):
		return !follows && precedes || unicode.IsUpper(before) && !unicode.IsLower(after)
	}
	return false
}

var colourCode = regexp.MustCompile(`\x1B\[[0-9;]*m`)

// WithoutColours removes the codes that a terminal's output brings along when it is saved.
func WithoutColours(text string) string { return colourCode.ReplaceAllString(text, "") }
