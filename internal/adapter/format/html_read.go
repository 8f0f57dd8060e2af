package format

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"parley/internal/core/fault"
	"parley/internal/core/outline"
)

type htmlReader struct {
	*job
	classes map[string]css
	blocks  []block
	spans   []span   // of the block being read
	spaced  bool     // whether they end in a space
	levels  []*frame // the latest items of a list that is written flat, as Word and Google Docs do
}

// place is what a node inherits.
type place struct {
	in           []*frame
	isHeading    bool
	level        int
	style        style
	link, shift  string
	keepsNewline bool
}

var errTangled = fault.New(fault.Invalid, "That page is nested too deeply, or leaves too many tags open. Save it again from a browser.")

func readHTML(j *job, text string) (outline.Imported, error) {
	if !j.weighHTML(text) {
		return outline.Imported{}, errTangled
	}
	root, err := html.ParseWithOptions(strings.NewReader(text), html.ParseOptionEnableScripting(false))
	if err != nil {
		return outline.Imported{}, errTangled
	}
	r, title := &htmlReader{job: j, classes: map[string]css{}}, ""
	for node := range root.Descendants() {
		if node.Type == html.ElementNode && node.Namespace == "" && node.FirstChild != nil {
			switch node.Data {
			case "title":
				title = cmp.Or(title, node.FirstChild.Data)
			case "style":
				r.addRules(node.FirstChild.Data)
			}
		}
	}
	r.inside(root, place{})
	return j.imported("html", title, r.blocks), nil
}

func tags(names string) map[string]bool {
	set := map[string]bool{}
	for name := range strings.FieldsSeq(names) {
		set[name] = true
	}
	return set
}

var (
	reopened  = tags("b big code em font i nobr s small strike strong tt u")
	unseen    = tags("title style template noembed noframes datalist rp rt annotation")
	embedded  = tags("iframe object embed video audio canvas frame")
	blockTags = tags("address article aside body caption center dd details dialog div dl dt fieldset figcaption figure footer form " +
		"header hgroup legend li main nav option p section summary td textarea th tr")
)

// weighHTML counts the tree before it is built: a parser copies each emphasis left open into every later paragraph.
func (j *job) weighHTML(text string) bool {
	const mostOpen, mostAlike = 64, 3 // a parser forgets the fourth
	type tag struct{ name, raw string }
	var open []tag
	for tokens := html.NewTokenizer(strings.NewReader(text)); len(open) <= mostOpen; j.spend(nodeBytes * (1 + len(open))) {
		kind := tokens.Next()
		if kind == html.ErrorToken {
			return true
		}
		raw := string(tokens.Raw())
		name, _ := tokens.TagName()
		if !reopened[string(name)] {
			continue
		}
		this, last, alike := tag{string(name), raw}, -1, 0
		for i, t := range open {
			if t.name == this.name {
				last = i
			}
			if t == this {
				alike++
			}
		}
		if kind != html.EndTagToken && alike < mostAlike {
			open = append(open, this)
		} else if kind == html.EndTagToken && last >= 0 {
			open = slices.Delete(open, last, last+1)
		}
	}
	return false
}

// inside reads a node's children as whole blocks.
func (r *htmlReader) inside(parent *html.Node, at place) {
	r.children(parent, at)
	r.flush(at)
}

func (r *htmlReader) children(parent *html.Node, at place) {
	for node := range parent.ChildNodes() {
		r.node(node, at)
	}
}

func (r *htmlReader) flush(at place) {
	if at.isHeading {
		r.blocks = append(r.blocks, newHeading(at.in, at.level, r.spans)...)
	} else {
		r.blocks = append(r.blocks, newParagraph(at.in, r.spans)...)
	}
	r.spans = nil
}

var htmlSpace = regexp.MustCompile(`[ \t\n\f]{2,}|[\t\n\f]`)

