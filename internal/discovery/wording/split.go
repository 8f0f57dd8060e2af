package wording

import (
	"cmp"
	"regexp"
	"slices"
	"sort"
	"strings"

	"parley/internal/discovery/intent"
	"parley/internal/discovery/terms"
)

// Read returns the statements in an answer, in the writer's own words.
func Read(answer intent.Answer, meanings Meanings) []intent.Statement {
	var statements []intent.Statement
	for _, section := range sections(answer) {
		for _, block := range blocks(section.Text) {
			if IsProse(block) {
				statements = append(statements, readProse(block, section.Asked)...)
			} else {
				statements = append(statements, readNotes(block, section.Asked, meanings)...)
			}
			if len(statements) > mostPieces {
				return readProse(oneLine(answer.Text), answer.Asked)
			}
		}
	}
	return statements
}

func readProse(text string, asked intent.Side) []intent.Statement {
	var statements []intent.Statement
	for _, passage := range passages(text) {
		statements = append(statements, intent.Statement{Text: passage, Side: cmp.Or(asked, intent.Seeks)})
	}
	return statements
}

// part is a stretch of an answer that may be a statement, or belong to one.
type part struct {
	phrase
	// apart means that the writer set it apart, as an item of a list.
	apart bool
}

var (
	bullet = regexp.MustCompile(`(?m)(^|\s)(\(?\d{1,2}\)|\(?[a-e]\)\s|[•▪◦●‣])|^\s*(\d{1,2}\.\s|[-*–—+>]+\s?)`)
	// A list that is numbered within one line.
	numbered  = regexp.MustCompile(`(^|\s)\d\.\s`)
	additions = compile("also|plus|additionally|separately|secondly|lastly|finally", "and", "oh and", "on top of that")
)

// readNotes reads a short answer, in which the wording tells statements apart.
func readNotes(text string, asked intent.Side, meanings Meanings) []intent.Statement {
	if strings.HasPrefix(text, "1. ") {
		text = numbered.ReplaceAllString(text, "\n")
	}
	text = bullet.ReplaceAllString(text, "\n")
	_, spans := terms.Read(text)

	var statements []intent.Statement
	groups := gather(parts(scan(text), asked, meanings), spans, asked, meanings)
	for _, group := range groups {
		if length := additions.prefix(group); length > 0 && len(groups) > 1 {
			group = group[length:].after(adverbs)
		}
		if own := tidy(group.in(text)); own != "" {
			statements = append(statements, intent.Statement{Text: own, Side: sideOf(group.without(spans), asked, meanings)})
		}
	}
	return statements
}

var bareLineEnd = regexp.MustCompile(`([^\s.,;:!?|])\s*\n`)

// tidy puts a statement on one line. A line's end becomes a semicolon, so that
// "no weddings" on a line of its own is still a clause of its own.
func tidy(text string) string {
	return strings.Trim(oneLine(bareLineEnd.ReplaceAllString(text, "$1; ")), ",;|+/ ")
}

// gather joins each part that is only background or a detail to its statement.
// spans are where the text states terms.
func gather(all []part, spans []terms.Span, asked intent.Side, meanings Meanings) []phrase {
	var (
		groups []phrase
		asks   bool // whether the last group stands alone yet
	)
	for _, next := range all {
		bare := next.without(spans)
		affirmed, denied := bare.denials(asked != intent.Offers)
		names := slices.ContainsFunc(affirmed, func(clause phrase) bool {
			_, rest := cue(clause, asked, meanings)
			return len(rest.content()) > 0
		})
		detail := names && len(groups) > 0 && asked != intent.Offers && isDetail(affirmed[0], asked, meanings)
		stands := names && !detail && (next.apart || standsAlone(affirmed, asked, meanings))
		says := names || len(denied) > 0 || len(bare) < len(next.phrase)
		switch last := len(groups) - 1; {
		case !says && (last < 0 || len(next.content()) == 0): // bare marks, or a heading
		case last < 0 || stands && (asks || next.apart && sideOf(groups[last].without(spans), asked, meanings) != intent.Limit):
			groups, asks = append(groups, slices.Clone(next.phrase)), stands
		default:
			groups[last], asks = append(groups[last], next.phrase...), asks || stands
		}
	}
	return groups
}

