package pdf

import "slices"

// taggedBlocks reads the structure tree, if it holds most of the text and tells some of it apart.
func (d *document) taggedBlocks() ([]*block, bool) {
	words, tagged := d.words(), 0
	for _, w := range words {
		if w.element != nil {
			tagged++
		}
	}
	if tagged*10 <= len(words)*7 {
		return nil, false
	}
	strays := make([]*page, len(d.pages))
	for i, p := range d.pages {
		strays[i] = p.withoutWords()
		for j, w := range p.words {
			if w.element == nil && j > 0 && p.words[j-1].beside(w) {
				w.element = p.words[j-1].element
			}
			if w.element != nil {
				w.element.words = append(w.element.words, w)
			} else {
				strays[i].words = append(strays[i].words, w)
			}
		}
	}
	t := tagReader{budget: d.budget}
	t.read(&d.tree, block{kind: loose})
	if !slices.ContainsFunc(t.blocks, func(b *block) bool { return b.kind != paragraph && b.kind != loose }) {
		return nil, false
	}
	nestByIndent(t.blocks)
	blocks := d.layOutLoose(t.blocks)
	for _, p := range strays {
		blocks = d.withStrays(blocks, d.layoutBlocks([]*page{p}))
	}
	return blocks, true
}

func (p *page) withoutWords() *page { return &page{budget: p.budget, box: p.box, shapes: p.shapes} }

// layOutLoose finds the blocks in text whose tags say nothing, as Chromium's do of a div or a plain table.
func (d *document) layOutLoose(tagged []*block) (blocks []*block) {
	var pages []*page
	for i, b := range tagged {
		if b.kind != loose {
			blocks = append(blocks, b)
			continue
		}
		for _, w := range b.words {
			if len(pages) == 0 || last(pages).words[0].page != w.page {
				pages = append(pages, d.pages[w.page].withoutWords())
			}
			last(pages).words = append(last(pages).words, w)
		}
		if i+1 == len(tagged) || tagged[i+1].kind != loose {
			blocks, pages = append(blocks, d.layoutBlocks(pages)...), nil
		}
	}
	return blocks
}

// nestByIndent deepens inner lists that are tagged as lists of their own, as LibreOffice's may be.
func nestByIndent(blocks []*block) {
	var open []*block
	for _, b := range blocks {
		if b.depth == 0 {
			open = nil
		}
		if b.depth == 0 || len(b.words) == 0 {
			continue
		}
		if size := b.words[0].size; b.kind == item && b.depth == 1 {
			// A bullet that is drawn is no word, so an item's start alone would put it under a numbered one.
			for len(open) > 0 && (min(b.indent-last(open).indent, b.hang-last(open).hang) < 0.8*size || b.indent > last(open).indent+8*size) {
				open = open[:len(open)-1]
			}
			open = append(open, b)
		}
		b.depth += max(0, len(open)-1)
	}
}

// withStrays places text that the tree leaves out, unless it only repeats a table's head or a bullet.
func (d *document) withStrays(blocks, strays []*block) []*block {
	for _, stray := range strays {
		d.checkTime()
		words := stray.allWords()
		if len(words) == 0 || (len(words) == 1 && isBullet(words[0].text)) {
			continue
		}
		at := slices.IndexFunc(blocks, func(b *block) bool { return b.start() > words[0].order })
		if at < 0 {
			at = len(blocks)
		}
		if at > 0 && blocks[at-1].kind == table && keyOf(textOf(slices.Concat(blocks[at-1].rows[0]...))) == keyOf(textOf(words)) {
			continue
		}
		blocks = slices.Insert(blocks, at, stray)
	}
	return blocks
}

func (b *block) allWords() []*word {
	return slices.Concat(b.words, slices.Concat(slices.Concat(b.rows...)...))
}

// start is the order of the block's first word.
func (b *block) start() int {
	words := b.words
	if b.kind == table {
		words = slices.Concat(b.rows[0]...)
	}
	if len(words) == 0 {
		return 0
	}
	return words[0].order
}

type tagReader struct {
	*budget
	blocks []*block
	open   *block // takes the next words
}

// read adds an element's blocks. Its words go into a block like within.
func (t *tagReader) read(e *element, within block) {
	if len(e.words) > 0 {
		if t.open == nil {
			t.begin(within)
		}
		t.open.words = append(t.open.words, e.words...)
	}
	isBlock, outer := true, within.kind
	if outer == loose {
		within.kind = paragraph
	}
	switch e.role {
	case "Document", "Part", "Art", "Sect", "Div":
		within.kind = outer
	case "H1", "H2", "H3", "H4", "H5", "H6":
		within.kind, within.level = heading, int(e.role[1]-'0')
	case "H", "Title":
		within.kind = heading
	case "BlockQuote":
		within.quoted = true
	case "LI":
		t.readItem(e, within)
		return
	case "Table":
		t.readTable(e, within)
		return
	case "", "Span", "Link", "NonStruct", "Em", "Strong", "Code", "Quote", "Reference", "Lbl", "Annot", "Sub", "Formula", "Ruby", "RB", "RT":
		isBlock, within.kind = false, outer
	}
	if isBlock {
		t.end()
	}
	for _, kid := range e.children() {
		t.read(kid, within)
	}
	if isBlock {
		t.end()
	}
}

func (t *tagReader) begin(b block) {
	t.open = &b
	t.blocks = append(t.blocks, t.open)
}

// end closes the open block, unless it is an item that still waits for its text.
func (t *tagReader) end() {
	b := t.open
	if b == nil {
		return
	}
	if b.kind == item && b.marker == "" && len(b.words) > 0 {
		if n := markerLength(b.words); n > 0 {
			b.marker, b.words = textOf(b.words[:n]), b.words[n:]
		}
	}
	if len(b.words) == 0 {
		return
	}
	t.open = nil
	if b.kind == paragraph && every(b.words, isMono) {
		b.kind = code
		if n := len(t.blocks); n > 1 && t.blocks[n-2].kind == code && t.blocks[n-2].depth == b.depth { // a paragraph for each line
			t.blocks[n-2].words = append(t.blocks[n-2].words, b.words...)
			t.blocks = t.blocks[:n-1]
		}
	}
}

func (t *tagReader) readItem(e *element, within block) {
	t.end()
	within.depth++
	t.begin(block{kind: item, depth: within.depth, quoted: within.quoted})
	opened := t.open
	if words := e.allWords(); len(words) > 0 {
		opened.indent, opened.hang = words[0].left, words[min(markerLength(words), len(words)-1)].left
	}
	for _, kid := range e.children() {
		if label := kid.allWords(); kid.role == "Lbl" && len(label) > 0 && markerLength(label) == len(label) {
			opened.marker = textOf(label)
		} else {
			t.read(kid, within)
		}
	}
	t.end()
	t.open = nil
	if last(t.blocks) == opened && len(opened.words) == 0 {
		t.blocks = t.blocks[:len(t.blocks)-1]
	}
}
