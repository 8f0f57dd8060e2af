// Package wording is the local tier's English grammar. It splits an answer into
// statements, tells their side, and takes statements and bios apart.
//
// It knows function words and set phrases of asking and offering. For what any
// other word means it asks a Meanings, which the encoder stands behind.
package wording

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// word is a word in lower case, or a mark of punctuation, and where it stands in its text.
type word struct {
	text       string
	start, end int
	capital    bool
}

// phrase is a run of words.
type phrase []word

var contractions = map[string][]string{
	"can't": {"can", "not"}, "cant": {"can", "not"}, "cannot": {"can", "not"},
	"won't": {"will", "not"}, "wont": {"will", "not"}, "dont": {"do", "not"},
	"im": {"i", "am"}, "ive": {"i", "have"}, "let's": {"let", "us"},
	"it's": {"it", "is"}, "that's": {"that", "is"}, "who's": {"who", "is"}, "there's": {"there", "is"},
	"anymore": {"any", "more"}, "&": {"and"},
	"wanna": {"want", "to"}, "gotta": {"need", "to"}, "gonna": {"going", "to"},
	"somebody": {"someone"}, "anybody": {"anyone"}, "pls": {"please"},
}

var endings = [][2]string{{"n't", "not"}, {"'m", "am"}, {"'re", "are"}, {"'ve", "have"}, {"'ll", "will"}, {"'d", "would"}, {"'s", ""}}

func isWordPart(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) }

// scan cuts text into words, spelling out contractions.
func scan(text string) phrase {
	var words phrase
	for at := 0; at < len(text); {
		r, size := utf8.DecodeRuneInString(text[at:])
		end := at + size
		if isWordPart(r) {
			end = wordEnd(text, at)
		}
		if !unicode.IsSpace(r) || r == '\n' {
			for _, part := range spellOut(strings.ReplaceAll(strings.ToLower(text[at:end]), "’", "'")) {
				words = append(words, word{part, at, end, unicode.IsUpper(r)})
			}
		}
		at = end
	}
	return words
}

// wordEnd keeps together "co-founder", "don't", "node.js", "1,200" and "C++".
func wordEnd(text string, at int) int {
	var previous rune
	for at < len(text) {
		r, size := utf8.DecodeRuneInString(text[at:])
		next, _ := utf8.DecodeRuneInString(text[at+size:])
		joins := isWordPart(next) && strings.ContainsRune("-'’.", r) ||
			unicode.IsDigit(previous) && unicode.IsDigit(next) && (r == ',' || r == ':') ||
			!isWordPart(next) && (r == '+' || r == '#')
		if !isWordPart(r) && !joins {
			break
		}
		previous, at = r, at+size
	}
	return at
}

func spellOut(text string) []string {
	if parts, ok := contractions[text]; ok {
		return parts
	}
	for _, ending := range endings {
		if stem, ok := strings.CutSuffix(text, ending[0]); ok && stem != "" {
			return strings.Fields(stem + " " + ending[1])
		}
	}
	return []string{text}
}

// set is a set of words.
type set map[string]bool

func setOf(lists ...string) set {
	words := set{}
	for _, text := range strings.Fields(strings.Join(lists, " ")) {
		words[text] = true
	}
	return words
}

const (
	determinerList  = "a an the some any another other more few several my our your their his her its this these those each every one two three four couple"
	prepositionList = "for to with in on at of from by about into over under near around across through during after before between as via per without within like regarding"
	relativeList    = "who that which whose whom where when whoever what how"
	auxiliaryList   = "am is are was were be been being have has had do does did can could will would shall should may might must"
	pronounList     = "i we me us you he she it they him them myself ourselves mine yours someone anyone something anything everything everyone nobody nothing"
	adverbList      = "also just really currently now still actively always mainly mostly ideally preferably especially very please honestly simply only desperately urgently definitely sadly unfortunately sorry maybe perhaps possibly probably someday eventually actually too quite even primarily hopefully happily gladly badly seriously truly additionally"
	linkList        = "and or but so plus nor if because while than then"
)

var (
	determiners  = setOf(determinerList)
	prepositions = setOf(prepositionList)
	relatives    = setOf(relativeList)
	adverbs      = setOf(adverbList)
	auxiliaries  = setOf(auxiliaryList)
	// openers may come between the start of a clause and its verb.
	openers       = setOf("i we am are have been do and but so plus hi hello oh well yes", adverbList)
	functionWords = setOf(determinerList, prepositionList, relativeList, auxiliaryList, pronounList, adverbList, linkList,
		"no not yes up out off down there here all both much many lot lots bit etc e.g i.e eg ie own same such ever thanks thank hi hello")
)

func (w word) isMark() bool {
	r, _ := utf8.DecodeRuneInString(w.text)
	return !isWordPart(r)
}

// isContent reports whether the word means something alone.
func (w word) isContent() bool {
	return !functionWords[w.text] && strings.ContainsFunc(w.text, unicode.IsLetter)
}

func isPlural(text string) bool {
	return strings.HasSuffix(text, "s") && !strings.HasSuffix(text, "ss") && !strings.HasSuffix(text, "ics") ||
		text == "people" || strings.HasSuffix(text, "men")
}

// at returns the word at i, or "" if there is none.
func (p phrase) at(i int) string {
	if i < 0 || i >= len(p) {
		return ""
	}
	return p[i].text
}

func (p phrase) index(words set) int {
	return slices.IndexFunc(p, func(w word) bool { return words[w.text] })
}

func (p phrase) has(words set) bool { return p.index(words) >= 0 }

// last returns the last word, or "" if there is none.
func (p phrase) last() string { return p.at(len(p) - 1) }

// is reports whether the word at i is one of those given.
func (p phrase) is(i int, choices ...string) bool { return slices.Contains(choices, p.at(i)) }

// find returns where a word first stands in p, or -1.
func (p phrase) find(text string) int {
	return slices.IndexFunc(p, func(w word) bool { return w.text == text })
}

// contains reports whether p has any of the words given.
func (p phrase) contains(choices ...string) bool {
	return slices.ContainsFunc(p, func(w word) bool { return slices.Contains(choices, w.text) })
}

// after returns p without its leading marks and words of that set.
func (p phrase) after(words set) phrase {
	for len(p) > 0 && (words[p[0].text] || p[0].isMark()) {
		p = p[1:]
	}
	return p
}

// content returns the words that mean something alone.
func (p phrase) content() []string {
	var words []string
	for _, w := range p {
		if w.isContent() {
			words = append(words, w.text)
		}
	}
	return words
}

// in returns the part of text that p was scanned from.
func (p phrase) in(text string) string {
	if len(p) == 0 {
		return ""
	}
	return text[p[0].start:p[len(p)-1].end]
}

// Words returns the words of a text that mean something alone, in lower case.
func Words(text string) []string { return scan(text).content() }

// Quote puts a person's words between quotation marks, on one line. It cuts a
// long text at a word.
func Quote(text string) string {
	const longest = 200
	text = strings.TrimRight(oneLine(text), ".,; ")
	if runes := []rune(text); len(runes) > longest {
		text = string(runes[:longest])
		if space := strings.LastIndexByte(text, ' '); space > 0 {
			text = text[:space]
		}
		text = strings.TrimRight(text, ".,;: ") + "…"
	}
	return "“" + text + "”"
}
