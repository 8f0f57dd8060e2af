package documents

import (
	"regexp"
	"slices"
	"strings"

	"parley/internal/surface/web/ui"
	"parley/internal/workspace/document"
)

var (
	audiences = map[document.Visibility]string{
		document.Bureau: "Shared with its room", document.Project: "Shared with its project", document.Public: "Everyone on this server",
	}
	bindingNames = map[document.Binding]string{document.Working: "Working document", document.Result: "Result", document.Memory: "Memory"}

	bindingOptions = []ui.Option{
		{Label: "Plain document", Value: plain, Hint: "For the room’s members, and those of what holds it."},
		{Label: "Working document", Value: string(document.Working), Hint: "A plan or a draft. Only the room’s own members see it."},
		{Label: "Result", Value: string(document.Result), Hint: "Finished work. Everyone in the project can read it, unless it lies in a private room."},
		{Label: "Memory", Value: string(document.Memory), Hint: "What agents look up when a task starts. Only the room’s own members see it."},
	}

	deeds = map[document.Action]string{
		document.Create: "made the document", document.EditSection: "edited a section", document.AddSection: "added a section",
		document.MoveSection: "moved a section", document.DeleteSection: "deleted a section", document.Replace: "edited the whole text",
		document.Rename: "renamed it", document.Restore: "restored an earlier version", document.Erase: "erased a deleted account’s text",
	}
	wishes = map[document.Action]string{
		document.EditSection: "an edit", document.AddSection: "a new section", document.MoveSection: "a move", document.DeleteSection: "a deletion",
		document.Replace: "changes to the text", document.Rename: "a new title", document.Restore: "an earlier version",
	}
	kindsOfChange = map[string][2]string{"added": {"Added", "cool"}, "removed": {"Deleted", "bad"}, "changed": {"Changed", ""}}
)

// plain stands for no binding, since a radio button needs a value.
const plain = "plain"

func bindingOf(chosen string) document.Binding {
	if chosen == plain {
		return ""
	}
	return document.Binding(chosen)
}

func audience(s document.Summary) string {
	if s.Visibility == document.Internal && s.Binding != "" {
		return "Only its room"
	} else if s.Visibility == document.Internal {
		return "Only its owner and those named"
	}
	return audiences[s.Visibility]
}

// marked cuts a snippet into pieces, of which every second starts with a word of the query.
func marked(snippet, query string) (pieces []string) {
	words := strings.Fields(query)
	slices.SortFunc(words, func(a, b string) int { return len(b) - len(a) })
	for i, word := range words {
		words[i] = regexp.QuoteMeta(word)
	}
	pattern, err := regexp.Compile(`(?i)(?:^|[^\p{Latin}\pN])((?:` + strings.Join(words, "|") + `)\p{Latin}*)`)
	if err != nil {
		return []string{snippet}
	}
	at := 0
	for _, found := range pattern.FindAllStringSubmatchIndex(snippet, -1) {
		pieces, at = append(pieces, snippet[at:found[2]], snippet[found[2]:found[3]]), found[3]
	}
	return append(pieces, snippet[at:])
}

// abridged cuts unchanged text down to what lies near a change.
func abridged(spans []document.Span) []document.Span {
	const near = 140 // characters
	spans = slices.Clone(spans)
	for i, span := range spans {
		if letters := []rune(span.Text); span.Kind == document.Same && len(letters) > 3*near {
			spans[i].Text = " … "
			if i > 0 || len(spans) == 1 {
				spans[i].Text = string(letters[:near]) + spans[i].Text
			}
			if i < len(spans)-1 {
				spans[i].Text += string(letters[len(letters)-near:])
			}
		}
	}
	return spans
}
