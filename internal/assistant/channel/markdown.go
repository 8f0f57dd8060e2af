package channel

import (
	"strconv"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	extended "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"

	"parley/internal/core/outline"
)

var markdown = goldmark.New(goldmark.WithExtensions(extension.Strikethrough)).Parser()

// Render turns Markdown into messages for a channel. Only pages of the server at origin stay links.
func Render(traits Traits, origin, source string) []string {
	d := draft{Traits: traits, origin: origin}
	d.markdown(source)
	return d.messages()
}

func (d *draft) markdown(source string) {
	r := reader{d, []byte(strings.ToValidUTF8(source, ""))}
	for node := markdown.Parse(text.NewReader(r.source)).FirstChild(); node != nil; node = node.NextSibling() {
		d.begin(node.Kind() == ast.KindFencedCodeBlock || node.Kind() == ast.KindCodeBlock)
		r.node(node, "")
	}
}

// reader writes a tree of Markdown into a draft.
type reader struct {
	*draft
	source []byte
}

func (r reader) children(parent ast.Node, indent, mark string) {
	r.mark(mark)
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		if node.Type() == ast.TypeBlock && node.PreviousSibling() != nil {
			r.text("\n" + indent)
		}
		r.node(node, indent)
	}
	r.mark(mark)
}

func (r reader) node(node ast.Node, indent string) {
	switch node := node.(type) {
	case *ast.Text:
		if value := node.Value(r.source); node.IsRaw() {
			r.text(string(value))
		} else {
			r.text(outline.Unescape(string(value)))
		}
		if node.SoftLineBreak() || node.HardLineBreak() {
			r.text("\n" + indent)
		}
	case *ast.Heading:
		r.children(node, indent, r.Markup.Bold)
	case *ast.Emphasis:
		r.children(node, indent, []string{r.Markup.Italic, r.Markup.Bold}[node.Level-1])
	case *extended.Strikethrough:
		if r.Markup.Strike == "" { // without a mark it would read as still meant
			r.children(node, indent, "~")
		} else {
			r.children(node, indent, r.Markup.Strike)
		}
	case *ast.CodeSpan:
		r.children(node, indent, r.Markup.Code)
	case *ast.Link:
		r.link(r.label(node), outline.Unescape(string(node.Destination)))
	case *ast.Image:
		r.link(r.label(node), outline.Unescape(string(node.Destination)))
	case *ast.AutoLink:
		r.text(string(node.Label(r.source)))
	case *ast.RawHTML:
		r.text(string(node.Segments.Value(r.source)))
	case *ast.HTMLBlock:
		r.text(string(node.Lines().Value(r.source)))
		if node.HasClosure() {
			r.text(string(node.ClosureLine.Value(r.source)))
		}
	case *ast.FencedCodeBlock, *ast.CodeBlock:
		r.text(strings.TrimRight(string(node.Lines().Value(r.source)), "\n"))
	case *ast.ThematicBreak:
		r.text("———")
	case *ast.Blockquote:
		r.text("│ ")
		r.children(node, indent+"│ ", "")
	case *ast.List:
		for item, n := node.FirstChild(), node.Start; item != nil; item, n = item.NextSibling(), n+1 {
			if item.PreviousSibling() != nil {
				r.text("\n" + indent)
			}
			if node.IsOrdered() {
				r.text(strconv.Itoa(n) + ". ")
			} else {
				r.text("• ")
			}
			r.children(item, indent+"   ", "")
		}
	default:
		r.children(node, indent, "")
	}
}

// label returns the words of a link, without their marks.
func (r reader) label(parent ast.Node) (label string) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		if words, ok := node.(*ast.Text); ok {
			label += outline.Unescape(string(words.Value(r.source)))
		}
		label += r.label(node)
	}
	return label
}
