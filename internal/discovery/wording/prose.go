package wording

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"parley/internal/discovery/intent"
)

const (
	// proseWords is the length from which a paragraph is an essay and not a note.
	proseWords = 60
	// longestPassage, in bytes, keeps an abstract whole. Longer paragraphs are cut
	// into passages of about window bytes, so that no sentence drowns in the rest.
	longestPassage = 2000
	window         = 500
	// mostPieces bounds the work that one cell causes. A text of more lines or
	// statements than this is read as prose, in passages.
	mostPieces = 300
)

// IsProse reports whether text is too long to be read as a request or an offer.
// Prose, such as an abstract, is matched by its topic, and sets no terms.
func IsProse(text string) bool {
	return len(text) > 4*proseWords && len(strings.Fields(text)) >= proseWords || len(text) > longestPassage
}

var blankLine = regexp.MustCompile(`\n\s*\n`)

// blocks cuts text into paragraphs. A long one is cut again at its line ends,
// unless those only wrap its sentences.
func blocks(text string) []string {
	var all []string
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	for _, paragraph := range blankLine.Split(text, -1) {
		paragraph = strings.TrimSpace(paragraph)
		if !IsProse(paragraph) {
			all = append(all, paragraph)
			continue
		}
		lines := strings.Split(paragraph, "\n")
		start := 0
		for i := range lines {
			lines[i] = strings.TrimSpace(lines[i])
		}
		for i, line := range lines {
			if i+1 == len(lines) || !continues(line, lines[i+1]) {
				all, start = append(all, strings.Join(lines[start:i+1], " ")), i+1
			}
		}
	}
	if len(all) > mostPieces {
		return []string{oneLine(text)}
	}
	return all
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// continues reports whether next carries line on: it is wrapped, or line is its title.
func continues(line, next string) bool {
	if line == "" || next == "" || bullet.MatchString(next[:min(len(next), 4)]) || strings.ContainsAny(line[len(line)-1:], ".!?;") {
		return false
	}
	first, _ := utf8.DecodeRuneInString(next)
	title, wrapped := IsProse(next) && !IsProse(line), len(line) > 50 && !unicode.IsUpper(first)
	return title || wrapped
}

// passages cuts a paragraph of prose, at the ends of sentences where it has any.
func passages(paragraph string) []string {
	if len(paragraph) <= longestPassage {
		return []string{paragraph}
	}
	// Cutting from the end gives the last sentences a full passage of their own.
	var all []string
	words := scan(paragraph)
	end := len(words)
	for i := end - 1; i > 0; i-- {
		size := words[end-1].end - words[i].start
		full := size >= window && words.endsSentence(i-1) || size >= 2*window
		inContraction := words[i].start == words[i-1].start
		if full && !inContraction && words[i].start > window/2 {
			all, end = append(all, words[i:end].in(paragraph)), i
		}
	}
	all = append(all, words[:end].in(paragraph))
	slices.Reverse(all)
	return all
}

// Passages cuts a long text into the pieces that are embedded one by one.
func Passages(text string) []string {
	var all []string
	for _, block := range blocks(text) {
		if block != "" {
			all = append(all, passages(block)...)
		}
	}
	return all
}

// Vocabulary returns the words of a text whose meanings the grammar may ask
// about. It leaves out prose, which is matched by topic.
func Vocabulary(text string) []string {
	pieces := Passages(text)
	if labelled := sections(intent.Answer{Text: text}); len(labelled) > 1 {
		for _, section := range labelled {
			pieces = append(pieces, Passages(section.Text)...)
		}
	}
	var words []string
	for _, piece := range pieces {
		if !IsProse(piece) {
			words = append(words, Words(piece)...)
		}
	}
	return words
}