func (r *htmlReader) write(text string, at place) {
	if !at.keepsNewline {
		if text = htmlSpace.ReplaceAllString(text, " "); r.spaced {
			text = strings.TrimPrefix(text, " ")
		}
	}
	if text != "" {
		r.spans, r.spaced = append(r.spans, r.span(shifted(text, at.shift), at.style, at.link)), strings.HasSuffix(text, " ")
	}
}

func (r *htmlReader) node(node *html.Node, outer place) {
	if node.Type == html.TextNode {
		r.write(node.Data, outer)
	}
	if node.Type != html.ElementNode || unseen[node.Data] {
		return
	}
	properties, at := r.cssOf(node), outer
	at.style = styleOf(node, properties, at.style)
	at.shift = cmp.Or(properties["vertical-align"], at.shift)
	at.keepsNewline = at.keepsNewline || strings.HasPrefix(properties["white-space"], "pre")
	switch tag := node.Data; {
	case tag == "script":
		r.leftOut("Scripts")
	case hasAttr(node, "hidden") || properties["display"] == "none":
		r.warn("Hidden text was left out.")
	case properties["mso-list"] == "ignore": // a bullet or number, typed out
	case tag == "sdfield" && attr(node, "type") == "PAGE": // LibreOffice's page number
	case embedded[tag]:
		r.leftOut("Embedded pages, video and sound")
	case tag == "svg":
		r.leftOut("Pictures")
	case tag == "img":
		r.picture(node, at)
	case tag == "br":
		r.spans = append(r.spans, span{text: "\n"})
	case tag == "input" && strings.EqualFold(attr(node, "type"), "checkbox"):
		r.write(map[bool]string{false: boxOpen, true: boxDone}[hasAttr(node, "checked")]+" ", place{})
	case tag == "input" && !strings.EqualFold(attr(node, "type"), "hidden"):
		r.leftOut("Form fields")
	case tag == "a" && attr(node, "aria-hidden") == "true": // the ¶ beside a heading
	case tag == "a":
		at.link = r.safeLink(unwrapped(attr(node, "href")))
		r.children(node, at)
	case tag == "sup" || tag == "sub":
		at.shift = tag
		r.children(node, at)
	case tag == "q":
		r.write("“", at)
		r.children(node, at)
		r.write("”", at)
	default:
		if !r.block(node, properties, outer, at) {
			r.children(node, at)
		}
	}
}

// unwrapped takes off the redirect that Google Docs puts around each link.
func unwrapped(address string) string {
	if query, ok := strings.CutPrefix(address, "https://www.google.com/url?"); ok {
		values, _ := url.ParseQuery(query) // it returns what it could read
		return cmp.Or(values.Get("q"), address)
	}
	return address
}

func (r *htmlReader) picture(node *html.Node, at place) {
	source, words := attr(node, "src"), attr(node, "alt")
	if at.link == "" && bareAddress.MatchString(source) {
		r.warn(picturesAsLinks)
		at.link, words = r.safeLink(source), cmp.Or(words, "Picture")
	} else {
		r.leftOut("Pictures")
	}
	r.write(words, at)
}

var (
	headingTag    = regexp.MustCompile(`^h[1-6]$`)
	wordListLevel = regexp.MustCompile(`level(\d)`)
	docsListLevel = regexp.MustCompile(`lst-kix_\w+-(\d)`)
	typedNumber   = regexp.MustCompile(`^\(?(\w+)[.)]`)
)

