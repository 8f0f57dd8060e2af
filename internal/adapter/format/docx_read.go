package format

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"parley/internal/core/outline"
)

type docxReader struct {
	officeFile
	related map[string]relation // of the part being read
	styles  wordStyles
	lists   map[string]*wordList
	fields  []field // open ones, which may span paragraphs
	noted   []note  // in the order of their marks
	numbers map[note]int
}

type note struct{ kind, id string }

func readDOCX(f officeFile) (outline.Imported, error) {
	main, related, title, err := f.open("word/document.xml")
	if err != nil {
		return outline.Imported{}, err
	}
	styles, stylesErr := f.parse(target(related, "styles", "word/styles.xml"), nil)
	numbering, numberingErr := f.parse(target(related, "numbering", "word/numbering.xml"), nil)
	if err := cmp.Or(stylesErr, numberingErr); err != nil {
		return outline.Imported{}, err
	} else if main.child("body") == nil {
		return outline.Imported{}, errDamaged
	}
	r := &docxReader{officeFile: f, related: related, styles: newWordStyles(styles), numbers: map[note]int{}}
	r.lists = newWordLists(numbering, r.styles)
	blocks := r.blocksIn(main.child("body"))
	notes, err := r.notes(related)
	if err != nil {
		return outline.Imported{}, err
	}
	for _, part := range related {
		if part.kind == "header" || part.kind == "footer" {
			if margin, _ := f.parse(part.target, nil); strings.ContainsFunc(linear(margin), unicode.IsLetter) { // more than a page number
				f.warn("Page headers and footers were left out.")
			}
		}
	}
	return f.imported("docx", title, append(blocks, notes...)), nil
}

// notes returns footnotes and endnotes as paragraphs under a rule, since CommonMark has neither.
func (r *docxReader) notes(related map[string]relation) ([]block, error) {
	if len(r.noted) == 0 {
		return nil, nil
	}
	texts, relations := map[note]*element{}, map[string]map[string]relation{}
	for _, kind := range []string{"footnote", "endnote"} {
		name := target(related, kind+"s", "word/"+kind+"s.xml")
		root, err := r.parse(name, nil)
		if err != nil {
			return nil, err
		}
		if relations[kind], err = r.relations(name); err != nil {
			return nil, err
		}
		for _, e := range root.all() {
			texts[note{kind, e.attr("id")}] = e
		}
	}
	blocks := []block{{kind: rule}}
	for i := 0; i < len(r.noted); i++ { // a note may add another
		r.related, r.fields = relations[r.noted[i].kind], nil
		text, mark := r.blocksIn(texts[r.noted[i]]), []span{{text: fmt.Sprintf("[%d] ", i+1)}}
		if len(text) > 0 && text[0].kind == paragraph {
			mark, text = append(mark, text[0].spans...), text[1:]
		}
		blocks = append(append(blocks, newParagraph(nil, mark)...), text...)
	}
	return blocks, nil
}

// story is a run of blocks: the body, a cell, a text box or a note.
type story struct {
	*docxReader
	blocks   []block
	items    []openItem
	quote    *frame
	quoteAt  int      // how many items are around the quotation
	code     []string // the lines of the last block, while more may join it
	carried  []span   // of a paragraph whose end was deleted
	boxes    []*element
	withRule bool
}

type openItem struct {
	*frame
	list          *wordList
	depth, indent int
}

func (r *docxReader) blocksIn(parent *element) []block {
	s := &story{docxReader: r}
	s.read(parent)
	s.add(newParagraph(nil, s.carried)...)
	return s.blocks
}

func (s *story) add(blocks ...block) {
	if s.code != nil {
		last := len(s.blocks) - 1
		if s.blocks[last].code = strings.Trim(strings.Join(s.code, "\n"), "\n"); strings.TrimSpace(s.blocks[last].code) == "" {
			s.blocks = s.blocks[:last]
		}
	}
	s.blocks, s.code = append(s.blocks, blocks...), nil
}

