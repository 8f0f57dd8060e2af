package fetch

import (
	"slices"
	"strings"

	htmltomarkdown "github.com/JohannesKaufmann/html-to-markdown/v2"
	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"golang.org/x/net/html"
)

// The converter copies a text once for each element around it, and indents each
// line once for each list or quotation, so a small page could cost gigabytes.
const (
	mostNodes   = 20_000
	mostText    = 300_000
	mostIndents = 6
	mostDepth   = 60
)

var (
	clutter   = []string{"script", "style", "noscript", "template", "nav", "footer", "svg", "img", "select", "button", "dialog"}
	indenting = []string{"blockquote", "ul", "ol"}
)

// markdown returns a page's title and its main text.
func markdown(source, address string) (title, content string, err error) {
	root, err := html.Parse(strings.NewReader(source))
	if err != nil {
		return "", "", err
	}
	if found := first(root, "title"); found != nil && found.FirstChild != nil {
		letters := []rune(strings.Join(strings.Fields(found.FirstChild.Data), " "))
		title = string(letters[:min(300, len(letters))])
	}
	if main := first(root, "main"); main != nil {
		root = &html.Node{Type: html.DocumentNode}
		main.Parent.RemoveChild(main)
		root.AppendChild(main)
	}
	var p pruner
	p.prune(root, 0, 0)
	converted, err := htmltomarkdown.ConvertNode(root, converter.WithDomain(address))
	if p.cut {
		converted = append(converted, "\n\n[The rest of the page is too long to read.]"...)
	}
	return title, string(converted), err
}

func first(root *html.Node, tag string) *html.Node {
	for node := range root.Descendants() {
		if node.Type == html.ElementNode && node.Namespace == "" && node.Data == tag && !unseen(node) {
			return node
		}
	}
	return nil
}

func unseen(node *html.Node) bool {
	return slices.Contains(clutter, node.Data) || slices.ContainsFunc(node.Attr, func(a html.Attribute) bool { return a.Key == "hidden" })
}

// pruner takes out what a reader would skip, and what is past the limits.
type pruner struct {
	nodes, text int
	cut         bool
}

func (p *pruner) prune(parent *html.Node, depth, indents int) {
	for _, node := range slices.Collect(parent.ChildNodes()) {
		p.cut = p.cut || p.nodes >= mostNodes || p.text >= mostText
		if p.cut || node.Type == html.CommentNode || node.Type == html.ElementNode && unseen(node) {
			parent.RemoveChild(node)
			continue
		}
		if p.nodes++; node.Type == html.TextNode {
			if room := mostText - p.text; len(node.Data) > room {
				node.Data, p.cut = strings.ToValidUTF8(node.Data[:room], ""), true
			}
			p.text += len(node.Data)
			continue
		}
		within := indents
		if slices.Contains(indenting, node.Data) {
			within++
		}
		switch {
		case depth > mostDepth || within > mostIndents || node.Data == "tr":
			node.Data = "div"
		case node.Data == "td" || node.Data == "th":
			node.Data = "span"
			node.AppendChild(&html.Node{Type: html.TextNode, Data: " | "})
		}
		p.prune(node, depth+1, within)
	}
}
