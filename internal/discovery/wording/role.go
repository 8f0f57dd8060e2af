package wording

import (
	"slices"
	"strings"
)

// role is a clause about a person, sorted by what it shows of them.
type role struct {
	present, topic, past phrase
	served               []string
	// comments means that the clause calls them a commentator.
	comments, movedOn bool
}

var (
	formerly     = compile("former|formerly|ex|previously|lapsed|recovering", "used to be|do|work? as?", "was a|an|the", "spent *? years", "sold|closed my|our")
	formerlyPast = compile("until|till", "turned")
	presently    = compile("now|currently|nowadays|today", "these days")
	// What follows these is a subject of comment, whoever speaks.
	reporting = compile("write|writes|writing|wrote|blog|blogging|report|reporting|tweet|post|vlog *? about|on", "critic|reviewer|historian of")
	// In a bio, what follows these is one too, unless a word of feeling comes before.
	treating = compile("about", "publish|publishes|lecture|lectures on", "history|portraits|photographs|sociology of")
	feelings = setOf("passionate curious excited enthusiastic crazy mad nuts care cares know knows learning learn all thinking serious knowledgeable advice questions me")
	// What follows these is one if a commentator speaks.
	subjectMarks = compile("about|on|covering|cover|covers|studying|study|studies|reviewing|review|reviews|interviewing|interview|interviews|profiling|following|follows|followed|researching|of")
	// What follows these is not what the speaker is.
	objectMarks = setOf("for to about on of who that at with")
	staff       = compile("team|agency|firm|network|collective|group|studio|pool|crew|cooperative|co-op|company of", "as a|an|the?", "we are")
)

// describe sorts one clause of a bio or an offer. commenting says that an
// earlier clause called the writer a commentator.
func describe(clause phrase, bio, commenting bool, meanings Meanings) role {
	r := role{present: clause, comments: commenting}
	if bio && commenting && ownThings[clause.at(0)] { // "Novelist. My latest stars a beekeeper"
		return role{topic: clause[1:], comments: true}
	}
	if rest, found := presently.opening(clause); found {
		r.present, r.movedOn, r.comments = rest, true, false
	} else if rest, found := formerly.opening(clause); found {
		r.present, r.past = nil, rest
	} else if strings.HasPrefix(clause.at(0), "ex-") {
		r.present, r.past = nil, clause
	} else if start, end, found := formerlyPast.find(clause); found && start > 0 {
		r.present, r.past = clause[end:], clause[:start]
	}
	// "Former dentist starting an app" has a present as well.
	if at := slices.IndexFunc(r.past, func(w word) bool { return w.text == "now" || w.text == "turned" }); at > 0 {
		r.present, r.past, r.movedOn = r.past[at+1:], r.past[:at], true
	} else if at := participle(r.past); at > 0 {
		r.present, r.past = r.past[at:], r.past[:at]
	}

	for i, w := range r.present {
		rest := r.present[i:]
		length := reporting.prefix(rest)
		if length == 0 && bio && !feelings[r.present.at(i-1)] && i > 0 && !strings.ContainsAny(rest.at(1), "0123456789") {
			length = treating.prefix(rest)
		}
		if length == 0 && r.comments {
			length = subjectMarks.prefix(rest)
		}
		if length > 0 {
			r.present, r.topic, r.comments = r.present[:i+length], rest[length:], true
			break
		}
		r.comments = r.comments || w.isContent() && meanings.Is(w.text, commentary)
	}
	// A "film critic" tells of films.
	if nouns, rest := r.present.nounPhrase(); len(nouns) > 1 && r.topic == nil && isCommentator(nouns[len(nouns)-1], meanings) {
		head := len(r.present) - len(rest) - 1
		r.present, r.topic = r.present[head:], r.present[:head]
	}
	r.served = served(r.present, meanings)
	return r
}

func isCommentator(noun string, meanings Meanings) bool {
	return meanings.Is(noun, commentary) && IsPerson(noun, meanings)
}

// participle returns where an "-ing" verb with an object starts in p, or 0.
func participle(p phrase) int {
	for i := 1; i+1 < len(p); i++ {
		if strings.HasSuffix(p[i].text, "ing") && determiners[p.at(i+1)] {
			return i
		}
	}
	return 0
}

// served returns the plurals that a clause names as its objects.
func served(clause phrase, meanings Meanings) []string {
	start := clause.index(objectMarks)
	if subjects[clause.at(0)] && !auxiliaries[clause.at(1)] || ownThings[clause.at(0)] {
		start = 1
	}
	if start < 0 || staff.within(clause) {
		return nil
	}
	var plurals []string
	for _, text := range clause[start:].content() {
		if isPlural(text) && IsPerson(text, meanings) {
			plurals = append(plurals, text)
		}
	}
	return plurals
}
