package ui

import (
	"fmt"
	"html"
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"
	east "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/util"

	"parley/internal/core/outline"
)

// pen writes the tree of outline.Parse as HTML.
type pen struct {
	source []byte
	out    strings.Builder
	// message keeps line breaks, and lines that only look like a link's definition.
	message bool
	inLink  bool
	// addresses is how many more bytes of them may be written: one long definition can be cited without end.
	addresses int
}

func newPen(source []byte, message bool) *pen {
	return &pen{source: source, message: message, addresses: 4*len(source) + 4096}
}

// take returns what has been written since the last time, sanitised.
func (p *pen) take() string {
	defer p.out.Reset()
	return safeHTML().Sanitize(p.out.String())
}

func (p *pen) write(markup string) { p.out.WriteString(markup) }

func (p *pen) within(before string, node ast.Node, after string) {
	p.write(before)
	p.children(node)
	p.write(after)
}

// children joins neighbouring texts, since the parser cuts an address at each mark in it.
func (p *pen) children(parent ast.Node) {
	var run strings.Builder
	flush := func() {
		p.words(run.String())
		run.Reset()
	}
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		text, is := node.(*ast.Text)
		if !is {
			flush()
			p.draw(node)
			continue
		}
		run.Write(text.Value(p.source))
		if text.HardLineBreak() || text.SoftLineBreak() && p.message {
			flush()
			p.write("<br>\n")
		} else if text.SoftLineBreak() {
			run.WriteByte('\n')
		}
	}
	flush()
}

var lineBreak = regexp.MustCompile(`(?i)^<br ?/?>$`)

func (p *pen) draw(node ast.Node) {
	literal := outline.Literal(node, p.source)
	switch node := node.(type) {
	case *ast.Paragraph:
		p.within("<p>", node, "</p>\n")
	case *ast.Heading:
		level := node.Level
		if !p.message { // it starts no section
			level = 6
		}
		p.within(fmt.Sprintf("<h%d>", level), node, fmt.Sprintf("</h%d>\n", level))
	case *ast.Blockquote:
		p.within("<blockquote>\n", node, "</blockquote>\n")
	case *ast.List:
		if !node.IsOrdered() {
			p.within("<ul>\n", node, "</ul>\n")
		} else if node.Start == 1 {
			p.within("<ol>\n", node, "</ol>\n")
		} else {
			p.within(fmt.Sprintf("<ol start=\"%d\">\n", node.Start), node, "</ol>\n")
		}
	case *ast.ListItem:
		p.within("<li>", node, "</li>\n")
	case *ast.ThematicBreak:
		p.write("<hr>\n")
	case *ast.CodeBlock, *ast.FencedCodeBlock:
		p.code(literal)
	case *ast.HTMLBlock:
		if strings.TrimSpace(literal) != "<!-- -->" { // which only parts two lists
			p.typed(literal)
		}
	case *ast.LinkReferenceDefinition:
		if p.message {
			p.typed(string(node.Lines().Value(p.source)))
		}
	case *east.Table:
		p.within(`<div class="scroll" role="group" aria-label="Table" tabindex="0"><table>`, node, "</tbody></table></div>\n")
	case *east.TableHeader:
		p.within("<thead><tr>", node, "</tr></thead><tbody>\n")
	case *east.TableRow:
		p.within("<tr>", node, "</tr>\n")
	case *east.TableCell:
		p.cell(node)
	case *east.TaskCheckBox:
		if node.IsChecked {
			p.write(`<span class="task-box done" role="img" aria-label="Done:"></span>`)
		} else {
			p.write(`<span class="task-box" role="img" aria-label="To do:"></span>`)
		}
	case *east.Strikethrough:
		p.within("<del>", node, "</del>")
	case *ast.Emphasis:
		if node.Level == 2 {
			p.within("<strong>", node, "</strong>")
		} else {
			p.within("<em>", node, "</em>")
		}
	case *ast.CodeSpan:
		p.write("<code>" + html.EscapeString(literal) + "</code>")
	case *ast.RawHTML:
		if lineBreak.MatchString(literal) && node.Parent().Kind() != ast.KindHeading {
			p.write("<br>\n")
		} else {
			p.write(html.EscapeString(literal))
		}
	case *ast.AutoLink:
		if node.AutoLinkType == ast.AutoLinkEmail {
			p.bare("mailto:"+literal, literal)
		} else {
			p.bare(literal, literal)
		}
	case *ast.Link:
		p.linked(node, node.Destination)
	case *ast.Image:
		p.linked(node, node.Destination)
	default:
		p.children(node)
	}
}

func (p *pen) code(text string) { p.write("<pre><code>" + html.EscapeString(text) + "</code></pre>\n") }

func (p *pen) typed(text string) {
	p.write("<p>" + strings.ReplaceAll(html.EscapeString(strings.TrimSpace(text)), "\n", "<br>\n") + "</p>\n")
}

func (p *pen) cell(cell *east.TableCell) {
	tag, class := "td", ""
	if cell.Parent().Kind() == east.KindTableHeader {
		tag = "th"
	}
	if cell.Alignment == east.AlignRight || cell.Alignment == east.AlignCenter {
		class = ` class="to-` + cell.Alignment.String() + `"`
	}
	p.within("<"+tag+class+">", cell, "</"+tag+">")
}

func (p *pen) linked(node ast.Node, destination []byte) {
	if p.addresses -= len(destination); p.addresses < 0 {
		p.children(node)
	} else if address := outline.Unescape(string(destination)); node.HasChildren() {
		p.anchor(address, func() { p.children(node) })
	} else {
		p.bare(address, address)
	}
}

func (p *pen) bare(address, label string) {
	p.anchor(address, func() { p.write(html.EscapeString(label)) })
}

func (p *pen) anchor(address string, label func()) {
	if p.inLink {
		label()
		return
	}
	p.inLink = true
	p.write(`<a href="` + html.EscapeString(string(util.URLEscape([]byte(address), false))) + `">`)
	label()
	p.write("</a>")
	p.inLink = false
}

var bareAddress = regexp.MustCompile(`\b(?:(https?://|www\.)[\pL\pN][^\s<>"，。、）]*|[\w.+-]+@[\w-]+(?:\.[\w-]+)+)`)

// words writes text as it was typed, with a link for each address in it. One with its marks escaped stays text.
func (p *pen) words(text string) {
	at := 0
	if strings.Contains(text, "://") || strings.Contains(text, "www.") || strings.Contains(text, "@") {
		for _, found := range bareAddress.FindAllStringSubmatchIndex(text, -1) {
			label, scheme := withoutEnding(text[found[0]:found[1]]), ""
			if found[2] < 0 {
				scheme = "mailto:"
			} else if strings.HasPrefix(label, "www.") {
				scheme = "https://"
			}
			p.write(html.EscapeString(outline.Unescape(text[at:found[0]])))
			at, label = found[0]+len(label), outline.Unescape(label)
			p.bare(scheme+label, label)
		}
	}
	p.write(html.EscapeString(outline.Unescape(text[at:])))
}

// withoutEnding leaves to the sentence the marks that follow an address.
func withoutEnding(address string) string {
	const endings = `.,:;!?'’”*_~]\`
	address = strings.TrimRight(address, endings)
	for unopened := strings.Count(address, ")") - strings.Count(address, "("); unopened > 0 && strings.HasSuffix(address, ")"); unopened-- {
		address = strings.TrimRight(address[:len(address)-1], endings)
	}
	return address
}
