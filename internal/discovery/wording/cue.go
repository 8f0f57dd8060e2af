package wording

import (
	"slices"
	"strings"

	"parley/internal/discovery/intent"
)

const (
	wishVerbs  = "want|wanting|like|love|hope|hoping|wish|looking|seeking|aiming|trying|ready|keen|eager|interested|need|plan|planning|intend"
	meetVerbs  = "find|meet|hire|recruit|get|land|reach|interview"
	willingly  = "happy|glad|willing|able|available|delighted|pleased|open|offering|here"
	peopleList = "someone anyone people folks others person"
)

var (
	asking = compile(
		"looking|searching|hunting|asking|hoping for", "hoping|hope|wondering that|if? someone|anyone will|can|could|might|would", "in search|need of", "what i|we am|are|would? really? need|want|like|after|looking for? is|are", "am|are after", "desperate for", "on the lookout|hunt for",
		"seeking|seek|seeks|need|needs|needing|want|wants|wanted|needed|require|iso",
		"hiring|recruiting a|an|for|our|two|three", "i|we am|are also|currently|now|actively? hiring|recruiting", "now|currently|actively hiring",
		"have a|an? opening|openings|vacancy|vacancies for",
		"would really? like|love|appreciate|welcome", "could really? use", "could do with", "interested|curious in|about",
		"would? really? "+wishVerbs+" to "+meetVerbs,
		"would? really? "+wishVerbs+" to talk|speak|chat|connect|work|hear to|with|from",
		"interested in meeting|finding|hiring", "would? really? "+wishVerbs+" to",
		"does? anyone know|recommend|have of?", "can|could anyone|someone recommend?", "who can|could|knows", "can|could not seem? to? find",
		"our|my * *? needs|seeks", "our|my * *? is|are looking|searching for", "our|my * *? is|are hiring|seeking",
	)
	// These ask only in answer to a question that does: "Recruiting services" is an offer.
	leading = compile(
		"hiring|recruiting", "to? meet|meeting|find|finding", "to? connect|connecting|talk|speak with|to",
		"intro|intros|introduction|introductions|connections|referrals|referral to", "recommendations|recommendation for",
	)
	// These ask, and are part of what is asked for.
	askingFor = compile("raising|fundraising|learning", "help me|us", "teach|show me|us", "need|want|like help|advice",
		"struggling|stuck with|to|on", "having trouble|problems|issues|difficulty", "not know how|where|what|which", "no idea how|where|what|which")
	offering = compile(
		"offering|offer|offers|providing|provide",
		"can|could also? offer|provide|give|share|trade|swap|do|bring?",
		"can|could also? help you|people|others|anyone? out? with|on?",
		"would? be? "+willingly+" to offer|provide|give|share|do?",
		"would? be? "+willingly+" to help you|people|others|anyone? out? with|on?",
		"available|open for", "would be up for", "will|would happily|gladly", "ask me anything? about", "taking|accepting on? new|more", "taking on",
		"in return|exchange", "got|have room|space for", "capacity for", "room|space for a? one|two|three|few? more|another",
	)
	// "Happy to meet designers" asks, though it starts like an offer.
	gladToGet = compile(willingly + " to " + meetVerbs + "|learn|hear|buy|pay|rent|connect|try|join")
	joining   = compile("would? really? "+wishVerbs+"|open to join|become|work|be as?", "to? join|joining", "to be|become a|an")
	selling   = compile("would? really? "+wishVerbs+" to sell|rent|let out?", "selling")
	// What follows these is given, whatever it is.
	giving = compile(
		"would? really? "+wishVerbs+" to help|contribute|offer|provide|assist out? with|on|to?", "would? really? "+wishVerbs+" to give back by|through?",
		"would? really? "+wishVerbs+" to share my|our|what", "interested in helping|offering|contributing out? with|on|to?",
		"would? really? "+wishVerbs+" to get|be hired as?",
	)
	// In an answer about what one offers, a wish to talk is an offer to.
	chatting = compile("would? really? " + wishVerbs + " to talk|chat|discuss with|to? anyone|people? about?")
	// These offer whatever their writer's bio says.
	jobSeeking = compile("open to work", "job|work hunting|searching|seeking", "job-hunting|jobhunting|jobseeking", "on the job market")
	wishing    = compile("would? really? "+wishVerbs+" to", "would enjoy|love|like", "interested in")
	couldUse   = compile("could really? use", "could do with")
	vacancy    = compile(
		"slot|slots|spot|spots|places|spaces|dates|openings still? free|open|available|left", "have|got *? *? availability|capacity",
		"gaps in the|my diary|calendar|schedule", "send me|us your", "hire me|us", "for hire",
	)
	// In an answer about what one offers, these name a post to fill.
	jobAd = compile("job|career|employment|internship opportunity|opportunities|opening|openings", "jobs|vacancies at|for|in")
	// With no question to go by, these mark an offer wherever they stand.
	onOffer = compile("available", "open|happy|glad|willing to", "for sale|rent", "to let", "offering|offers|providing|provides", "selling a|an", "giving away")
	// These stand between a speaker and what they ask or offer, and change only how sure it is.
	hedging = compile("think|guess|suppose|reckon|believe that?", "might|may|will be?", "going to be?", "thinking of|about", "considering")
	musing  = compile("thinking of|about", "considering")
	// These answer that there is no answer.
	undecided = compile("i? am? not really|quite? sure yet?", "i? do not know yet?", "no idea yet?", "tbd|tbc|unsure|undecided")
	// "Can anyone", "I can not", "open for suggestions"
	notOffered = setOf("anyone someone not never you suggestions ideas")
	people     = setOf(peopleList, "nobody")
	wanted     = setOf("wanted needed sought")
	ownThings  = setOf("my our me us")
)

