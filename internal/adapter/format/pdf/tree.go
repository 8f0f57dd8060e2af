package pdf

import (
	"maps"
	"slices"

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
		leaf := e.kid(i)
		for _, w := range waiting[id.ChildMarkedContentID] {
			w.element = leaf
		}
		delete(waiting, id.ChildMarkedContentID)
	}
}
