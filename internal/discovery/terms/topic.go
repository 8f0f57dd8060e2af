package terms

import (
	"slices"
	"strings"

	"parley/internal/discovery/place"
)

// These rules tell a place where someone must be from one that is only talked about.

var (
	// After these, a place is a subject, a market, a past or a destination.
	placeTopics = words(`experience experienced expertise expert experts specialist specialising specializing
		specialise specialize specialised specialized knowledge knows background interest interested
		research researching researcher study studying studies thesis writing write book podcast documentary about
		history politics policy law laws regulation regulations compliance tax taxes visa visas immigration
		market markets expand expanding expansion launch launching enter entering entry sell selling sales
		export exporting import importing sourcing invest investing investment investments
		incorporate incorporating register registering company business operations growth
		trip trips travel travelling traveling holiday holidays vacation moving move relocating settling life
		born raised grew lived worked studied trained educated graduated qualified licensed registered made
		grown produced manufactured founded built ran led managed spent taught set years formerly previously
		former understands understand recommendations advice advise tips insight insights information data survey surveys case cases
		degree phd masters was were used trusted fluent written`)
	// A clause that names one of these afresh is about a person again.
	placeSubjects = words("based located living someone anyone somebody must person")

	plainIn = phrases("in|within|around|across|throughout")
	// People whose nouns do not end as "plumber" and "dentist" do.
	people = words(`someone anyone somebody anybody person people folk friend buddy pal mate coach guide
		architect agent chef nurse cto ceo cfo coo dev vet midwife nanny analyst mechanic
		agency studio firm client lead crew band staff`)
	premises = words(`room flat apartment house desk space venue kitchen sublet accommodation storage
		tour day rent let hire share swap meet coffee lunch drinks be live living`)
	// These end as "plumber" does, but are nobody.
	notPeople = words(`water wastewater groundwater power hydropower cancer fever weather winter summer disaster
		gender hunger disorder border river matter order paper transfer chapter career timber copper
		rubber fiber cover sector labor behavior factor corridor plant variant`)
	// What follows these is the subject of the clause's head: "burnout among nurses".
	aboutWords = words("of on about among amongst by between from against towards into")
)

// locatesSomeone asks for a sign that "in Kenya" says where a person or a
// service is. It far more often ends a topic: "water access in Kenya".
func (s *sentence) locatesSomeone(lead, name, nameEnd int) bool {
	if !s.startsAt(lead, plainIn) || name > lead+1 {
		return true
	}
	if s.standsAlone(lead) {
		// A sentence that opens "In Germany," goes on to tell what happens there.
		return lead > 0 || s.word(nameEnd) != "," || s.at(nameEnd+1).taken || filler[s.word(nameEnd+1)] && !determiners[s.word(nameEnd+1)]
	}
	if help := s.earlier(lead, helping); help >= 0 && s.endsAt(help, helper) {
		return false // whoever is helped may be anywhere
	}
	head := lead - 1
	for s.at(head).taken && head > lead-reach {
		head--
	}
	ask := s.earlier(lead, seeking)
	if s.earlier(head, aboutWords) > ask && s.word(head-1) != "of" || s.isPast(lead) {
		return false
	}
	word := s.word(head)
	singular := strings.TrimSuffix(word, "s")
	switch {
	case services[word], premises[singular], s.endsAt(lead, meetingWords), activelyWanted[word]:
		return s.word(head-1) != "of"
	case people[singular], isAgentNoun(word):
		// "A plumber in Leeds" is one person; "farmers in Kenya" may be anyone's cause.
		return s.word(head-1) != "of" && (word == singular && word != "people" || ask >= 0 || s.breaksClause(head-1))
	}
	// Whatever is sought or offered in a town is so there, but a country is often a market.
	return (ask >= 0 || s.hasEarlier(lead, offering)) && slices.ContainsFunc(place.Parse(s.quote(name, nameEnd)), isTown)
}

var (
	activelyWanted = words("wanted needed required")
	offering       = words("can offer offers offering provide provides providing teach teaches give pick collect")
	helping        = words("help")
	helper         = phrases("i|we|can, happy|glad|able to")
)

func isTown(p place.Place) bool { return p.Lat != 0 || p.Lon != 0 }

func isAgentNoun(word string) bool {
	word = strings.TrimSuffix(word, "s")
	if len(word) <= 4 || notPeople[word] {
		return false
	}
	return slices.ContainsFunc([]string{"er", "or", "ist", "ian", "ant", "man"},
		func(ending string) bool { return strings.HasSuffix(word, ending) })
}

// isTopic reports whether the clause talks about the place, and does not put
// anyone there.
func (s *sentence) isTopic(lead, name int) bool {
	topic := s.earlier(lead, placeTopics)
	return topic >= 0 && topic > max(s.earlier(name, placeSubjects), s.earlier(lead, seeking))
}

var describesSelf = phrases(`i'm|im|we're|am|are a|an|the, i|we live|run|own, our|my`)

// isOwnPlace recognises "I'm in Leeds" and "Berlin-based startup seeks...". They
// say where the writer is, and ask nothing of the other person.
func (s *sentence) isOwnPlace(start, end int) bool {
	if s.hasEarlier(start, seeking) || s.word(end-1) == "only" {
		return false
	}
	if start == 0 && s.word(0) == "based" || s.hasLater(end, activelySeeking) || s.endsAt(start, describesSelf) {
		return true
	}
	if s.startsAt(start, plainIn) && s.hasEarlier(start, owning) && !s.hasEarlier(start, letting) {
		return true
	}
	self := s.earlier(start, speaker)
	if self < 0 {
		return false
	}
	verb := self + 1
	if s.word(verb) == "are" {
		verb++
	}
	return verb == start || selfLocating[s.word(verb)]
}

var (
	activelySeeking = words("looking seeking seeks need needs want wants hiring searching")
	owning          = words("have has own owns run our my")
	letting         = words("rent let hire share spare available must to")
	selfLocating    = words("a an live currently new based here run own")
)
