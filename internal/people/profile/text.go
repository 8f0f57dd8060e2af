package profile

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"parley/internal/core/fault"
)

var (
	contact = regexp.MustCompile(`(?i)[^\s@]+@[^\s@]+\.\pL+|(https?://|www\.)\S*[^\s.,;!?)]|\b[\w-]+\.\pL{2,}/\S*[^\s.,;!?)]|\B@\w{2,}`)
	// A run of digits is a phone or identity number unless it is only years, or is short.
	number = regexp.MustCompile(`\+?\(?\d[\d ()./-]{5,}\d`)
	years  = regexp.MustCompile(`^\(?(([01]?\d[./])?(19|20)\d\d(-[01]\d\b)?[ ()./-]*)+$`)
	// These go with their whole sentence: a numbered document, a birth date, a bank account and a street address.
	identifying = regexp.MustCompile(`(?i:\b(passport|social security|national insurance|ssn|iban|date of birth|d\.?o\.?b|(id|identity|tax|vat|licen[cs]e|registration|account) (no|number|card))\b` +
		`\W{0,3}((number|no|is)\W{1,3}){0,2})[A-Z ]{0,6}\d|(?i:\bborn on \w+ ?\d|\bborn on \d)|\b[A-Z]{2}\d\d( ?[A-Z\d]{4}){3,}|\b[A-Z]{2} ?(\d\d ?){3}[A-D]\b|` +
		`\b\d{1,3}[a-zA-Z]? (\p{Lu}\pL+ ){1,3}(Street|St|Road|Rd|Avenue|Ave|Lane|Drive|Boulevard|Close)\b|(\b(Rua|Rue|Calle|Avenida) [\pL ]{3,30},?|(?i:stra(ß|ss)e)) \d{1,3}\b`)
	// What is left of a sentence that only said how to get in touch.
	reaching = regexp.MustCompile(`(?i)^((or|and|please|you can) )*((e-?mail|call|phone|text|reach|contact|find|follow|message|dm|ping|write to) me|my \w+( \w+)? is\b|[\w -]{1,20}:)`)

	bullet      = regexp.MustCompile(`^\s*([-*–•]|\d{1,2}[.)])\s+`)
	sentenceEnd = regexp.MustCompile(`[.!?]+\s+|\s*[;•|]\s*`)
	shortened   = regexp.MustCompile(`(?i)(^|[\s.(])(dr|mr|mrs|ms|prof|st|sr|jr|vs|no|[bm]\.(sc|a|s|eng)|e\.g|i\.e|ph\.d|u\.s|u\.k)$`)
	secondFact  = regexp.MustCompile(`(?:,? (?:and|but)|,) (I(?:'m|'ve|'d)? )`)
	listed      = regexp.MustCompile(`(?i)^(?:my )?(skills|interests|hobbies)(?::| are| include)\s*(.*)`)
	listBreak   = regexp.MustCompile(`,\s*(?:and )?| and `)

	filler = regexp.MustCompile(`(?i)^((hi|hello|hey)( \w+)?|(many )?thanks( .*)?|thank you.*|cheers|(nice|pleased|glad) to (meet|be here).*|about me|n/?a|none|that'?s (all|it|me)|my name is .*)$`)
	// The reader of intents takes a wish for work as an offer, and it is still no fact.
	wishing  = regexp.MustCompile(`(?i)^(i |we )?(really |also )?(want|wish|hope|would (like|love)|'d (like|love))\b|^(i|we)'d (like|love)\b|^(i am |i'm |we are |we're )?(also |currently )?(looking|hoping) (for|to)\b`)
	erasing  = regexp.MustCompile(`(?i)^(please )?(remove|delete|forget|retract) (that |the fact that )?`)
	negation = regexp.MustCompile(`(?i)\b(do|does|did)(n't| not) |n't\b|\b(no longer|not|never) |\b(any ?more|any longer)\b`)
	// These say nothing of what a denial is about.
	hollow = strings.Fields("i we m ve d s t my our a an the am is are was be been have has do does did don doesn didn can cannot will won " +
		"not no never longer more any anymore now currently stopped quit in at on of for to as with from and or that profile bio skill skills interest interests")
)

func words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '+' && r != '#' // C++ is not C#
	})
}

// stems returns the words that carry a text's meaning, less their endings.
func stems(text string) (found []string) {
	for _, word := range words(text) {
		if slices.Contains(hollow, word) {
			continue
		}
		for _, ending := range []string{"ing", "ed", "s", "e"} {
			if stem, cut := strings.CutSuffix(word, ending); cut && len(stem) >= 3 {
				word = stem
			}
		}
		found = append(found, word)
	}
	return found
}

// covers reports whether a text holds every word of what a denial denies.
func covers(denial, text string) bool {
	denied, said := stems(erasing.ReplaceAllString(denial, "")), stems(text)
	return len(denied) > 0 && !slices.ContainsFunc(denied, func(stem string) bool { return !slices.Contains(said, stem) })
}

