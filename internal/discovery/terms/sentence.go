package terms

import "strings"

// sentence is what the rules look at. Indexes count tokens, and any index is safe.
type sentence struct {
	text   string
	tokens []token
}

// reach bounds how far a rule looks around a word, which keeps reading linear.
const reach = 14

var noToken token

func (s *sentence) at(i int) *token {
	if i < 0 || i >= len(s.tokens) {
		return &noToken
	}
	return &s.tokens[i]
}

func (s *sentence) word(i int) string { return s.at(i).word }

func (s *sentence) quote(start, end int) string {
	return s.text[s.tokens[start].Start:s.tokens[end-1].End]
}

func (s *sentence) take(start, end int) {
	for i := start; i < end; i++ {
		s.tokens[i].taken = true
	}
}

var (
	functionWords = words(`a an the and or but so if when while as to for from with without at on in by
		of near around within until till after before during between per plus via over through
		who that which where i i'm we my our you your is are isn't aren't was would will can could should must
		only please preferred preferably ideally too also either both not no except unless
		ok okay fine possible available welcome needed wanted required works suits best
		each every this next now starting depending rather`)
	seeking = words(`looking seeking seek seeks need needs needed want wants wanted hiring searching
		find finding meet hire recommend someone anyone somebody anybody must require prefer`)
	speaker = words("i i'm im i've we we're we've am")
)

// breaksClause reports whether token i separates clauses.
func (s *sentence) breaksClause(i int) bool {
	switch t := s.at(i); t.word {
	case "", ",", "(", ")", "[", "]", ":", "but":
		return true
	case "-":
		return !t.glued || s.at(i-1).kind == letters && s.at(i+1).kind == letters
	}
	return false
}

// endsPhrase reports whether the phrase before token i is complete, so that it
// does not describe a noun as in "US sales tax" or "night auditor".
func (s *sentence) endsPhrase(i int) bool {
	t := s.at(i)
	return t.taken || t.kind == symbol && t.word != "%" || functionWords[t.word] && !t.hyphen
}

// opensPhrase reports whether no noun or adjective stands before token i.
func (s *sentence) opensPhrase(i int) bool {
	t := s.at(i - 1)
	return !s.at(i).hyphen && (t.taken || t.kind == symbol || functionWords[t.word] || filler[t.word])
}

// earlier returns the nearest word of the set before token i in its clause, or -1.
func (s *sentence) earlier(i int, set wordSet) int {
	for j := i - 1; j >= i-reach && !s.breaksClause(j); j-- {
		if set[s.word(j)] {
			return j
		}
	}
	return -1
}

func (s *sentence) hasEarlier(i int, set wordSet) bool { return s.earlier(i, set) >= 0 }

func (s *sentence) hasLater(i int, set wordSet) bool {
	for j := i; j < i+reach && !s.breaksClause(j); j++ {
		if set[s.word(j)] {
			return true
		}
	}
	return false
}

// inTitle reports whether the words before token i are part of a capitalised
// name, as in "Online Tutor".
func (s *sentence) inTitle(i int) bool { return s.at(i).capital && !s.endsPhrase(i) }

var (
	negatives = words(`no not never cannot can't cant don't dont won't wont doesn't isn't aren't
		unable except excluding without nothing`)
	// Only these may stand between a negative and what it denies.
	negationBridge = words(`do does work working teach offer take accept want make meet be able to
		available free interested looking open for in on at during any a the really longer
		provide consider possible doing fully located based`)
	deniedBefore = phrases("rather|other than, instead of, apart from, anything|anywhere|anytime|day|time but")
	deniedAfter  = phrases(`is|are? not ok|okay|possible|available|good|an option?, is|are out|impossible|off|bad|difficult|tricky,
		is|are? no good,
		doesn't|don't|won't work|suit, does|do|will not work|suit, isn't|aren't ok|possible|good|an option?`)
	// These lift a condition, where a denial would set its opposite.
	waivedBefore = phrases(`doesn't|don't|not|no have|need to be|meet|live, needn't be|meet|live, need not be|meet|live,
		not necessarily, no need for`)
	waivedAfter = phrases("is|are? not required|needed|necessary|essential, isn't|aren't required|needed|necessary|essential, is|are? optional")
	wishes      = words("ideally preferably prefer preferred preference bonus")
)

// negated reports whether the phrase is denied, and widens it to include the denial.
func (s *sentence) negated(start, end int) (from, to int, denied bool) {
	if to := s.skip(end, deniedAfter); to > end {
		return start, to, true
	}
	for i := start; i > start-6; i-- {
		if negatives[s.word(i-1)] {
			return i - 1, end, true
		}
		if from := s.skipBack(i, deniedBefore); from < i {
			return from, end, true
		}
		if !negationBridge[s.word(i-1)] {
			break
		}
	}
	return start, end, false
}

// doubted reports whether a negative stands near a phrase that negated does not
// find denied, as in "no calls after 6pm". It might mean either.
func (s *sentence) doubted(start, end int) bool {
	negative := s.earlier(start, negatives)
	return negative >= 0 && !s.at(negative).taken && negative > max(s.earlier(start, newThought), s.earlier(start, seeking)) ||
		s.startsAt(end, doubtedAfter)
}

var (
	newThought   = words("and so because if")
	doubtedAfter = phrases("is|are not, isn't|aren't")
)

// waived recognises "doesn't have to be local" and "in person is not required".
func (s *sentence) waived(start, end int) bool {
	return s.endsAt(start, waivedBefore) || s.startsAt(end, waivedAfter)
}

// wished reports whether the phrase is a preference and not a condition.
func (s *sentence) wished(start, end int) bool {
	wish := s.earlier(start, wishes)
	return wish >= 0 && wish >= start-4 || wishes[s.word(end)] || s.startsAt(end, wishedAfter)
}

var wishedAfter = phrases(`if possible, is|are preferred|best|better|ideal|easiest|easier, work|works|suit|suits me? best,
	is|are a plus|bonus, a plus|bonus, would be nice|ideal|great|best`)

// standsAlone reports whether only filler and other terms come before token i in its clause.
func (s *sentence) standsAlone(i int) bool {
	for j := i - 1; !s.breaksClause(j); j-- {
		if t := s.at(j); j < i-reach || !t.taken && t.kind != symbol && !filler[t.word] {
			return false
		}
	}
	return true
}

var (
	pastVerbs = words("was were had got bought went did met took made came became began left spent won lost")
	// These look like the past, but say what holds now.
	presentStates = words("need needed wanted required based located preferred interested booked limited")
)

// isPast reports whether the clause tells what has happened before token i.
func (s *sentence) isPast(i int) bool {
	for j := i - 1; j >= i-reach && !s.breaksClause(j) && !seeking[s.word(j)]; j-- {
		word := s.word(j)
		isVerb := speaker[s.word(j-1)] || s.word(j-1) == "just" || s.breaksClause(j-1) && determiners[s.word(j+1)]
		if pastVerbs[word] || isVerb && strings.HasSuffix(word, "ed") && !presentStates[word] {
			return true
		}
	}
	return false
}

var determiners = words("a an the my our in")
