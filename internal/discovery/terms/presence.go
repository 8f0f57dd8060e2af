package terms

import "strings"

var (
	// These mean presence or distance wherever they stand.
	inPersonPhrases = phrases(`in person, face to face, irl,
		at|in|to your own? home|house|place|office|premises|workplace|flat|apartment,
		at|in|from my|our home? home|house|place|studio|office|clinic|workshop|salon|premises|gym,
		home visits, house calls, come|comes to you|me|us, near|around me|us|here, close to me|us|home,
		in|from my|our area|neighbourhood|neighborhood|city|town, in the same city|town,
		within walking|driving|commuting|cycling distance`)
	remotePhrases = phrases(`over|via|on|by|through zoom|skype|facetime|whatsapp, over|via|by video|phone call|calls?,
		over the phone, over|via google meet, work|working from home|anywhere, wfh,
		anywhere in the world, any location|country|timezone, any time zone,
		location doesn't|not matter|important, location does|is not matter|important,
		location is? flexible|independent|irrelevant, wherever you are,
		will|can travel|relocate, happy|willing|able|open|ready to travel|relocate|relocation|relocating,
		ship|ships|shipping|deliver|delivers|delivery worldwide|internationally|nationwide|globally|anywhere,
		worldwide|international|nationwide shipping|delivery, remote first|friendly`)

	// These also describe topics ("online shop"), so they depend on what follows.
	inPersonWords = phrases("on site|premises, onsite, in office|home|studio, nearby, close by, local, locally, hybrid")
	remoteWords   = phrases("fully? remote, remotely, online, on line, virtual, virtually, anywhere, worldwide, zoom, we|i ship")

	// services are the nouns that a manner, a time or "free" can describe.
	services = words(`lesson lessons class classes session sessions tutoring tuition tutor teacher teaching
		coaching coach mentoring mentorship mentor therapy counselling counseling training workshop workshops
		consultation consultations consult consulting appointment appointments meeting meetings meetup meetups
		call calls chat chats visit visits work job jobs role roles position positions contract contracts
		gig gigs internship shift shifts help support advice practice partner buddy availability
		option options basis slots hours cover care childcare`)
	// What is sold or found online is a topic.
	onlineTopics = words(`sell selling sold sales sale business shop store products brand presence grow
		growing market marketing advertise found visible safe safety publish published put launch
		get getting go going run running deploy host hosted source sourced grown made used trusted
		control monitor monitoring`)
	notLocalPeople = words(`government governments authority authorities council councils seo search news
		history historian politics politician policy elections election market markets language currency llm llms ai model
		network storage tax anaesthetic anesthesia server area`)
)

func (s *sentence) readPresence(terms *Terms) {
	for i := 0; i < len(s.tokens); i++ {
		end, remote := s.presenceAt(i)
		if end == i {
			continue
		}
		from, to, denied := s.negated(i, end)
		switch {
		case s.waived(i, end):
			terms.Remote = terms.Remote || !remote
			i = end - 1
			continue
		case s.endsAt(i, dislikes), !denied && s.doubted(i, end) && s.word(i-1) != "mind":
			i = end - 1
			continue
		case denied && !s.startsAt(i, mereInPerson) && !s.startsAt(i, mereRemote):
			// "Not at my home" leaves other places to meet, and "won't relocate" other ways.
		case s.wished(from, to):
			terms.Remote = true
			terms.InPerson = terms.InPerson || remote == denied
		case remote != denied:
			terms.Remote = true
		default:
			terms.InPerson = true
		}
		s.take(from, to)
		i = to - 1
	}
}

var (
	mereInPerson = phrases("in person, face to face, on site, onsite, local, nearby")
	mereRemote   = phrases("fully? remote, remotely, online, virtual, virtually, over|via|on? zoom")
	dislikes     = phrases("tired|sick|bored|enough of, fed up with|of, hate, dislike")
)

