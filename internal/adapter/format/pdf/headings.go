package pdf

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

const deepestHeading = 5

var sectionNumber = regexp.MustCompile(`^\d{1,2}(\.\d{1,2})*\.? `)

// look is how a heading is set. Of two looks, the one that sorts first is the higher heading, or else the one used first.
type look struct {
	size         float64
	bold, italic bool
	numbered     int // 2 for "3.1"
}

func lookOf(b *block) look {
	l := look{size: sizeOf(b.words), bold: every(b.words, isStrong), italic: every(b.words, isItalic)}
	if number := sectionNumber.FindString(textOf(b.words)); number != "" {
		l.numbered = strings.Count(strings.TrimRight(number, ". "), ".")
	}
	return l
}

func isStrong(w *word) bool { return w.bold || w.mono }

func (a look) compare(b look) int {
	return cmp.Or(cmp.Compare(b.size, a.size), cmp.Compare(a.numbered, b.numbered))
}

// keyOf keeps a text's letters and digits, to compare it with another.
func keyOf(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}

// rankHeadings finds headings and their levels: from tags, else from bookmarks, else from their looks.
func (d *document) rankHeadings(blocks []*block) []*block {
	if d.ours {
		return rankOwnHeadings(blocks)
	}
	tagged := slices.ContainsFunc(blocks, func(b *block) bool { return b.level > 0 })
	if !tagged {
		d.applyBookmarks(blocks)
	}
	levels, uses := map[look]int{}, map[look]int{}
	var unranked []*block
	for i, b := range blocks {
		if b.level > 0 {
			levels[lookOf(b)] = b.level
		} else if b.kind == heading || (!tagged || i == 0) && d.standsOut(b, i == len(blocks)-1) {
			unranked = append(unranked, b)
			uses[lookOf(b)]++
		}
	}
	var looks []look
	for _, b := range blocks {
		if b.level > 0 {
			looks = append(looks, lookOf(b))
		}
	}
	for _, b := range unranked {
		if l := lookOf(b); b == blocks[0] && b.centred && uses[l] == 1 && !d.printed {
			levels[l] = 1 // a title, which does not push the headings down; a web page's is its first heading
		} else {
			looks = append(looks, l)
		}
	}
	slices.SortStableFunc(looks, look.compare)
	level := 0
	for _, l := range looks {
		levels[l] = cmp.Or(levels[l], level+1)
		level = max(level, levels[l])
	}
	for _, b := range unranked {
		b.kind, b.level, b.depth = heading, levels[lookOf(b)], 0
	}
	return blocks
}

func (d *document) applyBookmarks(blocks []*block) {
	named := map[string][]*block{}
	for _, b := range blocks {
		if (b.kind == paragraph || b.kind == heading) && len(b.words) < 60 {
			text := textOf(b.words)
			named[keyOf(text)] = append(named[keyOf(text)], b)
			if number := sectionNumber.FindString(text); number != "" {
				named[keyOf(text[len(number):])] = append(named[keyOf(text[len(number):])], b)
			}
		}
	}
	for _, mark := range d.bookmarks {
		d.checkTime()
		var best *block // not its line in a table of contents
		for _, b := range named[keyOf(mark.title)] {
			if b.level == 0 && (best == nil || d.standsOut(b, false) && !d.standsOut(best, false)) {
				best = b
			}
		}
		if best != nil && keyOf(mark.title) != "" {
			best.kind, best.level, best.depth = heading, mark.depth, 0
		}
	}
}

func (d *document) standsOut(b *block, isLast bool) bool {
	if b.kind != paragraph || len(b.words) > 40 || b.quoted {
		return false
	}
	text, size := textOf(b.words), sizeOf(b.words)
	sentence := strings.ContainsAny(text[len(text)-1:], ".,;:")
	if keyOf(text) == "" {
		return false
	}
	if size > 1.08*d.bodySize {
		return !sentence || len(b.words) < 12 || every(b.words, isStrong)
	}
	coloured := size >= d.bodySize && every(b.words, func(w *word) bool { return w.colour != d.bodyColour && w.link == "" })
	return (every(b.words, isStrong) || coloured) && !sentence && !isLast && len(b.words) < 15 && b.depth == 0
}

// rankOwnHeadings reads the levels from Write's sizes, which also keeps a level that was skipped.
func rankOwnHeadings(blocks []*block) []*block {
	return slices.DeleteFunc(blocks, func(b *block) bool {
		if b.kind != paragraph && b.kind != code {
			return false
		}
		size := sizeOf(b.words)
		if at := slices.IndexFunc(headingSizes[:], func(s float64) bool { return math.Abs(s-size) < 0.2 }); at >= 0 {
			b.kind, b.level = heading, at+1
		}
		return size == titleSize && b.words[0].page == 0 // it is in the metadata
	})
}
