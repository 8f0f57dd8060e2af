package place

import (
	"slices"
	"strings"
	"unicode"
)

// MaxWords is the length of the longest name that is looked up.
const MaxWords = 6

var (
	// padding surrounds a name without changing where it is.
	padding = wordSet(`greater metro metropolitan area region city centre center central downtown
		inner outer suburbs suburb outskirts rural upstate county co state province district
		north south east west northern southern eastern western northeast northwest southeast southwest
		near nearby around outside just in at of the from to based live living currently mostly mainly
		usually sometimes often soon moving relocating i i'm am we are only within anywhere across all
		remote remotely hybrid online onsite on site wide nationwide`)
	// nowhere holds answers that happen to be the name or code of a place.
	nowhere = wordSet(`na no none nil home global world earth various mobile virtual flexible
		nomad any other unknown same here local central tba tbc tbd`)
	conjunctions = wordSet("and or und ou y")
)

// Parse reads a location as people write it in a form: "Austin, TX",
// "London / Berlin", "10115 Berlin". An ambiguous name gives each plausible
// reading, and "Remote" or an unknown name gives none.
func Parse(location string) []Place {
	var places []Place
	seen := map[Place]bool{}
	for address := range strings.FieldsFuncSeq(location, oneOf("/;|+\n→")) {
		for _, r := range resolve(mentions(address)) {
			if !seen[r.Place] {
				seen[r.Place] = true
				places = append(places, r.Place)
			}
		}
	}
	return places
}

// mention is one name in a location.
type mention struct {
	readings []reading
	listed   bool // follows "and" or "or", so it qualifies nothing
}

func mentions(address string) []mention {
	address = strings.NewReplacer(" - ", ",", "&", " and ").Replace(address)
	var all []mention
	for part := range strings.FieldsFuncSeq(address, oneOf(",()[]:–—·")) {
		words := strings.FieldsFunc(part, func(r rune) bool { return unicode.IsSpace(r) || r == '-' })
		if !nowhere[fold(part)] {
			all = append(all, namesIn(words)...)
		}
	}
	return all
}

// namesIn finds the names among words. One unknown word makes its whole phrase
// unknown, because "Newcastle Emlyn" is not Newcastle.
func namesIn(words []string) []mention {
	var found []mention
	phraseStart, unknown := 0, false
	for len(words) > 0 {
		readings, n := longestName(words)
		word := strings.ToLower(strings.Trim(words[0], ".!?"))
		// "OR", "IN" and "CO" are states, unless a name follows.
		isCode := len(word) == 2 && len(words) == 1 || len(word) == 2 && hasDigit(words[1]) && isUpper(words[0])
		switch {
		case n > 1:
		case conjunctions[word] && !isCode:
			phraseStart, unknown, readings = len(found), false, nil
		case padding[word] && !isCode, nowhere[word], hasDigit(word), fold(word) == "":
			readings = nil
		case n == 0:
			found, unknown = found[:phraseStart], true
		}
		if readings != nil && !unknown {
			found = append(found, mention{readings, phraseStart > 0 && len(found) == phraseStart})
		}
		words = words[max(n, 1):]
	}
	return found
}

func longestName(words []string) ([]reading, int) {
	for n := min(len(words), MaxWords); n > 0; n-- {
		readings := lookup(strings.Join(words[:n], " "))
		// "East London" and "West London" are as likely to be parts of London.
		if n > 1 && len(readings) > 0 && readings[0].isCity() && padding[strings.ToLower(words[0])] {
			whole := plausible(lookup(strings.Join(words[1:n], " ")))
			if len(whole) > 0 && whole[0].isCity() && whole[0].weight > 10*readings[0].weight {
				whole[0].weight = readings[0].weight
				readings = append(whole[:1], readings...)
			}
		}
		if len(readings) > 0 {
			return readings, n
		}
	}
	return nil, 0
}

// resolve lets each name narrow its neighbour: "Cambridge, MA", "UK, London".
// Names that do not fit together are a list.
func resolve(names []mention) []reading {
	var done, current []reading
	for _, next := range names {
		if !next.listed {
			if narrowed := inside(current, next.readings, false); narrowed != nil {
				current = narrowed
				continue
			}
			if narrowed := inside(next.readings, plausible(current), false); narrowed != nil {
				current = narrowed
				continue
			}
			if narrowed := inside(current, plausible(next.readings), true); narrowed != nil {
				done = append(done, plausible(narrowed)...)
				current = inside(plausible(next.readings), narrowed, true)
				continue
			}
		}
		done = append(done, plausible(current)...)
		current = next.readings
	}
	return append(done, plausible(current)...)
}

// inside keeps the readings that lie in one of the outer cities, or else areas.
func inside(readings, outer []reading, cities bool) []reading {
	var kept []reading
	for _, r := range readings {
		if r.weight > 0 && slices.ContainsFunc(outer, func(o reading) bool { return o.isCity() == cities && r.within(o.Place) }) {
			kept = append(kept, r)
		}
	}
	return kept
}

func oneOf(chars string) func(rune) bool {
	return func(r rune) bool { return strings.ContainsRune(chars, r) }
}

func hasDigit(s string) bool { return strings.ContainsFunc(s, unicode.IsDigit) }

func isUpper(s string) bool { return !strings.ContainsFunc(s, unicode.IsLower) }

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}
