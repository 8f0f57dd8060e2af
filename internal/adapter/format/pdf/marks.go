package pdf

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

var (
	inlineMarks = regexp.MustCompile("[\\\\*`\\[\\]<~]|&#?\\w+;|\\b_+|_+\\b")
	blockMarks  = regexp.MustCompile(`^(?:[#>+=-]|\d{1,9}[.)](?: |$))`)
	addressOf   = strings.NewReplacer(" ", "%20", "(", `\(`, ")", `\)`, "<", "%3C", ">", "%3E", `\`, "%5C", "|", "%7C")
	entity      = regexp.MustCompile(`&#?\w+;`)
)

func escape(text string) string {
	return inlineMarks.ReplaceAllStringFunc(text, func(mark string) string {
		if mark[0] == '_' {
			return strings.Repeat(`\_`, len(mark))
		}
		return `\` + mark
	})
}

// escapeStart keeps a line from opening a heading, quotation or list.
func escapeStart(text string) string {
	mark := strings.TrimSpace(blockMarks.FindString(text))
	if mark == "" {
		return text
	}
	return text[:len(mark)-1] + `\` + text[len(mark)-1:]
}

// marked writes spans with their links and emphasis.
func marked(spans []*span) string {
	var out []byte
	for len(spans) > 0 {
		n, link := 1, spans[0].link
		for n < len(spans) && spans[n].link == link {
			n++
		}
		out = append(out, spans[0].space...)
		text := emphasised(spans[:n])
		if link != "" {
			if len(out) > 0 && last(out) == '!' { // not a picture
				out = append(out[:len(out)-1], `\!`...)
			}
			text = "[" + text + "](" + entity.ReplaceAllString(addressOf.Replace(link), `\$0`) + ")"
		}
		out, spans = append(out, text...), spans[n:]
	}
	return string(out)
}

func emphasised(spans []*span) string {
	var out strings.Builder
	markedBefore := false
	for i, s := range spans {
		if i > 0 {
			out.WriteString(s.space)
		}
		text := escape(string(s.text))
		joinedBefore, joinedAfter := i > 0 && s.space == "", i+1 < len(spans) && spans[i+1].space == ""
		if joinedBefore && markedBefore && (s.mono == spans[i-1].mono || !s.mono) { // marks that meet would be misread
			out.WriteString(text)
			markedBefore = false
			continue
		}
		if s.mono {
			text = codeSpan(string(s.text))
		}
		// Emphasis cannot open or close between a letter outside and punctuation inside.
		fits := !(joinedBefore && endsWord(string(spans[i-1].text)) && (s.struck || !startsWord(text))) &&
			!(joinedAfter && startsWord(string(spans[i+1].text)) && (s.struck || !endsWord(text)))
		opening, closing := "", ""
		for _, mark := range []struct {
			on   bool
			text string
		}{{s.struck, "~~"}, {s.bold, "**"}, {s.italic, "*"}} {
			if mark.on && fits && text != "" {
				opening, closing = opening+mark.text, mark.text+closing
			}
		}
		out.WriteString(opening + text + closing)
		markedBefore = s.mono || opening != ""
	}
	return out.String()
}

func codeSpan(text string) string {
	fence := strings.Repeat("`", longestTicks(text)+1)
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}

func startsWord(text string) bool {
	r, _ := utf8.DecodeRuneInString(text)
	return !unicode.IsPunct(r) && !unicode.IsSymbol(r)
}

func endsWord(text string) bool {
	r, _ := utf8.DecodeLastRuneInString(text)
	return !unicode.IsPunct(r) && !unicode.IsSymbol(r)
}
