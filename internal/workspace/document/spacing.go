package document

import "strings"

// space is one place where Markdown as it was typed differs from its tidy form.
type space struct {
	At   int    `json:"a"`
	Drop int    `json:"d,omitempty"`
	Put  string `json:"p,omitempty"`
}

// layoutMarks are all that splitting into sections and joining them adds or takes away.
const layoutMarks = " \t\v\f\r\n#=-\uFEFF"

// spacingOf returns what turns tidy back into typed, or nil if they differ in more than layoutMarks.
func spacingOf(tidy, typed string) (spacing []space) {
	for rest := tidy; rest != "" || typed != ""; {
		words, typedWords := strings.TrimLeft(rest, layoutMarks), strings.TrimLeft(typed, layoutMarks)
		if gap, typedGap := rest[:len(rest)-len(words)], typed[:len(typed)-len(typedWords)]; gap != typedGap {
			spacing = append(spacing, space{len(tidy) - len(rest), len(gap), typedGap})
		}
		word := firstWord(words)
		if word != firstWord(typedWords) {
			return nil
		}
		rest, typed = words[len(word):], typedWords[len(word):]
	}
	return spacing
}

func firstWord(text string) string {
	if end := strings.IndexAny(text, layoutMarks); end >= 0 {
		return text[:end]
	}
	return text
}

func respace(tidy string, spacing []space) string {
	var typed strings.Builder
	from := 0
	for _, s := range spacing {
		if s.At+s.Drop > len(tidy) {
			return tidy
		}
		typed.WriteString(tidy[from:s.At])
		typed.WriteString(s.Put)
		from = s.At + s.Drop
	}
	return typed.String() + tidy[from:]
}
