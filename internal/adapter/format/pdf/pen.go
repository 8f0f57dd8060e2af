package pdf

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"codeberg.org/go-fonts/dejavu/dejavusans"
	"codeberg.org/go-fonts/dejavu/dejavusansbold"
	"codeberg.org/go-fonts/dejavu/dejavusansboldoblique"
	"codeberg.org/go-fonts/dejavu/dejavusansmono"
	"codeberg.org/go-fonts/dejavu/dejavusansoblique"
	"github.com/signintech/gopdf"
	"golang.org/x/text/unicode/norm"
)

const ruleGrey, shadeGrey = 185, 243

// faces are indexed by faceOf. The first has the most characters.
var faces = [...]struct {
	name string
	ttf  []byte
}{
	{"DejaVuSans", dejavusans.TTF},
	{"DejaVuSans-Bold", dejavusansbold.TTF},
	{"DejaVuSans-Oblique", dejavusansoblique.TTF},
	{"DejaVuSans-BoldOblique", dejavusansboldoblique.TTF},
	{"DejaVuSansMono", dejavusansmono.TTF},
}

func faceOf(s style) int {
	switch {
	case s.mono:
		return 4
	case s.bold && s.italic:
		return 3
	case s.italic:
		return 2
	case s.bold:
		return 1
	}
	return 0
}

// pen measures and draws. It keeps the first error, for its user to check at the end.
type pen struct {
	pdf         *gopdf.GoPdf
	err         error
	loaded      [len(faces)]bool
	glyphs      [len(faces)]map[rune]glyph
	missing     map[rune]int
	rightToLeft bool
}

type glyph struct {
	face    int
	advance float64 // in font sizes
	missing bool
}

func newPen(title string) *pen {
	p := &pen{pdf: &gopdf.GoPdf{}, missing: map[rune]int{}}
	p.pdf.Start(gopdf.Config{PageSize: gopdf.Rect{W: pageWidth, H: pageHeight}})
	p.pdf.SetInfo(gopdf.PdfInfo{Title: title, Producer: producer, CreationDate: time.Now().UTC()})
	for i := range p.glyphs {
		p.glyphs[i] = map[rune]glyph{}
	}
	return p
}

func (p *pen) check(err error) { p.err = cmp.Or(p.err, err) }

func (p *pen) setFace(face int, size float64) {
	if !p.loaded[face] {
		p.loaded[face] = true
		p.check(p.pdf.AddTTFFontData(faces[face].name, faces[face].ttf))
	}
	p.check(p.pdf.SetFont(faces[face].name, "", size))
}

func (p *pen) glyph(r rune, s style) glyph {
	wanted := faceOf(s)
	g, known := p.glyphs[wanted][r]
	if known {
		return g
	}
	const size = 1000
	p.setFace(wanted, size)
	// gopdf reports an error for some of the characters that a font lacks.
	if has, err := p.pdf.IsCurrFontContainGlyph(r); has && err == nil {
		width, err := p.pdf.MeasureTextWidth(string(r))
		p.check(err)
		g = glyph{face: wanted, advance: width / size}
	} else if wanted != 0 {
		g = p.glyph(r, style{})
	} else if r != standIn {
		g = p.glyph(standIn, s)
		g.missing = true
	}
	p.glyphs[wanted][r] = g
	return g
}

// showable puts the stand-in for each character that no font has, and counts them.
func (p *pen) showable(r run) run {
	r.text = strings.Map(func(c rune) rune {
		switch {
		case unicode.In(c, unicode.Variation_Selector, unicode.Join_Control, unicode.Bidi_Control) || strings.ContainsRune("\u00AD\u200B\u2060\uFEFF", c):
			return -1 // these have no shape of their own
		case unicode.IsControl(c) || p.glyph(c, r.style).missing:
			p.missing[c]++
			return standIn
		}
		return c
	}, norm.NFC.String(r.text))
	return r
}

func (p *pen) warnings() (warnings []string) {
	var names []string
	total := 0
	for _, r := range slices.Sorted(maps.Keys(p.missing)) {
		names = append(names, fmt.Sprintf("%#U", r))
		total += p.missing[r]
	}
	if total > 0 {
		warnings = append(warnings, fmt.Sprintf("The PDF's font cannot show some characters, %d in all, so %c stands for them: %s. Export as DOCX or HTML to keep them.", total, standIn, some(names)))
	}
	if p.rightToLeft {
		warnings = append(warnings, "Right-to-left text is set without joined letters, and may be out of order. Export as DOCX or HTML to keep it.")
	}
	return warnings
}

func (p *pen) drawLine(runs []run, x, base, size float64) {
	if n := len(runs) - 2; n >= 0 && last(runs).text == " " { // readers overlook a space that is drawn alone
		runs = append(runs[:n:n], run{runs[n].text + " ", runs[n].style})
	}
	for _, r := range runs {
		p.draw(r, x, base, size)
		x += p.width(r, size)
	}
}

var rightToLeft = regexp.MustCompile(`[\p{Hebrew}\p{Arabic}]+(?: [\p{Hebrew}\p{Arabic}]+)*`)

func (p *pen) draw(r run, x, base, size float64) {
	r.text = rightToLeft.ReplaceAllStringFunc(r.text, func(text string) string {
		p.rightToLeft = true
		letters := []rune(text)
		slices.Reverse(letters)
		return string(letters)
	})
	width := p.width(run{strings.TrimRight(r.text, " "), r.style}, size)
	if r.struck {
		p.fill(box{x, base - size*0.33, x + width, base - size*0.27}, 0)
	}
	p.pdf.SetTextColor(20, 20, 20)
	if r.link != "" {
		p.pdf.SetTextColor(20, 80, 170)
		p.pdf.AddExternalLink(asciiAddress(r.link), x, base-size, width, size*1.3)
	}
	for _, part := range p.byFace(r) {
		first, _ := utf8.DecodeRuneInString(part)
		p.setFace(p.glyph(first, r.style).face, size)
		p.pdf.SetXY(x, base)
		p.check(p.pdf.Text(part))
		x += p.width(run{part, r.style}, size)
	}
}

// asciiAddress escapes what a PDF's link may not hold.
func asciiAddress(address string) string {
	var out strings.Builder
	for _, b := range []byte(address) {
		if b <= ' ' || b > '~' {
			fmt.Fprintf(&out, "%%%02X", b)
		} else {
			out.WriteByte(b)
		}
	}
	return out.String()
}

func (p *pen) fill(b box, grey uint8) {
	if b.height() > 0 {
		p.pdf.SetFillColor(grey, grey, grey)
		p.pdf.RectFromUpperLeftWithStyle(b.left, b.top, b.width(), b.height(), "F")
	}
}
