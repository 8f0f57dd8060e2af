package pdf

import (
	"maps"
	"slices"
	"strings"

	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
)

// element is a node of the structure tree. PDFium shows the tree a page at a
// time, but keeps each child's index, by which the pages are joined.
type element struct {
	role   string
	kids   map[int]*element
	words  []*word // of a leaf
	resume int     // the last child seen, from which the next page is searched
}

func (e *element) kid(index int) *element {
	if e.kids == nil {
		e.kids = map[int]*element{}
	}
	if e.kids[index] == nil {
		e.kids[index] = &element{}
	}
	e.resume = index
	return e.kids[index]
}

func (e *element) children() (kids []*element) {
	for _, index := range slices.Sorted(maps.Keys(e.kids)) {
		kids = append(kids, e.kids[index])
	}
	return kids
}

func (e *element) allWords() []*word {
	words := slices.Clone(e.words)
	for _, kid := range e.children() {
		words = append(words, kid.allWords()...)
	}
	return words
}

func (x *extractor) openTree() (tree references.FPDF_STRUCTTREE, roots int) {
	found, err := x.lib.FPDF_StructTree_GetForPage(&requests.FPDF_StructTree_GetForPage{Page: x.page})
	if err != nil {
		return "", 0
	}
	if count, err := x.lib.FPDF_StructTree_CountChildren(&requests.FPDF_StructTree_CountChildren{StructTree: found.StructTree}); err == nil {
		roots = count.Count
	}
	return found.StructTree, roots
}

// readTree hangs a page's words on the document's tree.
func (x *extractor) readTree(tree references.FPDF_STRUCTTREE, roots int, words []*word) {
	if tree == "" {
		return
	}
	waiting := map[int][]*word{}
	for _, w := range words {
		if w.content >= 0 {
			waiting[w.content] = append(waiting[w.content], w)
		}
	}
	for i := 0; i < roots && len(waiting) > 0; i++ {
		if root, err := x.lib.FPDF_StructTree_GetChildAtIndex(&requests.FPDF_StructTree_GetChildAtIndex{StructTree: tree, Index: i}); err == nil {
			x.readElement(root.StructElement, x.doc.tree.kid(i), waiting, 0)
		}
	}
	_, _ = x.lib.FPDF_StructTree_Close(&requests.FPDF_StructTree_Close{StructTree: tree}) // the sandbox is thrown away in any case
}

func (x *extractor) readElement(from references.FPDF_STRUCTELEMENT, e *element, waiting map[int][]*word, depth int) {
	if role, err := x.lib.FPDF_StructElement_GetType(&requests.FPDF_StructElement_GetType{StructElement: from}); err == nil {
		e.role = role.Type
	}
	count, err := x.lib.FPDF_StructElement_CountChildren(&requests.FPDF_StructElement_CountChildren{StructElement: from})
	if err != nil || depth > mostNesting {
		return
	}
	for step, start := 0, e.resume; step < count.Count && len(waiting) > 0; step++ {
		i := (start + step) % count.Count
		if kid, err := x.lib.FPDF_StructElement_GetChildAtIndex(&requests.FPDF_StructElement_GetChildAtIndex{StructElement: from, Index: i}); err == nil {
			x.readElement(kid.StructElement, e.kid(i), waiting, depth+1)
			continue
		}
		id, err := x.lib.FPDF_StructElement_GetChildMarkedContentID(&requests.FPDF_StructElement_GetChildMarkedContentID{StructElement: from, Index: i})
		if err != nil {
			continue
		}
		for _, w := range waiting[id.ChildMarkedContentID] {
			w.element = e.kid(i)
		}
		delete(waiting, id.ChildMarkedContentID)
	}
}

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
		strays[i] = &page{box: p.box, shapes: p.shapes}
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
	var t tagReader
	t.read(&d.tree, block{})
	if !slices.ContainsFunc(t.blocks, func(b *block) bool { return b.kind != paragraph }) {
		return nil, false
	}
	blocks := t.blocks
	nestByIndent(blocks)
	for _, p := range strays {
		blocks = withStrays(blocks, d.layoutBlocks([]*page{p}))
	}
	return blocks, true
}

