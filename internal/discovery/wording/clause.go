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
		"and|so i|we? am|are|would? also|now? want|need|looking|searching|seeking|love|hoping", "and|so i|we am|are? also? happy|can|offer",
		"and now|i|we", "and|so would like",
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
		case searching.prefix(p[i:]) > 0 && describesWriter(p[start:i]):
			cut(i, i)
		}
	}
	cut(len(p), len(p))
	return all
}

var (
	searching = compile("currently|now|actively? looking|searching|hoping for|to", "currently|now|actively? seeking", "in need|search of")
	beingOne  = compile("hi|hello? i|we am|are a|an|the")
)

// describesWriter reports whether the words before "looking for" are about the
// writer, as "I am a founder" and "Data engineer" are. "Someone", "a student"
// and "startups" are the people whom the writer wants.
func describesWriter(p phrase) bool {
	if len(p) == 0 || len(p) > 12 || !p[len(p)-1].isContent() || p.has(relatives) {
		return false
	}
	if beingOne.prefix(p) > 0 {
		return true
	}
	nouns, _ := p.nounPhrase()
	return p[0].isContent() && !p.has(people) && !p.has(narration) && !isPlural(head(nouns)) && !isPlural(p.last()) && !asking.within(p)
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