// block reads an element that stands on lines of its own, and reports whether it was one.
func (r *htmlReader) block(node *html.Node, properties css, outer, at place) bool {
	tag := node.Data
	isHeading := headingTag.MatchString(tag)
	if !isHeading && !blockTags[tag] && !slices.Contains([]string{"blockquote", "ul", "ol", "menu", "pre", "table", "hr"}, tag) {
		return false
	}
	r.flush(outer)
	switch level := wordListLevel.FindStringSubmatch(properties["mso-list"]); {
	case (tag == "h1" || tag == "p") && len(r.blocks) == 0 && (hasClass(node, "title") || hasClass(node, "msotitle")):
		at.isHeading, at.level = true, 0
	case isHeading:
		at.isHeading, at.level = true, number(tag[1:], 1)
	case level != nil && tag == "p":
		item := &frame{}
		if typed := typedNumber.FindStringSubmatch(strings.TrimSpace(r.wordMarker(node))); typed != nil {
			item = &frame{numbered: true, number: number(typed[1], 1+int(typed[1][0]|' ')-'a')}
		}
		at.in = r.flatItem(at.in, number(level[1], 1)-1, item)
	case tag == "blockquote":
		at.in = within(at.in, &frame{quote: true})
	case tag == "ul" || tag == "ol" || tag == "menu":
		r.list(node, at)
		return true
	case tag == "pre":
		r.listing(node, at)
		return true
	case tag == "hr":
		r.blocks = append(r.blocks, block{kind: rule, in: at.in})
	case tag == "table" && !isLayout(node):
		r.table(node, at)
		return true
	}
	r.inside(node, at)
	return true
}

func (r *htmlReader) wordMarker(paragraph *html.Node) string {
	for node := range paragraph.Descendants() {
		if parseCSS(attr(node, "style"))["mso-list"] == "ignore" {
			return verbatim(node)
		}
	}
	return ""
}

func (r *htmlReader) flatItem(in []*frame, depth int, item *frame) []*frame {
	r.levels = append(r.levels[:min(max(depth, 0), len(r.levels))], item)
	for _, f := range r.levels {
		in = within(in, f)
	}
	return in
}

func (r *htmlReader) list(list *html.Node, outer place) {
	at, next := outer, number(attr(list, "start"), 1)
	flat := docsListLevel.FindStringSubmatch(attr(list, "class"))
	for node := range list.ChildNodes() {
		if node.Type == html.ElementNode && node.Data == "li" {
			r.flush(at)
			item := &frame{numbered: list.Data == "ol", number: number(attr(node, "value"), next)}
			if at.in, next = within(outer.in, item), item.number+1; flat != nil {
				at.in = r.flatItem(outer.in, number(flat[1], 0), item)
			}
		}
		if last := len(r.blocks) - 1; (node.Data == "ul" || node.Data == "ol") && len(at.in) == len(outer.in) && last >= 0 {
			// LibreOffice ends a list where the kind of marker changes, and opens two.
			if n, item := shared(r.blocks[last].in, outer.in); n == len(outer.in) && item != nil && !item.quote {
				at.in = within(outer.in, item)
			}
		}
		r.node(node, at) // what stands between items belongs to the one before
	}
	r.flush(at)
}

func verbatim(parent *html.Node) string {
	var text strings.Builder
	for node := range parent.Descendants() {
		if node.Type == html.TextNode && node.Parent.Data != "script" && node.Parent.Data != "style" {
			text.WriteString(node.Data)
		} else if node.Type == html.ElementNode && (node.Data == "br" || node.Data == "div" && node.PrevSibling != nil) {
			text.WriteByte('\n')
		}
	}
	return text.String()
}

var languageClass = regexp.MustCompile(`(?:\blang(?:uage)?-|sourceCode )(\S+)`)

func (r *htmlReader) listing(pre *html.Node, at place) {
	b := block{kind: listing, in: at.in, code: strings.TrimSuffix(printable(verbatim(pre)), "\n")}
	classes := attr(pre, "class")
	if pre.FirstChild != nil {
		classes = attr(pre.FirstChild, "class") + " " + classes
	}
	if language := languageClass.FindStringSubmatch(classes); language != nil {
		b.language = language[1]
	}
	if strings.TrimSpace(b.code) != "" {
		r.blocks = append(r.blocks, b)
	}
}