// presenceAt returns the end of a phrase about meeting or distance, or else i.
func (s *sentence) presenceAt(i int) (end int, remote bool) {
	if s.at(i).taken || s.at(i).hyphen {
		return i, false
	}
	if end := s.skip(i, remotePhrases); end > i && s.describesService(end) {
		return end, true
	}
	if end := s.skip(i, inPersonPhrases); end > i {
		if s.describesService(end) || s.startsAt(i, mereInPerson) && !s.inTitle(end) {
			return end, false
		}
	}
	if end := s.skip(i, remoteWords); end > i {
		// "Anywhere in Kent" names a place, and "virtually no" is no manner.
		narrowed := s.word(i) == "anywhere" && s.startsAt(end, placeLeads) || s.word(i) == "virtually" && s.word(end) == "no"
		if !narrowed && (s.isManner(i, end) || s.namesRemotePerson(i, end)) {
			return end, true
		}
	}
	if end := s.skip(i, inPersonWords); end > i && (s.isManner(i, end) || s.seeksLocal(i, end)) {
		// A hybrid is a car or a plant, unless it stands alone or describes work.
		if s.word(i) != "hybrid" || s.breaksClause(i-1) || services[s.word(end)] {
			return end, false
		}
	}
	return i, false
}

// describesService reports whether the words before token i are complete, or
// describe a service: "online", "online piano lessons", but not "online shop".
func (s *sentence) describesService(i int) bool {
	if s.endsPhrase(i) {
		return true
	}
	if s.inTitle(i) && s.inTitle(i+1) || s.inTitle(i) && !s.at(i+1).glued && s.at(i+1).kind != letters {
		return false
	}
	if services[s.word(i)] {
		return true
	}
	return !topicNouns[s.word(i)] && s.at(i).kind == letters && services[s.word(i+1)]
}

// topicNouns form a subject with the word before: "remote sensing work".
var topicNouns = words(`sensing control desktop access monitoring shop store marketing sales business
	reality safety security banking advertising dating learning team teams government authority seo
	speech software trade market cloud`)

func (s *sentence) isManner(start, end int) bool {
	if s.endsPhrase(end) && s.hasEarlier(start, onlineTopics) {
		return false
	}
	// In "local and national press" the noun comes later.
	if joiners[s.word(end)] && s.word(end) != "," && s.at(end+1).kind == letters && !s.endsPhrase(end+1) &&
		!s.startsAt(end+1, remoteWords) && !s.startsAt(end+1, inPersonWords) && !s.startsAt(end+1, inPersonPhrases) &&
		!s.describesService(end+2) {
		return false
	}
	return s.describesService(end)
}

var asksFor = phrases(`looking|searching for a|an?, seeking|need|needs|want|wants|find|meet|hiring|recommend|know a|an|some?`)

// seeksLocal recognises "a local plumber" as the person who is asked for.
func (s *sentence) seeksLocal(start, end int) bool {
	if s.word(start) == "hybrid" || s.at(end).capital || notLocalPeople[s.word(end)] {
		return false
	}
	opens := start == 0 || start == 1 && (s.word(0) == "a" || s.word(0) == "an")
	return s.endsAt(start, asksFor) || opens && (isAgentNoun(s.word(end)) || isAgentNoun(s.word(end+1)) && s.endsPhrase(end+2))
}

// remoteSubjects make a field of "remote", in which someone may work anywhere.
var remoteSubjects = words("sensing control controller desktop access monitoring learning team teams work server area areas")

// namesRemotePerson recognises "a remote React developer" as the person who is asked for.
func (s *sentence) namesRemotePerson(start, end int) bool {
	opens := start == 0 || start == 1 && (s.word(0) == "a" || s.word(0) == "an")
	if s.word(end-1) != "remote" || !opens && !s.endsAt(start, asksFor) {
		return false
	}
	const longest = 4 // words of a job's title
	for i := end; i < end+longest && !s.endsPhrase(i) && !remoteSubjects[s.word(i)]; i++ {
		if s.endsPhrase(i + 1) {
			// "Remote workers" with no word of asking may be anyone's subject.
			return (people[s.word(i)] || isAgentNoun(s.word(i))) && (!opens || !strings.HasSuffix(s.word(i), "s"))
		}
	}
	return false
}
