package pdf

import (
	"context"
	"errors"
	"strings"
	"unicode"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/enums"
	refusals "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/structs"

	"parley/internal/core/fault"
)

// Past these, a file's further drawings, links, bookmarks and tags are not looked at. Its text still is.
const (
	mostObjects   = 20_000 // on a page
	mostShapes    = 4000   // on a page
	mostLinks     = 2000   // on a page
	mostBookmarks = 10_000
	mostNesting   = 40
)

// extractor copies what is on the pages out of PDFium. The bindings report
// "there is none" as an error, so only the calls for text are fatal.
type extractor struct {
	lib  pdfium.Pdfium
	file references.FPDF_DOCUMENT
	doc  *document

	characters int
	objects    int
	page       requests.Page
}

func extract(ctx context.Context, lib pdfium.Pdfium, data []byte, mostPages, mostCharacters int) (*document, error) {
	opened, err := lib.OpenDocument(&requests.OpenDocument{File: &data})
	if errors.Is(err, refusals.ErrPassword) || errors.Is(err, refusals.ErrSecurity) {
		return nil, fault.New(fault.Invalid, "That PDF is encrypted. Save a copy without its password, and import that.")
	} else if err != nil {
		return nil, errDamaged
	}
	x := &extractor{lib: lib, file: opened.Document, doc: &document{budget: &budget{ctx: ctx}}}
	count, err := lib.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: x.file})
	if err != nil || count.PageCount == 0 {
		return nil, errDamaged
	}
	if count.PageCount > mostPages {
		return nil, fault.New(fault.Invalid, "That PDF has %d pages, and the limit is %d. Split it into smaller files.", count.PageCount, mostPages)
	}
	maker := x.metadata("Producer")
	x.doc.title, x.doc.ours, x.doc.printed = x.metadata("Title"), maker == producer, strings.HasPrefix(maker, "Skia/")
	for i := range count.PageCount {
		if err := x.readPage(i, mostCharacters); err != nil {
			return nil, err
		}
	}
	x.readBookmarks(nil, 1)
	return x.doc, nil
}

func (x *extractor) metadata(tag string) string {
	meta, err := x.lib.FPDF_GetMetaText(&requests.FPDF_GetMetaText{Document: x.file, Tag: tag})
	if err != nil {
		return ""
	}
	return oneLine(meta.Value)
}

func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, ""), func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r)
	}), " ")
}

func (x *extractor) readBookmarks(parent *references.FPDF_BOOKMARK, depth int) {
	first, err := x.lib.FPDFBookmark_GetFirstChild(&requests.FPDFBookmark_GetFirstChild{Document: x.file, Bookmark: parent})
	if err != nil || depth > mostNesting {
		return
	}
	for mark := first.Bookmark; mark != nil && len(x.doc.bookmarks) < mostBookmarks; {
		title, err := x.lib.FPDFBookmark_GetTitle(&requests.FPDFBookmark_GetTitle{Bookmark: *mark})
		if err != nil {
			return
		}
		x.doc.bookmarks = append(x.doc.bookmarks, bookmark{title.Title, depth})
		x.readBookmarks(mark, depth+1)
		next, err := x.lib.FPDFBookmark_GetNextSibling(&requests.FPDFBookmark_GetNextSibling{Document: x.file, Bookmark: *mark})
		if err != nil {
			return
		}
		mark = next.Bookmark
	}
}

func (x *extractor) readPage(index, mostCharacters int) error {
	loaded, err := x.lib.FPDF_LoadPage(&requests.FPDF_LoadPage{Document: x.file, Index: index})
	if err != nil {
		return errCrashed
	}
	x.page = requests.Page{ByReference: &loaded.Page}
	text, err := x.lib.FPDFText_LoadPage(&requests.FPDFText_LoadPage{Page: x.page})
	if err != nil {
		return errCrashed
	}
	count, err := x.lib.FPDFText_CountChars(&requests.FPDFText_CountChars{TextPage: text.TextPage})
	if err != nil {
		return errCrashed
	}
	if x.characters += count.Count; x.characters > mostCharacters {
		return fault.New(fault.Invalid, "That PDF holds more than the limit of %d characters. Split it into smaller files.", mostCharacters)
	}
	bounds, err := x.lib.FPDF_GetPageBoundingBox(&requests.FPDF_GetPageBoundingBox{Page: x.page})
	if err != nil {
		return errCrashed
	}
	tree, roots := x.openTree()
	glyphs := glyphReader{extractor: x, text: text.TextPage, links: x.readLinks(), tagged: roots > 0}
	if err := glyphs.read(count.Count); err != nil {
		return errCrashed
	}
	p := &page{budget: x.doc.budget, box: boxOf(bounds.Rect), words: glyphs.words, ours: x.doc.ours}
	x.readTree(tree, roots, p.words)
	x.readDrawings(p)
	p.annotated = x.hasAnnotations()
	p.setUpright()
	x.doc.pages = append(x.doc.pages, p)
	if _, err := x.lib.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: text.TextPage}); err != nil {
		return errCrashed
	}
	if _, err := x.lib.FPDF_ClosePage(&requests.FPDF_ClosePage{Page: loaded.Page}); err != nil {
		return errCrashed
	}
	return nil
}

