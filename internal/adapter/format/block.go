package format

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"parley/internal/core/outline"
)

type kind uint8

const (
	paragraph kind = iota
	heading
	listing // a block of code
	table
	rule
)

// block is a leaf of a document. A document is a flat list of them, as it is in Word.
type block struct {
	kind     kind
	in       []*frame // outermost first
	level    int      // of a heading; 0 is the document's title
	spans    []span
	code     string
	language string
	rows     [][]cell // all of one width; the first is the header
	aligns   []string // "", "center" or "right", for each column
}

// frame is a quotation or one item of a list. Blocks in the same one share the pointer.
type frame struct {
	quote, numbered bool
	number          int
	box             string // boxOpen or boxDone, for a task
}

const boxOpen, boxDone = "☐", "☒"

// follows reports whether f is the next item in the list of before.
func (f *frame) follows(before *frame) bool {
	return before != nil && !f.quote && !before.quote && f.numbered == before.numbered && (!f.numbered || f.number == before.number+1)
}

// within returns the frames with one more inside them.
func within(frames []*frame, inner *frame) []*frame {
	return append(slices.Clip(frames[:min(len(frames), mostFrames-1)]), inner)
}

// shared counts the frames that two blocks are both in, and returns the next one that the earlier block is in.
func shared(earlier, later []*frame) (n int, left *frame) {
	for n < len(earlier) && n < len(later) && earlier[n] == later[n] {
		n++
	}
	if n < len(earlier) {
		left = earlier[n]
	}
	return n, left
}

// newParagraph returns no block for no words. A box that opens a list item makes it a task.
func newParagraph(in []*frame, spans []span) []block {
	if spans = tidy(spans); len(spans) > 0 && len(in) > 0 && !in[len(in)-1].quote && in[len(in)-1].box == "" {
		for sign, box := range map[string]string{boxOpen: boxOpen, boxDone: boxDone, "☑": boxDone} {
			if rest, ok := strings.CutPrefix(spans[0].text, sign); ok {
				in[len(in)-1].box, spans[0].text = box, rest
				spans = tidy(spans)
				break
			}
		}
	}
	if len(spans) == 0 {
		return nil
	}
	return []block{{in: in, spans: spans}}
}

func newHeading(in []*frame, level int, spans []span) []block {
	spans = tidy(spans)
	for i := range spans {
		spans[i].text = strings.ReplaceAll(spans[i].text, "\n", " ")
	}
	if len(spans) == 0 {
		return nil
	}
	return []block{{kind: heading, in: in, level: min(level, 6), spans: merged(spans)}}
}

// newTable fills up short rows, and returns no block if every cell is empty.
func (j *job) newTable(in []*frame, rows [][]cell, aligns []string) []block {
	width, filled := 0, false
	for _, row := range rows {
		width = max(width, len(row))
		for i := range row {
			row[i] = tidy(row[i])
			filled = filled || len(row[i]) > 0
		}
	}
	if !filled {
		return nil
	}
	j.spend(width * len(rows) * nodeBytes)
	for i, row := range rows {
		rows[i] = append(row, make([]cell, width-len(row))...)
	}
	return []block{{kind: table, in: in, rows: rows, aligns: append(aligns, make([]string, width)...)[:width]}}
}

// flattened returns blocks as the lines of one cell, which is all that a Markdown table can hold.
func (j *job) flattened(blocks []block) (lines cell) {
	var before []*frame
	for _, b := range blocks {
		if n, _ := shared(before, b.in); n < len(b.in) && !b.in[len(b.in)-1].quote {
			item, marker := b.in[len(b.in)-1], "•"
			if item.numbered {
				marker = fmt.Sprint(item.number, ".")
			}
			lines = append(lines, span{text: cmp.Or(item.box, marker) + " "})
		}
		lines, before = append(append(lines, b.spans...), span{text: b.code, style: mono}), b.in
		for _, row := range b.rows {
			j.warn("A table inside a table became lines of text.")
			for i, c := range row {
				if i > 0 {
					lines = append(lines, span{text: "; "})
				}
				lines = append(lines, c...)
			}
			lines = append(lines, span{text: "\n"})
		}
		lines = append(lines, span{text: "\n"})
	}
	j.spend(len(lines) * nodeBytes)
	return lines
}

const mergedCells = "Merged cells were split, with their text in the first."

// showsTitle reports whether an export needs the title above its first block.
func showsTitle(title string, blocks []block) bool {
	return title != "" && (len(blocks) == 0 || blocks[0].kind != heading || wordsOf(blocks[0].spans) != title)
}

// imported finishes a file that was laid out for reading: a title at its top
// becomes the document's, and what was only its look is taken off.
func (j *job) imported(formatName, title string, blocks []block) outline.Imported {
	if title = realTitle(title); len(blocks) > 0 && blocks[0].level == 0 {
		if shown := oneLine(wordsOf(blocks[0].spans)); title == "" && blocks[0].kind == heading || title != "" && title == shown && blocks[0].in == nil {
			title, blocks = shown, blocks[1:]
		}
	}
	headings := anchors{}
	for i, b := range blocks {
		if b.kind == heading {
			blocks[i].level, blocks[i].spans = max(b.level, 1), unbolded(b.spans)
			headings.add(b.spans)
		} else if b.kind == table && allIn(slices.Concat(b.rows[0]...), bold) {
			for column, c := range b.rows[0] {
				b.rows[0][column] = without(c, bold)
			}
		}
	}
	unlink := func(spans []span) []span {
		for i, s := range spans {
			if name, inner := strings.CutPrefix(s.link, "#"); inner && headings[name] == 0 {
				spans[i].link = ""
				j.warn("Links to places inside the document became plain text.")
			}
		}
		return merged(spans)
	}
	for i, b := range blocks {
		blocks[i].spans = unlink(b.spans)
		for _, row := range b.rows {
			for column := range row {
				row[column] = unlink(row[column])
			}
		}
	}
	return outline.Imported{Title: title, Markdown: j.markdown(blocks), Format: formatName}
}
