package outline

import (
	"bytes"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// goldmark takes time by the square of each of these. Past them, marks are read as text.
const (
	mostNesting     = 40   // quotations, lists and list items around a block
	mostMarks       = 2000 // in one paragraph or cell
	mostDefinitions = 500  // lines of link definitions with no blank line between
	spareSteps      = 1000 // for short texts; see shallow.Continue
	mostPadding     = 4    // table cells for each byte, since short rows are filled up
)

// Parse reads a document's Markdown in linear time. Read the tree's text with Literal.
func Parse(source []byte) ast.Node {
	return fullParser().Parse(text.NewReader(source))
}

func readerOf(source string) text.Reader { return text.NewReader([]byte(source)) }

var (
	blockParser = sync.OnceValue(func() parser.Parser { return newParser(nil) })
	fullParser  = sync.OnceValue(func() parser.Parser {
		inlines := append(parser.DefaultInlineParsers(),
			util.Prioritized(taskBox{extension.NewTaskCheckBoxParser()}, 0), util.Prioritized(extension.NewStrikethroughParser(), 500))
		for i := range inlines {
			inlines[i].Value = fewMarks{inlines[i].Value.(parser.InlineParser)}
		}
		return newParser(inlines)
	})
)

func newParser(inlines []util.PrioritizedValue) parser.Parser {
	blocks := parser.DefaultBlockParsers()
	for i := range blocks {
		if p := blocks[i].Value; p == parser.NewListParser() || p == parser.NewBlockquoteParser() {
			blocks[i].Value = shallow{p.(parser.BlockParser)}
		}
	}
	return parser.NewParser(parser.WithBlockParsers(blocks...), parser.WithInlineParsers(inlines...),
		parser.WithParagraphTransformers(
			util.Prioritized(onlyIf{parser.LinkReferenceParagraphTransformer, fewDefinitions}, 100),
			util.Prioritized(onlyIf{tables{extension.NewTableParagraphTransformer()}, littlePadding}, 200)))
}

type shallow struct{ parser.BlockParser }

func (s shallow) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	depth := 0
	for node := parent; node != nil; node = node.Parent() {
		depth++
	}
	if _, inList := parent.(*ast.List); depth > mostNesting && !inList { // a list must be asked before each item
		return nil, parser.NoChildren
	}
	return s.BlockParser.Open(parent, reader, pc)
}

var stepsKey = parser.NewContextKey()

// Continue ends lists once they have taken more steps than the text has bytes.
// goldmark keeps a record for each list around each line, even an empty one.
func (s shallow) Continue(node ast.Node, reader text.Reader, pc parser.Context) parser.State {
	steps := pc.ComputeIfAbsent(stepsKey, func() any { return new(int) }).(*int)
	if *steps++; *steps > len(reader.Source())+spareSteps {
		return parser.Close
	}
	return s.BlockParser.Continue(node, reader, pc)
}

// taskBox wants a space after the box, as GFM does. goldmark alone breaks a link that is called "x".
type taskBox struct{ parser.InlineParser }

func (t taskBox) Parse(parent ast.Node, block text.Reader, pc parser.Context) ast.Node {
	if line, _ := block.PeekLine(); len(line) > 3 && !util.IsSpace(line[3]) {
		return nil
	}
	return t.InlineParser.Parse(parent, block, pc)
}

type fewMarks struct{ parser.InlineParser }

var marksKey = parser.NewContextKey()

func (f fewMarks) Parse(parent ast.Node, block text.Reader, pc parser.Context) ast.Node {
	marks, _ := pc.Get(marksKey).(int)
	if marks >= mostMarks {
		return nil
	}
	pc.Set(marksKey, marks+1)
	return f.InlineParser.Parse(parent, block, pc)
}

func (f fewMarks) CloseBlock(parent ast.Node, block text.Reader, pc parser.Context) {
	pc.Set(marksKey, 0)
	if closer, ok := f.InlineParser.(parser.CloseBlocker); ok {
		closer.CloseBlock(parent, block, pc)
	}
}

type onlyIf struct {
	parser.ParagraphTransformer
	cheap func(lines *text.Segments, source []byte) bool
}

func (o onlyIf) Transform(node *ast.Paragraph, reader text.Reader, pc parser.Context) {
	if o.cheap(node.Lines(), reader.Source()) {
		o.ParagraphTransformer.Transform(node, reader, pc)
	}
}

// tables sets apart the text right above a table. goldmark alone takes it for a heading when a rule follows the table.
type tables struct{ parser.ParagraphTransformer }

func (t tables) Transform(node *ast.Paragraph, reader text.Reader, pc parser.Context) {
	lines := node.Lines().Len()
	if t.ParagraphTransformer.Transform(node, reader, pc); node.Parent() != nil && node.Lines().Len() < lines {
		above := ast.NewParagraph()
		above.SetLines(node.Lines())
		node.Parent().ReplaceChild(node.Parent(), node, above)
		parser.NewParagraphParser().Close(above, reader, pc)
	}
}

func fewDefinitions(lines *text.Segments, _ []byte) bool { return lines.Len() <= mostDefinitions }

func littlePadding(lines *text.Segments, source []byte) bool {
	columns, size := 0, 0
	for _, line := range lines.Sliced(0, lines.Len()) {
		typed := source[line.Start:line.Stop]
		if size += len(typed); len(bytes.Trim(typed, "|-:"+blanks)) == 0 {
			columns = max(columns, bytes.Count(typed, []byte("|")))
		}
	}
	return columns*lines.Len() <= mostPadding*size
}
