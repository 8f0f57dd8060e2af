package wording

import (
	"regexp"
	"slices"
	"strings"
)

const (
	// proseWords is the length from which a paragraph is an essay and not a note.
	proseWords = 60
	// longestPassage, in bytes, keeps an abstract whole. Longer paragraphs are cut
	// into passages of about window bytes, so that no sentence drowns in the rest.
	longestPassage = 2000
	window         = 500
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
		for i := 0; i < len(lines); i++ {
			line := strings.TrimSpace(lines[i])
			for i+1 < len(lines) && continues(lines[i], lines[i+1]) {
				i++
				line += " " + strings.TrimSpace(lines[i])
			}
			all = append(all, line)
		}
	}
	return all
}

// continues reports whether next carries line on: it is wrapped, or line is its title.
func continues(line, next string) bool {
	line, next = strings.TrimSpace(line), strings.TrimSpace(next)
	if line == "" || next == "" || bullet.MatchString(next[:min(len(next), 4)]) || strings.ContainsAny(line[len(line)-1:], ".!?;") {
		return false
	}
	return IsProse(next) && !IsProse(line) || len(line) > 50 && !scan(next[:min(len(next), 8)] + " .")[0].capital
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
		if words[i].start > window/2 && words[i].start > words[i-1].start && (size >= window && words.endsSentence(i-1) || size >= 2*window) {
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
