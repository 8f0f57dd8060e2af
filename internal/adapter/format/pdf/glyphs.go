package pdf

import (
	"math"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"golang.org/x/text/unicode/norm"
)

// standIn takes the place of a character that cannot be read or drawn.
const standIn = '\uFFFD'

var (
	// LibreOffice leaves no room after a list's number once it has two digits.
	crampedNumber = regexp.MustCompile(`^\d\d+\.$`)

	boldFont   = regexp.MustCompile(`(?i)bold|black|heavy|demi|cmbx|sfbx|-medi(ital)?$`)
	italicFont = regexp.MustCompile(`(?i)ital|oblique|cmti|sfti|-(bold)?it$`)
	monoFont   = regexp.MustCompile(`(?i)mono($|[^t])|courier|consol|menlo|monaco|cmtt|sftt|nimbusmon|(source|fira|cascadia)code`)
)

// glyphReader gathers a page's glyphs into words.
type glyphReader struct {
	*extractor
	text   references.FPDF_TEXTPAGE
	links  []link
	tagged bool

	fonts    map[string]style
	words    []*word
	spelling []byte // of the last word, while it is open
	previous rune
	area     box // of the previous glyph
}

func (g *glyphReader) read(count int) error {
	g.fonts = map[string]style{}
	for i := 0; i < count; i++ {
		runtime.Gosched() // each call into the sandbox starts a goroutine, and they are slow to make if they pile up
		at := i
		r, err := g.character(i)
		if err == nil && utf16.IsSurrogate(r) && i+1 < count {
			var low rune
			if low, err = g.character(i + 1); utf16.IsSurrogate(low) {
				r, i = utf16.DecodeRune(r, low), i+1
			}
		}
		if err != nil {
			return err
		}
		if unicode.IsSpace(r) {
			err = g.addSpace(at)
		} else if r != '\u200B' && r != '\uFEFF' {
			err = g.addGlyph(at, r)
		}
		if err != nil {
			return err
		}
	}
	g.endWord()
	orderRightToLeft(g.words)
	return nil
}

// orderRightToLeft reverses runs of Hebrew or Arabic words. PDFium turns their letters round, but not always the words.
func orderRightToLeft(words []*word) {
	for from := 0; from < len(words); from++ {
		to := from
		for to+1 < len(words) && words[to].beside(words[to+1]) && words[to].left < words[to+1].left &&
			isRightToLeft(words[to].text) && isRightToLeft(words[to+1].text) {
			to++
		}
		slices.Reverse(words[from : to+1])
		from = to
	}
}

func isRightToLeft(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxLatin1 && unicode.In(r, unicode.Hebrew, unicode.Arabic) })
}

func (g *glyphReader) character(i int) (rune, error) {
	found, err := g.lib.FPDFText_GetUnicode(&requests.FPDFText_GetUnicode{TextPage: g.text, Index: i})
	if err != nil {
		return 0, err
	}
	return rune(found.Unicode), nil
}

func (g *glyphReader) endWord() {
	if len(g.spelling) > 0 {
		last(g.words).text = string(g.spelling)
		g.spelling = g.spelling[:0]
	}
}

func (g *glyphReader) addSpace(i int) error {
	if len(g.spelling) == 0 {
		return nil
	}
	guessed, err := g.lib.FPDFText_IsGenerated(&requests.FPDFText_IsGenerated{TextPage: g.text, Index: i})
	if err != nil {
		return err
	}
	if !guessed.IsGenerated && g.isKerning(i) {
		return nil
	}
	last(g.words).spaced = !guessed.IsGenerated
	g.endWord()
	return nil
}

// isKerning recognises a space that has been shrunk to nothing, as groff's are inside a word.
func (g *glyphReader) isKerning(i int) bool {
	space, err := g.lib.FPDFText_GetCharOrigin(&requests.FPDFText_GetCharOrigin{TextPage: g.text, Index: i})
	if err != nil {
		return false
	}
	next, err := g.lib.FPDFText_GetCharOrigin(&requests.FPDFText_GetCharOrigin{TextPage: g.text, Index: i + 1})
	if err != nil || math.Hypot(next.X-space.X, next.Y-space.Y) > 0.08*last(g.words).size {
		return false
	}
	r, err := g.character(i + 1)
	return err == nil && !unicode.IsSpace(r)
}

func (g *glyphReader) addGlyph(i int, r rune) error {
	found, err := g.lib.FPDFText_GetLooseCharBox(&requests.FPDFText_GetLooseCharBox{TextPage: g.text, Index: i})
	if err != nil {
		return err
	}
	area := boxOf(found.Rect)
	if r, err = g.meaning(i, r); err != nil {
		return err
	}
	address := ""
	for _, l := range g.links {
		if x, y := area.middle(), (area.top+area.bottom)/2; l.left <= x && x <= l.right && l.top <= y && y <= l.bottom {
			address = l.address
		}
	}
	if g.previous == '.' && unicode.IsLetter(r) && crampedNumber.Match(g.spelling) && !g.doc.ours && (len(g.words) == 1 || !g.words[len(g.words)-2].beside(last(g.words))) {
		last(g.words).spaced = true
		g.endWord()
	}
	// Asking for a glyph's font is slow, so ask only where it is likely to change.
	if !g.continues(area, address) || unicode.IsLetter(r) != unicode.IsLetter(g.previous) {
		w, err := g.describe(i, area)
		if err != nil {
			return err
		}
		w.link = address
		if len(g.spelling) == 0 || !sameRun(last(g.words), w) {
			g.endWord()
			g.words = append(g.words, w)
		}
	}
	w := last(g.words)
	w.box = w.union(area.turned(w.turn))
	if r >= 'ﬀ' && r <= 'ﬆ' {
		g.spelling = append(g.spelling, norm.NFKC.String(string(r))...)
	} else {
		g.spelling = utf8.AppendRune(g.spelling, r)
	}
	g.previous, g.area = r, area
	return nil
}

