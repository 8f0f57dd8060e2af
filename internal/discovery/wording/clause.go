package wording

import (
	"slices"
	"strings"
)

var abbreviations = setOf("e.g i.e eg ie etc vs dr mr mrs ms prof st inc ltd co approx no sr jr incl esp yrs yr min max ca u.s u.k ph.d al fig")

// endsSentence reports whether the mark at i is the last of its sentence.
func (p phrase) endsSentence(i int) bool {
	switch p[i].text {
	case "\n", ";", "•", "|":
		return true
	case "!", "?":
		return !strings.ContainsAny(p.at(i+1), "!?)")
	case ".":
		previous := p.at(i - 1)
		return p.at(i+1) != "." && p.at(i+1) != ")" && !abbreviations[previous] && (len(previous) != 1 || previous == "." || previous[0] <= '9')
	}
	return false
}

// sentences cuts p after each sentence, outside brackets.
func (p phrase) sentences() []phrase {
	var (
		all          []phrase
		start, depth int
	)
	for i, w := range p {
		switch {
		case w.text == "(" && slices.ContainsFunc(p[i:min(len(p), i+40)], func(w word) bool { return w.text == ")" }):
			depth++
		case w.text == ")":
			depth = max(0, depth-1)
		case depth == 0 && p.endsSentence(i):
			all, start = append(all, p[start:i+1]), i+1
		}
	}
	if start < len(p) {
		all = append(all, p[start:])
	}
	return all
}

var (
	clauseMarks = setOf(", : ( ) - – — ; . ! ? • |")
	// A clause that starts like this needs no comma before it.
	clauseStarts = compile(
		"but|although|though|except|excluding",
		"and|so i|we? do|can|will|am|are? not|never|no",
		"and|so i|we? am|are|would? also|now? want|need|looking|seeking|love|hoping", "and|so i|we am|are? also? happy|can|offer",
		"and now|i|we",
		"rather than", "instead of",
	)
)

// clauses cuts p at punctuation, which it drops, and before a new subject or a contrast.
func (p phrase) clauses() []phrase {
	var all []phrase
	start := 0
	cut := func(end, next int) {
		if end > start {
			all = append(all, p[start:end])
		}
		start = next
	}
	for i, w := range p {
		switch {
		case w.text == "." && !p.endsSentence(i):
		case clauseMarks[w.text] || w.text == "\n":
			cut(i, i+1)
		case clauseStarts.prefix(p[i:]) > 0 && !(w.text == "but" && p.at(i-1) == "anything"):
			cut(i, i)
		}
	}
	cut(len(p), len(p))
	return all
}

var (
	// refusals deny what follows them, whatever the statement's side.
	refusals = compile(
		"anything|everything but|except", "except|excluding", "rather than", "instead of",
		"not|no longer? currently|really? looking|interested|seeking|hiring|after|open for|in|to?",
		"not|never need|want", "no longer need|want",
		"no|not|neither|nothing",
	)
	// inabilities deny an offer. In a request they only describe the trouble.
	inabilities = compile(
		"can|will|would? not|never|no longer|more?",
		"stopped|quit doing|offering|taking?", "gave|given up", "retired from", "done|through with", "out of the?",
	)
	// These hold a negative, and rule nothing out.
	reassurances = compile(
		"no * *? too", "still no", "not only|just|sure|mind|wait|picky|fussy|matter|hesitate|necessarily|essential|required|needed",
		"no * *? needed|required|necessary|taken|attached", "no charge|fee|fees|cost|win|problem|worries|strings|obligation|pressure|idea|matter|rush|preference|experience",
	)
	subjects    = setOf("i we")
	negatives   = setOf("no not never")
	nowadays    = compile("any more|longer", "no longer|more", "these days")
	instead     = setOf("only just now instead but still can happy offer nowadays")
	alternative = setOf("or nor")
	// denialFillers lead from a negative to the thing denied.
	denialFillers = setOf(determinerList, auxiliaryList, adverbList, "longer even for to on in with take taking offer offering provide providing accept accepting handle doing interested available able")
)

// denial returns what a clause rules out. wanting says that it is part of a request.
func (p phrase) denial(wanting bool) (denied phrase, found bool) {
	if reassurances.within(p) {
		return nil, false
	}
	rest, found := refusals.opening(p)
	if lead := p[:len(p)-len(rest)]; found && wanting && lead.has(subjects) && negatives[lead.at(len(lead)-1)] {
		return nil, false // "I am not technical", "we have no website"
	}
	if !found && !wanting {
		rest, found = inabilities.opening(p)
	}
	if start, end, ended := nowadays.find(rest); ended && (found || !wanting && p.has(negatives)) {
		rest, found = slices.Concat(rest[:start], rest[end:]), true
	}
	return rest.after(denialFillers), found
}

// denials sorts a sentence's clauses into what it affirms and what it rules out.
func (p phrase) denials(wanting bool) (affirmed, denied []phrase) {
	clauses := p.clauses()
	for i := 0; i < len(clauses); i++ {
		thing, found := clauses[i].denial(wanting)
		if !found {
			affirmed = append(affirmed, clauses[i])
			continue
		}
		denied = append(denied, thing)
		// "No weddings, parties or funerals": a list runs on to its "or".
		rest := clauses[i+1:]
		last := slices.IndexFunc(rest, func(c phrase) bool { return c.has(alternative) || len(c) > 3 })
		if last >= 0 && rest[last].has(alternative) && !rest[last].has(subjects) && !rest[last].has(setOf("only just but")) {
			denied, i = append(denied, rest[:last+1]...), i+last+1
		}
	}
	if len(denied) > 0 && !wanting && nowadays.within(p) {
		// What stands beside "not any more" is its reason, unless it says what they do instead.
		affirmed = slices.DeleteFunc(affirmed, func(c phrase) bool { return !c.has(instead) })
	}
	return affirmed, denied
}

var nounPhraseEnds = setOf(prepositionList, relativeList, auxiliaryList, "i we you me us it them and or but if so please ideally preferably wanted needed required welcome")

// nounPhrase splits p into the content words of its first noun phrase, whose
// last is its head, and what follows.
func (p phrase) nounPhrase() (nouns []string, rest phrase) {
	p = p.after(determiners)
	if p.at(0) == "of" { // "a couple of"
		p = p[1:].after(determiners)
	}
	for i, w := range p {
		// A participle after a plural starts a description: "founders building", "people interested".
		describes := isPlural(p.at(i-1)) && (strings.HasSuffix(w.text, "ing") || strings.HasSuffix(w.text, "ed")) && i+1 < len(p) ||
			p.at(i-1) == "someone" || p.at(i-1) == "anyone"
		if nounPhraseEnds[w.text] || i > 0 && determiners[w.text] || w.isMark() && w.text != "/" || describes {
			return p[:i].content(), p[i:]
		}
	}
	return p.content(), nil
}
