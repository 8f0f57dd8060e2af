package wording

import "slices"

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
	notMine     = compile("is|are not really? my|our area|thing|field|speciality|specialty|line|forte", "is|are not something i|we", "is|are outside my|our")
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
	if lead := p[:len(p)-len(rest)]; found && wanting && lead.has(subjects) && negatives[lead.last()] {
		return nil, false // "I am not technical", "we have no website"
	}
	if !found && !wanting {
		rest, found = inabilities.opening(p)
	}
	if start, _, disowned := notMine.find(p); disowned && !found && !wanting {
		return p[:start], true
	}
	// "I do not do tax any more" denies. "Why nets no longer work" is about something else.
	start, end, ended := nowadays.find(rest)
	if ended && (found || !wanting && p.has(negatives) && (end == len(rest) || p.has(subjects)) && !p[:len(p)-len(rest)+start].has(setOf(relativeList, "why"))) {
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
		more := restOfList(clauses[i+1:])
		denied, i = append(denied, more...), i+len(more)
	}
	if len(denied) > 0 && !wanting && nowadays.within(p) {
		// What stands beside "not any more" is its reason, unless it says what they do instead.
		affirmed = slices.DeleteFunc(affirmed, func(c phrase) bool { return !c.has(instead) })
	}
	return affirmed, denied
}

var contrasts = setOf("i we only just but")

// restOfList returns the clauses that a denial runs on through, up to its "or":
// "No weddings, parties or funerals".
func restOfList(clauses []phrase) []phrase {
	const longestList = 12
	for i, clause := range clauses[:min(len(clauses), longestList)] {
		if clause.has(alternative) && !clause.has(contrasts) {
			return clauses[:i+1]
		}
		if clause.has(alternative) || len(clause) > 3 {
			break
		}
	}
	return nil
}