// affirm returns what a denial denies.
func affirm(denial string) string {
	return oneLine(negation.ReplaceAllString(erasing.ReplaceAllString(denial, ""), ""))
}

// Sentences cuts a text at lines, list items and the ends of sentences.
func Sentences(text string) (all []string) {
	add := func(sentence string) {
		if sentence = strings.Trim(oneLine(sentence), " ,.!"); len(words(sentence)) > 0 {
			all = append(all, sentence)
		}
	}
	for line := range strings.Lines(strings.ReplaceAll(text, "’", "'")) {
		line = bullet.ReplaceAllString(line, "")
		start := 0
		for _, end := range sentenceEnd.FindAllStringIndex(line, -1) {
			switch mark := line[end[0]]; {
			case mark == '.' && shortened.MatchString(line[start:end[0]]):
				continue
			case mark == '?':
				add(line[start : end[0]+1])
			default:
				add(line[start:end[0]])
			}
			start = end[1]
		}
		add(line[start:])
	}
	return all
}

func paragraph(sentences []string) string {
	if len(sentences) == 0 {
		return ""
	}
	return strings.ReplaceAll(strings.Join(sentences, ". ")+".", "?.", "?")
}

// clauses is Sentences, with "I teach and I write" as two.
func clauses(text string) []string { return Sentences(secondFact.ReplaceAllString(text, "\n$1")) }

// without returns a text less some of its clauses, and untouched if there are none.
func without(text string, drop func(clause string) bool) string {
	all := clauses(text)
	if !slices.ContainsFunc(all, drop) {
		return text
	}
	return paragraph(slices.DeleteFunc(all, drop))
}

// WithoutContacts removes addresses, links, handles, long numbers and identity numbers.
func WithoutContacts(text string) string {
	strip := func(text string) string {
		return number.ReplaceAllStringFunc(contact.ReplaceAllString(text, ""), func(digits string) string {
			const shortest = 7
			if years.MatchString(digits) || len(strings.Join(words(strings.TrimPrefix(digits, "+")), "")) < shortest {
				return digits
			}
			return ""
		})
	}
	if strip(text) == text && !identifying.MatchString(text) {
		return text
	}
	var kept []string
	for _, sentence := range Sentences(text) {
		if bare := strip(sentence); !identifying.MatchString(sentence) && (bare == sentence || !reaching.MatchString(bare)) {
			kept = append(kept, Sentences(bare)...)
		}
	}
	return paragraph(kept)
}

var errTooMuch = fault.New(fault.Invalid, "That is more than the %d facts that a profile holds. Send a shorter text.", mostLive)

// decompose sorts a text's clauses, and drops its filler and contact details.
func (s *Service) decompose(ctx context.Context, text string) (r Reading, err error) {
	var (
		unsorted []string
		list     *[]string // the one that a heading has opened
	)
	for _, clause := range clauses(WithoutContacts(text)) {
		items := clause
		if heading := listed.FindStringSubmatch(clause); heading != nil {
			if list, items = &r.Interests, heading[2]; strings.EqualFold(heading[1], "skills") {
				list = &r.Skills
			}
		} else if said := words(clause); len(said) > 3 || slices.Contains(said, "i") || strings.HasSuffix(clause, ":") {
			list = nil
		}
		switch {
		case filler.MatchString(clause) || list == nil && (strings.HasSuffix(clause, ":") || strings.HasSuffix(clause, "?")):
		case erasing.MatchString(clause):
			r.denials = append(r.denials, clause)
		case wishing.MatchString(clause):
			r.Wishes = append(r.Wishes, clause)
		case list != nil:
			*list = append(*list, Sentences(listBreak.ReplaceAllString(items, "\n"))...)
		default:
			unsorted = append(unsorted, clause)
		}
	}
	if len(unsorted)+len(r.Skills)+len(r.Interests)+len(r.denials) > 2*mostLive {
		return r, errTooMuch
	}
	kinds, err := s.Classify(ctx, unsorted)
	for i, kind := range kinds {
		switch clause := unsorted[i]; kind {
		case Fact:
			r.Facts = append(r.Facts, Drafted{Item: Item{Text: clause, Days: lifeOf(clause)}})
		case Wish:
			r.Wishes = append(r.Wishes, clause)
		case Denial:
			r.denials = append(r.denials, clause)
		}
	}
	r.by = ByLocal
	return r, err
}

// passing finds words that tie a fact to a time. Its group is the length of that time.
var passing = regexp.MustCompile(`(?i)\b(?:this (week|month|spring|summer|autumn|fall|winter|term|semester|year)|at the moment|right now|for now|temporarily)\b`)

// lifeOf returns how many days a fact holds, or zero if it lasts.
func lifeOf(fact string) int {
	found := passing.FindStringSubmatch(fact)
	if found == nil {
		return 0
	}
	const season = 90
	return cmp.Or(map[string]int{"week": 7, "month": 30, "": 30, "year": 365}[strings.ToLower(found[1])], season)
}
