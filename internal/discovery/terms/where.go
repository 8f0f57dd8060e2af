package terms

import (
	"slices"
	"strings"

	"parley/internal/discovery/place"
)

var (
	placeLeads = phrases(`anywhere|somewhere|based|located|living|only? in|within|around|near|across|throughout,
		in and|or around|near, close|local to, based out of, serving|covering|covers`)
	// A compass point or size before a name adds nothing to it.
	placeParts = phrases(`the? greater|central|downtown|north|south|east|west|northern|southern|eastern|western,
		the? north|south east|west, the north|south|east|west|centre|center of, the`)
	placeExtents = phrases("metro? area|region, city centre|center, metro, and surroundings, and|or nearby, and surrounding areas")
	placeLimits  = phrases("based, only, based only, residents only, area only?")
	distances    = phrases("km|kms|kilometres|kilometers|mile|miles|mi|minutes|mins|min|hour|hours of|from")
	meetingWords = phrases("in person, on site, onsite, hybrid, remote")
)

// maxPlaces bounds the work of comparing two texts.
const maxPlaces = 64

func (s *sentence) readPlaces(terms *Terms) {
	for i := 0; i < len(s.tokens); i++ {
		start, name, nameEnd, end := s.placeAt(i)
		if end == i {
			continue
		}
		i = end - 1
		from, to, denied := s.negated(start, end)
		if denied || s.doubted(start, end) || s.waived(start, end) || s.isOwnPlace(start, end) {
			continue
		}
		s.take(from, to)
		if s.wished(from, to) {
			continue
		}
		for _, p := range place.Parse(s.quote(name, nameEnd)) {
			if len(terms.Places) < maxPlaces && !slices.Contains(terms.Places, p) {
				terms.Places = append(terms.Places, p)
			}
		}
	}
}

// placeAt finds a phrase that sets a place, and the names within it. If there
// is none, end is i.
func (s *sentence) placeAt(i int) (start, name, nameEnd, end int) {
	if s.at(i).taken || s.at(i).hyphen {
		return i, i, i, i
	}
	start, name = i, s.skip(i, placeLeads)
	if radius := s.skip(name+1, distances); name > i && radius > name+1 {
		name = radius // "within 10 miles of Leeds"
	}
	hasLead := name > i
	if !hasLead && !s.mayBeBarePlace(i) {
		return i, i, i, i
	}
	nameEnd = s.skipNames(name)
	if nameEnd == name {
		return i, i, i, i
	}
	extent := s.skip(nameEnd, placeExtents)
	end = max(extent, s.skip(nameEnd, placeLimits), s.skip(extent, placeLimits))
	var ok bool
	switch {
	case hasLead:
		ok = (s.endsPlace(end) || end > extent) && !s.isTopic(i, name) && s.locatesSomeone(i, name, nameEnd)
	case s.word(nameEnd) == "based":
		ok = true
	case end > nameEnd:
		ok = s.opensPhrase(i) && s.endsPhrase(end) && (s.breaksClause(i-1) || !s.isTopic(i, i) && s.word(i-1) != "to" && s.word(i-1) != "from")
	default:
		ok = s.besideMeeting(i, end)
	}
	if !ok {
		return i, i, i, i
	}
	return start, name, nameEnd, end
}

// mayBeBarePlace spares most words a look-up in the gazetteer.
func (s *sentence) mayBeBarePlace(i int) bool {
	if s.at(i).kind != letters || functionWords[s.word(i)] {
		return false
	}
	for j := i + 1; j <= i+4; j++ {
		if s.startsAt(j, placeLimits) || s.at(j).taken && s.startsAt(j, meetingWords) {
			return true
		}
	}
	return s.at(i-2).taken && s.endsAt(i-1, meetingWords)
}

// besideMeeting recognises "Berlin or remote" and "on-site (Leeds)".
func (s *sentence) besideMeeting(start, end int) bool {
	before := s.endsAt(start-1, meetingWords) && (s.breaksClause(start-1) || joiners[s.word(start-1)])
	after := s.startsAt(end+1, meetingWords) && (s.breaksClause(end) || joiners[s.word(end)])
	return before && s.endsPhrase(end) || after && s.breaksClause(start-1)
}

// endsPlace tells "in Berlin seeking work" from "in US sales tax".
func (s *sentence) endsPlace(i int) bool {
	return s.endsPhrase(i) && s.word(i) != "of" || seeking[s.word(i)] || s.startsAt(i, afterPlace)
}

var afterPlace = phrases("willing|able|interested|open|offering|asap|soon|once|twice|weekly|today|tomorrow")

// skipNames passes over "Leeds, York or Hull" and "Portland, OR".
func (s *sentence) skipNames(start int) int {
	end := s.skipName(start)
	for n := 0; end > start && n < reach; n++ {
		next := end
		if s.word(next) == "," {
			next++
		}
		if s.isStateCode(next) {
			end = next + 1
			continue
		}
		if joiners[s.word(next)] {
			next++
		}
		further := s.skipName(next)
		if further == next {
			break
		}
		if !s.endsPlace(s.skip(further, placeExtents)) && s.word(further) != "based" {
			if s.word(next-1) != "," {
				return start // "in Leeds and York hospitals": half a list would shut York out
			}
			break
		}
		end = further
	}
	return end
}

func (s *sentence) isStateCode(i int) bool {
	t := s.at(i)
	return t.kind == letters && len(t.word) == 2 && s.quote(i, i+1) == strings.ToUpper(t.word) &&
		s.endsPhrase(i+1) && len(place.Parse(t.word)) > 0
}

func (s *sentence) skipName(start int) int {
	for _, first := range [...]int{start, s.skip(start, placeParts)} {
		if functionWords[s.word(first)] && s.word(first) != "the" {
			continue
		}
		end := first
		for end < first+place.MaxWords && s.at(end).kind == letters && !s.at(end).taken {
			end++
		}
		for ; end > first; end-- {
			if !functionWords[s.word(end-1)] && place.IsName(s.quote(first, end)) {
				return end
			}
		}
	}
	return start
}
