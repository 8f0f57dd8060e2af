package format

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// field is one of Word's: an instruction, and then the result that is shown.
type field struct {
	instruction []byte
	shown       bool
	link        string
}

func (s *story) inlines(spans []span, parent *element, link string) []span {
	for _, e := range s.contents(parent) {
		switch e.name {
		case "r":
			spans = s.run(spans, e, link)
		case "hyperlink":
			spans = s.inlines(spans, e, s.address(s.related[e.attr("id")].target, e.attr("anchor")))
		case "fldSimple":
			spans = s.inlines(spans, e, cmp.Or(s.fieldLink(e.attr("instr")), link))
		case "oMath":
			s.warn("Equations became plain text, without their layout.")
			spans = append(spans, s.span(linear(e), 0, link))
		case "pPr":
		default:
			spans = s.inlines(spans, e, link)
		}
	}
	return spans
}

// linear returns the text in an element. It writes fractions, powers and roots on one line, so that ½ does not become 12.
func linear(e *element) string {
	if e == nil {
		return ""
	} else if e.name == "t" {
		return string(e.text)
	}
	var parts strings.Builder
	for _, c := range e.children {
		parts.WriteString(linear(c))
	}
	shape, ok := map[string]string{"num": "(%s)", "den": "/(%s)", "sup": "^(%s)", "sub": "_(%s)", "rad": "√(%s)", "d": "(%s)"}[e.name]
	if !ok || parts.Len() == 0 {
		return parts.String()
	}
	return fmt.Sprintf(shape, parts.String())
}

func (s *story) address(target, anchor string) string {
	if anchor != "" {
		target += "#" + anchor
	}
	return s.safeLink(target)
}

var fieldWord = regexp.MustCompile(`"[^"]*"|\S+`)

// fieldLink reads an instruction like HYPERLINK "https://example.org" \l "place" \o "tip".
func (s *story) fieldLink(instruction string) string {
	words := fieldWord.FindAllString(instruction, 16)
	if len(words) == 0 || !strings.EqualFold(words[0], "HYPERLINK") {
		return ""
	}
	values, option := map[string]string{}, ""
	for _, word := range words[1:] {
		if word == `\l` || word == `\o` || word == `\t` {
			option = word
		} else if word[0] != '\\' {
			values[option], option = cmp.Or(values[option], strings.Trim(word, `"`)), ""
		}
	}
	return s.address(values[""], values[`\l`])
}

func (s *story) run(spans []span, run *element, link string) []span {
	properties := run.child("rPr")
	w := s.styles.get(properties.child("rStyle").val())
	w.look |= style(0).with(mono, w.role == "code")
	w = w.withRun(properties)
	for _, e := range s.contents(run) {
		text, inner, shown := s.textOf(e), link, true
		for _, f := range s.fields {
			inner, shown = cmp.Or(f.link, inner), shown && f.shown
		}
		if text != "" && w.hidden {
			s.warn("Hidden text was left out.")
		} else if text != "" && shown {
			spans = append(spans, s.span(shifted(text, w.shifted), w.look, inner))
		}
	}
	return spans
}

// textOf returns what one child of a run shows, and notes what else it does.
func (s *story) textOf(e *element) string {
	switch e.name {
	case "t":
		return strings.ReplaceAll(string(e.text), "\n", " ")
	case "tab", "ptab":
		return "\t"
	case "br", "cr":
		return "\n"
	case "noBreakHyphen":
		return "-"
	case "sym":
		if r, err := strconv.ParseUint(e.attr("char"), 16, 16); err == nil && unicode.IsGraphic(rune(r)) && !strings.Contains(e.attr("font"), "dings") {
			return string(rune(r))
		}
		s.leftOut("Signs from a symbol font")
	case "ruby":
		return linear(e.child("rubyBase"))
	case "footnoteReference", "endnoteReference":
		n := note{strings.TrimSuffix(e.name, "Reference"), e.attr("id")}
		if s.numbers[n] == 0 {
			s.noted = append(s.noted, n)
			s.numbers[n] = len(s.noted)
		}
		return fmt.Sprintf("[%d]", s.numbers[n])
	case "commentReference":
		s.leftOut("Comments")
	case "drawing", "pict", "object":
		s.drawing(e)
	case "fldChar", "instrText":
		s.field(e)
	}
	return ""
}

func (s *story) field(e *element) {
	step, last := e.attr("fldCharType"), len(s.fields)-1
	switch {
	case step == "begin" && len(s.fields) >= mostDepth:
		panic(stop{errTooDeep})
	case step == "begin":
		s.fields = append(s.fields, field{})
	case last < 0:
	case step == "end":
		s.fields = s.fields[:last]
	case s.fields[last].shown:
	case step == "separate":
		s.fields[last] = field{shown: true, link: s.fieldLink(string(s.fields[last].instruction))}
	default:
		s.fields[last].instruction = append(s.fields[last].instruction, e.text...)
	}
}

func (s *story) drawing(e *element) {
	boxes := e.find("txbxContent")
	s.boxes = append(s.boxes, boxes...)
	switch {
	case e.child("rect").attr("hr") == "t":
		s.withRule = true
	case e.name == "object":
		s.leftOut("Embedded objects")
	case len(e.find("blip"))+len(e.find("imagedata")) > 0:
		s.leftOut("Pictures")
	case len(boxes) == 0:
		s.leftOut("Charts and drawings")
	}
}