func (s *story) read(parent *element) {
	for _, e := range s.contents(parent) {
		switch e.name {
		case "p":
			s.paragraph(e)
		case "tbl":
			s.table(e)
		case "altChunk":
			s.leftOut("Embedded documents")
		}
	}
}

// contents returns an element's children as Word shows them with all changes accepted, out of their wrappers.
func (r *docxReader) contents(parent *element) (shown []*element) {
	for _, e := range parent.all() {
		switch e.name {
		case "ins", "moveTo":
			r.warn(trackedChanges)
			shown = append(shown, r.contents(e)...)
		case "del", "moveFrom":
			r.warn(trackedChanges)
		case "sdt":
			if !e.child("sdtPr", "showingPlcHdr").on() {
				shown = append(shown, r.contents(e.child("sdtContent"))...)
			}
		case "customXml", "smartTag":
			shown = append(shown, r.contents(e)...)
		case "AlternateContent": // twins, of which the first may need a newer Word
			twin := e.child("Choice")
			if fallback := e.child("Fallback"); len(twin.find("t")) == 0 && len(fallback.all()) > 0 {
				twin = fallback
			}
			shown = append(shown, r.contents(twin)...)
		default:
			shown = append(shown, e)
		}
	}
	return shown
}

const trackedChanges = "Tracked changes were accepted."

func (s *story) paragraph(p *element) {
	properties := p.child("pPr")
	styleID := properties.child("pStyle").val()
	w := s.styles.get(styleID).withParagraph(properties)
	s.withRule = false
	spans := s.inlines(s.carried, p, "")
	if s.carried = nil; properties.child("rPr", "del") != nil || properties.child("rPr", "moveFrom") != nil {
		s.carried = spans
		return
	}
	list, words := s.lists[w.list], wordsOf(spans)
	empty := strings.TrimSpace(words) == ""
	border := properties.child("pBdr", "bottom").val()
	switch {
	case w.role == "title":
		s.add(newHeading(s.enter(0, false), 0, spans)...)
	case w.level > 0:
		if list != nil {
			depth := list.depthOf(w, styleID)
			if list.next(depth); !empty && list.levels[depth].format != "bullet" && list.levels[depth].format != "none" {
				spans = slices.Insert(spans, 0, s.span(list.label(depth)+" ", spans[0].style&bold, ""))
			}
		}
		s.add(newHeading(s.enter(0, false), w.level, spans)...)
	case list == nil && (w.role == "code" || s.typedAsCode(p, spans)):
		s.listing(s.enter(number(indentOf(properties), 0), false), words)
	case empty && list == nil && (s.withRule || w.role == "rule" || border != "" && border != "nil" && border != "none"):
		s.add(block{kind: rule, in: s.enter(number(indentOf(properties), 0), w.role == "quote")})
	case list != nil:
		s.add(newParagraph(s.item(list, list.depthOf(w, styleID), w, properties), spans)...)
	case !empty:
		indent := indentOf(properties)
		if w.role == "list" {
			indent = w.indent
		}
		s.add(newParagraph(s.enter(number(indent, 0), w.role == "quote"), spans)...)
	}
	boxes := s.boxes
	s.boxes = nil
	for _, box := range boxes {
		s.add(s.blocksIn(box)...)
	}
}

// typedAsCode reports whether a paragraph is code by its font alone, as in Google Docs, or a blank line in such code.
func (s *story) typedAsCode(p *element, spans []span) bool {
	if strings.TrimSpace(wordsOf(spans)) == "" {
		return s.code != nil && !s.withRule && p.child("pPr", "pBdr", "bottom").val() != "single"
	}
	return allIn(spans, mono) && len(p.find("rStyle")) == 0 && !slices.ContainsFunc(spans, func(s span) bool { return s.link != "" })
}

// listing adds code. Some programs write a paragraph for each line of it, and some for each block.
func (s *story) listing(in []*frame, text string) {
	if s.code == nil || !slices.Equal(in, s.blocks[len(s.blocks)-1].in) || strings.Contains(text+s.code[len(s.code)-1], "\n") {
		s.add(block{kind: listing, in: in})
	}
	s.code = append(s.code, text)
}

