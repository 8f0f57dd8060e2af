package outline

import (
	"html"
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"
	east "github.com/yuin/goldmark/extension/ast"
	nethtml "golang.org/x/net/html"
)

// PlainText returns the words of Markdown without their marks, a line for each block.
func PlainText(markdown string) string {
	source := []byte(tidy(markdown))
	var words strings.Builder
	_ = ast.Walk(Parse(source), func(node ast.Node, entering bool) (ast.WalkStatus, error) { // the walker never fails
		if !entering {
			if node.Kind() == east.KindTableCell {
				words.WriteByte(' ')
			} else if node.Type() == ast.TypeBlock {
				words.WriteByte('\n')
			}
			return ast.WalkContinue, nil
		}
		literal := Literal(node, source)
		switch node := node.(type) {
		case *ast.HTMLBlock, *ast.RawHTML:
			words.WriteString(withoutTags(literal))
		case *ast.Text:
			if words.WriteString(literal); node.SoftLineBreak() || node.HardLineBreak() {
				words.WriteByte('\n')
			}
		case *ast.CodeSpan:
			words.WriteString(literal)
			return ast.WalkSkipChildren, nil
		default:
			words.WriteString(literal)
		}
		return ast.WalkContinue, nil
	})
	var lines []string
	for line := range strings.Lines(words.String()) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}

// withoutTags keeps what only looks like a tag, such as the end of List<String>.
func withoutTags(markup string) string {
	var words strings.Builder
	for tokens := nethtml.NewTokenizer(strings.NewReader(markup)); tokens.Next() != nethtml.ErrorToken; {
		raw := string(tokens.Raw())
		switch token := tokens.Token(); {
		case token.Type == nethtml.TextToken:
			words.WriteString(token.Data)
		case token.Type != nethtml.CommentToken && token.DataAtom == 0:
			words.WriteString(raw)
		default:
			words.WriteByte(' ')
		}
	}
	return words.String()
}

// Literal returns what a leaf of Parse's tree says: text, code, an autolink or
// raw HTML. A code span counts as a leaf. For any other node it returns nothing.
func Literal(node ast.Node, source []byte) string {
	switch node := node.(type) {
	case *ast.Text:
		return Unescape(string(node.Value(source)))
	case *ast.AutoLink:
		return string(node.Label(source))
	case *ast.RawHTML:
		return string(node.Segments.Value(source))
	case *ast.CodeBlock, *ast.FencedCodeBlock:
		return string(node.Lines().Value(source))
	case *ast.HTMLBlock:
		if node.HasClosure() {
			return string(node.Lines().Value(source)) + string(node.ClosureLine.Value(source))
		}
		return string(node.Lines().Value(source))
	case *ast.CodeSpan:
		var code []byte
		for part := node.FirstChild(); part != nil; part = part.NextSibling() {
			code = append(code, part.(*ast.Text).Value(source)...)
		}
		for parent := node.Parent(); parent != nil; parent = parent.Parent() {
			if parent.Kind() == east.KindTableCell { // goldmark's own pass for this is quadratic
				return strings.ReplaceAll(string(code), `\|`, "|")
			}
		}
		return strings.ReplaceAll(string(code), "\n", " ")
	}
	return ""
}

var escapes = regexp.MustCompile(`\\[[:punct:]]|&(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,31});`)

// Unescape resolves the backslashes and character references in text or in a link's address.
func Unescape(text string) string {
	if !strings.ContainsAny(text, `\&`) {
		return text
	}
	return escapes.ReplaceAllStringFunc(text, func(escape string) string {
		if escape[0] == '\\' {
			return escape[1:]
		}
		if meant := html.UnescapeString(escape); meant == ";" || !strings.HasSuffix(meant, ";") {
			return meant
		}
		return escape // only its start was a name, as in "&copyright;"
	})
}