// without returns p less the words that lie in any of the spans, which are in order.
func (p phrase) without(spans []terms.Span) phrase {
	if len(spans) == 0 {
		return p
	}
	return slices.DeleteFunc(slices.Clone(p), func(w word) bool {
		i := sort.Search(len(spans), func(i int) bool { return spans[i].End > w.start })
		return i < len(spans) && spans[i].Start <= w.start
	})
}

var (
	narration     = setOf(auxiliaryList, "i we it he she they my our you")
	referringBack = setOf("it them this that one another")
	leadIns       = setOf("a an some someone anyone people help advice")
)

var preference = compile("preferred|preferable|required|essential|desirable|optional|welcome|ok|okay|fine|helpful|only", "a plus|bonus|must")

// isDetail reports whether a clause only qualifies a request: "Intermediate
// level", "Degree preferred", "about 20 pages".
func isDetail(clause phrase, asked intent.Side, meanings Meanings) bool {
	if side, _ := cue(clause, asked, meanings); side != "" {
		return false
	}
	nouns, _ := clause.nounPhrase()
	ending := clause[max(0, len(clause)-2):]
	return clause.is(0, "about", "around", "ideally", "preferably", "must", "should") || preference.within(ending) ||
		asked != "" && meanings.Is(head(nouns), qualities)
}

// standsAlone reports whether a sentence asks or offers something, where another
// would only give the background or a detail.
func standsAlone(clauses []phrase, asked intent.Side, meanings Meanings) bool {
	for _, clause := range clauses {
		if side, rest := cue(clause, asked, meanings); side != "" && len(rest.content()) > 0 {
			// "Who can get it back?" leans on what came before, and "I can pay" is a term.
			return (len(rest.content()) > 3 || !rest.has(referringBack)) && (side != intent.Offers || asked == intent.Offers || !isCondition(rest))
		}
	}
	first := clauses[0]
	if additions.prefix(first) > 0 || leadIns[first.at(0)] && len(first) > 1 && (!first.has(auxiliaries) || first.has(relatives)) {
		return true
	}
	nouns, rest := first.nounPhrase()
	if asked == intent.Offers && subjects[first.at(0)] {
		return !auxiliaries[first.at(1)]
	}
	if asked == "" && subjects[first.at(0)] {
		return isServing(first[1:], meanings) // "I teach maths" offers, where "I run a bakery" is background
	}
	if !first[0].isContent() && !IsPerson(head(nouns), meanings) {
		return false // "80,000 words"
	}
	// A short noun phrase, which ends at a preposition or not at all. "Bring a racket" is none.
	return len(nouns) > 0 && len(nouns) <= 4 && !first.has(narration) && !functionWords[first.at(0)] &&
		(len(rest) == 0 || prepositions[rest.at(0)] || rest.at(0) == "and")
}

// parts cuts an answer into sentences, and those where a new statement starts in one.
func parts(words phrase, asked intent.Side, meanings Meanings) []part {
	var all []part
	apart := false
	for _, sentence := range words.sentences() {
		start := 0
		for _, at := range breaks(sentence, asked, meanings) {
			all = append(all, part{sentence[start:at].trimEnd(), apart})
			start, apart = at, true
		}
		all = append(all, part{sentence[start:], apart})
		if len(sentence) > 1 || sentence[0].text == "\n" {
			apart = !strings.Contains(".!?", sentence.last())
		}
	}
	return all
}

func (p phrase) trimEnd() phrase {
	for len(p) > 1 && separators[p.last()] && p.last() != "but" {
		p = p[:len(p)-1]
	}
	return p
}
