package format

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// wordStyle is a style with all that it inherits. Ids are in the writer's
// language, but the names of Word's own styles are always English.
type wordStyle struct {
	role    string // "title", "code", "quote", "rule", "list" or nothing
	level   int    // of a heading
	list    string // numId
	depth   string // ilvl
	indent  string
	look    style
	hidden  bool
	shifted string
}

var (
	headingName = regexp.MustCompile(`^heading([1-9])$`)
	roles       = map[string]string{
		"title": "title", "subtitle": "subtitle", "author": "subtitle", "date": "subtitle", "horizontalline": "rule",
		"sourcecode": "code", "preformattedtext": "code", "htmlpreformatted": "code", "code": "code", "codeblock": "code",
		"verbatimchar": "code", "sourcetext": "code", "htmlcode": "code", "inlinecode": "code", "codechar": "code",
		"quote": "quote", "intensequote": "quote", "blocktext": "quote", "quotations": "quote", "blockquotation": "quote",
		"listparagraph": "list", "listcontinue": "list", "listcontinue2": "list", "listcontinue3": "list",
	}
)

type wordStyles struct {
	defined  map[string]*element
	resolved map[string]wordStyle
}

func newWordStyles(root *element) wordStyles {
	s := wordStyles{map[string]*element{}, map[string]wordStyle{"": {}}}
	for _, e := range root.find("style") {
		s.defined[e.attr("styleId")] = e
	}
	return s
}

func (s wordStyles) get(id string) wordStyle { return s.resolve(id, 0) }

func (s wordStyles) resolve(id string, steps int) wordStyle {
	if known, ok := s.resolved[id]; ok || steps > 32 { // styles can be based on each other
		return known
	}
	e := s.defined[id]
	w := s.resolve(e.child("basedOn").val(), steps+1).withParagraph(e.child("pPr")).withRun(e.child("rPr"))
	name := strings.ReplaceAll(strings.ToLower(cmp.Or(e.child("name").val(), id)), " ", "")
	if role, known := roles[name]; known {
		w.role, w.level = role, 0
	} else if level := headingName.FindStringSubmatch(name); level != nil {
		w.role, w.level = "", number(level[1], 0)
	}
	s.resolved[id] = w
	return w
}

func (w wordStyle) withParagraph(properties *element) wordStyle {
	if outline := properties.child("outlineLvl"); outline != nil {
		if w.level = number(outline.val(), 9) + 1; w.level < 1 || w.level > 9 { // 9 means body text
			w.level = 0
		}
	}
	w.list = cmp.Or(properties.child("numPr", "numId").val(), w.list)
	w.depth = cmp.Or(properties.child("numPr", "ilvl").val(), w.depth)
	w.indent = cmp.Or(indentOf(properties), w.indent)
	return w
}

func indentOf(properties *element) string {
	return cmp.Or(properties.child("ind").attr("left"), properties.child("ind").attr("start"))
}

func (w wordStyle) withRun(properties *element) wordStyle {
	for _, e := range properties.all() {
		switch e.name {
		case "b":
			w.look = w.look.with(bold, e.on())
		case "i":
			w.look = w.look.with(italic, e.on())
		case "strike":
			w.look = w.look.with(struck, e.on())
		case "dstrike":
			w.look |= style(0).with(struck, e.on())
		case "rFonts":
			if font := e.attr("ascii"); font != "" {
				w.look = w.look.with(mono, monospace.MatchString(font))
			}
		case "vanish":
			w.hidden = e.on()
		case "vertAlign":
			w.shifted = e.val()
		}
	}
	return w
}

const wordLevels = 9

// wordList is what a numId stands for. Lists of one definition count on from each other, unless they restart.
type wordList struct {
	levels   [wordLevels]wordLevel
	restarts [wordLevels]*int
	counts   *[wordLevels]*int
}

type wordLevel struct {
	format, label, styleID, indent string
	start                          int
}

func newWordLists(root *element, styles wordStyles) map[string]*wordList {
	definitions, definitionOf := map[string]*wordList{}, map[string]string{}
	borrowed := map[string]string{} // a definition may stand for that of a list style
	define := func(list *wordList, e *element) {
		if depth := number(e.attr("ilvl"), -1); e != nil && depth >= 0 && depth < wordLevels {
			list.levels[depth] = wordLevel{
				format: cmp.Or(e.child("numFmt").val(), "decimal"), label: e.child("lvlText").val(), styleID: e.child("pStyle").val(),
				indent: indentOf(e.child("pPr")), start: number(e.child("start").val(), 1),
			}
		}
	}
	for _, e := range root.find("abstractNum") {
		id, list := e.attr("abstractNumId"), &wordList{counts: new([wordLevels]*int)}
		for _, level := range e.find("lvl") {
			define(list, level)
		}
		definitions[id], borrowed[id] = list, styles.get(e.child("numStyleLink").val()).list
	}
	for _, e := range root.find("num") {
		definitionOf[e.attr("numId")] = e.child("abstractNumId").val()
	}
	lists := map[string]*wordList{}
	for _, e := range root.find("num") {
		id := definitionOf[e.attr("numId")]
		definition := cmp.Or(definitions[definitionOf[borrowed[id]]], definitions[id])
		if definition == nil || e.attr("numId") == "0" {
			continue
		}
		list := *definition
		for _, override := range e.find("lvlOverride") {
			define(&list, override.child("lvl"))
			if depth, start := number(override.attr("ilvl"), -1), override.child("startOverride"); start != nil && depth >= 0 && depth < wordLevels {
				list.restarts[depth] = new(number(start.val(), 1))
			}
		}
		lists[e.attr("numId")] = &list
	}
	return lists
}

func (l *wordList) depthOf(w wordStyle, styleID string) int {
	byStyle := slices.IndexFunc(l.levels[:], func(level wordLevel) bool { return styleID != "" && level.styleID == styleID })
	return min(max(number(w.depth, byStyle), 0), wordLevels-1)
}

// next counts one more item, and returns its number.
func (l *wordList) next(depth int) int {
	n := l.levels[depth].start
	if restart := l.restarts[depth]; restart != nil {
		n, l.restarts[depth] = *restart, nil
	} else if last := l.counts[depth]; last != nil {
		n = *last + 1
	}
	clear(l.counts[depth:])
	l.counts[depth] = &n
	return n
}

var levelSign = regexp.MustCompile(`%[1-9]`)

// label returns the latest number as Word shows it, such as "2.1" or "Annex B".
func (l *wordList) label(depth int) string {
	pattern := l.levels[depth].label
	return levelSign.ReplaceAllStringFunc(pattern[:min(len(pattern), 100)], func(sign string) string {
		level := l.levels[sign[1]-'1']
		n := *cmp.Or(l.counts[sign[1]-'1'], &level.start)
		shown := strconv.Itoa(n)
		if strings.HasSuffix(level.format, "Letter") && n >= 1 && n <= 26 {
			shown = string(rune('a' + n - 1))
		} else if strings.HasSuffix(level.format, "Roman") && n >= 1 && n < 40 {
			shown = strings.Repeat("x", n/10) + []string{"", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"}[n%10]
		}
		if strings.HasPrefix(level.format, "upper") {
			return strings.ToUpper(shown)
		}
		return shown
	})
}
