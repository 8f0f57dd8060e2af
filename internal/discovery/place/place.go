// Package place turns place names into coordinates and areas, and says whether
// two people are too far apart to meet.
package place

import (
	"math"
	"strings"
)

// nearKm is an ordinary travelling distance.
const nearKm = 60

// Place is one reading of a name. It carries all that comparing needs.
type Place struct {
	Name string `json:"name"`
	// Areas holds country ("DE") and state ("US.TX") codes, separated by spaces.
	// A state, country or region lists what it covers. A city lists its own
	// state, then the states within travelling distance.
	Areas string `json:"areas,omitempty"`
	// Lat and Lon are zero for states, countries and regions.
	Lat float64 `json:"lat,omitempty"`
	Lon float64 `json:"lon,omitempty"`
	// RadiusKm is the extent of a county or district, and zero for a city.
	RadiusKm float64 `json:"radiusKm,omitempty"`
}

// Apart reports whether both places are known and no reading of one is within
// or near any reading of the other.
func Apart(a, b []Place) bool {
	for _, p := range a {
		for _, q := range b {
			if p.near(q) {
				return false
			}
		}
	}
	return len(a) > 0 && len(b) > 0
}

// Distance returns the least distance between a city in a and a city in b.
func Distance(a, b []Place) (km float64, known bool) {
	for _, p := range a {
		for _, q := range b {
			if !p.isCity() || !q.isCity() {
				continue
			}
			if d := p.kmTo(q); !known || d < km {
				km, known = d, true
			}
		}
	}
	return km, known
}

func (p Place) hasCentre() bool { return p.Lat != 0 || p.Lon != 0 }

func (p Place) isCity() bool { return p.hasCentre() && p.RadiusKm == 0 }

func (p Place) near(q Place) bool {
	if p.hasCentre() && q.hasCentre() {
		return p.kmTo(q) <= nearKm+(p.RadiusKm+q.RadiusKm)
	}
	if len(p.Areas) > len(q.Areas) {
		p, q = q, p
	}
	for a := range strings.FieldsSeq(p.Areas) {
		// A continent lists fifty countries, so look before walking the list.
		if country, _, _ := strings.Cut(a, "."); !strings.Contains(q.Areas, country) {
			continue
		}
		for b := range strings.FieldsSeq(q.Areas) {
			if covers(a, b) || covers(b, a) {
				return true
			}
		}
	}
	return false
}

// within reports whether p lies in q, taking a city to include its surroundings.
func (p Place) within(q Place) bool {
	if q.hasCentre() {
		return p.hasCentre() && p.RadiusKm <= q.RadiusKm && p.near(q)
	}
	home, _, several := strings.Cut(p.Areas, " ")
	if several && !p.hasCentre() {
		return false
	}
	for area := range strings.FieldsSeq(q.Areas) {
		if covers(area, home) {
			return true
		}
	}
	return false
}

func covers(outer, inner string) bool {
	country, _, _ := strings.Cut(inner, ".")
	return outer == inner || outer == country
}

func (p Place) kmTo(q Place) float64 {
	const earthRadiusKm, radians = 6371, math.Pi / 180
	north := math.Sin(math.Abs(p.Lat-q.Lat) * radians / 2)
	east := math.Sin(math.Abs(p.Lon-q.Lon) * radians / 2)
	h := north*north + east*east*(math.Cos(p.Lat*radians)*math.Cos(q.Lat*radians))
	return 2 * earthRadiusKm * math.Asin(math.Sqrt(min(h, 1)))
}
