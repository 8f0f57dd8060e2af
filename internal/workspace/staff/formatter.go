package staff

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/yuin/goldmark/ast"

	"parley/internal/core/outline"
	"parley/internal/workspace/dispatch"
	"parley/internal/workspace/document"
)

// formats holds each format of export with its label, and the words that ask for it.
var formats = []struct{ name, label, words string }{
	{"pdf", "PDF", "pdf"}, {"docx", "Word", "docx doc word"}, {"xlsx", "Excel", "xlsx excel spreadsheet"}, {"html", "HTML", "html"},
	{"json", "JSON", "json"}, {"text", "Text", "txt text"}, {"markdown", "Markdown", "md markdown"},
}

// format gives links to a document in the formats that the request names. If it names none, or says so, it tidies the Markdown.
func (c call) format(ctx context.Context) (dispatch.Finish, error) {
	d, rest, err := c.meant(ctx)
	if err != nil {
		return nil, err
	}
	asked := strings.Fields(rest + spaced(c.given("format")))
	says := func(words string) bool { return slices.ContainsFunc(asked, among(words)) }
	tidies, exports := says("tidy clean fix neaten"), says("export download convert") || c.given("format") != ""
	var links, all []string
	for _, format := range formats {
		link := fmt.Sprintf("[%s](%s/api/documents/%s/export?format=%s)", format.label, c.Origin, d.ID, format.name)
		// "Tidy the text" names no format.
		if all = append(all, link); says(format.words) && (!tidies || exports || format.name != "text" && format.name != "markdown") {
			links = append(links, link)
		}
	}
	offer := ""
	if len(links) > 0 {
		offer = " Download it as " + strings.Join(links, ", ") + "."
	} else if exports {
		offer = " I can export it as " + strings.Join(all, ", ") + "."
	}
	if offer != "" && !tidies {
		return dispatch.Reply(dispatch.Result{Text: offer[1:], Data: map[string]any{"documentId": d.ID}}), nil
	}
	var changes []document.Change
	if tidy, changed := tidied(d.Sections); changed {
		changes = []document.Change{{DocumentID: d.ID, Action: document.Replace, BaseVersion: d.Version, Markdown: &tidy, Note: "Tidies the Markdown, and changes no word."}}
	}
	return c.propose(d, changes, offer), nil
}

// tidied returns a document's Markdown with no level of heading skipped, and each body tidy.
func tidied(sections []document.Section) (markdown string, changed bool) {
	tidy := make([]outline.Section, len(sections))
	depths := map[string]int{}
	for i, section := range sections {
		tidy[i] = outline.Section{Depth: section.Depth, Heading: section.Heading, Body: tidyBody(section.Body)}
		if section.ParentID != "" {
			tidy[i].Depth = depths[section.ParentID] + 1
		}
		depths[section.ID] = tidy[i].Depth
		changed = changed || tidy[i].Depth != section.Depth || tidy[i].Body != section.Body
	}
	return outline.Join(tidy), changed
}

var (
	bullet = regexp.MustCompile(`^( *)[*+•]( |\t)`)
	gap    = regexp.MustCompile(`([\pL\pN.,;:!?]) {2,}([\pL\pN])`)
	number = regexp.MustCompile(`^( *)(\d+)([.)] )`)
)

// tidyBody evens out bullets, numbering, blank lines and spaces. It leaves code, HTML, tables and front matter alone.
func tidyBody(body string) string {
	lines, front := strings.Split(body, "\n"), outline.FrontMatter(body)
	starts, at := make([]int, len(lines)), 0
	for i, line := range lines {
		starts[i], at = at, at+len(line)+1
	}
	lineOf := func(offset int) int {
		i, _ := slices.BinarySearch(starts, offset+1)
		return max(0, i-1)
	}
	kept, numbers := map[int]bool{}, map[int]int{}
	_ = ast.Walk(outline.Parse([]byte(body)), func(node ast.Node, entering bool) (ast.WalkStatus, error) { // the walker never fails
		switch node := node.(type) {
		case *ast.FencedCodeBlock, *ast.CodeBlock, *ast.HTMLBlock:
			for i := range node.Lines().Len() {
				kept[lineOf(node.Lines().At(i).Start)] = true
			}
		case *ast.ThematicBreak:
			kept[lineOf(node.Pos())] = true
		case *ast.List:
			for item, n := node.FirstChild(), node.Start; item != nil && node.IsOrdered(); item, n = item.NextSibling(), n+1 {
				numbers[lineOf(item.Pos())] = n
			}
		}
		return ast.WalkContinue, nil
	})
	var tidy []string
	for i, line := range lines {
		if kept[i] || starts[i] < len(front) {
			tidy = append(tidy, line)
			continue
		}
		bare := strings.TrimRight(line, " \t")
		if bare == "" && (len(tidy) == 0 || tidy[len(tidy)-1] == "") {
			continue
		}
		breaks := bare != "" && strings.HasSuffix(line, "  ") && i+1 < len(lines) && strings.TrimSpace(lines[i+1]) != ""
		bare = bullet.ReplaceAllString(bare, "$1- ")
		// A number of another width would move the item's text, and lose what is indented under it.
		if n, is := numbers[i]; is {
			if found := number.FindStringSubmatch(bare); found != nil && len(found[2]) == len(strconv.Itoa(n)) {
				bare = found[1] + strconv.Itoa(n) + found[3] + bare[len(found[0]):]
			}
		}
		if !strings.ContainsAny(bare, "`|<") && !number.MatchString(bare) {
			bare = gap.ReplaceAllString(gap.ReplaceAllString(bare, "$1 $2"), "$1 $2") // twice, as matches cannot overlap
		}
		if breaks {
			bare += "  "
		}
		tidy = append(tidy, bare)
	}
	return strings.Join(tidy, "\n")
}
