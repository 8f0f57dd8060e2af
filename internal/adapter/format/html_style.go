package format

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

func attr(node *html.Node, name string) string {
	if i := slices.IndexFunc(node.Attr, func(a html.Attribute) bool { return a.Key == name }); i >= 0 {
		return node.Attr[i].Val
	}
	return ""
}

func hasAttr(node *html.Node, name string) bool {
	return slices.ContainsFunc(node.Attr, func(a html.Attribute) bool { return a.Key == name })
}

func hasClass(node *html.Node, name string) bool {
	return slices.Contains(strings.Fields(strings.ToLower(attr(node, "class"))), name)
}

// css holds the few properties that carry meaning.
type css map[string]string

var (
	classRule   = regexp.MustCompile(`^\s*\.([\w-]+)\s*\{([^{]*)$`)
	declaration = regexp.MustCompile(`(?i)(?:^|[;\s])(font-weight|font-style|font-family|text-decoration(?:-line)?|text-align|vertical-align|display|white-space|mso-list)\s*:\s*([^;!]{1,200})`)
)

func parseCSS(declarations string) css {
	properties := css{}
	for _, match := range declaration.FindAllStringSubmatch(declarations, -1) {
		properties[strings.ToLower(match[1])] = strings.ToLower(strings.TrimSpace(match[2]))
	}
	return properties
}

// addRules reads the rules for a single class, which is how Google Docs marks emphasis.
func (r *htmlReader) addRules(sheet string) {
	for rule := range strings.SplitSeq(sheet, "}") {
		if match := classRule.FindStringSubmatch(rule); match != nil {
			r.spend(8 * nodeBytes)
			r.classes[match[1]] = parseCSS(match[2])
			delete(r.classes[match[1]], "display") // it may hold only in print, or until a click
		}
	}
}

func (r *htmlReader) cssOf(node *html.Node) css {
	properties := css{}
	for class := range strings.FieldsSeq(attr(node, "class")) {
		maps.Copy(properties, r.classes[class])
	}
	maps.Copy(properties, parseCSS(attr(node, "style")))
	return properties
}

var tagStyles = map[string]style{
	"b": bold, "strong": bold, "dt": bold, "i": italic, "em": italic, "cite": italic, "s": struck, "del": struck, "strike": struck,
	"code": mono, "tt": mono, "kbd": mono, "samp": mono,
}

func styleOf(node *html.Node, properties css, s style) style {
	s |= tagStyles[node.Data]
	if weight := properties["font-weight"]; weight != "" && weight != "inherit" {
		s = s.with(bold, strings.HasPrefix(weight, "bold") || number(weight, 0) >= 600)
	}
	if slant := properties["font-style"]; slant != "" && slant != "inherit" {
		s = s.with(italic, slant != "normal")
	}
	if strings.Contains(properties["text-decoration"]+properties["text-decoration-line"], "line-through") {
		s |= struck
	}
	if (node.Data == "span" || node.Data == "font") && monospace.MatchString(cmp.Or(properties["font-family"], attr(node, "face"))) {
		s |= mono
	}
	return s
}
