// Package rostertest makes a roster's people for a test.
package rostertest

import (
	"strings"

	"parley/internal/discovery/roster"
)

// Person lives in Lisbon, and seeks and offers nothing.
func Person(name string) roster.Person {
	return roster.Person{Name: name, Email: strings.ToLower(name) + "@example.org", Location: "Lisbon"}
}

// Seeker is a Person who looks for one thing.
func Seeker(name, text string) roster.Person {
	p := Person(name)
	p.LookingFor = []roster.Answer{{Text: text}}
	return p
}

// Provider is a Person who offers one thing.
func Provider(name, text string) roster.Person {
	p := Person(name)
	p.Offering = []roster.Answer{{Text: text}}
	return p
}
