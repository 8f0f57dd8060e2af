package wording

import (
	"strings"

	"parley/internal/discovery/place"
)

// Employer is an organisation that a bio names as its writer's.
type Employer struct {
	Name string // in lower case, without a legal form
	// Sure is false for a name that only follows a comma, which may be a skill.
	Sure bool
	// Leading is true for a name that opens its sentence, which may be a job title.
	Leading bool
}

var (
	earlier          = compile("former|formerly|ex|previously|left|was|were|worked|used|alumni|alum|alumnus|alumna|graduate|graduated|studied|retired|sold|years|yrs|student|trained|before|after")
	employedBy       = compile("at|@", "work|working|works for|with", "* of|with", "run|own|founded|co-founded|chair")
	surelyEmployedBy = compile("at|@", "work|working|works for", "* of the", "run|own|founded|co-founded|chair",
		"founder|co-founder|cofounder|owner|co-owner|ceo|cto|coo|cfo|chair|president|trustee of")
	nameLinks  = setOf("and of the de for")
	legalForms = setOf("the inc ltd llc llp gmbh plc co corp limited bv ag sa")
)

// These bound the work on a bio that is one long run of names.
const mostEmployers, longestName = 32, 12

// Employers returns the present employers that a bio names.
func Employers(bio string) []Employer {
	var found []Employer
	for _, sentence := range scan(bio).sentences() {
		past := false
		for i, clause := range sentence.clauses() {
			past = earlier.within(clause) || strings.HasPrefix(clause.at(0), "ex-") || past && isTitle(clause)
			if !past {
				found = append(found, employersIn(clause, i == 0, bio)...)
			}
			if len(found) >= mostEmployers {
				return found[:mostEmployers]
			}
		}
	}
	return found
}

func employersIn(clause phrase, leading bool, bio string) (found []Employer) {
	add := func(name phrase, sure, leading bool) {
		if text := name.in(bio); len(name) > 0 && !isPlace(text, len(name)) {
			found = append(found, Employer{OrganisationName(text), sure, leading})
		}
	}
	if name := properName(clause); len(name) == len(clause) && (len(name) > 1 || !leading && !isAcronym(name.in(bio))) {
		add(name, false, leading)
	}
	for at := range clause {
		if length := employedBy.prefix(clause[at:]); length > 0 {
			// "Head of Sales" and "engineer with Java" name no employer.
			name, sure := properName(clause[at+length:]), surelyEmployedBy.prefix(clause[at:]) > 0
			if sure || len(name) > 1 {
				add(name, sure, false)
			}
		}
	}
	return found
}

func isPlace(name string, words int) bool {
	if words > 1 {
		return place.IsName(name)
	}
	return len(place.Parse(name)) > 0
}

// isAcronym is true of the letters after a name, such as "ACA" and "CeMAP".
func isAcronym(text string) bool { return strings.ToLower(text[1:]) != text[1:] }

// properName returns the capitalised name at the start of p.
func properName(p phrase) phrase {
	if p.at(0) == "the" {
		p = p[1:]
	}
	end := 0
	for i, w := range p[:min(len(p), longestName)] {
		if w.capital && w.text != "i" {
			end = i + 1
		} else if end == 0 || !nameLinks[w.text] {
			break
		}
	}
	return p[:end]
}

// OrganisationName returns a name in the form in which two are compared.
func OrganisationName(name string) string {
	var kept []string
	for _, w := range scan(name) {
		if !w.isMark() && !legalForms[w.text] {
			kept = append(kept, w.text)
		}
	}
	return strings.Join(kept, " ")
}
