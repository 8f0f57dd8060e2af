package wording

import (
	"regexp"
	"strings"

	"parley/internal/discovery/intent"
)

var (
	separators = setOf(", and plus + - – — but")
	// "a designer and a bookkeeper", "… and also help with tax"
	nextItem = compile(
		"also|maybe|possibly? a|an|some", "also|maybe? someone|help|advice|feedback|tips to|who|with|on", "also *",
		"i|we am|are? also looking|need|want|seeking",
	)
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
		at := joint{sentence[start:i], sentence[i:], sentence.at(i - 1), sentence.at(i-2) == ","}
		next := at.turn(side, asked, meanings)
		// Without a cue at the start, what came before may be mere background.
		if next != "" && (start > 0 || standsAlone(at.before.clauses(), asked, meanings)) {
			found, start, side = append(found, i), i, next
		} else if side != intent.Offers && at.addsRequest(meanings) {
			found, start = append(found, i), i
		}
	}
	return found
}

// joint is a separator in a sentence, with what lies on each side of it.
type joint struct {
	before, after phrase
	separator     string
	afterComma    bool
}

// turn returns the new side if the writer turns from asking to offering, or
// back: "I need a designer, and can offer legal advice".
func (j joint) turn(side, asked intent.Side, meanings Meanings) intent.Side {
	next, rest := cue(j.after.firstClause(), asked, meanings)
	if next == "" || side == "" || (next == intent.Offers) == (side == intent.Offers) {
		return ""
	}
	// In "someone who has done it and can advise", the one who can is not the writer.
	describesOther := j.separator == "and" && j.before.has(relatives) && !subjects[j.after.at(0)]
	if describesOther || len(rest.content()) == 0 || isCondition(rest) || vacancy.within(j.after) {
		return ""
	}
	return next
}

// addsRequest reports whether another thing is asked for after the separator.
func (j joint) addsRequest(meanings Meanings) bool {
	switch {
	case j.afterComma && j.separator == "plus":
		return true
	case nextItem.prefix(j.after) == 0 || j.before.has(subjects):
		return false
	case j.separator == "," && !continuesList(j.after):
		return false
	}
	return j.afterComma || isOwnItem(j.before, j.after, meanings)
}

// isOwnItem tells "a designer for our logo and a lawyer" from "someone to move
// a sofa and a bed", where the second thing belongs to the description of the first.
func isOwnItem(before, after phrase, meanings Meanings) bool {
	if _, described := before.nounPhrase(); len(described) <= 2 || !determiners[after.at(0)] {
		return true
	}
	nouns, _ := after.nounPhrase()
	return len(nouns) > 0 && IsPerson(nouns[len(nouns)-1], meanings) && !before.contains("between")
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
	return p.at(0) == "also" || p.is(0, "help", "advice", "feedback")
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
		starts   []int
		wholes   int // items that could be asked for alone
		capitals = true
		offset   = len(sentence) - len(object)
	)
	for start, i := 0, 0; i <= len(object); i++ {
		spacedSlash := object.at(i) == "/" && i > 0 && object[i].start > object[i-1].end
		if !object.is(i, ",", "and", "") && !spacedSlash {
			continue
		}
		if item := object[start:i]; len(item) > 0 {
			words := item.content()
			if len(words) == 0 || len(words) > 3 {
				return nil
			}
			if agentNoun.MatchString(head(words)) || favours[head(words)] {
				wholes++
			}
			capitals = capitals && item[0].capital && object.at(i) != "and" && !acronym(item)
			starts = append(starts, offset+start)
		}
		start = i + 1
	}
	if mostly := 3*wholes >= 2*len(starts); len(starts) > 1 && mostly && !sharesHead(object) || len(starts) > 2 && capitals {
		return starts[1:]
	}
	return nil
}

// sharesHead is true of "marketing and sales advice", whose last word serves both.
func sharesHead(list phrase) bool {
	nouns := list.content()
	return len(nouns) == 3 && list.after(determiners).at(1) == "and" && strings.HasSuffix(nouns[0], "ing") && favours[nouns[2]]
}

var favours = setOf("help advice feedback tips introductions intros support")

var unlisted = setOf(relativeList, prepositionList, auxiliaryList, "i we it our my ( : or")

var agentNoun = regexp.MustCompile(`..(er|or|ist|ant|ent|ian|ney|ect|ach|ing|ship|ice)s?$`)

func acronym(p phrase) bool { return len(p) == 1 && len(p[0].text) <= 2 }