// enter returns the frames of a block that has no marker: it stays in the items that it is indented under.
func (s *story) enter(indent int, quoted bool) []*frame {
	s.leave(func(item openItem) bool { return indent <= 0 || item.indent > indent }, quoted)
	return s.frames()
}

func (s *story) leave(ended func(openItem) bool, quoted bool) {
	for len(s.items) > 0 && ended(s.items[len(s.items)-1]) {
		s.items = s.items[:len(s.items)-1]
	}
	if s.quote != nil && (!quoted || len(s.items) < s.quoteAt) {
		s.items, s.quote = s.items[:min(len(s.items), s.quoteAt)], nil
	}
	if quoted && s.quote == nil {
		s.quote, s.quoteAt = &frame{quote: true}, len(s.items)
	}
}

func (s *story) frames() (in []*frame) {
	for _, item := range s.items {
		in = append(in, item.frame)
	}
	if s.quote != nil {
		in = slices.Insert(in, s.quoteAt, s.quote)
	}
	return in
}

// item opens a list item. One list may lie inside another by its indent alone, as "List Bullet 2" does.
func (s *story) item(list *wordList, depth int, w wordStyle, properties *element) []*frame {
	level := list.levels[depth]
	indent := number(cmp.Or(indentOf(properties), level.indent, w.indent), 720*(depth+1))
	if level.format == "none" || level.format == "bullet" && level.label == " " { // how pandoc continues an item
		return s.enter(indent, w.role == "quote")
	}
	s.leave(func(open openItem) bool {
		if open.list == list && open.depth != depth || open.indent == indent {
			return open.depth >= depth
		}
		return open.indent > indent || open.list == list && open.numbered || len(s.items) >= mostFrames-1
	}, w.role == "quote")
	f := &frame{numbered: level.format != "bullet" && level.format != "", number: list.next(depth)}
	if level.label == boxOpen || level.label == boxDone {
		f.box = level.label
	} else if f.numbered && (!strings.HasPrefix(level.format, "decimal") || strings.Count(level.label, "%") > 1) {
		s.warn("Lists marked with letters, Roman numerals or numbers like 1.1 are now marked 1, 2, 3.")
	}
	s.items = append(s.items[:min(len(s.items), mostFrames-1)], openItem{f, list, depth, indent})
	s.quoteAt = min(s.quoteAt, len(s.items)-1)
	return s.frames()
}

func (s *story) table(e *element) {
	var rows [][]cell
	var aligns []string
	var last []block
	pad := func(row []cell, count *element, own int) []cell {
		n := max(number(count.val(), 0)-own, 0)
		s.spend(n * nodeBytes)
		return append(row, make([]cell, n)...)
	}
	for _, tr := range s.contents(e) {
		if tr.name != "tr" || tr.child("trPr", "del") != nil {
			continue
		}
		row := pad(nil, tr.child("trPr", "gridBefore"), 0)
		for _, tc := range s.contents(tr) {
			if tc.name != "tc" {
				continue
			}
			if number(tc.child("tcPr", "gridSpan").val(), 1) > 1 || tc.child("tcPr", "vMerge") != nil {
				s.warn(mergedCells)
			}
			if last = s.blocksIn(tc); len(rows) == 0 {
				aligns = append(append(aligns, make([]string, len(row)-len(aligns))...), alignment(tc.child("p", "pPr", "jc").val()))
			}
			row = pad(append(row, s.flattened(last)), tc.child("tcPr", "gridSpan"), 1)
		}
		rows = append(rows, row)
	}
	if len(rows) == 1 && len(rows[0]) == 1 && e.child("tr", "trPr", "tblHeader") == nil { // a box around text
		s.add(last...)
		return
	}
	s.add(s.newTable(s.enter(number(e.child("tblPr", "tblInd").attr("w"), 0), false), rows, aligns)...)
}