// cue returns the side that a clause's own wording gives it, if any, and the
// clause without the words that only say so.
func cue(clause phrase, asked intent.Side, meanings Meanings) (intent.Side, phrase) {
	if _, denies := clause.denial(true); denies {
		return "", clause
	}
	if rest, found := jobSeeking.opening(clause); found && (len(rest) == 0 || asked != intent.Offers && !favours[rest.at(0)]) {
		return intent.Offers, clause
	}
	if rest, found := giving.opening(clause); found && !ownThings[rest.at(0)] && len(rest.content()) > 0 {
		return intent.Offers, rest
	}
	if rest, found := joining.opening(clause); found && rest.at(0) != "with" && !isChange(rest) {
		if wantsCompany(rest, meanings) {
			return intent.Peer, rest
		}
		return intent.Offers, rest
	}
	if rest, found := selling.opening(clause); found && rest.has(ownThings) {
		return intent.Offers, rest
	}
	if rest, found := wishing.opening(clause); found && isServing(rest, meanings) && !startsWithNoun(clause, rest) {
		return intent.Offers, rest
	}
	if rest, found := gladToGet.opening(clause); found && (asked != intent.Offers || clause.contains("hire", "buy", "pay")) {
		return sought(rest, meanings), rest
	}
	if rest, found := offering.opening(clause); found && !notOffered[rest.at(0)] && !question(clause) && !couldUse.within(clause) {
		return intent.Offers, rest
	}
	if rest, found := leading.opening(clause); found && asked != intent.Offers && !isTitle(clause) {
		return sought(rest, meanings), rest
	}
	if rest, found := chatting.opening(clause); found && asked == intent.Offers {
		return intent.Offers, rest
	}
	if rest, found := asking.opening(clause); found {
		return sought(rest, meanings), rest
	}
	if _, found := askingFor.opening(clause); found && asked != intent.Offers {
		return intent.Seeks, clause.after(openers)
	}
	if rest, found := wantedAd(clause); found && asked != intent.Offers {
		return sought(rest, meanings), rest
	}
	if vacancy.within(clause) && !clause.has(relatives) && !clause.contains("with") {
		return intent.Offers, clause
	}
	return hedgedCue(clause, asked, meanings)
}

// hedgedCue reads "I think I might need" as "I need".
func hedgedCue(clause phrase, asked intent.Side, meanings Meanings) (intent.Side, phrase) {
	const most = 4 // hedges in a row
	rest := clause
	for range most {
		next, found := hedging.opening(rest)
		if !found {
			break
		}
		rest = next
	}
	_, more := hedging.opening(rest)
	// "I will find your bugs" asks for nothing, as "Find a tester" would.
	if len(rest) == len(clause) || more || question(clause) || rest.after(openers).is(0, "find", "meet", "connect", "talk", "speak") {
		return "", clause
	}
	if side, thing := cue(rest, asked, meanings); side != "" {
		return side, thing
	}
	return "", clause
}

// wantedAd returns the thing that a clause such as "Babysitter wanted" asks for.
func wantedAd(clause phrase) (thing phrase, found bool) {
	at := clause.index(wanted)
	if at < 1 || at > 4 || clause[:at].has(auxiliaries) || clause.has(negatives) {
		return nil, false
	}
	return slices.Concat(clause[:at], clause[at+1:]), true
}

// isChange reports whether what one wants to be is no role: "mentored by a
// designer", "a better speaker".
func isChange(p phrase) bool {
	passive := strings.HasSuffix(p.at(0), "ed") && prepositions[p.at(1)] || p.is(0, "put", "taught", "shown")
	return passive || p.after(articles).is(0, "better", "more", "able", "less")
}

// question is true of "Can a computer do this", and not of "Can do logos".
func question(clause phrase) bool {
	return auxiliaries[clause.at(0)] && (determiners[clause.at(1)] || subjects[clause.at(1)])
}

// isServing reports whether p starts with something done for others: "mentor young founders".
func isServing(p phrase, meanings Meanings) bool {
	return len(p) > 0 && p[0].isContent() && meanings.Is(p[0].text, serving) && !p.has(ownThings) && (len(p) > 1 || p[0].text != "help")
}

// startsWithNoun tells "would like support with tax" from "would like to support
// with tax". rest is the end of the clause.
func startsWithNoun(clause, rest phrase) bool {
	return rest.is(1, "with", "from", "on", "for") && clause.at(len(clause)-len(rest)-1) != "to"
}

// isTitle reports whether p is nothing but a name in Title Case, such as a job's.
func isTitle(p phrase) bool {
	return len(p) > 1 && !slices.ContainsFunc(p, func(w word) bool { return w.isContent() && !w.capital })
}
