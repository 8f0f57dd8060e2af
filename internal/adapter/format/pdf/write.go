package pdf

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"github.com/signintech/gopdf"
	"github.com/yuin/goldmark/ast"
	east "github.com/yuin/goldmark/extension/ast"

	"parley/internal/core/outline"
)

// The page is A4. Lengths are in points.
const (
	producer   = "Parley"
	pageWidth  = 595.0
	pageHeight = 842.0
	margin     = 64.0
	textWidth  = pageWidth - 2*margin
	pageBottom = pageHeight - margin
	textSize   = 10.0
	smallSize  = 9.0
	titleSize  = 24.0
	leading    = 1.45
	blockGap   = 8.0
	indentStep = 22.0
	mostIndent = textWidth * 0.6
)

var headingSizes = [...]float64{19, 15.5, 13, 11.7, 10.6}

// writer sets Markdown on pages.
type writer struct {
	*pen
	onPage   func()
	source   []byte
	y        float64   // where the next line starts
	indent   float64   // from the left margin
	bars     []float64 // the indent of each open quotation
	markers  []marker  // that wait for their item's first line
	lists    int
	pictures int
	outline  []*outlineEntry
}

type marker struct {
	text  string
	right float64
}

type outlineEntry struct {
	level int
	*gopdf.OutlineObj
}

// Write sets a document as a PDF. The warnings tell of what it could not show.
// It calls onPage before each page, which may panic to end the work.
func Write(title, markdown string, onPage func()) (data []byte, warnings []string, err error) {
	title = oneLine(title)
	w := &writer{pen: newPen(title), onPage: onPage, source: []byte(strings.ToValidUTF8(markdown, string(standIn)))}
	w.newPage()
	root := outline.Parse(w.source)
	if first, opens := root.FirstChild().(*ast.Heading); title != "" && !(opens && plain(w.runs(first, style{})) == title) {
		w.paragraph([]run{{title, style{bold: true}}}, titleSize)
		w.space(blockGap)
	}
	w.pictures = 0
	w.blocks(root)
	lastOutermost := w.nestOutline()
	if w.err == nil {
		data, w.err = w.pdf.GetBytesPdfReturnErr()
	}
	if w.err != nil {
		return nil, nil, fmt.Errorf("write a PDF: %w", w.err)
	}
	if lastOutermost != nil { // gopdf names the last bookmark of all, and has no way to change that
		wrong := fmt.Sprintf("\t/Last %d 0 R", last(w.outline).GetIndex())
		data = bytes.Replace(data, []byte(wrong), fmt.Appendf(nil, "%-*s", len(wrong), fmt.Sprintf("\t/Last %d 0 R", lastOutermost.GetIndex())), 1)
	}
	warnings = w.warnings()
	if w.pictures > 0 {
		warnings = append(warnings, fmt.Sprintf("Pictures are shown as their descriptions: %d in all.", w.pictures))
	}
	return data, warnings, nil
}

func (w *writer) newPage() {
	w.onPage()
	w.pdf.AddPage()
	number := run{text: strconv.Itoa(w.pdf.GetNumberOfPages())}
	w.draw(number, (pageWidth-w.width(number, smallSize))/2, pageHeight-margin/2, smallSize)
	w.y = margin
}

// need starts a page unless this one has so much room left.
func (w *writer) need(height float64) {
	if w.y+height > pageBottom && w.y > margin {
		w.newPage()
	}
}

// space moves down, drawing the bars of open quotations on the way.
func (w *writer) space(height float64) {
	for _, indent := range w.bars {
		w.fill(box{margin + indent, w.y, margin + indent + 2, min(w.y+height, pageBottom)}, ruleGrey)
	}
	w.y += height
}

func (w *writer) blocks(parent ast.Node) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		w.block(node)
		if node.NextSibling() != nil && node.Kind() != ast.KindTextBlock {
			w.space(blockGap)
		} else if node.NextSibling() != nil {
			w.space(blockGap / 2)
		}
	}
}

func (w *writer) block(node ast.Node) {
	switch node := node.(type) {
	case *ast.Heading:
		w.heading(node)
	case *ast.Paragraph, *ast.TextBlock:
		w.paragraph(w.runs(node, style{}), textSize)
	case *ast.List:
		w.list(node)
	case *ast.Blockquote:
		w.bars = append(w.bars, w.indent)
		w.indented(indentStep*0.6, func() { w.blocks(node) })
		w.bars = w.bars[:len(w.bars)-1]
	case *ast.CodeBlock, *ast.FencedCodeBlock, *ast.HTMLBlock:
		w.code(outline.Literal(node, w.source))
	case *ast.ThematicBreak:
		w.need(2 * blockGap)
		w.fill(box{margin + w.indent, w.y + blockGap, margin + textWidth, w.y + blockGap + 0.6}, ruleGrey)
		w.space(2 * blockGap)
	case *east.Table:
		w.table(node)
	}
}

func (w *writer) indented(by float64, write func()) {
	before := w.indent
	w.indent = min(w.indent+by, mostIndent)
	write()
	w.indent = before
}

func (w *writer) heading(node *ast.Heading) {
	level := min(node.Level, len(headingSizes))
	size, runs := headingSizes[level-1], w.runs(node, style{bold: true})
	if w.y > margin {
		w.space(size * 0.6)
	}
	w.need(size*leading + 4*textSize*leading) // with the start of its text
	w.pdf.SetY(w.y)
	w.outline = append(w.outline, &outlineEntry{level, w.pdf.AddOutlineWithPosition(plain(runs))})
	w.paragraph(runs, size)
}

