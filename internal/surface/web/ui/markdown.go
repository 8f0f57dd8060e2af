package ui

import (
	"context"
	"html"
	"io"
	"regexp"
	"strings"
	"sync"

	"github.com/a-h/templ"
	"github.com/microcosm-cc/bluemonday"
	"github.com/yuin/goldmark/ast"

	"parley/internal/core/outline"
)

// Markdown draws a message that anyone may have written. HTML in it shows as text,
// an image becomes a link to it, and a line break stays one.
func Markdown(source string) templ.Component { return wrapped(messageHTML(source)) }

// Unmarked returns the words of Markdown on one line, for a preview.
func Unmarked(source string) string { return wordsOf(messageHTML(source)) }

func messageHTML(source string) string {
	p := newPen([]byte(source), true)
	p.draw(outline.Parse(p.source))
	return p.take()
}

var anchorTag = regexp.MustCompile(`<a href="[^"]*"[^>]*>`)

// wrapped keeps links to this server in the same tab. Agents write them in full, since they are also read elsewhere.
func wrapped(drawn string) templ.Component {
	return templ.ComponentFunc(func(ctx context.Context, w io.Writer) error {
		scene, _ := ctx.Value(sceneKey{}).(Scene) // an answer that is being written is drawn with none
		own, shown := `<a href="`+scene.Origin+"/", drawn
		if scene.Origin != "" && strings.Contains(drawn, own) {
			shown = anchorTag.ReplaceAllStringFunc(drawn, func(tag string) string {
				if strings.HasPrefix(tag, own) {
					return strings.Replace(tag, ` target="_blank"`, "", 1)
				}
				return tag
			})
		}
		_, err := io.WriteString(w, `<div class="markdown">`+shown+`</div>`)
		return err
	})
}

func wordsOf(drawn string) string {
	return strings.Join(strings.Fields(html.UnescapeString(noHTML().Sanitize(drawn))), " ")
}

// Passage is one section of a document, drawn.
type Passage struct {
	Heading, Body templ.Component
	// Words are the heading's, without marks.
	Words string
}

// Passages draws a document's sections. They are read as one text, since a link may be defined in another section.
func Passages(sections []outline.Section) []Passage {
	var source []byte
	starts, frontMatter := make([]int, len(sections)), ""
	for i, section := range sections {
		if section.Depth == 0 {
			frontMatter = outline.FrontMatter(section.Body)
			section.Body = section.Body[len(frontMatter):]
		}
		// With a section after it, Join closes what the body leaves open.
		starts[i] = len(source)
		source = append(append(source, outline.Join([]outline.Section{section, {}})...), '\n')
	}
	p, passages := newPen(source, false), make([]Passage, len(sections))
	node := outline.Parse(source).FirstChild()
	opens := func(i int) bool {
		return node != nil && i < len(starts) && node.Kind() == ast.KindHeading && node.Pos() >= starts[i]
	}
	for i, section := range sections {
		if section.Depth > 0 && opens(i) {
			p.children(node)
			node = node.NextSibling()
		}
		heading := p.take()
		if section.Depth == 0 && frontMatter != "" {
			p.code(frontMatter)
		}
		for ; node != nil && !opens(i+1); node = node.NextSibling() {
			p.draw(node)
		}
		passages[i] = Passage{templ.Raw(heading), wrapped(p.take()), wordsOf(heading)}
	}
	return passages
}

var noHTML = sync.OnceValue(bluemonday.StrictPolicy)

var safeHTML = sync.OnceValue(func() *bluemonday.Policy {
	policy := bluemonday.NewPolicy()
	policy.AllowElements("p", "br", "hr", "em", "strong", "del", "code", "pre", "blockquote", "ul", "ol", "li",
		"h1", "h2", "h3", "h4", "h5", "h6", "table", "thead", "tbody", "tr", "th", "td")
	policy.AllowAttrs("start").Matching(bluemonday.Integer).OnElements("ol")
	// Only the pen writes tags, so these values are its own.
	policy.AllowAttrs("class", "role", "aria-label", "tabindex").OnElements("div", "span", "th", "td")
	policy.AllowAttrs("href").OnElements("a")
	policy.AllowURLSchemes("http", "https", "mailto").AllowRelativeURLs(true)
	return policy.RequireNoFollowOnLinks(true).RequireNoReferrerOnLinks(true).AddTargetBlankToFullyQualifiedLinks(true)
})
