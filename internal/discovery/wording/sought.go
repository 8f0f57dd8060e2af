package wording

import (
	"slices"

	"parley/internal/discovery/intent"
)

const sharedVerbs = "go|play|join|come|do|start|form|practise|practice|train"

var (
	// A description of those who would want you: "families who need childcare".
	inNeed = compile(
		"who|that may|might|will? need|needs|want|wants|require", "who|that is|are? looking for", "needing|wanting", "whose * *? *? *? need|needs",
		"could use my|our|some|a", "in need of", "pick my brain",
	)
	together = compile(
		"each other", "company for|at|on|while", "fellow|likeminded|like-minded|reciprocal",
		"anyone|someone else? up|down|keen|game for", "anyone else? fancy|interested|for|into", "anyone else? want|wants to "+sharedVerbs,
		"with other *", "other|others people? who|to", "to go|play|come *? *? *? with me",
		"people|others to play", "people who also? enjoy|love|like|play", "language exchange|swap",
	)
	inviting = compile("anyone|who else? is? up|down|game for", "anyone else? fancy", "anyone else", "anyone else? keen on|to", "does anyone else? play", "who else? wants to "+sharedVerbs, "let us go|play|start|form")
	// "Companies hiring designers", "founders who are raising"
	inMarket = compile("who|that? is|are? currently? hiring|recruiting|raising|fundraising")
	// chances name nothing alone: what stands before them tells the side.
	chances    = setOf("opportunity opportunities")
	assembling = compile("put|putting|pull|piece|bring|tie|hold|stitch|join|fit *? *? together")
	dealings   = setOf("work partner collaborate build found co-found cofound help speak talk consult connect")
)

// sought returns the side of a wish for the thing that p names.
func sought(p phrase, meanings Meanings) intent.Side {
	switch {
	case isAudience(p, meanings):
		return intent.Offers
	case wantsCompany(p, meanings):
		return intent.Peer
	}
	return intent.Seeks
}

// head returns the last of a noun phrase's nouns, or "".
func head(nouns []string) string {
	if len(nouns) == 0 {
		return ""
	}
	return nouns[len(nouns)-1]
}

// isAudience reports whether p names those whom its writer would serve, or the work they would do.
func isAudience(p phrase, meanings Meanings) bool {
	nouns, rest := p.nounPhrase()
	if start, _, found := inNeed.find(p); found && start > 0 && !wantsCompany(p, meanings) && (rest.at(2) != "to" || rest.is(3, "learn", "improve", "grow")) {
		return true
	}
	if at, _, found := inMarket.find(p); found && at <= 3 && !p[:at].has(prepositions) && areParties(p.at(at-1), meanings) {
		return true
	}
	if rest.is(0, "i", "we") && rest.is(1, "can", "could") && len(rest) > 2 { // "startups I could advise"
		return isObjectOf(head(nouns), rest[2:], meanings)
	}
	if to := rest.find("to"); to >= 0 && to+1 < len(rest) {
		if isObjectOf(p.at(len(p)-len(rest)-1), rest[to+1:], meanings) {
			return true
		}
		if to == 0 && !meanings.Is(head(nouns), engagements) {
			return false
		}
	}
	switch noun := head(nouns); {
	case noun == "":
		return false
	case meanings.Is(noun, patrons):
		return !auxiliaries[rest.at(0)] && (isPlural(noun) || len(rest) == 0 || rest.at(0) == "for")
	case noun == "buyers" || noun == "buyer" || len(nouns) == 1 && (noun == "leads" || noun == "referrals" && rest.has(ownThings)):
		return rest.at(0) == "for"
	case noun == "challenge" || noun == "challenges":
		return nouns[0] == "new" || nouns[0] == "next"
	case chances[noun]:
		return !Mentions(slices.Concat(nouns[:len(nouns)-1], rest.content()), benefits, meanings)
	case meanings.Is(noun, engagements) || meanings.Is(noun, posts):
		return !rest.contains("done", "doing") && !(rest.at(0) == "on" && rest.has(ownThings))
	}
	return false
}

// areParties reports whether a noun names people or firms in general.
func areParties(noun string, meanings Meanings) bool {
	return people[noun] || isPlural(noun) && (IsPerson(noun, meanings) || meanings.Is(noun, firms))
}

// isObjectOf reports whether the writer would do a deed to or for the noun. In
// "founders to back" the founders are the object; in "a student to help us" the subject.
func isObjectOf(noun string, deed phrase, meanings Meanings) bool {
	verb, tail := deed[0], deed[1:]
	if verb.text == "work" && len(tail) == 1 && tail.is(0, "on", "for", "at") || verb.text == "join" && len(tail) == 0 && meanings.Is(noun, firms) {
		return true
	}
	// "Someone to teach" is a teacher, where "people to teach" are pupils.
	if !verb.isContent() || people[noun] && !isPlural(noun) || tail.has(ownThings) || !meanings.Is(verb.text, serving) {
		return false
	}
	if len(tail) == 0 {
		return !deed.is(0, "help", "volunteer", "invest") // these need no object
	}
	return tail.is(0, "and", "or") || len(tail) == 1 && tail.is(0, "in", "to", "with", "on")
}

// wantsCompany reports whether p asks for someone to do a thing with.
func wantsCompany(p phrase, meanings Meanings) bool {
	if together.within(p) || p.contains("together") && !assembling.within(p) || toDoWith(p, meanings) {
		return true
	}
	nouns, rest := p.nounPhrase()
	if p.at(0) == "other" && isPlural(head(nouns)) && (IsPerson(head(nouns), meanings) || meanings.Is(head(nouns), folk) || rest.is(0, "to", "who")) {
		return true
	}
	if len(nouns) == 0 || !meanings.Is(head(nouns), companions) {
		return false
	}
	if p.at(0) == "partner" && p.at(1) == "with" {
		return false // the verb
	}
	business := Mentions(slices.Concat(nouns[:len(nouns)-1], rest.content()), commerce, meanings)
	return !business && !(rest.at(0) == "to" && rest.has(ownThings))
}

// toDoWith is true of "someone to run with", where the preposition has no object of its own.
func toDoWith(p phrase, meanings Meanings) bool {
	to := p.find("to")
	if to <= 0 {
		return false
	}
	for i := to + 2; i < len(p); i++ {
		if p[i].text == "with" && (p.is(i+1, "", "and", "or") || prepositions[p.at(i+1)] || p[i+1].isMark()) {
			who, verb := p.at(to-1), p.at(to+1)
			return !dealings[verb] && !meanings.Is(verb, serving) && (people[who] || isPlural(who) || IsPerson(who, meanings) || meanings.Is(who, companions))
		}
	}
	return false
}
