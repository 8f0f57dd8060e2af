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
	earlier    = compile("former|formerly|ex|previously|left|was|were|worked|used|alumni|alum|alumnus|alumna|graduate|graduated|studied|retired|sold|years|yrs|student|trained|before|after")
	employedBy = compile("at|@", "work|working|works for|with", "* of|with", "run|own|founded|co-founded|lead|chair")
	nameLinks  = setOf("and of the de for")
	legalForms = setOf("the inc ltd llc llp gmbh plc co corp limited bv ag sa")
)

// Employers returns the present employers that a bio names.
func Employers(bio string) []Employer {
	var found []Employer
	for _, sentence := range scan(bio).sentences() {
		past := false
		for i, clause := range sentence.clauses() {
			past = earlier.within(clause) || strings.HasPrefix(clause.at(0), "ex-") || past && isTitle(clause)
			for at := 0; at < len(clause) && !past; at++ {
				lead := employedBy.prefix(clause[at:])
				name := properName(clause[at+lead:])
				whole := at == 0 && (i > 0 || len(name) > 1) && len(name) == len(clause)
				if len(name) > 0 && (lead > 0 || whole) && len(place.Parse(name.in(bio))) == 0 || len(name) > 1 && (lead > 0 || whole) && !place.IsName(name.in(bio)) {
					// "Head of Sales" names no employer, but "Founder of Rootle" does.
					sure := lead > 0 && (clause.at(at+1) != "with" || strings.HasPrefix(clause.at(at), "work")) && (clause.at(at+1) != "of" || owners[clause.at(at)] || clause.at(at+2) == "the")
					if sure || len(name) > 1 || lead == 0 && !isAcronym(name.in(bio)) {
						found = append(found, Employer{OrganisationName(name.in(bio)), sure, lead == 0 && i == 0})
					}
				}
			}
		}
	}
	return found
}

// isAcronym is true of the letters after a name, such as "ACA" and "CeMAP".
func isAcronym(text string) bool { return strings.ToLower(text[1:]) != text[1:] }

var owners = setOf("founder co-founder cofounder owner co-owner ceo cto coo cfo chair president trustee")

// properName returns the capitalised name at the start of p.
func properName(p phrase) phrase {
	if p.at(0) == "the" {
		p = p[1:]
	}
	end := 0
	for i, w := range p {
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
