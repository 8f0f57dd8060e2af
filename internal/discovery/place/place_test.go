package place_test

import (
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"testing"

	"parley/internal/discovery/place"
)

// This test comes first, so that under the race detector it meets the lazy load.
func TestConcurrentUse(t *testing.T) {
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			if len(place.Parse("Oslo")) == 0 || !place.IsName("Oslo") {
				t.Error("Oslo is unknown")
			}
		})
	}
	wg.Wait()
}

// describe gives each reading as its name and first country.
func describe(places []place.Place) string {
	var all []string
	for _, p := range places {
		all = append(all, p.Name+" "+p.Areas[:2])
	}
	return strings.Join(all, ", ")
}

func TestParse(t *testing.T) {
	for location, want := range map[string]string{
		"Berlin":                  "Berlin DE",
		"  BERLIN. ":              "Berlin DE",
		"10115 Berlin":            "Berlin DE",
		"London SE15":             "London GB",
		"just outside Leeds":      "Leeds GB",
		"NYC":                     "New York City US",
		"München":                 "Munich DE",
		"Mu\u0308nchen":           "Munich DE",
		"Muenchen":                "Munich DE",
		"Cologne":                 "Köln DE",
		"Lodz":                    "Łódź PL",
		"Bombay":                  "Mumbai IN",
		"東京 (Tokyo)":              "Tokyo JP",
		"Saint Louis, MO":         "St. Louis US",
		"Paris":                   "Paris FR",
		"Paris, TX":               "Paris US",
		"London, Ontario":         "London CA",
		"UK, Cambridge":           "Cambridge GB",
		"Perth, WA":               "Perth AU",
		"Portland, OR":            "Portland US",
		"Smallville, KS":          "Kansas US",
		"London / Berlin":         "London GB, Berlin DE",
		"Oslo or Lisbon":          "Oslo NO, Lisbon PT",
		"London, Paris, New York": "London GB, Paris FR, New York City US",
		"Georgia":                 "Georgia GE, Georgia US",
		"Birmingham":              "Birmingham GB, Birmingham US",
		// Dead names of other cities, and counties that repeat a city, are left out.
		"Porto":      "Porto PT",
		"Nottingham": "Nottingham GB",
	} {
		if got := describe(place.Parse(location)); got != want {
			t.Errorf("Parse(%q) = %q, want %q", location, got, want)
		}
	}
}

func TestParseKnowsNowhere(t *testing.T) {
	for _, location := range []string{
		"", " ", "-", "N/A", "none", "Remote", "Online", "Home", "Global", "Digital nomad", "TBD",
		"UTC+2", "CET", "North", "Xyzzyville", "Newcastle Emlyn", "\xff\xfe",
	} {
		if got := place.Parse(location); len(got) > 0 {
			t.Errorf("Parse(%q) = %s, want nothing", location, describe(got))
		}
	}
}

func TestApart(t *testing.T) {
	for _, c := range []struct {
		a, b  string
		apart bool
	}{
		{"Lisbon", "Toronto", true},
		{"London", "Manchester, UK", true},
		{"Portland, OR", "Portland, Maine", true},
		{"Cambridge, UK", "Boston, MA", true},
		{"Paris, TX", "Paris", true},
		{"Lisbon", "Lisboa", false},

		// Suburbs and boroughs
		{"Brooklyn", "NYC", false},
		{"Jersey City", "Manhattan", false},
		{"Croydon", "London", false},
		{"Hackney", "London", false},
		{"Camden", "Peckham", false},
		{"East London", "Brixton", false},
		{"Kreuzberg", "Potsdam", false},
		{"Espoo", "Helsinki", false},
		{"Malmö", "Copenhagen", false},
		{"Hackney", "Leeds", true},

		// Districts, states, countries and regions
		{"Bay Area", "Oakland", false},
		{"Bay Area", "San Jose, CA", false},
		{"Bay Area", "Los Angeles", true},
		{"Exeter", "Devon", false},
		{"Aberdeen, Scotland", "Devon", true},
		{"Austin", "Texas", false},
		{"Austin, TX", "Oregon", true},
		{"NYC", "New Jersey", false},
		{"Munich", "Bavaria", false},
		{"Munich", "Germany", false},
		{"Munich", "France", true},
		{"Scotland", "UK", false},
		{"Scotland", "Wales", true},
		{"Lisbon", "Europe", false},
		{"Nairobi", "Europe", true},
		{"Nairobi", "EMEA", false},
		{"Nordics", "EU", false},
		{"LatAm", "APAC", true},

		// Any reading will do.
		{"Cambridge", "Boston, MA", false},
		{"Portland", "Portland, Maine", false},
		{"Georgia", "Atlanta", false},
		{"Georgia", "Tbilisi", false},
		{"London / Berlin", "Berlin", false},

		{"Xyzzyville", "London", false},
		{"Remote", "London", false},
		{"", "", false},
	} {
		a, b := place.Parse(c.a), place.Parse(c.b)
		if got := place.Apart(a, b); got != c.apart {
			t.Errorf("Apart(%q, %q) = %v", c.a, c.b, got)
		}
		unknown := []string{"Xyzzyville", "Remote", ""}
		if len(a) == 0 && !slices.Contains(unknown, c.a) || len(b) == 0 && !slices.Contains(unknown, c.b) {
			t.Errorf("%q or %q is unknown", c.a, c.b)
		}
	}
}

func TestDistance(t *testing.T) {
	for _, c := range []struct {
		a, b     string
		low, top float64
		known    bool
	}{
		{"London", "Paris", 335, 350, true},
		{"Sydney / Paris", "London", 335, 350, true},
		{"Auckland", "Honolulu", 7000, 7150, true}, // across the date line
		{"Oslo", "Oslo", 0, 0, true},
		{"Oslo", "Norway", 0, 0, false},
		{"Oslo", "Xyzzyville", 0, 0, false},
	} {
		km, known := place.Distance(place.Parse(c.a), place.Parse(c.b))
		if known != c.known || km < c.low || km > c.top {
			t.Errorf("Distance(%q, %q) = %.0f, %v", c.a, c.b, km, known)
		}
	}
}

func TestIsName(t *testing.T) {
	for want, names := range map[bool][]string{
		true:  {"Berlin", "london", "Bath", "Cologne", "NYC", "UK", "US", "Bay Area", "São Paulo", "Turkey"},
		false: {"", "bath", "turkey", "us", "AI", "HR", "Swift", "Java", "Reading", "March", "Finance", "Home"},
	} {
		for _, name := range names {
			if place.IsName(name) != want {
				t.Errorf("IsName(%q) = %v", name, !want)
			}
		}
	}
}

func TestPlacesSurviveJSON(t *testing.T) {
	want := place.Parse("Bay Area / Munich / Nordics")
	data, err := json.Marshal(want)
	if err != nil {
		t.Fatal(err)
	}
	var got []place.Place
	if err := json.Unmarshal(data, &got); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v from %s", got, err, data)
	}
}

func BenchmarkApart(b *testing.B) {
	for _, pair := range [][2]string{{"Lisbon", "Toronto"}, {"Nairobi", "Germany"}, {"Nairobi", "Europe"}, {"Africa", "Europe"}} {
		p, q := place.Parse(pair[0]), place.Parse(pair[1])
		b.Run(pair[0]+"-"+pair[1], func(b *testing.B) {
			for b.Loop() {
				place.Apart(p, q)
			}
		})
	}
}
