package ui

import (
	stdhtml "html"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/a-h/templ"
	"github.com/microcosm-cc/bluemonday"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// Markdown draws text that anyone may have written. HTML in it shows as text,
// an image becomes a link to it, and a line break stays one.
func Markdown(source string) templ.Component {
	return templ.Raw(`<div class="markdown">` + toHTML(source) + `</div>`)
}

// Unmarked returns the words of Markdown on one line, for a preview.
func Unmarked(source string) string {
	words := stdhtml.UnescapeString(bluemonday.StrictPolicy().Sanitize(toHTML(source)))
	return strings.Join(strings.Fields(words), " ")
}

func toHTML(source string) string {
	// Parsing takes time by the square of the marks, so past this many the text is shown as typed.
	const mostMarks = 1000
	marks := 0
	for i := range len(source) {
		if util.IsPunct(source[i]) {
			marks++
		}
	}
	var drawn strings.Builder
	if marks > mostMarks || markdown().Convert([]byte(source), &drawn) != nil {
		return `<p class="prose">` + stdhtml.EscapeString(source) + "</p>\n"
	}
	return safeHTML().Sanitize(drawn.String())
}

var markdown = sync.OnceValue(func() goldmark.Markdown {
	without := func(parsers []util.PrioritizedValue, unwanted any) []util.PrioritizedValue {
		return slices.DeleteFunc(parsers, func(p util.PrioritizedValue) bool { return reflect.TypeOf(p.Value) == reflect.TypeOf(unwanted) })
	}
	// With no link definitions either, as a line that looked like one would vanish.
	// Nor tables: short rows are padded, so 4 KB can make 5 MB.
	return goldmark.New(
		goldmark.WithParser(parser.NewParser(
			parser.WithBlockParsers(without(parser.DefaultBlockParsers(), parser.NewHTMLBlockParser())...),
			parser.WithInlineParsers(without(parser.DefaultInlineParsers(), parser.NewRawHTMLParser())...),
			parser.WithASTTransformers(util.Prioritized(imagesToLinks{}, 0)),
		)),
		goldmark.WithExtensions(extension.Linkify, extension.Strikethrough),
		goldmark.WithRendererOptions(html.WithHardWraps()),
	)
})

var safeHTML = sync.OnceValue(func() *bluemonday.Policy {
	policy := bluemonday.NewPolicy()
	policy.AllowElements("p", "br", "hr", "em", "strong", "del", "code", "pre", "blockquote", "ul", "ol", "li",
		"h1", "h2", "h3", "h4", "h5", "h6")
	policy.AllowAttrs("start").Matching(bluemonday.Integer).OnElements("ol")
	policy.AllowAttrs("href").OnElements("a")
	policy.AllowURLSchemes("http", "https", "mailto").AllowRelativeURLs(true)
	return policy.RequireNoFollowOnLinks(true).RequireNoReferrerOnLinks(true).AddTargetBlankToFullyQualifiedLinks(true)
})

type imagesToLinks struct{}

func (imagesToLinks) Transform(document *ast.Document, _ text.Reader, _ parser.Context) {
	var images []*ast.Image
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) { // the walker never fails
		if image, ok := node.(*ast.Image); ok && entering {
			images = append(images, image)
		}
		return ast.WalkContinue, nil
	})
	for _, image := range images {
		link := ast.NewLink()
		link.Destination = image.Destination
		if !image.HasChildren() {
			link.AppendChild(link, ast.NewString(image.Destination))
		}
		for image.HasChildren() {
			link.AppendChild(link, image.FirstChild())
		}
		image.Parent().ReplaceChild(image.Parent(), image, link)
	}
}
