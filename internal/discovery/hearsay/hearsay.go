// Package hearsay finds the claims that a model tends to make up about two people who share a
// network: that they attended something, belong to it, live somewhere, or have met. It reads English.
package hearsay

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// kind is one sort of claim: the words that make it, and those by which a person says so themselves.
type kind struct {
	claim, evidence *regexp.Regexp
	// place means that a bare name bears it out, as a profile's location does.
	place bool
}

func words(alternatives string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b(?:` + alternatives + `)\b`)
}

const (
	be        = `(?:am|is|are|was|were|been|be|['’]re|['’]m)(?: both| all| also)?`
	attending = `attend(?:s|ed|ing|ees?)?|(?:took|takes?|taken|taking) part|participat(?:es?|ed|ing)|participants? (?:at|in|of)|` +
		`(?:spoke|speaking|presented|presenting|exhibited|exhibiting) at|went to|` + be + ` (?:present )?(?:at|there)|both at`
	belonging = `members? (?:of|in|at)|fellow \w*\s?members?|` + be + ` (?:a )?members?|belongs? to|alumn(?:i|us|a|ae)|both (?:in|joined|part of)|` + be + ` part of`
	residing  = `(?:live[sd]?|living|resides?|residing|based|located|settled) (?:in|near|at|around|nearby|locally|close)|residents?|` +
		`(?:are|as|your) neighbou?rs?|locals? (?:to|of|in)|(?:is|are|both) from|in the same (?:city|town|area|neighbou?rhood)`
	acquainted = `(?:have|has|had|['’]ve|already|previously|you|they|we|both|two|who) met|met (?:at|in|before|during|through|last|each other)|` +
		`know (?:each other|one another)|already knows?|(?:worked|studied|were|been) together|crossed paths|(?:ran|bumped) into|` +
		`mutual (?:friends?|acquaintances?|contacts?)|(?:old|your|are) (?:friends?|acquaintances?|classmates?)|in the same (?:room|session)|reconnect`
)

var kinds = []kind{
	{claim: words(attending), evidence: words(attending + `|going to|coming to|see you at`)},
	{claim: words(belonging), evidence: words(belonging + `|member|joined`)},
	{claim: words(residing), evidence: words(residing + `|based|from|moved to|(?:I am|I['’]m|we are|we['’]re) [^.]*in`), place: true},
	{claim: words(acquainted), evidence: words(acquainted + `|met|know|friends?`)},
}

var (
	sentenceEnd = regexp.MustCompile(`[.!?]+(?:\s|$)|\n`)
	clauseEnd   = regexp.MustCompile(`(?i)[,;:()—–“”"]|\b(?:and|but|so|since|because|which)\b`)
	// supposing, before a claim in its clause, makes it a question or a wish.
	supposing = regexp.MustCompile(`(?i)^\s*(?:do|does|did|have|has|would|should|must|can|could|where)\b|` +
		`\b(?:if|whether|someone|somebody|anyone|people who|must|should|could|to|not|never)\s+(?:\S+\s+){0,2}$`)
	several = words(`both|all|fellow|each|two of you|you two`)
)

// In reports whether text claims attendance, membership, residence, being in one place or acquaintance
// that no source bears out. Sources are people's own words, each apart: a bio, a location, an intent.
// A network's title, place or schedule is never one. A claim about both people needs two.
func In(text string, sources ...string) bool {
	for _, sentence := range sentenceEnd.Split(text, -1) {
		for _, clause := range clauseEnd.Split(sentence, -1) {
			for _, k := range kinds {
				if k.unfounded(clause, sources) {
					return true
				}
			}
		}
	}
	return false
}

func (k kind) unfounded(clause string, sources []string) bool {
	for _, at := range k.claim.FindAllStringIndex(clause, -1) {
		if supposing.MatchString(clause[:at[0]]) {
			continue
		}
		needed, object := 1, objectOf(clause[at[1]:])
		if several.MatchString(clause[:at[1]]) {
			needed = 2
		}
		for _, source := range sources {
			if k.borneOut(clause, object, source) {
				needed--
			}
		}
		if needed > 0 {
			return true
		}
	}
	return false
}

func (k kind) borneOut(clause string, object []string, source string) bool {
	if said := tokens(clause); len(said) > 2 && strings.Contains(joined(tokens(source)), joined(said)) {
		return true // it is a quotation
	}
	return slices.ContainsFunc(sentenceEnd.Split(source, -1), func(sentence string) bool {
		said := tokens(sentence)
		bare := k.place && len(object) > 0 && !slices.ContainsFunc(said, func(word string) bool { return !isName(word) && !slices.Contains(object, word) })
		missing := func(word string) bool { return !strings.Contains(joined(said), joined([]string{word})) }
		return (bare || k.evidence.MatchString(sentence)) && !slices.ContainsFunc(object, missing)
	})
}

// objectOf returns what a claim is about: the first name that follows it or, failing that, the last word.
func objectOf(rest string) []string {
	all := tokens(rest)
	start := slices.IndexFunc(all, isName)
	if start < 0 {
		return all[max(0, len(all)-1):]
	}
	end := start
	for end < len(all) && isName(all[end]) {
		end++
	}
	return all[start:end]
}

func isName(word string) bool { return !unicode.IsLower([]rune(word)[0]) }

func tokens(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func joined(words []string) string { return " " + strings.ToLower(strings.Join(words, " ")) + " " }
