package cv

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	east "github.com/yuin/goldmark/extension/ast"

	"parley/internal/core/outline"
)

// Line is a heading, an item of a list, a row of a table, or a line of a paragraph.
type Line struct {
	Text string
	// Level is a heading's, and zero for anything else.
	Level int
	Item  bool
}

var (
	// Word's bullets come from a symbol font, in the private use area.
	bullet = regexp.MustCompile(`^([•◦▪●■‣·➢►✓\x{E000}-\x{F8FF}]\s*|[-*–]\s+)`)
	// A tab or a wide gap parts two columns.
	gap       = regexp.MustCompile(`\s*\t\s*| {3,}`)
	lineBreak = regexp.MustCompile(`(?i)^<br\s*/?>$`)
	// HTML that only a style sheet spaces out runs a title into its dates.
	glued = regexp.MustCompile(`(\p{Ll})((?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.? (?:19|20)\d\d|(?:19|20)\d\d ?[-–—])`)
	// A line that ends so was wrapped.
	unfinished = regexp.MustCompile(`(,|&|\b(a|an|the|and|or|of|in|on|at|to|for|from|with|by))$`)
)

// Lines returns a document's lines without their marks. One that was only wrapped is whole again.
func Lines(markdown string) (lines []Line) {
	markdown = strings.ReplaceAll(markdown, "\u00a0", " ") // after a bullet or a #, it would hide the mark
	source := []byte(strings.TrimPrefix(markdown, outline.FrontMatter(markdown)))
	_ = ast.Walk(outline.Parse(source), func(node ast.Node, entering bool) (ast.WalkStatus, error) { // the walker never fails
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Heading:
			// In plain text, a rule under a paragraph makes a heading of all its lines.
			if found := split(inline(node, source), false); len(found) > 0 {
				found[len(found)-1].Level = node.Level
				lines = append(lines, found...)
			}
		case *ast.Paragraph, *ast.TextBlock:
			lines = append(lines, split(inline(node, source), node.Parent().Kind() == ast.KindListItem && node.PreviousSibling() == nil)...)
		case *ast.CodeBlock, *ast.FencedCodeBlock:
			lines = append(lines, split(outline.Literal(node, source), false)...)
		case *east.TableHeader, *east.TableRow:
			lines = append(lines, row(node, source)...)
		default:
			return ast.WalkContinue, nil
		}
		return ast.WalkSkipChildren, nil
	})
	return lines
}

// row is one line, unless its table only lays the page out in columns.
func row(node ast.Node, source []byte) []Line {
	var cells []string
	for cell := node.FirstChild(); cell != nil; cell = cell.NextSibling() {
		if text := strings.TrimSpace(inline(cell, source)); text != "" {
			cells = append(cells, text)
		}
	}
	if slices.ContainsFunc(cells, func(cell string) bool { return strings.Contains(cell, "\n") }) {
		return split(strings.Join(cells, "\n"), false)
	}
	return split(strings.Join(cells, " | "), false)
}

func inline(parent ast.Node, source []byte) string {
	var text strings.Builder
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		switch node := node.(type) {
		case *ast.Image:
		case *ast.RawHTML:
			if lineBreak.MatchString(outline.Literal(node, source)) {
				text.WriteByte('\n')
			}
		case *ast.Text:
			if text.WriteString(outline.Literal(node, source)); node.SoftLineBreak() || node.HardLineBreak() {
				text.WriteByte('\n')
			}
		case *ast.CodeSpan, *ast.AutoLink:
			text.WriteString(outline.Literal(node, source))
		default:
			text.WriteString(inline(node, source))
		}
	}
	return text.String()
}

// split cuts a block into lines. The first is an item if the block is.
func split(block string, item bool) (lines []Line) {
	// No line that a writer broke on purpose is this long and ends with no mark.
	const wrapsFrom, longest = 65, 4000
	var before string
	for text := range strings.Lines(strings.ReplaceAll(block, "’", "'")) {
		text = glued.ReplaceAllString(strings.TrimSpace(text), "$1 | $2")
		marked := bullet.MatchString(text)
		text = strings.Join(strings.Fields(gap.ReplaceAllString(bullet.ReplaceAllString(text, ""), " | ")), " ")
		if !strings.ContainsFunc(text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) {
			continue
		}
		first, _ := utf8.DecodeRuneInString(text)
		running := len(before) >= wrapsFrom && !strings.Contains(before+text, "|") && !period.MatchString(before+" "+text) && !strings.Contains(text, ":")
		wrapped := unfinished.MatchString(before) || unicode.IsLower(first) && len(strings.Fields(before)) > mostTitleWords || running && !strings.HasSuffix(before, ".")
		if last := len(lines) - 1; last >= 0 && !marked && wrapped && len(lines[last].Text) < longest {
			lines[last].Text += " " + text
		} else {
			lines = append(lines, Line{Text: text, Item: marked || item && last < 0})
		}
		before = text
	}
	return lines
}
