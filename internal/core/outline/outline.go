// Package outline turns Markdown into a document's sections, and back.
package outline

import (
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"
)

// MostDepth is how deep sections nest. A deeper heading stays in its parent's body.
const MostDepth = 5

// Section is a heading and the Markdown up to the next one. Its parent is the nearest
// earlier section of lesser depth. Depth 0 is the text before the first heading.
type Section struct {
	Depth         int
	Heading, Body string
}

// Imported is a file read as Markdown. Warnings name what could not be carried.
type Imported struct {
	Title, Markdown, Format string
	Warnings                []string
}

// Exported is a document written as a file. Extension has no dot.
type Exported struct {
	Data                 []byte
	MediaType, Extension string
	Warnings             []string
}

const blanks = " \t\n"

var (
	atxLine     = regexp.MustCompile(`^ {0,3}#{1,6}(?:[ \t\n]|$)`)
	frontMatter = regexp.MustCompile(`^---[ \t]*\n[\w-]+:(?:[ \t].*)?\n(?:(?:[\w-]+:.*|[ \t]+\S.*|- .*)\n)*?(?:---|\.\.\.)[ \t]*(?:\n|$)`)
	cleaner     = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\uFEFF", "", "\x00", "\uFFFD")
)

// Split cuts Markdown at its headings. Bodies stay as typed, but for their line
// ends and the blank lines around them.
func Split(markdown string) []Section {
	markdown = tidy(markdown)
	from := len(FrontMatter(markdown))
	source := markdown[from:]
	sections, bodyStart := []Section{{}}, 0
	for node := blockParser().Parse(readerOf(source)).FirstChild(); node != nil; node = node.NextSibling() {
		heading, ok := node.(*ast.Heading)
		if !ok || heading.Level > MostDepth {
			continue
		}
		start, end, words := locate(heading, source)
		sections[len(sections)-1].Body = trimBlankLines(markdown[bodyStart : from+start])
		sections, bodyStart = append(sections, Section{Depth: heading.Level, Heading: oneLine(words)}), from+end
	}
	sections[len(sections)-1].Body = trimBlankLines(markdown[bodyStart:])
	if sections[0].Body == "" {
		return sections[1:]
	}
	return sections
}

// FrontMatter returns the YAML block that opens some Markdown files, with its
// rules. CommonMark alone would take it for a heading.
func FrontMatter(markdown string) string {
	return frontMatter.FindString(markdown)
}

// locate returns the bounds of a heading's lines, and its words.
func locate(heading *ast.Heading, source string) (start, end int, words string) {
	lineEnd := func(at int) int {
		if i := strings.IndexByte(source[at:], '\n'); i >= 0 {
			return at + i + 1
		}
		return len(source)
	}
	start = strings.LastIndexByte(source[:heading.Pos()], '\n') + 1
	end = lineEnd(start)
	if lines := heading.Lines(); lines.Len() > 0 {
		first, last := lines.At(0), lines.At(lines.Len()-1)
		words = source[first.Start:last.Stop]
		if !atxLine.MatchString(source[start:end]) {
			end = lineEnd(lineEnd(last.Start)) // the underline
		}
	}
	return start, end, words
}

// Join writes sections as one Markdown text, which ends in one newline.
func Join(sections []Section) string {
	var parts []string
	for i, section := range sections {
		if section.Depth > 0 {
			parts = append(parts, headingLine(section))
		}
		body := tidy(section.Body)
		if body == "" {
			continue
		}
		if i < len(sections)-1 {
			from := 0
			if len(parts) == 0 {
				from = len(FrontMatter(body))
			}
			body += closer(body[from:])
		}
		parts = append(parts, body)
	}
	if len(parts) == 0 {
		return ""
	}
	return strings.Join(parts, "\n\n") + "\n"
}

func headingLine(section Section) string {
	words := oneLine(tidy(section.Heading))
	line := strings.TrimSuffix(strings.Repeat("#", min(section.Depth, MostDepth))+" "+words, " ")
	if bare := strings.TrimRight(words, "#"); bare != words && (bare == "" || strings.TrimRight(bare, blanks) != bare) {
		line += " #" // or its own last marks would be read as closing ones
	}
	return line
}

var (
	fenceStart  = regexp.MustCompile("^(?:`+|~+)")
	rawElement  = regexp.MustCompile(`(?i)^\s*<(script|pre|style|textarea)`)
	htmlClosers = map[ast.HTMLBlockType]string{
		ast.HTMLBlockType2: "-->", ast.HTMLBlockType3: "?>", ast.HTMLBlockType4: "<!-- -->", ast.HTMLBlockType5: "]]>",
	}
)

// closer returns the line that ends a fence or an HTML block which the body leaves open.
func closer(body string) string {
	if !strings.ContainsAny(body, "`~<") {
		return ""
	}
	source := body + "\n\n#\n"
	switch last := blockParser().Parse(readerOf(source)).LastChild().(type) {
	case *ast.FencedCodeBlock:
		return "\n" + fenceStart.FindString(strings.TrimLeft(source[last.Pos():], blanks))
	case *ast.HTMLBlock:
		if element := rawElement.FindStringSubmatch(source[last.Lines().At(0).Start:]); element != nil {
			return "\n</" + strings.ToLower(element[1]) + ">"
		}
		return "\n" + htmlClosers[last.HTMLBlockType]
	}
	return ""
}

func tidy(markdown string) string {
	return trimBlankLines(cleaner.Replace(strings.ToValidUTF8(markdown, "\uFFFD")))
}

// trimBlankLines keeps the first line's indent and the last line's end, which can have meaning.
func trimBlankLines(text string) string {
	last := len(strings.TrimRight(text, blanks))
	if last == 0 {
		return ""
	}
	if i := strings.IndexByte(text[last:], '\n'); i >= 0 {
		text = text[:last+i]
	}
	first := len(text) - len(strings.TrimLeft(text, blanks))
	return text[strings.LastIndexByte(text[:first], '\n')+1:]
}

func oneLine(text string) string {
	var lines []string
	for line := range strings.Lines(text) {
		if line = strings.Trim(line, blanks); line != "" {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, " ")
}
