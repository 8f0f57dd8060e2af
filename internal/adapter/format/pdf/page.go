package pdf

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
)

// box is a rectangle in points, with y growing down the page.
type box struct{ left, top, right, bottom float64 }

func (b box) width() float64  { return b.right - b.left }
func (b box) height() float64 { return b.bottom - b.top }
func (b box) middle() float64 { return (b.left + b.right) / 2 }

func (b box) union(o box) box {
	return box{min(b.left, o.left), min(b.top, o.top), max(b.right, o.right), max(b.bottom, o.bottom)}
}

// apart is the horizontal space between two boxes, and negative if they overlap.
func (b box) apart(o box) float64 { return max(o.left-b.right, b.left-o.right) }

// turned gives the box as seen when text that runs so many quarter turns anticlockwise is upright.
func (b box) turned(quarters int) box {
	for range quarters {
		b = box{-b.bottom, b.left, -b.top, b.right}
	}
	return b
}

// style is what Markdown can say of a stretch of text.
type style struct {
	bold, italic, mono, struck bool
	link                       string
}

// word is a run of glyphs in one style with no space among them.
type word struct {
	box
	style
	text       string
	base, size float64 // its baseline and font size
	colour     uint
	turn       int  // quarter turns
	spaced     bool // a space glyph follows
	page       int
	order      int // in which the file draws it
	content    int // its marked-content id, or -1
	artifact   bool
	element    *element
}

func (w *word) beside(o *word) bool {
	return w.page == o.page && w.turn == o.turn && math.Abs(w.base-o.base) < 0.45*max(w.size, o.size)
}

// touches reports whether next goes on with the same word in another style.
func (w *word) touches(next *word) bool {
	return !w.spaced && w.beside(next) && w.apart(next.box) < 0.14*max(w.size, next.size)
}

type page struct {
	*budget
	box
	words     []*word
	shapes    []box // rules, fills and drawn bullets
	pictures  int
	annotated bool // it has comments or form fields
	ours      bool // Write made it
}

// setUpright turns the page the way that most of its text runs, and finds the words that are struck through.
func (p *page) setUpright() {
	turn := commonest(p.words, func(w *word) int { return w.turn })
	p.box = p.turned(turn)
	for i, shape := range p.shapes {
		shape = shape.turned(turn)
		p.shapes[i] = shape
		if shape.height() > 2.5 {
			continue
		}
		p.checkTime()
		for _, w := range p.words {
			rise := (w.base - (shape.top+shape.bottom)/2) / w.size
			if rise > 0.15 && rise < 0.45 && shape.left < w.left+1 && shape.right > w.middle() {
				w.struck = true
			}
		}
	}
	for _, w := range p.words {
		w.turn = (w.turn - turn + 4) % 4
	}
}

type bookmark struct {
	title string
	depth int
}

type document struct {
	*budget
	title     string
	ours      bool // Write made it
	printed   bool // from a web page
	pages     []*page
	bookmarks []bookmark
	tree      element
	letters   int
	unmapped  int

	bodySize   float64
	bodyColour uint
}

func (d *document) words() (all []*word) {
	for _, p := range d.pages {
		all = append(all, p.words...)
	}
	return all
}

// measureBody finds what ordinary text looks like.
func (d *document) measureBody() {
	words := d.words()
	prose := slices.DeleteFunc(slices.Clone(words), func(w *word) bool { return w.mono })
	if len(prose) == 0 && !d.ours { // typewritten, not code
		for _, w := range words {
			w.mono = false
		}
	}
	if plain := slices.DeleteFunc(slices.Clone(prose), isBold); len(plain) > 0 {
		words = plain
	}
	d.bodySize = sizeOf(words)
	d.bodyColour = commonest(words, func(w *word) uint { return w.colour })
	// Tables and notes in small print may outweigh the prose, which is the largest size to fill many lines.
	letters, total := map[float64]int{}, 0
	for _, w := range words {
		letters[w.size] += len(w.text)
		total += len(w.text)
	}
	for size, count := range letters {
		if size > d.bodySize && count > 300 && count > total/6 {
			d.bodySize = size
		}
	}
	if d.ours {
		d.bodySize = textSize
	}
}

// commonest returns the value that the most letters have.
func commonest[T cmp.Ordered](words []*word, of func(*word) T) (best T) {
	letters := map[T]int{}
	for _, w := range words {
		letters[of(w)] += len(w.text)
	}
	for _, value := range slices.Sorted(maps.Keys(letters)) {
		if letters[value] > letters[best] {
			best = value
		}
	}
	return best
}

func sizeOf(words []*word) float64 { return commonest(words, func(w *word) float64 { return w.size }) }

func every(words []*word, is func(*word) bool) bool {
	return !slices.ContainsFunc(words, func(w *word) bool { return !is(w) })
}

func isBold(w *word) bool   { return w.bold }
func isItalic(w *word) bool { return w.italic }
func isMono(w *word) bool   { return w.mono }

func textOf(words []*word) string {
	var text strings.Builder
	for i, w := range words {
		if i > 0 && !words[i-1].touches(w) {
			text.WriteByte(' ')
		}
		text.WriteString(w.text)
	}
	return text.String()
}

func last[T any](items []T) T { return items[len(items)-1] }

type kind int

const (
	paragraph kind = iota
	heading
	item
	code
	table
	loose // tagged, but not as any kind of block
)

// block is a piece of the document, whether tags or layout found it.
type block struct {
	kind    kind
	words   []*word
	level   int     // of a heading; 0 until it is known
	depth   int     // how many list items hold it, an item itself included
	marker  string  // of an item, as it was drawn
	indent  float64 // of a tagged item, and hang that of its text after any marker
	hang    float64
	quoted  bool
	centred bool
	rows    [][][]*word
}
