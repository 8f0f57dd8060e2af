package wording

import "parley/internal/discovery/intent"

// Meant is how surely a message in a chat was written to seek or offer something.
// A form's answer always was, so Read does not ask.
type Meant int

const (
	NotMeant Meant = iota
	// PerhapsMeant is "I am a plumber", and also "I need a break".
	PerhapsMeant
	PlainlyMeant
)

var (
	// writings are what one asks of an assistant, and not of a neighbour.
	writings = concept(0.7, "joke poem recipe summary explanation definition answer story essay email list fact opinion", "poet writer")
	// hunting is said only of what one hopes that others have.
	hunting   = compile("looking|searching|hunting for", "seeking|hiring|wanted|iso", "in search of", "on the lookout|hunt for", meetVerbs, "anyone|someone know|recommend|have")
	addressee = setOf("you your yourself")
	// known things are had already, or are facts: "my keys", "the time".
	known = setOf("the my our this that these those it them out")
)

// Meaning returns how surely a message states an intent.
func Meaning(text string, meanings Meanings) (meant Meant) {
	for _, sentence := range scan(text).sentences() {
		affirmed, _ := sentence.denials(true)
		for i, clause := range affirmed {
			asks := sentence.last() == "?" || relatives[sentence.at(0)] || question(sentence)
			meant = max(meant, meaningOf(clause, i == 0, asks && !sentence.has(people), meanings))
		}
	}
	return meant
}

// meaningOf takes a clause, which may be its sentence's first, and part of a question that is put to nobody in particular.
func meaningOf(clause phrase, first, asks bool, meanings Meanings) Meant {
	side, rest := cue(clause, "", meanings)
	nouns, after := rest.nounPhrase()
	speaker := clause.after(adverbs).is(0, "i", "we")
	switch said := rest.after(openers); {
	case inviting.prefix(clause) > 0 && !clause.contains("us"):
		return PlainlyMeant
	case len(rest.content()) == 0 && !rest.has(people):
		return NotMeant
	case side == "" && asks:
		return NotMeant
	case side == "" && speaker && isServing(said, meanings) && !said.has(addressee):
		return PlainlyMeant // "I teach piano"
	case side == "" && speaker && first && (clause.is(1, "am", "are") && clause.is(2, "a", "an") || tellsOfNeed(clause, meanings)),
		side == "" && (onOffer.within(clause) || clause.at(0) == "free" || together.within(clause) || leadIns[clause.at(0)] && first && !clause.has(auxiliaries)):
		return PerhapsMeant
	case side == "", side != intent.Offers && (addressee[rest.at(0)] || meanings.Is(head(nouns), writings)):
		return NotMeant
	}
	cued := clause[:len(clause)-min(len(rest), len(clause))]
	switch {
	case asks, known[rest.at(0)] && side != intent.Offers, relatives[rest.at(0)], cued.contains("curious", "needed", "interested"), speaker && cued.contains("wanted"):
		return PerhapsMeant
	case side == intent.Offers && cued.is(len(cued)-1, "can", "could", "to") && !isServing(rest, meanings): // "I can come tomorrow"
		return PerhapsMeant
	case side != intent.Seeks, hunting.within(cued), rest.has(people), IsPerson(head(nouns), meanings), meanings.Is(rest.at(0), Tuition):
		return PlainlyMeant
	case len(cued) == 0 && !clause.contains("need", "want"), cued.last() == "to": // "help me think", "I want to know"
		return PerhapsMeant
	case len(nouns)+len(after.content()) > 1:
		return PlainlyMeant
	}
	return PerhapsMeant
}

// Cued reports whether a text opens with a set phrase of asking or offering.
func Cued(text string, meanings Meanings) bool {
	words := scan(text)
	side, rest := cue(words, "", meanings)
	return side != "" && !rest.has(addressee) && !rest.has(known)
}
