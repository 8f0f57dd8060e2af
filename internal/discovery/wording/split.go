package wording

import (
	"regexp"
	"slices"
	"strings"

	"parley/internal/discovery/intent"
	"parley/internal/discovery/terms"
)

// Read returns the statements in an answer, in the writer's own words.
func Read(answer intent.Answer, meanings Meanings) []intent.Statement {
	var statements []intent.Statement
	for _, block := range blocks(answer.Text) {
		if !IsProse(block) {
			statements = append(statements, readNotes(block, answer.Asked, meanings)...)
			continue
		}
		side := answer.Asked
		if side == "" {
			side = intent.Seeks
		}
		for _, passage := range passages(block) {
			statements = append(statements, intent.Statement{Text: passage, Side: side})
		}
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

	var (
		groups []phrase
		asks   bool // whether the last group has a subject of its own yet
		words  = scan(text)
	)
	for _, next := range parts(words, asked, meanings) {
		bare := next.without(spans)
		affirmed, denied := bare.denials(asked != intent.Offers)
		subject := slices.ContainsFunc(affirmed, func(c phrase) bool { _, rest := cue(c, asked, meanings); return len(rest.content()) > 0 })
		stands := subject && (next.apart || standsAlone(affirmed, asked, meanings))
		switch last := len(groups) - 1; {
		case !subject && len(denied) == 0 && (last < 0 || len(next.content()) == 0 && len(bare) == len(next.phrase)):
			// Terms with nothing before them bind the whole answer; bare marks mean nothing.
			if len(bare) < len(next.phrase) {
				groups = append(groups, next.phrase)
			}
		case last < 0 || stands && (asks || next.apart && sideOf(groups[last].without(spans), asked, meanings) != intent.Limit):
			groups, asks = append(groups, next.phrase), stands
		default:
			groups[last], asks = slices.Concat(groups[last], next.phrase), asks || stands
		}
	}

	var statements []intent.Statement
	for _, group := range groups {
		if length := additions.prefix(group); length > 0 && len(groups) > 1 {
			group = group[length:].after(setOf(adverbList))
		}
		side := sideOf(group.without(spans), asked, meanings)
		own := strings.Trim(strings.Join(strings.Fields(group.in(text)), " "), ",;|+ ")
		statements = append(statements, intent.Statement{Text: own, Side: side})
	}
	return statements
}

// without returns p less the words that lie in any of the spans.
func (p phrase) without(spans []terms.Span) phrase {
	if len(spans) == 0 {
		return p
	}
	return slices.DeleteFunc(slices.Clone(p), func(w word) bool {
		return slices.ContainsFunc(spans, func(s terms.Span) bool { return s.Start <= w.start && w.start < s.End })
	})
}

var (
	narration     = setOf(auxiliaryList, "i we it he she they my our you")
	referringBack = setOf("it them this that one another")
	leadIns       = setOf("a an some someone anyone people help advice")
)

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
			apart = !strings.Contains(".!?", sentence.at(len(sentence)-1))
		}
	}
	return all
}

func (p phrase) trimEnd() phrase {
	for len(p) > 1 && setOf(", and plus + - – —")[p.at(len(p)-1)] {
		p = p[:len(p)-1]
	}
	return p
}

var (
	separators = setOf(", and plus + - – — but")
	// "a designer and a bookkeeper", "… and also help with tax"
	nextItem = compile("also|maybe|possibly? a|an|some", "also|maybe? someone|help|advice to|who|with|on", "also *")
)