// nestOutline links each bookmark to its parent and siblings. gopdf leaves them in one row.
func (w *writer) nestOutline() (lastOutermost *outlineEntry) {
	var open []*outlineEntry // from the outermost to the one before
	for _, entry := range w.outline {
		var sibling *outlineEntry
		for len(open) > 0 && last(open).level >= entry.level {
			sibling, open = last(open), open[:len(open)-1]
		}
		entry.SetPrev(-1)
		entry.SetNext(-1)
		if sibling != nil {
			sibling.SetNext(entry.GetIndex())
			entry.SetPrev(sibling.GetIndex())
		}
		if len(open) > 0 {
			entry.SetParent(last(open).GetIndex())
			if last(open).SetLast(entry.GetIndex()); sibling == nil {
				last(open).SetFirst(entry.GetIndex())
			}
		}
		open = append(open, entry)
		lastOutermost = open[0]
	}
	return lastOutermost
}

func (w *writer) paragraph(runs []run, size float64) {
	lines := w.wrap(runs, textWidth-w.indent, size)
	w.need(float64(min(2, len(lines))) * size * leading)
	for _, line := range lines {
		w.need(size * leading)
		w.line(line, 0, size)
	}
}

func (w *writer) line(runs []run, inset, size float64) {
	base := w.y + size*1.05
	w.drawMarkers(base)
	w.drawLine(runs, margin+w.indent+inset, base, size)
	w.space(size * leading)
}

func (w *writer) drawMarkers(base float64) {
	for _, m := range w.markers {
		w.draw(run{text: m.text}, m.right-w.width(run{text: m.text}, textSize), base, textSize)
	}
	w.markers = nil
}

func (w *writer) list(list *ast.List) {
	const gap = 6
	step, number := indentStep, list.Start
	if list.IsOrdered() {
		step = max(step, w.width(run{text: strconv.Itoa(number+list.ChildCount()) + "."}, textSize)+gap)
	}
	w.lists++
	for entry := list.FirstChild(); entry != nil; entry = entry.NextSibling() {
		text := []string{"▪", "•", "◦"}[w.lists%3]
		if list.IsOrdered() {
			text = strconv.Itoa(number) + "."
			number++
		} else if box := checkboxOf(entry); box != nil {
			text = checkboxGlyph(box)
			box.Parent().RemoveChild(box.Parent(), box)
		}
		w.indented(step, func() {
			w.markers = append(w.markers, marker{text, margin + w.indent - gap})
			if w.blocks(entry); len(w.markers) > 0 {
				w.paragraph(nil, textSize)
			}
		})
		if entry.NextSibling() != nil {
			w.space(blockGap / 2)
		}
	}
	w.lists--
}

func checkboxOf(entry ast.Node) *east.TaskCheckBox {
	if !entry.HasChildren() {
		return nil
	}
	box, _ := entry.FirstChild().FirstChild().(*east.TaskCheckBox)
	return box
}

func checkboxGlyph(box *east.TaskCheckBox) string {
	if box.IsChecked {
		return "☑"
	}
	return "☐"
}

func (w *writer) code(text string) {
	const inset = 5
	for typed := range strings.Lines(text) {
		typed = strings.ReplaceAll(strings.TrimRight(typed, "\r\n"), "\t", "    ")
		for _, part := range w.chop(w.showable(run{typed, style{mono: true}}), textWidth-w.indent-2*inset, textWidth-w.indent-2*inset, smallSize) {
			w.need(smallSize * leading)
			w.fill(box{margin + w.indent, w.y, margin + textWidth, w.y + smallSize*leading + 0.3}, shadeGrey)
			w.line([]run{part}, inset, smallSize)
		}
	}
}

// runs flattens a block's inline Markdown. A line break is a newline.
func (w *writer) runs(parent ast.Node, s style) (runs []run) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		inner, text := s, outline.Literal(node, w.source)
		switch node := node.(type) {
		case *ast.Text:
			if node.HardLineBreak() {
				text += "\n"
			} else if node.SoftLineBreak() {
				text += " "
			}
		case *ast.CodeSpan:
			inner.mono = true
			runs = append(runs, run{text, inner})
			continue
		case *ast.Emphasis:
			inner.bold, inner.italic = s.bold || node.Level == 2, s.italic || node.Level == 1
		case *east.Strikethrough:
			inner.struck = true
		case *ast.Link:
			inner.link = outline.Unescape(string(node.Destination))
		case *ast.Image:
			w.pictures++
			inner.link = outline.Unescape(string(node.Destination))
			if !node.HasChildren() {
				text = "picture"
			}
		case *ast.AutoLink:
			if inner.link = text; node.AutoLinkType == ast.AutoLinkEmail {
				inner.link = "mailto:" + text
			}
		case *ast.RawHTML:
			if strings.Trim(strings.ToLower(text), "< />") == "br" {
				text = "\n"
			}
		case *east.TaskCheckBox:
			text = checkboxGlyph(node) + " "
		}
		if !isLive(inner.link) {
			inner.link = ""
		}
		runs = append(append(runs, run{text, inner}), w.runs(node, inner)...)
	}
	return runs
}

func plain(runs []run) string {
	var text strings.Builder
	for _, r := range runs {
		text.WriteString(r.text)
	}
	return oneLine(text.String())
}