func boxOf(r structs.FPDF_FS_RECTF) box {
	return box{float64(min(r.Left, r.Right)), -float64(max(r.Top, r.Bottom)), float64(max(r.Left, r.Right)), -float64(min(r.Top, r.Bottom))}
}

type link struct {
	box
	address string
}

func (x *extractor) readLinks() (links []link) {
	for at := 0; at < mostLinks; {
		found, err := x.lib.FPDFLink_Enumerate(&requests.FPDFLink_Enumerate{Page: x.page, StartPos: at})
		if err != nil || found.Link == nil {
			break
		}
		at = *found.NextStartPos
		action, err := x.lib.FPDFLink_GetAction(&requests.FPDFLink_GetAction{Link: *found.Link})
		if err != nil || action.Action == nil {
			continue
		}
		uri, err := x.lib.FPDFAction_GetURIPath(&requests.FPDFAction_GetURIPath{Document: x.file, Action: *action.Action})
		if err != nil || uri.URIPath == nil || !isLive(oneLine(*uri.URIPath)) {
			continue
		}
		if area, err := x.lib.FPDFLink_GetAnnotRect(&requests.FPDFLink_GetAnnotRect{Link: *found.Link}); err == nil && area.Rect != nil {
			links = append(links, link{boxOf(*area.Rect), oneLine(*uri.URIPath)})
		}
	}
	return links
}

// hasAnnotations reports whether the page has a comment or a form field, whose text is no part of the page's.
func (x *extractor) hasAnnotations() bool {
	count, err := x.lib.FPDFPage_GetAnnotCount(&requests.FPDFPage_GetAnnotCount{Page: x.page})
	for i := 0; err == nil && i < min(count.Count, mostLinks); i++ {
		found, err := x.lib.FPDFPage_GetAnnot(&requests.FPDFPage_GetAnnot{Page: x.page, Index: i})
		if err != nil {
			continue
		}
		kind, err := x.lib.FPDFAnnot_GetSubtype(&requests.FPDFAnnot_GetSubtype{Annotation: found.Annotation})
		_, _ = x.lib.FPDFPage_CloseAnnot(&requests.FPDFPage_CloseAnnot{Annotation: found.Annotation}) // at worst it goes with the sandbox
		if err == nil && kind.Subtype != enums.FPDF_ANNOT_SUBTYPE_LINK {
			return true
		}
	}
	return false
}

// isLive reports whether an address is safe to follow, and means something away from its author's machine.
func isLive(address string) bool {
	scheme, _, found := strings.Cut(strings.ToLower(address), ":")
	return found && (scheme == "http" || scheme == "https" || scheme == "mailto" || scheme == "tel")
}

func (x *extractor) readDrawings(p *page) {
	count, err := x.lib.FPDFPage_CountObjects(&requests.FPDFPage_CountObjects{Page: x.page})
	if err != nil {
		return
	}
	x.objects = 0
	for i := 0; i < count.Count && x.objects < mostObjects; i++ {
		if found, err := x.lib.FPDFPage_GetObject(&requests.FPDFPage_GetObject{Page: x.page, Index: i}); err == nil {
			x.readDrawing(p, found.PageObject, 0)
		}
	}
}

func (x *extractor) readDrawing(p *page, object references.FPDF_PAGEOBJECT, depth int) {
	x.objects++
	found, err := x.lib.FPDFPageObj_GetType(&requests.FPDFPageObj_GetType{PageObject: object})
	if err != nil {
		return
	}
	switch found.Type {
	case enums.FPDF_PAGEOBJ_IMAGE:
		p.pictures++
	case enums.FPDF_PAGEOBJ_PATH:
		if depth > 0 || len(p.shapes) >= mostShapes { // a form's paths are in its own coordinates
			return
		}
		if b, err := x.lib.FPDFPageObj_GetBounds(&requests.FPDFPageObj_GetBounds{PageObject: object}); err == nil {
			p.shapes = append(p.shapes, boxOf(structs.FPDF_FS_RECTF{Left: b.Left, Top: b.Top, Right: b.Right, Bottom: b.Bottom}))
		}
	case enums.FPDF_PAGEOBJ_FORM:
		count, err := x.lib.FPDFFormObj_CountObjects(&requests.FPDFFormObj_CountObjects{PageObject: object})
		for i := 0; err == nil && i < count.Count && depth < mostNesting && x.objects < mostObjects; i++ {
			if inner, err := x.lib.FPDFFormObj_GetObject(&requests.FPDFFormObj_GetObject{PageObject: object, Index: uint64(i)}); err == nil {
				x.readDrawing(p, inner.PageObject, depth+1)
			}
		}
	}
}
