package channel

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/idna"
	"golang.org/x/net/publicsuffix"
)

// draft is a message on its way into a channel's markup.
type draft struct {
	Traits
	origin string
	blocks []block
	// pending is text that has yet to be made safe. It is kept whole, so that an
	// address cannot be put together from harmless parts.
	pending strings.Builder
}

// block is a paragraph, as words and marks that must not be cut.
type block struct {
	words  []string
	fenced bool
}

func (d *draft) begin(fenced bool) {
	d.flush()
	d.blocks = append(d.blocks, block{fenced: fenced && d.Markup.Fence != ""})
}

func (d *draft) add(word string) {
	last := &d.blocks[len(d.blocks)-1]
	last.words = append(last.words, word)
}

// quote adds a paragraph in which nothing is markup or a link.
func (d *draft) quote(text, mark string) {
	if text == "" {
		return
	}
	d.begin(false)
	d.mark(mark)
	d.addInert(text)
	d.mark(mark)
}

func (d *draft) text(text string) { d.pending.WriteString(text) }

func (d *draft) mark(mark string) {
	if mark != "" {
		d.flush()
		d.add(mark)
	}
}

var (
	words   = regexp.MustCompile(`\S+|\s+`)
	ownPath = regexp.MustCompile(`^(/[\w-]+)*/?$`)
)

// own reports whether a URL is a page of this server. No other becomes a link:
// an agent's answer may repeat what a stranger or a web page wrote.
func (d *draft) own(url string) bool {
	path, ok := strings.CutPrefix(url, d.origin)
	return ok && d.origin != "" && ownPath.MatchString(path) && len(url) < d.Longest/4
}

func (d *draft) flush() {
	text := d.pending.String()
	d.pending.Reset()
	for _, word := range words.FindAllString(text, -1) {
		url := strings.TrimRight(strings.TrimPrefix(word, "("), ".,;:!?)")
		if before, after, _ := strings.Cut(word, url); d.own(url) {
			d.add(before + d.linked(url, url) + after)
		} else {
			d.addInert(word)
		}
	}
}

func (d *draft) linked(label, url string) string {
	if d.Markup.Link == nil {
		return url
	}
	return d.Markup.Link(d.escape(label), d.escape(url))
}

func (d *draft) link(label, url string) {
	if strings.HasPrefix(url, "/") {
		url = d.origin + url
	}
	switch {
	case label == "" || label == url:
		d.text(url)
	case d.own(url) && d.Markup.Link != nil && len(label) < d.Longest/16:
		d.flush()
		d.add(d.linked(inert(label), url))
	default:
		d.text(label + " (" + url + ")")
	}
}

func (d *draft) escape(text string) string {
	if d.Markup.Escape == nil {
		return text
	}
	return d.Markup.Escape(text)
}

func (d *draft) addInert(text string) {
	most := max(d.Longest/8, utf8.UTFMax) // leaves room for any escaping
	for _, word := range words.FindAllString(inert(text), -1) {
		for word != "" {
			end := min(len(word), most)
			for end < len(word) && !utf8.RuneStart(word[end]) {
				end--
			}
			d.add(d.escape(word[:end]))
			word = word[end:]
		}
	}
}

var (
	dotted  = regexp.MustCompile(`(?i)\.(xn--[a-z0-9-]+|[a-z]+|\pL+)`)
	numeric = regexp.MustCompile(`(\d+\.\d+\.\d+)\.(\d)`)
)

// inert breaks what a messaging app would turn into a link, as in example[.]com,
// and drops the characters that hide or reorder text.
func inert(text string) string {
	text = strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return -1
		}
		return r
	}, text)
	text = numeric.ReplaceAllString(strings.ReplaceAll(text, "://", "[:]//"), "$1[.]$2")
	return dotted.ReplaceAllStringFunc(text, func(ending string) string {
		ascii, _ := idna.ToASCII(strings.ToLower(ending[1:])) // what fails is no domain
		if _, listed := publicsuffix.PublicSuffix("example." + ascii); listed {
			return "[.]" + ending[1:]
		}
		return ending
	})
}

// messages packs the draft into as few as fit, and cuts between paragraphs where it can.
func (d *draft) messages() (messages []string) {
	const gap = "\n\n"
	d.flush()
	for _, b := range d.blocks {
		for _, part := range d.cut(b) {
			if last := len(messages) - 1; last >= 0 && len(messages[last])+len(gap)+len(part) <= d.Longest {
				messages[last] += gap + part
			} else {
				messages = append(messages, part)
			}
		}
	}
	return messages
}

// cut returns a block in parts that each fit a message.
func (d *draft) cut(b block) (parts []string) {
	var opening, closing string
	if b.fenced {
		opening, closing = d.Markup.Fence+"\n", "\n"+d.Markup.Fence
	}
	room := d.Longest - len(opening) - len(closing)
	for rest := b.words; len(rest) > 0; {
		end, size, lineEnd := 1, len(rest[0]), 0
		for ; end < len(rest) && size+len(rest[end]) <= room; end++ {
			if size += len(rest[end]); size > room/2 && strings.Contains(rest[end], "\n") {
				lineEnd = end + 1
			}
		}
		if end < len(rest) && lineEnd > 0 {
			end = lineEnd
		}
		text := strings.TrimRight(strings.Join(rest[:end], ""), " \t\n")
		if !b.fenced {
			text = strings.TrimSpace(text)
		}
		if rest = rest[end:]; text != "" {
			parts = append(parts, opening+text+closing)
		}
	}
	return parts
}
