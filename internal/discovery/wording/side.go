package wording

import "parley/internal/discovery/intent"

// sideOf returns the side of a statement, given the side that its question asked for.
func sideOf(statement phrase, asked intent.Side, meanings Meanings) intent.Side {
	var first phrase
	for _, sentence := range statement.sentences() {
		affirmed, _ := sentence.denials(asked != intent.Offers)
		for _, clause := range affirmed {
			if undecided.match(clause) {
				continue
			}
			if first == nil && len(clause.content()) > 0 {
				first = clause
			}
			side, rest := cue(clause, asked, meanings)
			switch {
			case side == "" && asked != intent.Offers && clause.has(people) && wantsCompany(clause, meanings), inviting.prefix(clause) > 0:
				return intent.Peer
			case side == "" || len(rest.content()) == 0:
			case asked == intent.Offers && sentence.last() == "?": // "Need a website?"
			case side == intent.Offers && asked != intent.Offers && isCondition(rest):
			case asked == intent.Offers && isTitle(clause): // "Hiring Manager"
			case side == intent.Seeks && !ownThings[first.at(0)] && sought(first, meanings) == intent.Peer: // but not "Our club needs…"
				return intent.Peer
			default:
				return side
			}
		}
	}
	if first == nil {
		return intent.Limit
	}
	return sideWithoutCue(statement, first, asked, meanings)
}

// sideWithoutCue goes by the question, and by what the statement's first clause names.
func sideWithoutCue(statement, first phrase, asked intent.Side, meanings Meanings) intent.Side {
	switch {
	case asked == intent.Offers:
		if nouns, _ := first.nounPhrase(); meanings.Is(head(nouns), posts) && !isTitle(first) || jobAd.prefix(first) > 0 {
			return intent.Seeks
		}
		if len(first) > 1 && first.is(len(first)-1, "buddy", "partner") && !isTitle(first) && wantsCompany(first, meanings) {
			return intent.Peer
		}
		return intent.Offers
	case asked == "" && first.at(0) == "free":
		return intent.Offers // "Free sofa"
	case subjects[first.at(0)] && asked == "" && !together.within(statement) && !onOffer.within(statement) && tellsOfNeed(first, meanings):
		return intent.Seeks
	case subjects[first.at(0)] && asked == "" && !together.within(statement):
		return intent.Offers // "I teach piano", "I am a plumber"
	case asked == "" && onOffer.within(statement) && !statement.has(people) && !statement.has(relatives):
		return intent.Offers // "Maths tutor available"
	case together.within(statement):
		return intent.Peer
	}
	side := sought(first, meanings)
	if side == intent.Offers && isTitle(first) && !isPlural(first.last()) {
		return intent.Seeks
	}
	return side
}

// tellsOfNeed is true of "I have a leaking tap" and "I am thinking of starting a podcast".
func tellsOfNeed(clause phrase, meanings Meanings) bool {
	if _, found := musing.opening(clause); found {
		return true
	}
	said := clause.after(openers).after(determiners)
	return len(said) > 0 && said[0].isContent() && meanings.Is(said[0].text, troubles)
}