// nestByIndent deepens inner lists that are tagged as lists of their own, as LibreOffice's may be.
func nestByIndent(blocks []*block) {
	var open []float64 // the indent of each open item
	for _, b := range blocks {
		if b.depth == 0 {
			open = nil
		}
		if b.depth == 0 || len(b.words) == 0 {
			continue
		}
		if size := b.words[0].size; b.kind == item && b.depth == 1 {
			for len(open) > 0 && (b.indent < last(open)+0.8*size || b.indent > last(open)+8*size) {
				open = open[:len(open)-1]
			}
			open = append(open, b.indent)
		}
		b.depth += max(0, len(open)-1)
	}
}

// withStrays places text that the tree leaves out, unless it only repeats a table's head or a bullet.
func withStrays(blocks, strays []*block) []*block {
	for _, stray := range strays {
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
	isBlock := true
	switch e.role {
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
		isBlock = false
	}
	if isBlock {
		t.end()
	}
	for _, kid := range e.children() {
		if !isBlock && len(kid.kids) > 0 {
			t.endIfApart(kid)
		}
		t.read(kid, within)
	}
	if isBlock {
		t.end()
	}
}

// endIfApart parts blocks that were tagged as mere groups, as Chromium does with a div.
func (t *tagReader) endIfApart(next *element) {
	if t.open == nil || len(t.open.words) == 0 {
		return
	}
	if words := next.allWords(); len(words) > 0 {
		if before := last(t.open.words); !before.mono && words[0].base-before.base > 1.9*before.size {
			t.end()
		}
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
		opened.indent = words[0].left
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

func (t *tagReader) readTable(e *element, within block) {
	t.end()
	t.open = nil
	var rows [][][]*word
	var collect func(*element)
	collect = func(e *element) {
		for _, kid := range e.children() {
			switch kid.role {
			case "THead", "TBody", "TFoot", "NonStruct":
				collect(kid)
			case "TR":
				if row := cellsOf(kid); len(slices.Concat(row...)) > 0 {
					rows = append(rows, row)
				}
			default: // a caption
				t.read(kid, within)
				t.end()
			}
		}
	}
	collect(e)
	if len(rows) == 0 {
		return
	}
	alignShortRows(rows)
	// LibreOffice starts a new table on each page.
	if n := len(t.blocks); n > 0 && t.blocks[n-1].kind == table {
		before := t.blocks[n-1]
		if len(before.rows[0]) == len(rows[0]) && slices.Concat(last(before.rows)...)[0].page < slices.Concat(rows[0]...)[0].page {
			before.rows = withoutRepeatedHead(append(before.rows, rows...))
			return
		}
	}
	t.blocks = append(t.blocks, &block{kind: table, rows: withoutRepeatedHead(rows), depth: within.depth, quoted: within.quoted})
}

// cellsOf places cells by their index, since PDFium does not show an empty one.
func cellsOf(row *element) (cells [][]*word) {
	const mostEmpty = 50
	for _, index := range slices.Sorted(maps.Keys(row.kids)) {
		cells = append(cells, make([][]*word, min(index-len(cells), mostEmpty))...)
		cells = append(cells, withoutRepeats(row.kids[index].allWords()))
	}
	return cells
}

// alignShortRows moves cells under their columns, where empty or spanned cells have no tag.
func alignShortRows(rows [][][]*word) {
	full := slices.MaxFunc(rows, func(a, b [][]*word) int { return len(a) - len(b) })
	columns := make([]box, len(full))
	for _, row := range rows {
		for i, cell := range row {
			for _, w := range cell {
				if len(row) == len(full) && columns[i] == (box{}) {
					columns[i] = w.box
				} else if len(row) == len(full) {
					columns[i] = columns[i].union(w.box)
				}
			}
		}
	}
	for r, row := range rows {
		aligned, at := make([][]*word, len(full)), 0
		for i, cell := range row {
			for len(cell) > 0 && len(full)-at > len(row)-i && columns[at+1].apart(cell[0].box) < columns[at].apart(cell[0].box) {
				at++
			}
			aligned[at] = cell
			at++
		}
		rows[r] = aligned
	}
}

// withoutRepeats keeps one copy of a head cell that is drawn on every page.
func withoutRepeats(words []*word) []*word {
	n := slices.IndexFunc(words, func(w *word) bool { return w.page != words[0].page })
	if n > 0 && len(words)%n == 0 && textOf(words)+" " == strings.Repeat(textOf(words[:n])+" ", len(words)/n) {
		return words[:n]
	}
	return words
}
