package staff

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"parley/internal/core/fault"
	"parley/internal/core/outline"
	"parley/internal/workspace/document"
)

const idPattern = `[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}`

var documentLink = regexp.MustCompile(`/documents/(` + idPattern + `)`)

// linked returns the documents that the message names by id.
func (c call) linked() (ids []string) {
	const most = 20
	if id := c.given("documentId"); id != "" {
		return []string{id}
	}
	for _, link := range documentLink.FindAllStringSubmatch(c.Text, most) {
		if !slices.Contains(ids, link[1]) {
			ids = append(ids, link[1])
		}
	}
	return ids
}

// spaced is a text's words in small letters, each between spaces, so that one such holds another only as whole words.
// In scripts that are written without spaces, each character is a word.
func spaced(text string) string {
	var words strings.Builder
	for _, c := range strings.ToLower(text) {
		switch {
		case unicode.In(c, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai):
			words.WriteString(" " + string(c) + " ")
		case unicode.In(c, unicode.Letter, unicode.Number, unicode.Mark):
			words.WriteRune(c)
		default:
			words.WriteByte(' ')
		}
	}
	return " " + strings.Join(strings.Fields(words.String()), " ") + " "
}

var handle = regexp.MustCompile(`@\S+`)

// wording is spaced for a request, less whom it calls on and what it links to.
func wording(text string) string {
	return spaced(documentLink.ReplaceAllString(handle.ReplaceAllString(text, " "), " "))
}

// named returns the things whose names stand in some wording. A name counts only where it is no part of a longer one.
func named[T any](wording string, things []T, name func(T) string) (found []T) {
	things = slices.Clone(things)
	slices.SortStableFunc(things, func(a, b T) int { return cmp.Compare(len(spaced(name(b))), len(spaced(name(a)))) })
	var taken []string
	for _, thing := range things {
		if words := spaced(name(thing)); strings.Contains(wording, words) && words != "  " || slices.Contains(taken, words) {
			found, taken, wording = append(found, thing), append(taken, words), strings.ReplaceAll(wording, words, " | ")
		}
	}
	return found
}

// titled returns the documents whose titles a text holds, or else those whose titles share most words with it.
func titled(text string, shelf []document.Summary) (ids []string) {
	asked := wording(text)
	for _, d := range named(asked, shelf, func(d document.Summary) string { return d.Title }) {
		ids = append(ids, d.ID)
	}
	if len(ids) > 0 {
		return ids
	}
	most, seen := 1, map[string]bool{}
	for _, d := range shelf {
		name := d.Title
		if kind, when, _ := strings.Cut(name, ", "); isStamp(when) { // "the plan" is the latest of them
			if name = kind; seen[kind] {
				continue
			}
			seen[kind] = true
		}
		words := slices.Compact(slices.Sorted(strings.FieldsSeq(spaced(name))))
		shared := len(slices.DeleteFunc(words, func(word string) bool { return isSlight(word) || !strings.Contains(asked, " "+word+" ") }))
		if shared > most {
			most, ids = shared, nil
		}
		if shared == most {
			ids = append(ids, d.ID)
		}
	}
	return ids
}

// isSlight tells the words that name no document.
var isSlight = among("a an the this that it its s i me my we us our you your of in on at to for from by with as and or is are be do can what who how about document")

// meant returns the document that the message links to, or names by its title, or else the room's only one.
// With it comes the rest of the message's wording.
func (c call) meant(ctx context.Context) (d document.View, rest string, err error) {
	if c.RoomID == "" {
		return d, "", errNoRoom
	}
	ids := c.linked()
	if len(ids) == 0 {
		shelf, err := c.shelf(ctx)
		if err != nil {
			return d, "", err
		} else if len(shelf) == 0 {
			return d, "", unable("This room has no document yet. Make one, or give me a link to one that the room may read.")
		}
		if ids = titled(c.Text, shelf); len(shelf) == 1 {
			ids = []string{shelf[0].ID}
		}
	}
	if len(ids) != 1 {
		return d, "", unable("Which document do you mean? Ask me again with the title or the link of [one of this room’s](" + c.Origin + "/rooms/" + c.RoomID + "/documents).")
	}
	if d, err = c.read(ctx, ids[0]); fault.Is(err, fault.NotFound) {
		return d, "", unable("This room can read no such document. Share it with the room, and ask me again.")
	}
	return d, strings.Replace(wording(c.Text), spaced(d.Title), " | ", 1), err
}

// sectionsMeant returns those that the message names by id or by heading.
func (c call) sectionsMeant(d document.View, rest string) []document.Section {
	byID := slices.DeleteFunc(slices.Clone(d.Sections), func(s document.Section) bool {
		return s.ID != c.given("sectionId") && (s.ID == document.OpeningID || !strings.Contains(c.Text, s.ID))
	})
	if len(byID) > 0 {
		return byID
	}
	return named(rest, d.Sections, func(s document.Section) string { return outline.PlainText(s.Heading) })
}
