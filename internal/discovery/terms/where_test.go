package terms_test

import (
	"slices"
	"strings"
	"testing"

	"parley/internal/discovery/terms"
)

func where(t terms.Terms) string {
	var parts []string
	for _, p := range t.Places {
		parts = append(parts, p.Name)
	}
	if t.InPerson {
		parts = append(parts, "in-person")
	}
	if t.Remote {
		parts = append(parts, "remote")
	}
	return strings.Join(slices.Compact(parts), " ")
}

func TestPlaces(t *testing.T) {
	check(t, where, map[string]string{
		"must be in Berlin":                      "Berlin",
		"Must be based in the UK":                "United Kingdom",
		"Must live in Brooklyn or Queens":        "Brooklyn Queens",
		"London-based designer wanted":           "London",
		"Piano lessons, Toronto only":            "Toronto",
		"Looking for a cofounder in NYC":         "New York City",
		"cofounder in the Bay Area":              "Bay Area",
		"tennis partner in München":              "Munich",
		"piano teacher near Croydon":             "Croydon",
		"plumber in south east London":           "London",
		"Within 10 miles of Leeds":               "Leeds",
		"Anywhere in Europe":                     "Europe",
		"someone in Cambridge, MA":               "Cambridge",
		"Looking for a distributor in Japan":     "Japan",
		"Looking for investors in the US":        "United States",
		"Looking for a room in Lisbon":           "Lisbon",
		"Someone to play chess with in Leeds":    "Leeds",
		"The role is based in Berlin":            "Berlin",
		"Berlin or remote":                       "Berlin remote",
		"Remote (UK)":                            "United Kingdom remote",
		"On-site in Munich, no remote":           "Munich in-person",
		"Ideally in Lisbon":                      "",
		"Must be in Xyzzyville":                  "",
		"I'm based in Austin and glad to advise": "",
	})
}

func TestPresence(t *testing.T) {
	check(t, where, map[string]string{
		"remote is fine":                 "remote",
		"I don't mind remote":            "remote",
		"Sessions over Zoom":             "remote",
		"Happy to travel":                "remote",
		"Doesn't have to be local":       "remote",
		"In person is not required":      "remote",
		"in person only":                 "in-person",
		"No remote":                      "in-person",
		"Remote isn't an option":         "in-person",
		"I don't want online lessons":    "in-person",
		"Local plumber needed":           "in-person",
		"I give lessons at your home":    "in-person",
		"Online or in person":            "in-person remote",
		"Prefer in person":               "in-person remote",
		"Not willing to relocate":        "",
		"We will not ship worldwide":     "",
		"Online is not for me":           "",
		"Tired of working from home":     "",
		"I don't like online lessons":    "",
		"Help setting up an online shop": "",
	})
}

func TestTopicsAreNotPlaces(t *testing.T) {
	checkNothing(t, `
		exporting to Japan
		history of Rome
		Advice on hiring in Poland
		Women's rights in Iran
		Solar power in Chile
		Burnout among nurses in Ireland
		Introductions to retailers in France
		Looking for an expert on housing in Berlin
		Looking for someone who grew up in Lagos
		Looking for a co-author working on drought in Chile
		I can help you find a flat in Berlin
		My novel is set in Venice
		Was a nurse in Dublin
		Developer in Java
		Experience in Phoenix and Elixir
		Help with damp in my flat
		I sell pots online
		Local SEO`)
}

func TestOwnAndRefusedPlacesAskNothing(t *testing.T) {
	checkNothing(t, `
		I'm in Leeds
		Based in Berlin, work with clients everywhere
		I'm a London-based designer
		Berlin-based startup seeks a designer
		We have offices in London and Paris, looking for a designer
		Our factory is in Shenzhen
		Not in London
		No need to be in Berlin`)
}
