package pdf

import (
	"strings"
)

// run is text in one style.
type run struct {
	text string
	style
}

// wrap breaks runs into at least one line. A line that ends between words keeps
// a space, by which a reader of the PDF tells it from one that ends inside a word.
func (p *pen) wrap(runs []run, width, size float64) [][]run {
	lines, used := [][]run{nil}, 0.0
	add := func(r run) {
		line := last(lines)
		if n := len(line) - 1; n >= 0 && line[n].style == r.style {
			line[n].text += r.text
		} else {
			lines[len(lines)-1] = append(line, r)
		}
		used += p.width(r, size)
	}
	breakLine := func() { lines, used = append(lines, nil), 0 }
	var word []run
	endWord := func() {
		if used > 0 && len(word) > 0 && used+p.lineWidth(word, size) > width {
			breakLine()
		}
		for _, r := range word {
			for i, part := range p.chop(r, width-used, width, size) {
				if i > 0 {
					breakLine()
				}
				add(part)
			}
		}
		word = nil
	}
	for _, r := range runs {
		for rest := r.text; rest != ""; {
			end := strings.IndexAny(rest, " \t\r\n")
			if end < 0 {
				end = len(rest)
			}
			if end > 0 {
				word, rest = append(word, p.showable(run{rest[:end], r.style})), rest[end:]
				continue
			}
			if len(word) > 0 {
				endWord()
				add(run{" ", r.style})
			}
			if rest[0] == '\n' {
				breakLine()
			}
			rest = rest[1:]
		}
	}
	endWord()
	return lines
}

// chop cuts a run wherever it reaches the edge: first after room, and then after each width.
func (p *pen) chop(r run, room, width, size float64) (parts []run) {
	start, used := 0, 0.0
	for i, c := range r.text {
		advance := p.glyph(c, r.style).advance * size
		if used+advance > room+0.01 && advance > 0 && (i > start || room < width) {
			parts = append(parts, run{r.text[start:i], r.style})
			start, used, room = i, 0, width
		}
		used += advance
	}
	return append(parts, run{r.text[start:], r.style})
}

func (p *pen) width(r run, size float64) (width float64) {
	for _, c := range r.text {
		width += p.glyph(c, r.style).advance * size
	}
	return width
}

func (p *pen) lineWidth(runs []run, size float64) (width float64) {
	for _, r := range runs {
		width += p.width(r, size)
	}
	return width
}

// byFace cuts a run where a character must come from another font.
func (p *pen) byFace(r run) (parts []string) {
	start, face := 0, -1
	for i, c := range r.text {
		next := p.glyph(c, r.style).face
		if i > 0 && next != face && r.text[i:] != " " {
			parts, start = append(parts, r.text[start:i]), i
		}
		face = next
	}
	if r.text != "" {
		parts = append(parts, r.text[start:])
	}
	return parts
}