func (g *glyphReader) continues(area box, address string) bool {
	if len(g.spelling) == 0 {
		return false
	}
	w := last(g.words)
	a, b := g.area.turned(w.turn), area.turned(w.turn)
	return address == w.link && math.Abs(a.top-b.top) < 0.05 && math.Abs(a.bottom-b.bottom) < 0.05 && a.apart(b) < 0.14*w.size
}

func sameRun(a, b *word) bool {
	return a.style == b.style && a.size == b.size && a.content == b.content && a.touches(b)
}

// meaning returns the character that a glyph stands for.
func (g *glyphReader) meaning(i int, r rune) (rune, error) {
	unmapped, err := g.lib.FPDFText_HasUnicodeMapError(&requests.FPDFText_HasUnicodeMapError{TextPage: g.text, Index: i})
	switch {
	case err != nil:
		return 0, err
	case r == 2 && !unmapped.HasUnicodeMapError: // PDFium's mark for a hyphen that ends a line
		r = '-'
	case unicode.Is(unicode.Co, r) && len(g.spelling) == 0 && g.startsLine(i): // a symbol font's bullet
		r = '•'
	case unmapped.HasUnicodeMapError, unicode.IsControl(r), unicode.Is(unicode.Co, r), !utf8.ValidRune(r), r == standIn, r == 0xFFFE, r == 0xFFFF:
		g.doc.unmapped++
		return standIn, nil
	}
	g.doc.letters++
	return r, nil
}

func (g *glyphReader) startsLine(i int) bool {
	if i == 0 {
		return true
	}
	before, err := g.character(i - 1)
	return err == nil && before == '\n'
}

// describe starts a word at a glyph.
func (g *glyphReader) describe(i int, area box) (*word, error) {
	size, err := g.lib.FPDFText_GetFontSize(&requests.FPDFText_GetFontSize{TextPage: g.text, Index: i})
	if err != nil {
		return nil, err
	}
	placed, err := g.lib.FPDFText_GetMatrix(&requests.FPDFText_GetMatrix{TextPage: g.text, Index: i})
	if err != nil {
		return nil, err
	}
	origin, err := g.lib.FPDFText_GetCharOrigin(&requests.FPDFText_GetCharOrigin{TextPage: g.text, Index: i})
	if err != nil {
		return nil, err
	}
	m := placed.Matrix
	w := &word{style: g.font(i), page: len(g.doc.pages), order: g.doc.letters + g.doc.unmapped, content: -1}
	w.turn = int(math.Round(math.Atan2(float64(m.B), float64(m.A))/(math.Pi/2))) & 3
	w.box, w.base = area.turned(w.turn), box{origin.X, -origin.Y, origin.X, -origin.Y}.turned(w.turn).top
	w.size = math.Round(math.Abs(size.FontSize)*math.Hypot(float64(m.C), float64(m.D))*10) / 10
	if !(w.size >= 1 && w.size < 1e4) {
		w.size = 1
	}
	if len(g.words) > 0 && last(g.words).beside(w) { // only a line's first colour matters
		w.colour = last(g.words).colour
	} else if c, err := g.lib.FPDFText_GetFillColor(&requests.FPDFText_GetFillColor{TextPage: g.text, Index: i}); err == nil {
		w.colour = c.R<<16 | c.G<<8 | c.B
	}
	if g.tagged {
		g.readMarks(i, w)
	}
	return w, nil
}

func (g *glyphReader) font(i int) style {
	font, err := g.lib.FPDFText_GetFontInfo(&requests.FPDFText_GetFontInfo{TextPage: g.text, Index: i})
	if err != nil { // it has no name
		return style{}
	}
	s, known := g.fonts[font.FontName]
	if !known {
		const italicFlag, boldFlag = 1 << 6, 1 << 18
		s = style{
			bold:   font.Flags&boldFlag != 0 || boldFont.MatchString(font.FontName),
			italic: font.Flags&italicFlag != 0 || italicFont.MatchString(font.FontName),
			mono:   monoFont.MatchString(font.FontName),
		}
		g.fonts[font.FontName] = s
	}
	return s
}

func (g *glyphReader) readMarks(i int, w *word) {
	found, err := g.lib.FPDFText_GetTextObject(&requests.FPDFText_GetTextObject{TextPage: g.text, Index: i})
	if err != nil {
		return
	}
	if id, err := g.lib.FPDFPageObj_GetMarkedContentID(&requests.FPDFPageObj_GetMarkedContentID{PageObject: found.TextObject}); err == nil {
		w.content = id.MarkedContentID
	}
	if w.content >= 0 {
		return
	}
	if mark, err := g.lib.FPDFPageObj_GetMark(&requests.FPDFPageObj_GetMark{PageObject: found.TextObject}); err == nil {
		name, err := g.lib.FPDFPageObjMark_GetName(&requests.FPDFPageObjMark_GetName{PageObjectMark: mark.Mark})
		w.artifact = err == nil && name.Name == "Artifact"
	}
}
