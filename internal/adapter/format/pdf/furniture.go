package pdf

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
)

var (
	pageNumber = regexp.MustCompile(`(?i)^[-–—\s]*(?:page |p\. ?)?(\d{1,4})(?: ?(?:/|of) ?\d{1,4})?[-–—\s]*$`)
	digits     = regexp.MustCompile(`\d+`)
)

// dropFurniture removes running headers, footers and page numbers.
func (d *document) dropFurniture() {
	edges := make([][]*line, len(d.pages))
	pagesWith := map[string]int{}
	for i, p := range d.pages {
		edges[i] = d.edgeLines(p)
		for _, l := range edges[i] {
			for _, key := range runningKeys(l, i) {
				pagesWith[key]++
			}
		}
	}
	for i, p := range d.pages {
		dropped := map[*word]bool{}
		for _, l := range edges[i] {
			repeats := slices.ContainsFunc(runningKeys(l, i), func(key string) bool {
				return pagesWith[key] >= max(2, min(4, len(d.pages)/2))
			})
			if repeats && !d.ours || d.isFurniture(l, i) {
				for _, w := range l.words {
					dropped[w] = true
				}
			}
		}
		p.words = slices.DeleteFunc(p.words, func(w *word) bool { return dropped[w] })
	}
}

// edgeLines returns the lines in the top and bottom margins that stand apart from the rest.
func (d *document) edgeLines(p *page) (edge []*line) {
	lines := linesOf(&flow{page: p}, slices.DeleteFunc(p.phrases(), func(ph *phrase) bool { return ph.first().turn != 0 }))
	if len(lines) == 1 && len(d.pages) == 1 {
		return nil
	}
	for range 2 {
		for i, l := range lines[:min(3, len(lines))] {
			inMargin := min(l.base-p.top, p.bottom-l.base) < 0.13*p.height()
			inTable := len(l.phrases) > 1 && (every(l.words, isBold) || p.ruleDown(l.left, l.right, l.base))
			if !inMargin || inTable || l.size > 1.25*d.bodySize || l.size > 1.05*d.bodySize && every(l.words, isBold) {
				break
			}
			if i+1 == len(lines) || math.Abs(lines[i+1].base-l.base) > 1.9*l.size || d.isAtRim(l) {
				edge = append(edge, lines[:i+1]...)
				lines = lines[i+1:]
				break
			}
		}
		slices.Reverse(lines)
	}
	return edge
}

// runningKeys are equal for lines at one height that say the same, but for a number that counts the pages.
func runningKeys(l *line, pageIndex int) []string {
	text, height := textOf(l.words), math.Round((l.base-l.flow.page.top)/3)
	keys := []string{fmt.Sprint(height, " ", text)}
	for _, at := range digits.FindAllStringIndex(text, 8) {
		if n, err := strconv.Atoi(text[at[0]:at[1]]); err == nil {
			keys = append(keys, fmt.Sprintf("%v %s\x00%d\x00%s", height, text[:at[0]], n-pageIndex, text[at[1]:]))
		}
	}
	return keys
}

// isAtRim recognises the small print that a browser puts at the very edge of the paper.
func (d *document) isAtRim(l *line) bool {
	return min(l.base-l.flow.page.top, l.flow.page.bottom-l.base) < 28 && l.size < 0.95*d.bodySize
}

// isFurniture judges a line by itself, as on a document of one page.
func (d *document) isFurniture(l *line, pageIndex int) bool {
	p := l.flow.page
	fromEdge := min(l.base-p.top, p.bottom-l.base)
	if d.ours {
		return fromEdge < margin-textSize
	}
	if every(l.words, func(w *word) bool { return w.artifact }) || d.isAtRim(l) {
		return true
	}
	number := pageNumber.FindStringSubmatch(textOf(last(l.phrases).words))
	return number != nil && number[1] == strconv.Itoa(pageIndex+1) && (len(l.phrases) == 1 || fromEdge < 50)
}
