package format

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/yuin/goldmark/ast"
	east "github.com/yuin/goldmark/extension/ast"

	"parley/internal/core/outline"
)

// markdownReader turns Markdown into blocks. HTML in it stays text, as it does on a document's page.
type markdownReader struct {
	*job
	source []byte
	plain  bool // the source is plain text: its layout counts, and marks inside a line do not
	blocks []block
}

func (j *job) blocksOf(markdown string) []block {
	markdown = printable(markdown)
	front := outline.FrontMatter(markdown)
	r := markdownReader{job: j, source: []byte(markdown[len(front):])}
	if front != "" {
		r.blocks = []block{{kind: listing, code: strings.TrimSpace(front)}}
	}
	r.children(outline.Parse(r.source), nil)
	return r.blocks
}

var itemNumber = regexp.MustCompile(`^\s*(\d{1,9})[.)]`)

func (r *markdownReader) children(parent ast.Node, in []*frame) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		r.spend(nodeBytes)
		switch node := node.(type) {
		case *ast.Heading:
			r.blocks = append(r.blocks, newHeading(in, node.Level, r.spans(node))...)
		case *ast.Paragraph, *ast.TextBlock:
			r.paragraph(node, in)
		case *ast.HTMLBlock:
			r.blocks = append(r.blocks, newParagraph(in, []span{{text: outline.Literal(node, r.source)}})...)
		case *ast.LinkReferenceDefinition:
			if r.plain {
				r.paragraph(node, in)
			}
		case *ast.CodeBlock, *ast.FencedCodeBlock:
			b := block{kind: listing, in: in, code: strings.TrimSuffix(outline.Literal(node, r.source), "\n")}
			if fenced, ok := node.(*ast.FencedCodeBlock); ok {
				b.language = string(fenced.Language(r.source))
			}
			r.blocks = append(r.blocks, b)
		case *ast.ThematicBreak:
			r.blocks = append(r.blocks, block{kind: rule, in: in})
		case *ast.Blockquote:
			r.children(node, within(in, &frame{quote: true}))
		case *ast.List:
			for item, number := node.FirstChild(), node.Start; item != nil; item, number = item.NextSibling(), number+1 {
				if typed := itemNumber.FindSubmatch(r.source[min(item.Pos(), len(r.source)):]); r.plain && typed != nil {
					number, _ = strconv.Atoi(string(typed[1])) // nine digits fit
				}
				r.children(item, within(in, &frame{numbered: node.IsOrdered(), number: number}))
			}
		case *east.Table:
			r.blocks = append(r.blocks, r.table(node, in)...)
		}
	}
}

func (r *markdownReader) paragraph(node ast.Node, in []*frame) {
	spans := r.spans(node)
	if box, ok := node.FirstChild().(*east.TaskCheckBox); ok && len(in) > 0 {
		if in[len(in)-1].box = boxOpen; box.IsChecked {
			in[len(in)-1].box = boxDone
		}
		if r.plain {
			spans[0].text = spans[0].text[strings.IndexByte(spans[0].text, ']')+1:]
		}
	}
	if r.plain {
		words, under, _ := strings.Cut(strings.TrimSpace(wordsOf(spans)), "\n")
		if len(under) >= 3 && strings.Trim(under, under[:1]) == "" && strings.Contains(underlines, under[:1]) {
			r.blocks = append(r.blocks, newHeading(in, 1+strings.Index(underlines, under[:1]), []span{{text: words}})...)
			return
		}
	}
	r.blocks = append(r.blocks, newParagraph(in, spans)...)
}

func (r *markdownReader) table(node *east.Table, in []*frame) []block {
	var rows [][]cell
	for row := node.FirstChild(); row != nil; row = row.NextSibling() {
		var cells []cell
		for c := row.FirstChild(); c != nil; c = c.NextSibling() {
			cells = append(cells, r.spans(c))
		}
		rows = append(rows, cells)
	}
	var aligns []string
	for _, align := range node.Alignments {
		aligns = append(aligns, alignment(align.String()))
	}
	return r.newTable(in, rows, aligns)
}

func alignment(name string) string {
	return map[string]string{"center": "center", "right": "right", "end": "right"}[strings.ToLower(name)]
}

func (r *markdownReader) spans(node ast.Node) []span {
	if !r.plain {
		return r.inlines(nil, node, 0, "")
	}
	var lines []string
	for _, line := range node.Lines().Sliced(0, node.Lines().Len()) {
		lines = append(lines, strings.TrimSpace(string(line.Value(r.source))))
	}
	text := strings.Join(lines, "\n")
	if node.Kind() == east.KindTableCell {
		text = strings.ReplaceAll(text, `\|`, "|")
	}
	return []span{r.span(text, 0, "")}
}

var lineBreak = regexp.MustCompile(`(?i)^<br\s*/?>$`)

func (r *markdownReader) inlines(spans []span, parent ast.Node, s style, link string) []span {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		literal := outline.Literal(node, r.source)
		switch node := node.(type) {
		case *ast.Text:
			if node.HardLineBreak() {
				literal += "\n"
			} else if node.SoftLineBreak() {
				literal += " "
			}
			spans = append(spans, r.span(literal, s, link))
		case *ast.RawHTML:
			spans = append(spans, r.span(lineBreak.ReplaceAllString(literal, "\n"), s, link))
		case *ast.CodeSpan:
			spans = append(spans, r.span(literal, s|mono, link))
		case *ast.Emphasis:
			spans = r.inlines(spans, node, s|[]style{italic, bold}[node.Level-1], link)
		case *east.Strikethrough:
			spans = r.inlines(spans, node, s|struck, link)
		case *ast.AutoLink:
			address := literal
			if node.AutoLinkType == ast.AutoLinkEmail {
				address = "mailto:" + address
			}
			spans = append(spans, r.span(literal, s, r.safeLink(address)))
		case *ast.Link:
			spans = r.linked(spans, node, s, r.destination(node.Destination))
		case *ast.Image:
			r.warn(picturesAsLinks)
			if link != "" {
				spans = r.linked(spans, node, s, link)
			} else {
				spans = r.linked(spans, node, s, r.destination(node.Destination))
			}
		}
	}
	return spans
}

const picturesAsLinks = "Pictures became links to them."

func (r *markdownReader) destination(typed []byte) string {
	return r.safeLink(outline.Unescape(string(typed[:min(len(typed), 2*longestLink)])))
}

// linked shows the address of a link that has no words.
func (r *markdownReader) linked(spans []span, node ast.Node, s style, link string) []span {
	if !node.HasChildren() {
		return append(spans, r.span(link, s, link))
	}
	return r.inlines(spans, node, s, link)
}