// breaks returns the places in a sentence where another statement starts.
func breaks(sentence phrase, asked intent.Side, meanings Meanings) []int {
	side, object := cue(sentence, asked, meanings)
	if side == "" {
		side = asked
	}
	if items := listItems(sentence, object); items != nil && side != intent.Offers {
		return items
	}
	var found []int
	start, depth := len(sentence)-len(object), 0
	for i := start + 1; i < len(sentence); i++ {
		switch sentence.at(i - 1) {
		case "(":
			depth++
		case ")":
			depth--
		}
		if depth > 0 || !separators[sentence.at(i-1)] || separators[sentence.at(i)] || len(sentence[start:i].content()) == 0 {
			continue
		}
		before, after := sentence[start:i], sentence[i:]
		next, rest := cue(after.firstClause(), asked, meanings)
		// "I need a designer, and can offer legal advice". In "someone who has
		// done it and can advise", the one who can is not the writer.
		turns := next != "" && side != "" && (next == intent.Offers) != (side == intent.Offers) &&
			len(rest.content()) > 0 && !isCondition(rest) && !vacancy.within(after) &&
			(subjects[after.at(0)] || !before.has(relatives) || sentence.at(i-1) != "and") &&
			(start > 0 || standsAlone(before.clauses(), asked, meanings))
		another := side != intent.Offers && nextItem.prefix(after) > 0 && !before.has(subjects) &&
			(sentence.at(i-1) != "," || continuesList(after)) && (sentence.at(i-2) == "," || isOwnItem(before, after, meanings))
		added := sentence.at(i-2) == "," && sentence.at(i-1) == "plus" && side != intent.Offers
		if turns || another || added {
			found, start = append(found, i), i
		}
		if turns {
			side = next
		}
	}
	return found
}

// isOwnItem tells "a designer for our logo and a lawyer" from "someone to move
// a sofa and a bed", where the second thing belongs to the description of the first.
func isOwnItem(before, after phrase, meanings Meanings) bool {
	if _, described := before.nounPhrase(); len(described) <= 2 || !determiners[after.at(0)] {
		return true
	}
	nouns, _ := after.nounPhrase()
	return len(nouns) > 0 && IsPerson(nouns[len(nouns)-1], meanings) && !before.has(setOf("between"))
}

var conditions = setOf("pay spend afford travel come meet start cover go stretch only manage budget")

// isCondition reports whether what "I can" is a term of a request and no offer.
func isCondition(p phrase) bool { return conditions[p.after(openers).at(0)] }

// continuesList tells ", a lawyer and a coach" from ", an hour a month".
func continuesList(p phrase) bool {
	for i := 1; i < len(p); i++ {
		if p.at(i-1) == "and" && nextItem.prefix(p[i:]) > 0 {
			return true
		}
	}
	return p.at(0) == "also"
}

// firstClause returns p's first clause.
func (p phrase) firstClause() phrase {
	if clauses := p[:min(len(p), 24)].clauses(); len(clauses) > 0 {
		return clauses[0]
	}
	return nil
}

// listItems returns where the later items start if object is a bare list of
// things of one form: "investors, designers and mentors", "Funding, Hiring".
func listItems(sentence, object phrase) []int {
	if len(object) == 0 || object[0].start < sentence[0].start || object.has(unlisted) {
		return nil
	}
	var (
		starts           []int
		agents, capitals = true, true
		offset           = len(sentence) - len(object)
	)
	for start, i := 0, 0; i <= len(object); i++ {
		if i < len(object) && object[i].text != "," && object[i].text != "and" {
			continue
		}
		if item := object[start:i]; len(item) > 0 {
			words := item.content()
			if len(words) == 0 || len(words) > 3 {
				return nil
			}
			agents = agents && agentNoun.MatchString(words[len(words)-1])
			capitals = capitals && item[0].capital && object.at(i) != "and" && !acronym(item)
			starts = append(starts, offset+start)
		}
		start = i + 1
	}
	if len(starts) < 2 || !agents && !(capitals && len(starts) > 2) {
		return nil
	}
	return starts[1:]
}

var unlisted = setOf(relativeList, prepositionList, auxiliaryList, "i we it our my ( : or")

var agentNoun = regexp.MustCompile(`..(er|or|ist|ant|ent|ian|ney|ect|ach|ing|ship|ice)s?$`)

func acronym(p phrase) bool { return len(p) == 1 && len(p[0].text) <= 2 }
